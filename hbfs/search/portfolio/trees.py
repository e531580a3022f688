"""The path of boosted trees: the less useful half of the features goes, again and again."""

from functools import cache

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.scoring.trees.boost import Boosted, boost
from hbfs.search.portfolio.pairs import paired_features
from hbfs.search.portfolio.path import Path, TableFold, merge
from hbfs.search.portfolio.table import descending_order

POOL = 128
RATE, ROUNDS, STAGES = 0.25, 40, 4


def tree_path(fold: TableFold) -> Path:
    table, train, test = fold.table, fold.train, fold.test
    # A tree splits on what helps at once, so it would lose a pair among many other columns.
    pairs = paired_features(fold)
    order = merge(fold.kept, pairs, fold.ranking(curved=True))[: max(POOL, fold.fewest + 1)]
    rows = np.concatenate([train, test])

    @cache
    def fit(features: tuple[int, ...]) -> Boosted:
        columns = table.columns(np.array(features))
        predictions, gains = boost(
            table.bins(columns).take(rows, axis=1),
            table.levels[columns] > 0,
            table.targets[:, train],
            table.weights[train],
            probabilities=not table.regression,
            rate=RATE,
            rounds=ROUNDS,
            stages=STAGES,
        )
        return Boosted(predictions, table.by_feature(columns, gains))

    def prefix(size: int) -> Boosted:
        return fit(tuple(np.sort(order[:size]).tolist()))

    size, first = len(order), len(fold.kept)
    while size > first + 1:
        gains = prefix(size).gains.copy()
        half = 1 << (size - 1).bit_length() - 1  # the power of two below
        if half >= max(8, 2 * len(pairs)):
            gains[pairs] = np.inf  # spared until few features remain
        order[first:size] = order[first:size][descending_order(gains[order[first:size]])]
        size = half if half >= 4 else 0

    def predict(sizes: Indices) -> Floats:
        return np.stack([prefix(size).predictions for size in sizes], axis=1)

    return Path(order, predict)
