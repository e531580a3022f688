"""Imputing, scaling and one-hot encoding, all learnt from a fold's training rows."""

from typing import Any, NamedTuple

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.data.dataset import Dataset
from hbfs.names import match_name
from hbfs.scoring.folds import Fold
from hbfs.spec.settings import SCALINGS

# A category's commonest levels each get a column. Further ones need a second row, and room among
# the cells that all categories share, so that postcodes cannot multiply the work without bound.
MOST_LEVELS = 64
_MOST_CELLS = 2**24
_FENCE_SHARE = 20  # a column's usual range leaves out one row in so many at each end


class Columns(NamedTuple):
    """A fold as a model sees it. A category spans several columns."""

    train: Floats
    test: Floats
    feature: Indices  # of each column, ascending


def prepare(
    dataset: Dataset, fold: Fold, scaling: str, most_levels: int = MOST_LEVELS, clip: bool = False
) -> Columns:
    """Gaps take the training median, or are a level of their own in a category."""
    scaling = match_name(scaling, SCALINGS, "scaling")
    known = len(fold.train)
    table = np.asarray(dataset.X[np.concatenate(fold)], dtype=np.float64)
    levels = _levels(dataset, fold.train, most_levels)
    indicators = {index: _codes(table[:, index])[:, None] == levels[index] for index in levels}
    _impute(table, known)
    if clip:
        _clip(table, known, None if dataset.regression else dataset.targets[fold.train])
    if scaling != "none":
        _scale(table, known, scaling)
    feature = np.arange(table.shape[1])
    if indicators:
        parts = [indicators.get(int(index), table[:, index, None]) for index in feature]
        feature = np.repeat(feature, [part.shape[1] for part in parts])
        table = np.hstack(parts, dtype=np.float64)
    return Columns(table[:known], table[known:], feature)


def prepare_rows(dataset: Dataset, rows: Indices, *how: Any) -> Columns:
    """The same rows on both sides, for leaving one out at a time."""
    table, _, feature = prepare(dataset, Fold(rows, rows[:0]), *how)
    return Columns(table, table, feature)


def feature_widths(dataset: Dataset, most_levels: int = MOST_LEVELS) -> Floats:
    """The columns that each feature spans, if all rows train."""
    widths = np.ones(dataset.X.shape[1])
    for feature, levels in _levels(dataset, np.arange(len(dataset.y)), most_levels).items():
        widths[feature] = len(levels)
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


def _clip(table: Floats, known: int, labels: Floats | None) -> None:
    """No value stays further from a column's usual range than that range is wide.

    The range holds the middle of every class, since a rare one may lie wholly in a tail.
    """
    ends = [known // _FENCE_SHARE, known - 1 - known // _FENCE_SHARE]
    low, high = np.partition(table[:known], ends, axis=0)[ends]
    for label, rows in enumerate(() if labels is None else np.bincount(labels.astype(np.intp))):
        if 1 < rows <= 2 * ends[0]:  # a larger class has its middle in the range anyway
            own = np.sort(table[:known][labels == label], axis=0)
            low, high = np.minimum(low, own[rows // 2]), np.maximum(high, own[(rows - 1) // 2])
    with np.errstate(over="ignore"):
        margin = np.where(high > low, high - low, np.inf)
        np.clip(table, low - margin, high + margin, out=table)


def _levels(dataset: Dataset, rows: Indices, most: int) -> dict[int, Floats]:
    """Those with a column: by frequency, then first appearance, so that names decide nothing."""
    found = {}
    for index in dataset.categorical:
        codes = _codes(dataset.X[rows, index])
        levels, first, counts = np.unique(codes, return_index=True, return_counts=True)
        count = 1 if len(levels) == 2 else max(MOST_LEVELS, np.count_nonzero(counts > 1))
        found[index] = levels[np.lexsort((first, -counts))][: min(count, most)]
    large = sum(len(levels) > MOST_LEVELS for levels in found.values())
    room = max(MOST_LEVELS, _MOST_CELLS // max(1, large * len(rows)))
    return {index: levels[:room] for index, levels in found.items()}


def _codes(values: Floats) -> Floats:
    return np.nan_to_num(values, nan=-1)
