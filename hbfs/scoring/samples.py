"""The folds as a compiled model learns from them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.data.dataset import Dataset
from hbfs.scoring.folds import Fold, LeaveOneOut
from hbfs.scoring.preprocess import Columns, prepare, prepare_rows
from hbfs.scoring.targets import class_count, class_indicators
from hbfs.spec.settings import Settings


class Sample(NamedTuple):
    train: Floats  # rows by columns
    test: Floats
    feature: Indices  # of each column, ascending
    targets: Floats  # of the training rows: values, or class codes
    weights: Floats
    classes: int  # 0 in a regression
    rows: Indices  # of the dataset, that train

    @property
    def outputs(self) -> Floats:
        """What a model fits, by output and training row: the values, or the class indicators."""
        if not self.classes:
            return self.targets[None]
        return class_indicators(self.targets, np.arange(self.classes))

    def training(self, rows: Indices) -> "Sample":
        parts = ("train", "targets", "weights", "rows")
        return self._replace(**{part: getattr(self, part)[rows] for part in parts})


def by_weight(weights: Floats, count: int) -> Indices:
    """So many rows at even steps of the weights' running sum, so that a heavy row comes often."""
    ends = weights.cumsum()
    return ends.searchsorted((np.arange(count) + 0.5) * (ends[-1] / count))


def fold_columns(
    dataset: Dataset, folds: Sequence[Fold], settings: Settings, robust: bool = False
) -> Iterator[tuple[Indices, Columns]]:
    """Each fold's training rows and columns. Leaving one out gives one, of all its rows."""
    how = "standard" if robust else str(settings.scaling), settings.max_levels, robust
    if isinstance(folds, LeaveOneOut):
        yield folds.rows, prepare_rows(dataset, folds.rows, *how)
        return
    for train, test in folds:
        if dataset.weights is not None and dataset.weights[train].any():
            train = train[dataset.weights[train] > 0]
        yield train, prepare(dataset, Fold(train, test), *how)


def samples(
    dataset: Dataset, folds: Sequence[Fold], settings: Settings, robust: bool
) -> Iterator[Sample]:
    """`robust` clips outliers, standardises, and weighs classes as the scoring does."""
    classes = class_count(dataset)
    for rows, columns in fold_columns(dataset, folds, settings, robust):
        targets, weights = dataset.targets[rows], np.ones(len(rows))
        if dataset.weights is not None and dataset.weights[rows].any():
            weights = np.asarray(dataset.weights[rows], np.float64)
        balanced = classes > 0 and settings.class_weight == "balanced"
        if balanced or (robust and settings.scoring == "balanced_accuracy"):
            codes = targets.astype(np.intp)
            weights = weights / np.maximum(np.bincount(codes, weights), 1e-300)[codes]
        if robust or balanced:
            weights = weights / weights.mean()  # so that their unit does not set the penalty
        yield Sample(*columns, targets, weights, classes, rows)
