"""How a table's features are selected: the user's options, checked and fitted to the table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hbfs.arrays import Indices, Masks
from hbfs.data.dataset import Dataset
from hbfs.errors import HbfsError
from hbfs.messages import listed, quoted
from hbfs.run.limits import Limits
from hbfs.run.narrowed import NarrowedScorer
from hbfs.run.run import Result, Subset, run
from hbfs.run.splits import Split, at_most_folds, divide
from hbfs.run.streams import stream
from hbfs.scoring.folds import Fold, training_rows
from hbfs.scoring.scorer import check_suits
from hbfs.search.registry import Algorithm, resolve_algorithms
from hbfs.select.budget import PORTFOLIO, SEARCH_SECONDS, Budget, affordable_sizes, plan_search
from hbfs.select.sampling import stratified_sample
from hbfs.spec.protocol import NONE, Protocol, Splitting
from hbfs.spec.settings import Settings, read_keys, settings_of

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
        algorithms = resolve_algorithms(PORTFOLIO if algorithm is None else algorithm)
        if len(algorithms) > 1:
            labels = ", ".join(each.label for each in algorithms)
            raise HbfsError(
                f"A selection takes one algorithm, not {labels}; `hbfs run` compares them."
            )
        if not dataset.regression and dataset.targets.max() == 0:
            raise HbfsError("The target has only one class, so there is nothing to predict.")
        if dataset.weights is not None and np.ptp(dataset.targets[dataset.weights > 0]) == 0:
            raise HbfsError(
                "The rows that weigh more than 0 all have the same target, so there is nothing "
                "to predict."
            )
        readers = {name: option.read for name, option in settings_of("select").items()}
        settings = Settings(**read_keys(given, readers) | algorithms[0].overrides)
        settings = _with_defaults(settings, dataset, algorithms[0])
        if isinstance(settings.scoring, str):
            check_suits(settings.scoring, dataset)
        inner = inner and Protocol(NONE, inner).for_dataset(dataset).inner
        budget = plan_search(dataset, algorithms[0], settings, inner)
        return cls(dataset, algorithms[0], settings, inner, budget)

    @property
    def notes(self) -> tuple[str, ...]:
        lone = self.dataset.y[self._lone(np.arange(len(self.dataset.y)))]
        which = "the class" if len(lone) == 1 else "each of the classes"
        labels = listed(quoted(str(label)) for label in lone)
        note = f"Only one row has {which} {labels}, too few to be both learnt and tested."
        return (*self.dataset.notes, note) if len(lone) else self.dataset.notes

    def without_lone(self, rows: Indices, among: Indices) -> Indices:
        """Less those that are their class's only one `among` these, if two classes remain.

        Weighed as a whole class, one row would bring in any column that sets it apart.
        """
        if self.algorithm.name != PORTFOLIO or not len(lone := self._lone(among)):
            return rows
        others = rows[~np.isin(rows, lone)]
        return others if len(np.unique(self.dataset.targets[others])) > 1 else rows

    def _lone(self, rows: Indices) -> Indices:
        if self.dataset.regression:
            return rows[:0]
        classes = self.dataset.targets[rows].astype(np.intp)
        return rows[np.bincount(classes)[classes] == 1]

    def inner_folds(self, rows: Indices, label: int | str) -> Sequence[Fold]:
        """Of `rows`, or of a sample of them."""
        rng = stream("inner folds", self.settings.seed, label)
        rows = stratified_sample(self.dataset, rows, self.budget.rows, rng, self.budget.rare)
        inner = self.inner or Splitting(at_most_folds(self.dataset, rows, self.budget.folds))
        return divide(self.dataset, rows, inner, rng)

    def split(self, fold: Fold | None = None, label: int | str = ALL_ROWS) -> Split:
        train, test = fold or (np.arange(len(self.dataset.y)), None)
        train = self.without_lone(train, among=train)
        inner = self.inner_folds(train, label)
        if self.algorithm.name == PORTFOLIO and len(train) > self.budget.rows:
            train = searched_rows(inner)
        return Split(train, test, inner)

    def search(self, split: Split, label: int | str, limits: Limits) -> Result:
        algorithm, settings = self.algorithm, self.settings
        # Plain `auto` also visits the sizes below its result, unless the user has set its budget.
        plain_auto = algorithm.name == "auto" and not algorithm.parameters
        smaller_sizes = plain_auto and settings.max_evaluations is None
        smaller_sizes |= settings.tolerance is not None
        result = run(
            algorithm.build(),
            self.dataset,
            replace(settings, max_evaluations=self.budget.evaluations),
            split,
            stream("search", settings.seed, label, algorithm.name),
            replace(limits, work=self.budget.work, smaller_sizes=smaller_sizes, brief=True),
        )
        if settings.tolerance is None:
            return result
        result = self.with_front(result, split, limits.jobs, SEARCH_SECONDS)
        enough = np.nanmax([subset.score for subset in result.best.values()]) - settings.tolerance
        within = (subset.mask for subset in result.best.values() if subset.score >= enough - 1e-12)
        return replace(result, mask=next(within, result.mask))

    def with_front(self, result: Result, split: Split, jobs: int, seconds: float) -> Result:
        """With a selector's other candidates scored too, as many as nominal `seconds` allow."""
        offered = {
            size: mask for size, mask in subsets_by_size(result).items() if size not in result.best
        }
        sizes = affordable_sizes(list(offered), self.dataset, result.settings, split.inner, seconds)
        if not sizes:
            return result
        masks = np.array([offered[size] for size in sizes])
        scorer = NarrowedScorer(self.dataset, split.inner, result.settings, masks, jobs)
        scored = {
            size: Subset(mask, error, scorer.score_of(mask, error))
            for size, mask, error in zip(sizes, masks, scorer.errors(masks).tolist(), strict=True)
        }
        best = dict(sorted((result.best | scored).items()))
        return replace(result, best=best, distinct=result.distinct + len(sizes))


def subsets_by_size(result: Result) -> dict[int, Masks]:
    """The subset that a search holds best at each size, ascending."""
    masks = list(reversed(result.unscored))
    if {"ranking", "sizes"} <= result.details.keys():
        places = ranking_places(result)
        masks = [places < size for size in result.details["sizes"]]
    masks += [subset.mask for subset in result.best.values()]
    return dict(sorted({int(mask.sum()): mask for mask in masks}.items()))


def ranking_places(result: Result) -> Indices:
    """Of each feature in a selector's ranking. Those that a prefilter dropped share the last."""
    places = np.full(len(result.mask), len(result.mask))
    places[result.candidates[result.details["ranking"]]] = np.arange(len(result.candidates))
    return places


def searched_rows(inner: Sequence[Fold]) -> Indices:
    return np.union1d(training_rows(inner), inner[-1].test)


def _with_defaults(settings: Settings, dataset: Dataset, algorithm: Algorithm) -> Settings:
    """Where a selection's differ from a study's, which are the papers'."""
    chooses, estimator = algorithm.name == PORTFOLIO, settings.estimator
    if estimator == "auto" and not chooses:
        raise HbfsError(
            f"Only {PORTFOLIO} chooses its own model; {algorithm.label} needs a named estimator, "
            "such as knn or linear."
        )
    # Whoever sets k or a distance is asking for neighbours.
    if estimator is None and chooses and not {"k", "distance"} & settings.changes.keys():
        estimator = "auto"
    # Plain accuracy would reward a subset that ignores a rare class.
    scoring = settings.scoring or (None if dataset.regression else "balanced_accuracy")
    # And a model that never predicts the rare class would make every subset score alike.
    weighs = "balanced" if chooses and scoring == "balanced_accuracy" else None
    scaling = settings.scaling or ("minmax" if dataset.bundled else None)
    filled = replace(settings, estimator=estimator, scoring=scoring, scaling=scaling)
    return replace(filled, class_weight=settings.class_weight or weighs).for_dataset(dataset)
