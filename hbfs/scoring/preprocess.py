"""Imputing, scaling and one-hot encoding, all learnt from a fold's training rows."""

from typing import NamedTuple

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.data.dataset import Dataset
from hbfs.names import match_name
from hbfs.scoring.folds import Fold

SCALINGS = ("none", "minmax", "standard")
# A category's rarer levels get no column, so that postcodes cannot multiply the work.
MOST_LEVELS = 64


class Columns(NamedTuple):
    """A fold as a model sees it. A category spans several columns."""

    train: Floats
    test: Floats
    feature: Indices  # of each column, ascending


def prepare(dataset: Dataset, fold: Fold, scaling: str) -> Columns:
    """Gaps take the training median, or are a level of their own in a category."""
    scaling = match_name(scaling, SCALINGS, "scaling")
    known = len(fold.train)
    table = np.asarray(dataset.X[np.concatenate(fold)], dtype=np.float64)
    indicators = {index: _one_hot(table[:, index], known) for index in dataset.categorical}
    _impute(table, known)
    if scaling != "none":
        _scale(table, known, scaling)
    feature = np.arange(table.shape[1])
    if indicators:
        parts = [indicators.get(int(index), table[:, index, None]) for index in feature]
        feature = np.repeat(feature, [part.shape[1] for part in parts])
        table = np.hstack(parts, dtype=np.float64)
    return Columns(table[:known], table[known:], feature)


def prepare_rows(dataset: Dataset, rows: Indices, scaling: str) -> Columns:
    """The same rows on both sides, for leaving one out at a time."""
    table, _, feature = prepare(dataset, Fold(rows, rows[:0]), scaling)
    return Columns(table, table, feature)


def feature_widths(dataset: Dataset) -> Floats:
    """The columns that each feature spans, at most."""
    widths = np.ones(dataset.X.shape[1])
    for feature in dataset.categorical:
        levels = len(np.unique(dataset.X[:, feature]))
        widths[feature] = 1 if levels <= 2 else min(levels, MOST_LEVELS)
    return widths


def _impute(table: Floats, known: int) -> None:
    gaps = np.isnan(table)
    for index in np.flatnonzero(gaps.any(axis=0)):
        present = table[:known, index][~gaps[:known, index]]
        table[gaps[:, index], index] = np.median(present) if len(present) else 0


def _scale(table: Floats, known: int, scaling: str) -> None:
    train = table[:known]
    low, high = train.min(axis=0), train.max(axis=0)
    # Halved, so that the range of even the largest floats is finite.
    table *= 0.5
    table -= low * 0.5
    table /= np.where(high > low, high * 0.5 - low * 0.5, 0.5)
    if scaling == "standard":
        spread = np.where(high > low, train.std(axis=0), 1)
        table -= train.mean(axis=0)
        table /= spread


def _one_hot(codes: Floats, known: int) -> Floats:
    """Levels go by frequency, then first appearance, so that their names decide nothing."""
    codes = np.nan_to_num(codes, nan=-1)
    levels, first, counts = np.unique(codes[:known], return_index=True, return_counts=True)
    kept = levels[np.lexsort((first, -counts))][: 1 if len(levels) == 2 else MOST_LEVELS]
    return codes[:, None] == kept
