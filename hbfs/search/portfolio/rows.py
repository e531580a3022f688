"""The rows that the portfolio learns from, how much each counts, and their folds."""

from collections.abc import Sequence

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.scoring.folds import Fold
from hbfs.search.selector import Task

MOST_FOLDS = 20
MOST_ROWS, MOST_CELLS, ALWAYS_ROWS = 20_000, 10_000_000, 2000


def sample_rows(task: Task, rng: np.random.Generator) -> tuple[Indices, Floats]:
    """Ascending, with weights. A tall table is sampled, its rare classes last."""
    dataset, rows = task.dataset, np.sort(task.rows)
    weights = np.ones(len(rows)) if dataset.weights is None else dataset.weights[rows]
    if weights.any():
        rows, weights = rows[weights > 0], weights[weights > 0]
    classes = np.zeros(len(rows)) if dataset.regression else dataset.targets[rows]
    _, labels, counts = np.unique(classes, return_inverse=True, return_counts=True)
    weights = weights / weights.max() if weights.any() else weights + 1
    if task.settings.scoring != "accuracy":
        weights = weights / np.bincount(labels, weights)[labels]
    most = max(ALWAYS_ROWS, min(MOST_ROWS, MOST_CELLS // dataset.X.shape[1]))
    if len(rows) <= most:
        return rows, weights
    shuffled = rng.permutation(len(rows))
    by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
    turns = np.arange(len(rows)) - np.repeat(counts.cumsum() - counts, counts)
    taken = np.sort(by_class[np.argsort(turns, kind="stable")[:most]])
    stands_for = counts / np.maximum(1, np.bincount(labels[taken], minlength=len(counts)))
    return rows[taken], weights[taken] * stands_for[labels[taken]]


def first_folds(task: Task, rows: Indices, rng: np.random.Generator) -> list[Fold]:
    """The run's own, unless they are too few to average or too many to afford."""
    folds = _within(task.folds, rows) if 2 <= len(task.folds) <= MOST_FOLDS else []
    return folds if len(folds) >= 2 else fresh_folds(task, rows, rng)


def fresh_folds(task: Task, rows: Indices, rng: np.random.Generator) -> list[Fold]:
    return _within(task.divide(rows, rng), rows)


def _within(folds: Sequence[Fold], rows: Indices) -> list[Fold]:
    """By places in `rows`."""
    parts = ([rows.searchsorted(side[np.isin(side, rows)]) for side in fold] for fold in folds)
    return [Fold(train, test) for train, test in parts if len(train) and len(test)]
