"""Features in order of their mutual information with the target."""

import math

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.data.dataset import Dataset
from hbfs.search.filters.ranks import equal_bins

MOST_ROWS = 50_000  # a taller table is ranked on a sample
MOST_BINS = 10
RARE_LEVEL = 5  # a category's levels with fewer rows than this count as one
BLOCK_CELLS = 1_000_000


def sample_rows(rows: Indices, most: int) -> Indices:
    """Shuffled, but always alike, so that a ranking depends on the data alone."""
    return np.random.default_rng(0).permutation(rows)[:most]


def mutual_information(dataset: Dataset, rows: Indices) -> Floats:
    """In nats, less what chance alone gives. Numbers are binned, and a gap is a value."""
    bins = bin_count(len(rows))
    targets = dataset.targets[rows]
    if dataset.regression:
        targets = equal_bins(targets[None], bins)[0]
    labels = np.unique(targets, return_inverse=True)[1]
    width = max(1, BLOCK_CELLS // max(len(rows), (bins + 1) * (labels.max() + 1)))
    blocks = range(0, dataset.X.shape[1], width)
    scores = np.concatenate(
        [_shared(equal_bins(dataset.X[rows, at : at + width].T, bins), labels) for at in blocks]
    )
    for feature in dataset.categorical:
        scores[feature] = _shared(level_codes(dataset.X[rows, feature])[None], labels)[0]
    return scores


def bin_count(rows: int) -> int:
    return min(MOST_BINS, max(2, math.isqrt(rows // 4)))


def level_codes(codes: Floats) -> Indices:
    _, levels, counts = np.unique(codes, return_inverse=True, return_counts=True)
    return np.unique(np.where(counts[levels] < RARE_LEVEL, -1, levels), return_inverse=True)[1]


def _shared(columns: Indices, labels: Indices) -> Floats:
    """The information that each row of codes shares with the labels."""
    count, rows = columns.shape
    shape = (count, columns.max() + 1, labels.max() + 1)
    cells = (np.arange(count)[:, None] * shape[1] + columns) * shape[2] + labels
    joint = np.bincount(cells.ravel(), minlength=math.prod(shape)).reshape(shape)
    by_value = joint.sum(axis=2, keepdims=True)
    independent = by_value * np.bincount(labels) / rows
    ratio = np.divide(joint, independent, out=np.ones(shape), where=joint > 0)
    # Without the Miller–Madow term, a feature would gain merely by having many values.
    freedom = (np.count_nonzero(by_value, axis=(1, 2)) - 1) * (shape[2] - 1)
    return ((joint * np.log(ratio)).sum(axis=(1, 2)) - freedom / 2) / rows
