"""How a table's features are selected: the user's options, checked and fitted to the table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hbfs.arrays import Indices
from hbfs.data.dataset import Dataset
from hbfs.errors import HbfsError
from hbfs.run.limits import Limits
from hbfs.run.run import Result, run
from hbfs.run.splits import Split, at_most_folds, divide
from hbfs.run.streams import stream
from hbfs.scoring.folds import Fold
from hbfs.search.registry import Algorithm, resolve_algorithms
from hbfs.select.budget import Budget, plan_search
from hbfs.select.sampling import stratified_sample
from hbfs.spec.protocol import NONE, Protocol, Splitting
from hbfs.spec.settings import Settings, read_keys, settings_of

DEFAULT_ALGORITHM = "auto"
ALL_ROWS = "all rows"  # names the random streams of a search that holds no rows out


@dataclass(frozen=True)
class Procedure:
    dataset: Dataset
    algorithm: Algorithm
    settings: Settings
    inner: Splitting | None  # None suits the folds to the table and the model
    budget: Budget

    @classmethod
    def of(
        cls, dataset: Dataset, algorithm: Any, given: Mapping[str, Any], inner: Splitting | None
    ) -> "Procedure":
        algorithms = resolve_algorithms(DEFAULT_ALGORITHM if algorithm is None else algorithm)
        if len(algorithms) > 1:
            labels = ", ".join(each.label for each in algorithms)
            raise HbfsError(
                f"A selection takes one algorithm, not {labels}; `hbfs run` compares them."
            )
        if not dataset.regression and dataset.targets.max() == 0:
            raise HbfsError("The target has only one class, so there is nothing to predict.")
        readers = {name: option.read for name, option in settings_of("select").items()}
        # Plain accuracy would reward a subset that ignores a rare class.
        usual: dict[str, Any] = {} if dataset.regression else {"scoring": "balanced_accuracy"}
        values = usual | read_keys(given, readers) | algorithms[0].overrides
        settings = Settings(**values).for_dataset(dataset)
        inner = inner and Protocol(NONE, inner).for_dataset(dataset).inner
        budget = plan_search(dataset, algorithms[0], settings, inner)
        return cls(dataset, algorithms[0], settings, inner, budget)

    def inner_folds(self, rows: Indices, label: int | str) -> Sequence[Fold]:
        """Of `rows`, or of a sample of them."""
        rng = stream("inner folds", self.settings.seed, label)
        rows = stratified_sample(self.dataset, rows, self.budget.rows, rng)
        inner = self.inner or Splitting(at_most_folds(self.dataset, rows, self.budget.folds))
        return divide(self.dataset, rows, inner, rng)

    def split(self, fold: Fold | None = None, label: int | str = ALL_ROWS) -> Split:
        train, test = fold or (np.arange(len(self.dataset.y)), None)
        return Split(train, test, self.inner_folds(train, label))

    def search(self, split: Split, label: int | str, limits: Limits) -> Result:
        algorithm, settings = self.algorithm, self.settings
        # Another algorithm answers for itself, and a given budget is exact.
        plain_auto = algorithm.name == "auto" and not algorithm.parameters
        smaller_sizes = plain_auto and settings.max_evaluations is None
        return run(
            algorithm.build(),
            self.dataset,
            replace(settings, max_evaluations=self.budget.evaluations),
            split,
            stream("search", settings.seed, label, algorithm.name),
            replace(limits, work=self.budget.work, smaller_sizes=smaller_sizes),
        )
