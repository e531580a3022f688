"""Features in order of how well they part near neighbours, which reveals their interactions.

This is of the Relief family: a feature matters if, among a row's nearest neighbours, it differs
most where the target differs. Noise features blur who is near, so the worse half is dropped and
the rest are judged again, until few remain. All sums are of small whole numbers, so they are
exact in whatever order a processor adds them.
"""

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.data.dataset import Dataset
from hbfs.scoring.folds import Fold
from hbfs.scoring.knn.neighbours import nearest_rows
from hbfs.scoring.preprocess import MOST_LEVELS, prepare
from hbfs.search.filters.information import sample_rows
from hbfs.search.filters.ranks import best_first, equal_bins

MOST_ROWS = 2000
MOST_CELLS = 4_000_000  # a wide table is judged on fewer rows
CENTRES = 1000  # the rows whose neighbours are examined
NEIGHBOURS = 20
STEPS = 31  # of a column's range
FINALISTS = 16


def rank_interactions(dataset: Dataset, rows: Indices) -> Indices:
    """Most useful in company first, judged on `rows` alone."""
    rows = _affordable(dataset, rows)
    table, _, feature = prepare(dataset, Fold(rows, rows[:0]), "minmax")
    table = np.rint(table * STEPS).astype(np.int8)
    targets = dataset.targets[rows]
    if dataset.regression:
        targets = equal_bins(targets[None], STEPS)[0].astype(np.float64)
    order = np.arange(dataset.X.shape[1])
    running = len(order)
    while True:
        columns = np.isin(feature, order[:running])
        agreement, spread = (
            np.bincount(feature[columns], sums, len(order))[order[:running]]
            for sums in _contrasts(table.compress(columns, axis=1), targets, dataset.regression)
        )
        order[:running] = order[best_first(agreement / np.sqrt(spread + 1))]
        if running < FINALISTS:
            return order
        running //= 2


def _affordable(dataset: Dataset, rows: Indices) -> Indices:
    rows = sample_rows(rows, MOST_ROWS)
    levels = (len(np.unique(dataset.X[rows, index])) for index in dataset.categorical)
    columns = dataset.X.shape[1] + sum(min(count, MOST_LEVELS) - 1 for count in levels)
    return rows[: max(2 * NEIGHBOURS, MOST_CELLS // columns)]


def _contrasts(table: np.ndarray, targets: Floats, regression: bool) -> tuple[Floats, Floats]:
    """For each column, how its differences go with the target's, and the sum of their squares."""
    neighbours = _nearest(table.astype(np.float64))
    centres, count = neighbours.shape
    apart = np.abs(targets[neighbours] - targets[:centres, None])
    if not regression:
        apart = np.sign(apart)
    weights = count * apart - apart.sum(axis=1, keepdims=True)
    agreement, spread = np.zeros((2, table.shape[1]))
    for place in range(count):
        gaps = np.abs(table[neighbours[:, place]] - table[:centres]).astype(np.float64)
        agreement += weights[:, place] @ gaps
        spread += np.einsum("ij,ij->j", gaps, gaps)
    return agreement, spread


def _nearest(table: Floats) -> Indices:
    """The neighbours of the first rows; of equally near rows, the earlier."""
    count, every = min(NEIGHBOURS, len(table) // 4), np.ones((1, table.shape[1]), np.bool_)
    [near] = nearest_rows(table, table[:CENTRES], every, count + 1)
    # Among its copies a row need not come first, or be listed at all.
    itself = (near == np.arange(len(near))[:, None]).cumsum(axis=1)[:, :count] > 0
    return np.where(itself, near[:, 1:], near[:, :count])
