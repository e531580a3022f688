"""What each column does for a selection. Every part is computed when it is first asked for."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.data.dataset import Dataset
from hbfs.errors import HbfsError
from hbfs.run.run import Result
from hbfs.run.splits import Split
from hbfs.run.streams import stream
from hbfs.scoring.folds import SeparateFolds
from hbfs.search.filters import filter_scores
from hbfs.select.inspection import Effect, Inspector
from hbfs.select.procedure import ranking_places, searched_rows, subsets_by_size
from hbfs.select.sampling import stratified_sample
from hbfs.select.stand_ins import StandIn, stand_ins

_MOST_ROWS, _MOST_CELLS = 5000, 10_000_000
_MOST_PROBED = 80_000  # probed features times selected ones: all of a subset of up to 282


@dataclass(frozen=True)
class Explanation:
    dataset: Dataset
    result: Result
    split: Split  # of the search, whose rows are the only ones looked at

    @cached_property
    def order(self) -> Indices:
        """All features as the search ranks them, the selected ones first.

        Without a ranking of its own, they go by the smallest of its subsets that holds them, and
        then by their F statistic.
        """
        result, features = self.result, len(self.result.mask)
        if "ranking" in result.details:
            entry = ranking_places(result)
        else:
            entry = np.full(features, features + 1)
            for size, mask in reversed(subsets_by_size(result).items()):
                entry[mask] = size
        alone = np.zeros(features)
        if len(np.unique(entry)) < features:
            alone = filter_scores("anova", self._sample, np.arange(len(self._sample.y)))
        return np.lexsort((-alone, entry, ~result.mask))

    @cached_property
    def ranking(self) -> Indices:
        """The same, with the selected ones by importance."""
        selected, others = np.split(self.order, [self.result.mask.sum()])
        return np.append(selected[np.argsort(-self.importances[selected], kind="stable")], others)

    @cached_property
    def importances(self) -> Floats:
        """0 for a feature that is not selected, and NaN for one that was not probed."""
        importances = np.where(self.result.mask, np.nan, 0)
        forward = isinstance(self.split.inner, SeparateFolds)
        rng = self._rng("importance")
        with suppress(HbfsError):  # too few rows or groups for folds is no reason to lose the rest
            importances[self._probed] = self._inspector.importances(forward, rng)
        return importances

    @cached_property
    def effects(self) -> dict[int, Effect]:
        effects = self._inspector.effects(self._rng("effects"))
        return dict(zip(self._probed.tolist(), effects, strict=True))

    @cached_property
    def stand_ins(self) -> dict[int, list[StandIn]]:
        return stand_ins(self._sample, self._probed, self.result.mask)

    @cached_property
    def _probed(self) -> Indices:
        size = int(self.result.mask.sum())
        return np.sort(self.order[: min(size, max(5, _MOST_PROBED // size))])

    @cached_property
    def _inspector(self) -> Inspector:
        selected = np.flatnonzero(self.result.mask)
        narrow = self._sample.take_features(selected)
        return Inspector(narrow, self.result.settings, selected.searchsorted(self._probed))

    @cached_property
    def _sample(self) -> Dataset:
        dataset, rows = self.dataset, searched_rows(self.split.inner)
        if dataset.weights is not None and dataset.weights[rows].any():
            rows = rows[dataset.weights[rows] > 0]
        most = min(_MOST_ROWS, max(500, _MOST_CELLS // len(self.result.mask)))
        rows = stratified_sample(dataset, rows, most, self._rng("sample"))
        return dataset if len(rows) == len(dataset.y) else dataset.take(rows)

    def _rng(self, purpose: str) -> np.random.Generator:
        return stream("explanation", self.result.settings.seed, purpose)
