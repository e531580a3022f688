"""k nearest neighbours, on the kernel."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hbfs.arrays import Floats, Indices, Masks
from hbfs.data.dataset import Dataset
from hbfs.scoring.folds import Fold, LeaveOneOut
from hbfs.scoring.knn import kernel
from hbfs.scoring.knn.packing import Packed, pack
from hbfs.scoring.knn.tally import tally
from hbfs.scoring.measures import PREDICT, PROBABILITIES
from hbfs.scoring.preprocess import Columns, prepare, prepare_rows
from hbfs.scoring.targets import class_count

if TYPE_CHECKING:
    from hbfs.spec.settings import Settings

_UNLISTED = np.empty(0, np.uint32)


class _Part(NamedTuple):
    packed: Packed
    feature: Indices
    targets: Floats
    weights: Floats
    k: int
    first: int  # of its test rows, among all the folds'
    tested: int


class Knn:
    """A fold with fewer than k rows uses them all. A neighbour's vote counts by its weight."""

    def __init__(self, dataset: Dataset, folds: Sequence[Fold], settings: "Settings") -> None:
        self.classes, self.leave_out = class_count(dataset), isinstance(folds, LeaveOneOut)
        self.methods = (PREDICT, PROBABILITIES) if self.classes else (PREDICT,)
        self.plain = dataset.weights is None and not self.leave_out
        self.parts: list[_Part] = []
        self.rows, scaling = 0, str(settings.scaling)
        if isinstance(folds, LeaveOneOut):
            self._add(dataset, folds.rows, prepare_rows(dataset, folds.rows, scaling), settings.k)
        else:
            for fold in folds:
                self._add(dataset, fold.train, prepare(dataset, fold, scaling), settings.k)

    def _add(self, dataset: Dataset, rows: Indices, columns: Columns, k: int) -> None:
        train, test, feature = columns
        weights = np.ones(len(rows)) if dataset.weights is None else dataset.weights[rows]
        weights = np.maximum(weights, 1e-300, dtype=np.float64)  # so that every vote has a total
        k = min(int(k), len(rows) - self.leave_out)
        learnt = pack(train, test), feature, dataset.targets[rows], weights
        self.parts.append(_Part(*learnt, k, self.rows, len(test)))
        self.rows += len(test)

    def answers(self, masks: Masks, method: str) -> Floats:
        predictions, regression = np.empty((len(masks), self.rows)), not self.classes
        if self.plain and method == PREDICT:
            for packed, feature, targets, _, k, first, count in self.parts:
                fold = *packed, feature, targets, k, regression
                kernel.predict(*fold, masks, predictions, _UNLISTED, first, count)
            return predictions
        answers = []
        for packed, feature, targets, weights, k, _, count in self.parts:
            fold = *packed, feature, targets, k + self.leave_out, regression
            neighbours = np.empty(len(masks) * count * (k + self.leave_out), np.uint32)
            kernel.predict(*fold, masks, predictions, neighbours, 0, count)
            voted = np.empty((len(masks), count))
            shares = np.empty((len(masks) * (method != PREDICT), count, self.classes))
            tally(neighbours, k, self.leave_out, targets, weights, regression, voted, shares)
            answers.append(voted if method == PREDICT else shares)
        return np.concatenate(answers, axis=1)
