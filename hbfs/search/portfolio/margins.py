"""A path for neighbours on wide tables: each step adds what best parts the rows now confused.

A row's near rows of its own class should stay near, and those of other classes should move away.
Who is near is judged on the features so far, and rows that are already safe count for little, so
that a new feature is no mere copy of the old ones. This is neighbourhood components analysis
(Goldberger et al. 2004), with whole features for steps.
"""

import numpy as np

from hbfs.arrays import Floats
from hbfs.scoring.elementary import softmax
from hbfs.search.portfolio.neighbours import soft_votes
from hbfs.search.portfolio.path import Path, TableFold
from hbfs.search.portfolio.table import descending_order

POOL = 2000
SHARPNESS = 1.5  # the log of how much more a row counts for being a standard deviation nearer
# Values and pulls are whole numbers, so that their products add up exactly.
STEPS, PULL_STEPS = 16, 2**16


def margin_path(fold: TableFold) -> Path:
    table, train = fold.table, fold.train
    pool = fold.ranking()[: max(POOL, fold.most)]
    values = np.rint(table.values[pool].take(train, axis=1) * STEPS)
    squares, labels = values * values, table.dataset.targets[train]
    unlike = labels[:, None] != labels
    distances, free = np.zeros(unlike.shape), np.ones(len(pool), np.bool_)
    order: list[int] = []
    picks = np.arange(len(fold.kept))
    while len(order := order + picks.tolist()) < fold.most:
        free[picks] = False
        added = squares[picks].sum(axis=0)
        distances += added[:, None] + added - 2 * values[picks].T @ values[picks]
        pulls = _pulls(distances, unlike, table.weights[train])
        gains = squares @ pulls.sum(axis=1) - np.einsum("ij,ij->i", values @ pulls, values)
        picks = descending_order(np.where(free, gains, -np.inf))[: 1 + len(order) // 6]
    ordered = pool[order[: fold.most]]
    return Path(ordered, lambda sizes: soft_votes(fold, ordered, sizes))


def _pulls(distances: Floats, unlike: np.ndarray, weights: Floats) -> Floats:
    """What each pair of rows gains by moving apart."""
    nearness = distances * (-SHARPNESS / (distances.std() or 1))
    np.fill_diagonal(nearness, -1e300)
    shares = softmax(nearness)
    wrong, right = ((shares * side).sum(axis=1, keepdims=True) for side in (unlike, ~unlike))
    pulls = shares * np.where(unlike, right > 0, -wrong / np.maximum(right, 1e-300))
    pulls = np.rint(pulls * weights[:, None] * PULL_STEPS)
    return pulls + pulls.T
