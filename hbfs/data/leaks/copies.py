"""Keeps copies of a row on one side of every split, since a model would recognise them."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from hbfs.arrays import Floats, Indices, Masks
from hbfs.data.dataset import Dataset

_BEYOND_CHANCE = 1.5
_FEWEST_GROUPS = 5  # that the usual split needs


def group_copies(dataset: Dataset) -> tuple[Dataset, int]:
    """The dataset with equal rows in one group, and how many rows repeat an earlier one.

    A few columns with few values make equal rows by coincidence. Those are separate observations,
    and hiding them from each other would hide whole patterns; so rows count as copies only if
    they repeat clearly more often than with every column shuffled.
    """
    if dataset.bundled:
        return dataset, 0
    columns, blank = [*dataset.X.T, dataset.targets], _blank(dataset)
    patterns = _patterns([np.where(blank, np.arange(len(blank)), -1.0), *columns])
    repeats = _repeats(patterns)
    rng = np.random.default_rng(0)
    shuffled = (rng.permutation(column[~blank]) for column in columns)
    if not repeats or repeats <= _BEYOND_CHANCE * _repeats(_patterns(shuffled)):
        return dataset, 0
    if dataset.groups is None:
        return replace(dataset, groups=patterns), repeats
    joined = _join(dataset.groups, patterns)
    # A common pattern may chain most of the user's groups together, which no split survives.
    largest = np.unique(dataset.groups, return_counts=True)[1].max()
    if joined.max() + 1 < _FEWEST_GROUPS or np.bincount(joined).max() > max(
        2 * largest, len(joined) / _FEWEST_GROUPS
    ):
        return dataset, 0
    return replace(dataset, groups=joined), repeats


def _blank(dataset: Dataset) -> Masks:
    """Rows of mainly numbers, all of them zero or missing: equal because nothing happened."""
    numeric = np.ones(dataset.X.shape[1], dtype=np.bool_)
    numeric[list(dataset.categorical)] = False
    filled = (dataset.X > 0) | (dataset.X < 0)
    return ~filled.any(axis=1, where=numeric) & (numeric.mean() > 0.5)


def _patterns(columns: Iterable[Floats]) -> Indices:
    """A number for each row, from 0, that only equal rows share."""
    patterns = np.zeros(1, dtype=np.intp)
    for column in columns:
        values, codes = np.unique(column, return_inverse=True)
        patterns = np.unique(patterns * len(values) + codes, return_inverse=True)[1]
        if not _repeats(patterns):
            break
    return patterns


def _repeats(patterns: Indices) -> int:
    return len(patterns) - int(patterns.max()) - 1


def _join(groups: Indices, patterns: Indices) -> Indices:
    """Groups that share a pattern become one."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    nodes = np.unique(groups, return_inverse=True)[1] + patterns.max() + 1
    links = coo_array((np.ones(len(nodes)), (nodes, patterns)), shape=(nodes.max() + 1,) * 2)
    return connected_components(links, directed=False)[1][nodes].astype(np.intp)
