"""The F statistic of each feature alone."""

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.data.dataset import Dataset
from hbfs.scoring.folds import Fold
from hbfs.scoring.preprocess import prepare


def f_statistic(dataset: Dataset, rows: Indices) -> Floats:
    """Between the classes, or of a straight line. A category counts as its best level."""
    table, _, feature = prepare(dataset, Fold(rows, rows[:0]), "standard")
    targets, count = dataset.targets[rows], len(rows)
    table = table - table.mean(axis=0)
    if dataset.regression:
        unit = (targets - targets.mean()) / (targets.std() or 1)
        explained, freedom = np.einsum("i,ij->j", unit, table) ** 2 / count, 1
    else:
        classes = [targets == label for label in np.unique(targets)]
        explained = sum(table[own].sum(axis=0) ** 2 / own.sum() for own in classes)
        freedom = max(1, len(classes) - 1)
    residual = np.maximum(np.einsum("ij,ij->j", table, table) - explained, 1e-12 * count)
    scores = np.zeros(dataset.X.shape[1])
    np.maximum.at(scores, feature, explained / freedom / residual * (count - freedom - 1))
    return scores
