"""Paths that are judged by a soft vote of the nearest rows."""

import math

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.scoring.knn.neighbours import nearest_rows
from hbfs.scoring.robust_knn.model import weighted_vote
from hbfs.search.filters.interactions import rank_interactions
from hbfs.search.portfolio.linear import basis, linear_path
from hbfs.search.portfolio.path import Path, TableFold, merge

POOL = 2000
MOST_TRAINING_ROWS = 4000


def relief_path(fold: TableFold) -> Path:
    pool = np.sort(fold.ranking(curved=True)[:POOL])
    ranked = rank_interactions(fold.table.cleaned(pool), fold.train)
    order = merge(fold.kept, pool[ranked])
    return Path(order, lambda sizes: soft_votes(fold, order, sizes))


def voted_path(fold: TableFold) -> Path:
    """The linear order, which heeds the rare classes that Relief hardly meets."""
    order = linear_path(fold, ridge=0.1).order
    return Path(order, lambda sizes: soft_votes(fold, order, sizes))


def soft_votes(fold: TableFold, order: Indices, sizes: Indices) -> Floats:
    """The variants take the mean of five, √n / 4 and √n / 2 neighbours, and one average row."""
    table, train, test = fold.table, fold.train, fold.test
    train = train[:MOST_TRAINING_ROWS]
    counts = np.unique(np.clip(math.isqrt(len(train)) * np.arange(3) // 4, 5, len(train)))
    columns, _, _, widths = basis(table, order[: sizes[-1]], curved=False)
    masks = np.arange(len(columns)) < widths.cumsum().take(sizes - 1, mode="clip")[:, None]
    near = nearest_rows(columns.T[train], columns.T[test], masks, int(counts[-1]))
    mean, weights, outputs = table.mean(train), table.weights[train], len(table.targets)
    targets = table.targets[0] if outputs == 1 else table.targets.argmax(axis=0)
    votes = np.empty((len(counts), len(sizes), outputs, len(test)))
    for own, count in zip(votes, counts, strict=True):
        voters = near[:, :, :count]
        means, shares = weighted_vote(voters, targets[train], weights, outputs * (outputs > 1))
        own[:] = means[:, None] if outputs == 1 else shares.transpose(0, 2, 1)
        total = weights[voters].sum(axis=2)[:, None]
        own *= total / (total + 1)
        own += mean / (total + 1)
    return votes
