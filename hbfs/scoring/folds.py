"""The rows that a model is fitted on, and those that it is scored on."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from hbfs.arrays import Indices


class Fold(NamedTuple):
    train: Indices
    test: Indices


class SeparateFolds(list[Fold]):
    """Folds whose test rows differ in kind, as periods do: each is scored alone, then averaged.

    Pooled, their predictions would earn credit merely for telling one fold from another.
    """


class LeaveOneOut(Sequence[Fold]):
    """A fold for each row, made on demand, since together they take quadratic memory."""

    def __init__(self, rows: Indices) -> None:
        self.rows = rows

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, turn: Any) -> Any:
        return Fold(self.rows[self.rows != self.rows[turn]], self.rows[[turn]])


def training_rows(folds: Sequence[Fold]) -> Indices:
    """Those that any fold trains on, ascending."""
    if isinstance(folds, LeaveOneOut):
        return np.sort(folds.rows)
    return np.flatnonzero(np.bincount(np.concatenate([fold.train for fold in folds])))


def tested_rows(folds: Sequence[Fold]) -> Indices:
    """One fold's after another."""
    if isinstance(folds, LeaveOneOut):
        return folds.rows
    return np.concatenate([fold.test for fold in folds])


def blocks_of(folds: Sequence[Fold]) -> list[int]:
    """The sizes of the stretches of tested rows that are each scored alone."""
    if isinstance(folds, SeparateFolds):
        return [len(fold.test) for fold in folds]
    return [len(tested_rows(folds))]
