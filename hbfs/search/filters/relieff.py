"""ReliefF and, for a regression, RReliefF (Robnik-Šikonja & Kononenko 2003)."""

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.data.dataset import Dataset
from hbfs.scoring.folds import Fold
from hbfs.scoring.preprocess import prepare

NEIGHBOURS = 10
MOST_ROWS = 5000
CENTRES = 1000  # the rows whose neighbours are examined


def relieff(dataset: Dataset, rows: Indices) -> Floats:
    """How much more a feature differs between near rows when their targets differ."""
    from scipy.spatial.distance import cdist

    rows = rows[:MOST_ROWS]
    table, _, feature = prepare(dataset, Fold(rows, rows[:0]), "minmax")
    table = table / np.minimum(2, np.bincount(feature))[feature]  # two levels are 1 apart
    distances = cdist(table[:CENTRES], table, "cityblock").round(9)
    np.fill_diagonal(distances, np.inf)
    weigh = _for_numbers if dataset.regression else _for_classes
    neighbours, weights = weigh(distances, dataset.targets[rows])
    scores = np.zeros(table.shape[1])
    for near, weight in zip(neighbours.T, weights.T, strict=True):
        scores += np.einsum("i,ij->j", weight, np.abs(table[near] - table[:CENTRES]))
    return np.bincount(feature, scores).astype(np.float64)


def _nearest(distances: Floats) -> tuple[Indices, Floats]:
    """Each centre's neighbours, and each one's share of it; the centre itself has none."""
    near = distances.argsort(axis=1, kind="stable")[:, :NEIGHBOURS]
    real = np.isfinite(np.take_along_axis(distances, near, axis=1))
    return near, real / np.maximum(1, real.sum(axis=1, keepdims=True)) / len(distances)


def _for_classes(distances: Floats, targets: Floats) -> tuple[Indices, Floats]:
    """Hits count against a feature, and each other class's misses for it by that class's share."""
    _, labels, counts = np.unique(targets, return_inverse=True, return_counts=True)
    own = labels[: len(distances), None]
    neighbours, weights = [], []
    for label, count in enumerate(counts):
        members = np.flatnonzero(labels == label)
        near, shares = _nearest(distances[:, members])
        neighbours.append(members[near])
        prior = count / np.maximum(1, len(labels) - counts[own])
        weights.append(shares * np.where(own == label, -1, prior))
    return np.hstack(neighbours), np.hstack(weights)


def _for_numbers(distances: Floats, targets: Floats) -> tuple[Indices, Floats]:
    near, shares = _nearest(distances)
    apart = np.abs(targets[near] - targets[: len(near), None]) / (np.ptp(targets) or 1)
    differing, alike = shares * apart, shares * (1 - apart)
    return near, differing / (differing.sum() or 1) - alike / (alike.sum() or 1)
