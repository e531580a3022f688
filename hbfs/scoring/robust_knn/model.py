"""The estimator `robust-knn`: nearest neighbours, as many as predict the training rows best.

Noise calls for many neighbours, and well-parted classes for few. So for each subset and fold, some
training rows are predicted from the others with each of a few counts, and the best count is used.
"""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from hbfs.arrays import Floats, Indices, Masks
from hbfs.data.dataset import Dataset
from hbfs.scoring.folds import Fold, LeaveOneOut
from hbfs.scoring.knn.search import Search
from hbfs.scoring.knn.tally import tally
from hbfs.scoring.measures import PREDICT, PROBABILITIES
from hbfs.scoring.samples import Sample, by_weight, samples
from hbfs.scoring.targets import class_count
from hbfs.spec.settings import Settings

_MOST_K = 50
_TUNING_ROWS = 500
_PERIODS = 20


class RobustKnn:
    def __init__(
        self, dataset: Dataset, folds: Sequence[Fold], settings: Settings, robust: bool = True
    ) -> None:
        self.methods = (PREDICT, PROBABILITIES) if class_count(dataset) else (PREDICT,)
        units, leave_out = _units(dataset), isinstance(folds, LeaveOneOut)
        self._folds = [
            _Voters(sample, units[sample.rows], settings, leave_out)
            for sample in samples(dataset, folds, settings, robust)
        ]

    def answers(self, masks: Masks, method: str) -> Floats:
        return self.all_answers(masks, [method])[0]

    def all_answers(self, masks: Masks, methods: Sequence[str]) -> list[Floats]:
        predicted, shares = zip(*(fold.answers(masks) for fold in self._folds), strict=True)
        return [np.concatenate(predicted if m == PREDICT else shares, axis=1) for m in methods]


class _Voters:
    """One fold's training rows."""

    def __init__(self, sample: Sample, units: Indices, settings: Settings, leave_out: bool) -> None:
        rows, fewest = len(sample.train), int(settings.k)
        most = max(fewest, min(math.isqrt(rows) // 2, _MOST_K))
        halved = {max(fewest, most >> times) for times in range(most.bit_length())}
        self.counts = sorted({min(k, rows - leave_out) for k in halved}, reverse=True)
        self.sample, self.units, self.leave_out = sample, units, leave_out
        # One more row, of no weight, takes the place of a neighbour that may not vote.
        self.targets, self.weights = np.append(sample.targets, 0), np.append(sample.weights, 0)
        self.search = partial(
            Search,
            train=sample.train,
            feature=sample.feature,
            targets=sample.targets,
            regression=not sample.classes,
            manhattan=settings.distance == "manhattan",
        )
        if len(self.counts) > 1:
            self.tuned, self.shares = _tuning_rows(sample.weights)
            self.tuning = self.search(test=sample.train[self.tuned], k=most + 1)

    def answers(self, masks: Masks) -> tuple[Floats, Floats]:
        shape = len(masks), len(self.sample.test)
        predicted, shares = np.empty(shape), np.empty((*shape, self.sample.classes))
        counts = np.array([self._best_count(mask) for mask in masks])
        for k in np.unique(counts).tolist():
            search = self.search(test=self.sample.test, k=k, leave_out=self.leave_out)
            near = search.neighbours(masks[counts == k]).reshape(-1, shape[1], k)
            predicted[counts == k], shares[counts == k] = self._vote(near)
        return predicted, shares

    def _best_count(self, mask: Masks) -> int:
        """By squared error, which for classes is the Brier score. Of equals, the largest."""
        if len(self.counts) == 1:
            return self.counts[0]
        near = self.tuning.neighbours(mask[None]).reshape(len(self.tuned), -1)
        related = self.units[near] == self.units[self.tuned, None]
        near[related] = len(self.units)
        near = np.take_along_axis(near, related.argsort(axis=1, kind="stable"), axis=1)
        classes, truth = self.sample.classes, self.targets[self.tuned, None]
        losses = []
        for k in self.counts:
            [predicted], [shares] = self._vote(near[None, :, :k])
            errors = (
                shares - (truth == np.arange(classes)) if classes else predicted[:, None] - truth
            )
            losses.append((np.square(errors).sum(axis=1) * self.shares).sum())
        return self.counts[int(np.argmin(losses))]

    def _vote(self, near: np.ndarray) -> tuple[Floats, Floats]:
        return weighted_vote(near, self.targets, self.weights, self.sample.classes)


def weighted_vote(
    near: np.ndarray, targets: np.ndarray, weights: Floats, classes: int
) -> tuple[Floats, Floats]:
    """Predictions and the classes' shares, from neighbours by subset, row and rank."""
    *shape, k = near.shape
    predicted, shares = np.empty(shape), np.empty((*shape, classes))
    voters, targets = near.astype(np.uint32).ravel(), targets.astype(np.float64)
    weights = np.maximum(weights, 1e-300)  # so that every vote has a total
    tally(voters, k, targets, weights, not classes, predicted, shares)
    return predicted, shares


def _tuning_rows(weights: Floats) -> tuple[Indices, Floats]:
    """All rows, or some that are drawn by weight; and how much each counts."""
    if len(weights) <= _TUNING_ROWS:
        return np.arange(len(weights)), weights
    rows, counts = np.unique(by_weight(weights, _TUNING_ROWS), return_counts=True)
    return rows, counts.astype(np.float64)


def _units(dataset: Dataset) -> Indices:
    """Shared by rows that may not vote for each other, since no new row has such neighbours."""
    rows = len(dataset.y)
    if dataset.time is not None:
        return np.sort(dataset.time).searchsorted(dataset.time) * _PERIODS // rows
    return np.arange(rows) if dataset.groups is None else dataset.groups
