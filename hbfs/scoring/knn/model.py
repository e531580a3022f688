"""k nearest neighbours, on the kernel."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hbfs.arrays import Floats, Indices, Masks
from hbfs.data.dataset import Dataset
from hbfs.scoring.folds import Fold, LeaveOneOut
from hbfs.scoring.knn import kernel
from hbfs.scoring.knn.packing import Packed, pack
from hbfs.scoring.knn.tally import tally
from hbfs.scoring.measures import PREDICT, PROBABILITIES
from hbfs.scoring.samples import samples
from hbfs.scoring.targets import class_count
from hbfs.spec.settings import Settings

UNLISTED = np.empty(0, np.uint32)
_MOST_ROBUST_K = 50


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

    def __init__(
        self, dataset: Dataset, folds: Sequence[Fold], settings: Settings, robust: bool = False
    ) -> None:
        self.classes, self.leave_out = class_count(dataset), isinstance(folds, LeaveOneOut)
        self.methods = (PREDICT, PROBABILITIES) if self.classes else (PREDICT,)
        self.plain = dataset.weights is None and not self.leave_out and not robust
        manhattan = settings.distance == "manhattan"
        self.kind = not self.classes, manhattan or None
        self.parts, self.rows = [], 0
        for train, test, feature, targets, weights, _ in samples(dataset, folds, settings, robust):
            k = max(int(settings.k), robust * min(math.isqrt(len(train)) // 2, _MOST_ROBUST_K))
            k = min(k, len(train) - self.leave_out)
            weights = np.maximum(weights, 1e-300)  # so that every vote has a total
            packed = pack(train, test, manhattan)
            self.parts.append(_Part(packed, feature, targets, weights, k, self.rows, len(test)))
            self.rows += len(test)

    def answers(self, masks: Masks, method: str) -> Floats:
        if not self.plain or method != PREDICT:
            return self.all_answers(masks, [method])[0]
        predictions = np.empty((len(masks), self.rows))
        for packed, feature, targets, _, k, first, tested in self.parts:
            fold = *packed, feature, targets, k, *self.kind
            kernel.predict(*fold, masks, predictions, UNLISTED, first, tested)
        return predictions

    def all_answers(self, masks: Masks, methods: Sequence[str]) -> list[Floats]:
        found: dict[str, list[Floats]] = {PREDICT: [], PROBABILITIES: []}
        for packed, feature, targets, weights, k, _, tested in self.parts:
            fold = *packed, feature, targets, k + self.leave_out, *self.kind
            neighbours = np.empty(len(masks) * tested * (k + self.leave_out), np.uint32)
            voted = np.empty((len(masks), tested))
            shares = np.empty((len(masks) * (PROBABILITIES in methods), tested, self.classes))
            kernel.predict(*fold, masks, voted, neighbours, 0, tested)
            tally(neighbours, k, self.leave_out, targets, weights, not self.classes, voted, shares)
            found[PREDICT].append(voted)
            found[PROBABILITIES].append(shares)
        return [np.concatenate(found[method], axis=1) for method in methods]
