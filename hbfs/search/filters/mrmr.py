"""Minimum redundancy, maximum relevance (Peng, Long & Ding 2005), in its difference form."""

import math

import numpy as np
from numpy.typing import NDArray

from hbfs.arrays import Floats, Indices
from hbfs.data.dataset import Dataset
from hbfs.scoring.jit import compiled
from hbfs.search.filters.information import bin_count, level_codes
from hbfs.search.filters.ranks import best_first, equal_bins

_TIE = 1e-9  # the last bits of a logarithm differ between processors


def mrmr_order(dataset: Dataset, rows: Indices, leading: int) -> Indices:
    """Each of the `leading` has the most information on the target, less its mean on those before.

    The rest follow by their information on the target.
    """
    bins = bin_count(len(rows))
    codes = equal_bins(dataset.X[rows].T, bins)
    for feature in dataset.categorical:
        codes[feature] = level_codes(dataset.X[rows, feature])
    targets = dataset.targets[rows][None]
    labels = equal_bins(targets, bins) if dataset.regression else targets
    table = np.ascontiguousarray(np.vstack([codes, labels]), dtype=np.int32)
    entropies = np.array([0, *(count * math.log(count) for count in range(1, len(rows) + 1))])
    relevance = _relevance(table, entropies)
    order = best_first(relevance)
    first = _greedy(table, entropies, relevance, order, min(leading, len(order)))
    return np.concatenate([first, order[~np.isin(order, first)]])


@compiled
def _information(first: NDArray[np.int32], second: NDArray[np.int32], entropies: Floats) -> float:
    """In nats. `entropies` holds n log n for each count."""
    joint = np.zeros((first.max() + 1, second.max() + 1), np.intp)
    for row in range(len(first)):
        joint[first[row], second[row]] += 1
    total = entropies[len(first)]
    across = np.zeros(joint.shape[1], np.intp)
    for value in range(joint.shape[0]):
        count = 0
        for other in range(joint.shape[1]):
            total += entropies[joint[value, other]]
            count += joint[value, other]
            across[other] += joint[value, other]
        total -= entropies[count]
    for count in across:
        total -= entropies[count]
    return total / len(first)


@compiled
def _relevance(table: NDArray[np.int32], entropies: Floats) -> Floats:
    relevance = np.empty(len(table) - 1)
    for feature in range(len(relevance)):
        relevance[feature] = _information(table[feature], table[-1], entropies)
    return relevance


@compiled
def _greedy(
    table: NDArray[np.int32], entropies: Floats, relevance: Floats, order: Indices, count: int
) -> Indices:
    """Redundancy only grows, so a feature's is brought up to date only while it could still win."""
    chosen = np.empty(count, np.intp)
    redundancy, compared = np.zeros(len(order)), np.zeros(len(order), np.intp)
    for step in range(count):
        best = -np.inf
        for feature in order:
            if compared[feature] < 0:
                continue
            while True:
                merit = relevance[feature] - redundancy[feature] / max(1, step)
                if merit <= best + _TIE:
                    break
                if compared[feature] == step:
                    best, chosen[step] = merit, feature
                    break
                other = chosen[compared[feature]]
                redundancy[feature] += _information(table[feature], table[other], entropies)
                compared[feature] += 1
        compared[chosen[step]] = -1
    return chosen
