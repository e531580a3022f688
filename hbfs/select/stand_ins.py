"""The columns that were left out although they say much the same as a selected one."""

from typing import NamedTuple

import numpy as np

from hbfs.arrays import Floats, Indices, Masks
from hbfs.data.dataset import Dataset
from hbfs.scoring.folds import Fold
from hbfs.scoring.preprocess import prepare
from hbfs.search.filters.ranks import ranks

LIKENESS = 0.8
MOST = 5
_CELLS = 500_000  # of the table, at a time


class StandIn(NamedTuple):
    """A `feature` that was left out, and its `likeness` to a selected one, up to 1."""

    feature: str
    likeness: float


def stand_ins(dataset: Dataset, features: Indices, selected: Masks) -> dict[int, list[StandIn]]:
    """For each of `features`, the likest first.

    Likeness is the root of the share of the selected column that the other explains: Spearman's
    correlation of two numbers, and with categories the correlation ratio or Cramér's V.
    """
    others, rows = np.flatnonzero(~selected), len(dataset.y)
    own, owner = _units(dataset.take_features(features))
    whole = np.maximum(np.bincount(owner, np.square(own).sum(axis=0)), 1e-9)
    likeness = np.zeros((len(features), len(others)))
    for start in range(0, len(others), step := max(1, _CELLS // rows)):
        table, feature = _units(dataset.take_features(others[start : start + step]))
        shared = np.add.reduceat(np.square(own.T @ table), _starts(owner), axis=0)
        shares = np.add.reduceat(shared, _starts(feature), axis=1) / whole[:, None]
        # A category of many levels explains something of anything.
        free = np.minimum(np.maximum(0, np.bincount(feature) - 2) / rows, 0.99)
        likeness[:, start : start + step] = np.sqrt(((shares - free) / (1 - free)).clip(0, 1))
    # Among many columns of few rows, some are alike by chance.
    least = max(LIKENESS, np.tanh(np.sqrt(2 * np.log(20 * len(selected)) / max(1, rows - 3))))
    return {
        feature: [
            StandIn(dataset.feature_names[others[place]], float(row[place]))
            for place in np.argsort(-row, kind="stable")[:MOST]
            if row[place] >= least
        ]
        for feature, row in zip(features.tolist(), likeness.round(3), strict=True)
    }


def _units(dataset: Dataset) -> tuple[Floats, Indices]:
    """Centred columns of ranks or levels, scaled so that squared products add up to shares."""
    rows = np.arange(len(dataset.y))
    table, _, feature = prepare(dataset, Fold(rows, rows[:0]), "none")
    level = np.bincount(feature)[feature] > 1
    table[:, ~level] = ranks(table[:, ~level])
    counts = table.sum(axis=0)
    table -= counts / len(rows)
    squares = np.where(level, counts, np.square(table).sum(axis=0))
    return table / np.sqrt(np.where(squares > 1e-12, squares, np.inf)), feature


def _starts(feature: Indices) -> Indices:
    return np.flatnonzero(np.diff(feature, prepend=-1))
