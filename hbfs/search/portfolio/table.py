"""The rows that the portfolio learns from, in the forms that its models share."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.data.dataset import Dataset
from hbfs.scoring.folds import Fold
from hbfs.scoring.targets import class_indicators
from hbfs.scoring.trees.boost import BINS, Bytes, bin_columns
from hbfs.scoring.trees.model import level_means

T = TypeVar("T")
GRID = 2.0**14
MOST_SCORE = 32  # of a standard score


def on_grid(values: Floats) -> Floats:
    """Rounded so that sums of products are exact, and so equal in any BLAS on any processor.

    That holds while the values' squares sum to less than 2²⁵.
    """
    return np.rint(values * GRID) / GRID


def descending_order(scores: Floats) -> Indices:
    """Equal scores keep their order. Unlike the filters' `best_first`, it rounds nothing."""
    return np.argsort(-scores, kind="stable")


class Memoised:
    @cached_property
    def _memo(self) -> dict[Any, Any]:
        return {}

    def once(self, function: Callable[..., T], *arguments: Any) -> T:
        """`function(self, *arguments)`, computed for the first path that asks."""
        if (function, arguments) not in self._memo:
            self._memo[function, arguments] = function(self, *arguments)
        return self._memo[function, arguments]


class Table(Memoised):
    """Each array has a row for each column or target, and its columns are the table's rows.

    A feature has one column, of standard scores or level codes. A category with more levels than
    a tree has bins has its levels' mean targets in their place, and so a column for each target.
    """

    def __init__(self, dataset: Dataset, weights: Floats, folds: Sequence[Fold]) -> None:
        self.rows, self.features = dataset.X.shape
        self.regression = dataset.regression
        self.dataset = dataset
        self.weights = weights / weights.mean()
        self.effective_rows = self.rows / np.square(self.weights).mean()
        self.targets = _targets(dataset)
        self.feature = np.arange(self.features)  # of each column
        self.levels = np.zeros(self.features, dtype=np.intp)  # of each column; 0 for numbers
        values = np.array(dataset.X.T, dtype=np.float64, order="C")
        extra = []
        for feature in dataset.categorical:
            values[feature] = codes = _codes(values[feature])
            if (levels := codes.max() + 1) > BINS:
                values[feature], *others = self._level_means(codes, folds)
                extra += [(feature, column) for column in others]
            elif levels > 2:
                self.levels[feature] = levels
        if extra:
            owners, columns = zip(*extra, strict=True)
            values = np.vstack([values, *columns])
            self.feature = np.append(self.feature, owners)
            self.levels = np.append(self.levels, [0] * len(extra))
        self.gaps = np.isnan(values)
        self.codes = values[self.levels > 0].astype(np.uint8)
        self.code_row = np.cumsum(self.levels > 0) - 1
        for block in self._blocks(len(values)):
            values[block] = standardise(values[block])
        self.values = values
        self._bins = np.zeros(values.shape, dtype=np.uint8)
        self._bins[self.levels > 0] = self.codes
        self._binned = self.levels > 0

    def columns(self, features: Indices) -> Indices:
        """Those of the features, in their order."""
        if len(self.feature) == self.features:
            return features
        place = np.full(self.features, -1)
        place[features] = np.arange(len(features))
        columns = np.flatnonzero(place[self.feature] >= 0)
        return columns[np.argsort(place[self.feature[columns]], kind="stable")]

    def bins(self, columns: Indices) -> Bytes:
        """Level codes, or the bins of numbers with 0 for a gap."""
        if len(new := columns[~self._binned[columns]]):
            self._bins[new] = bin_columns(self.values[new], self.values[new]) * ~self.gaps[new]
            self._binned[new] = True
        return self._bins[columns]

    def cleaned(self, features: Indices) -> Dataset:
        """With one number for each feature: no gaps, no outliers, and a level by its code."""
        names = [""] * len(features)
        return replace(self.dataset, X=self.values[features].T, feature_names=names, categorical=())

    def by_feature(self, columns: Indices, values: Floats) -> Floats:
        """The sum of these columns' values for each feature."""
        return np.asarray(np.bincount(self.feature[columns], values, self.features), np.float64)

    def mean(self, rows: Indices) -> Floats:
        weights = self.weights[rows]
        return (self.targets[:, rows] * weights).sum(axis=1, keepdims=True) / weights.sum()

    def association(self, train: Indices, curved: bool) -> Floats:
        """The share of the targets that each feature explains alone, less what chance gives."""
        weights = self.weights[train] / self.weights[train].mean()
        centred = np.zeros_like(self.targets)
        centred[:, train] = on_grid((self.targets[:, train] - self.mean(train)) * weights)
        chance = np.square(centred).sum()
        shares = np.square(self.values @ centred.T).sum(axis=1) - chance
        if curved:
            shares += np.square(self._bends @ centred.T).sum(axis=1) - chance
        for column in np.flatnonzero(self.levels):
            codes = self.codes[self.code_row[column]]
            counts = np.bincount(codes)
            sums = np.array([np.bincount(codes, target) for target in centred])
            shares[column] = (sums**2 / counts).sum() * self.rows - chance * (len(counts) - 1)
        return self.by_feature(np.arange(len(shares)), shares)

    @cached_property
    def _bends(self) -> Floats:
        """Distance from the mean, a gap counting as far, less what the column itself explains."""
        bends = np.empty_like(self.values)
        for block in self._blocks(len(bends)):
            values = self.values[block]
            bent = np.abs(values) + 4 * self.gaps[block]
            bent -= bent.mean(axis=1, keepdims=True)
            bent -= values * (bent * values).mean(axis=1, keepdims=True)
            spread = np.sqrt(np.square(bent).mean(axis=1, keepdims=True))
            bends[block] = on_grid(bent / (spread + 0.01))
        return bends

    def _blocks(self, columns: int) -> list[slice]:
        """Few enough columns at a time to stay in the cache."""
        step = 1 + 2**15 // self.rows
        return [slice(start, start + step) for start in range(0, columns, step)]

    def _level_means(self, codes: Indices, folds: Sequence[Fold]) -> Floats:
        """Learnt for each fold's test rows from its training rows, so no row sees its target."""
        means = np.full_like(self.targets, np.nan)
        levels = codes.max() + 1
        for train, test in reversed(folds):
            weights = self.weights[train]
            centred = (self.targets[:, train] - self.mean(train)) * weights
            means[:, test] = level_means(codes[train], levels, centred, weights)[:, codes[test]]
        return np.nan_to_num(means)


def standardise(columns: Floats) -> Floats:
    """Gaps take the median. Values far outside the middle 98% are moved in first."""
    ordered = np.sort(columns, axis=1)
    gaps = np.isnan(columns)
    last = np.maximum(0, columns.shape[1] - 1 - gaps.sum(axis=1, keepdims=True))
    tail = np.minimum(1 + last // 100, last // 4)
    places = np.hstack([0 * last, tail, last // 2, last - tail, last])
    # Quartered, so that the fences of even the largest floats are finite.
    marks = np.nan_to_num(np.take_along_axis(ordered, places, axis=1)) / 4
    least, low, median, high, most = marks.T[:, :, None]
    span = np.where(high > low, high - low, most - least)
    columns = np.where(gaps, median, columns / 4).clip(low - span, high + span)
    columns = (columns - median) / np.where(span > 0, span, 1)
    columns -= columns.mean(axis=1, keepdims=True)
    spread = np.sqrt(np.square(columns).mean(axis=1, keepdims=True))
    return on_grid(columns / np.where(spread > 0, spread, 1)).clip(-MOST_SCORE, MOST_SCORE)


def _targets(dataset: Dataset) -> Floats:
    if dataset.regression:
        return standardise(dataset.targets[None])
    return class_indicators(dataset.targets, np.unique(dataset.targets))


def _codes(values: Floats) -> Indices:
    """From 0 by first appearance, so that the levels' names decide nothing. A gap is a level."""
    _, first, codes = np.unique(values, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[codes]
