"""The path of Relief with halving, judged by a soft vote of the nearest rows."""

import math

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.search.filters.interactions import rank_interactions
from hbfs.search.portfolio.linear import basis
from hbfs.search.portfolio.path import Path, Sample, merge

POOL = 2000
MOST_TRAINING_ROWS, MOST_FEATURES = 4000, 64
STEPS = 16  # of a standard score; whole numbers make distances exact


def neighbour_path(sample: Sample) -> Path:
    table, (train, test) = sample.table, sample.fold
    pool = np.sort(sample.ranking(curved=True)[:POOL])
    order = pool[rank_interactions(table.dataset.take_features(pool), train)]
    order = merge(sample.kept, order)
    train = train[:MOST_TRAINING_ROWS]
    most = min(len(train), max(5, math.isqrt(len(train))))
    counts = np.unique(np.array([most // 4, most // 2, most]).clip(min(5, most)))
    weights, mean = table.weights[train], table.mean(train)
    weighted = (table.targets[:, train] - mean) * weights

    def vote(size: int) -> Floats:
        points = np.rint(basis(table, order[:size], curved=False).columns * STEPS)
        known = points[:, train]
        # A row's number rides in the last digits, so of equally near rows the earlier counts.
        distances = points[:, test].T @ (known * -2 * len(train))
        distances += np.square(known).sum(axis=0) * len(train) + np.arange(len(train))
        distances.partition(most - 1, axis=1)
        nearest = np.sort(distances[:, :most], axis=1).astype(np.intp).T % len(train)
        sums, totals = weighted[:, nearest].cumsum(axis=1), weights[nearest].cumsum(axis=0)
        return mean + (sums / (totals + 1))[:, counts - 1].swapaxes(0, 1)

    def predict(sizes: Indices) -> Floats:
        return np.stack([vote(size) for size in sizes], axis=1)

    return Path(order, predict)
