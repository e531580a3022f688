"""Pairs of features whose product predicts the target, though neither may do so alone."""

import numpy as np

from hbfs.arrays import Indices
from hbfs.search.portfolio.path import TableFold, merge
from hbfs.search.portfolio.table import descending_order

POOL = 1000
MOST_PAIRS = 3
STEPS = 16  # of a standard score; coarse, so that sums of products of four are exact


def paired_features(fold: TableFold) -> Indices:
    """Those of the strongest pairs, where chance would hardly give so strong a pair."""
    table, train = fold.table, fold.train
    columns = table.columns(fold.ranking()[:POOL])
    values = np.rint(table.values[columns][:, train].clip(-3, 3) * STEPS)
    targets = (table.targets[:, train] - table.mean(train)) * table.weights[train]
    targets = np.rint(targets * (STEPS / (np.abs(targets).max() or 1)))
    squares = values * values
    spread = (squares * np.square(targets).sum(axis=0)) @ squares.T
    scores = sum(np.square((values * target) @ values.T) for target in targets) / (spread + 1)
    scores = np.triu(scores, 1).ravel()
    # A squared normal passes 2 ln n once in n tries. The bit length stands in for the logarithm,
    # whose last digit may vary with the processor.
    strong = np.flatnonzero(scores > 1.4 * (len(scores) // 2).bit_length() + 4)
    pairs = strong[descending_order(scores[strong])[:MOST_PAIRS]]
    return merge(table.feature[columns[np.column_stack(np.divmod(pairs, len(columns))).ravel()]])
