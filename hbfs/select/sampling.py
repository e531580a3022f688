"""A sample of a tall table."""

from bisect import bisect_left

import numpy as np

from hbfs.arrays import Indices
from hbfs.data.dataset import Dataset

_FEWEST_GROUPS = 25


def stratified_sample(
    dataset: Dataset, rows: Indices, size: int, rng: np.random.Generator, rare: int = 100
) -> Indices:
    """About `size` of `rows`. Classes keep their shares, but at least `rare` rows if they can.

    Groups are taken whole, unless that leaves too few of them to split and to learn from.
    """
    if len(rows) <= size:
        return rows
    if dataset.groups is not None:
        sample = _sample_units(dataset, rows, dataset.groups[rows], size, rare, rng)
        if len(np.unique(dataset.groups[sample])) >= _FEWEST_GROUPS and len(sample) <= 1.5 * size:
            return sample
    return _sample_units(dataset, rows, rows, size, rare, rng)


def class_rarity(dataset: Dataset, rows: Indices) -> Indices:
    """For each row, its class's rank by rarity, from 0; a regression is one class."""
    if dataset.regression:
        return np.zeros(len(rows), dtype=np.intp)
    labels = dataset.targets[rows].astype(np.intp)
    return np.argsort(np.argsort(np.bincount(labels), kind="stable"))[labels]


def unit_strata(rarity: Indices, unit_of_row: Indices) -> Indices:
    """For units numbered from 0: the rarest class of each, as its rank among those."""
    strata = np.full(unit_of_row.max() + 1, rarity.max())
    np.minimum.at(strata, unit_of_row, rarity)
    return np.unique(strata, return_inverse=True)[1]


def _sample_units(
    dataset: Dataset, rows: Indices, units: Indices, size: int, rare: int, rng: np.random.Generator
) -> Indices:
    _, unit_of_row, unit_sizes = np.unique(units, return_inverse=True, return_counts=True)
    strata = unit_strata(class_rarity(dataset, rows), unit_of_row)
    totals = np.bincount(strata, unit_sizes)
    floor = max(2, min(rare, size // (2 * len(totals))))

    def quotas(scale: int) -> Indices:
        return np.minimum(totals, np.maximum(floor, totals * scale // len(rows)))

    quota = quotas(bisect_left(range(size), size, key=lambda scale: quotas(scale).sum()))
    order = rng.permutation(len(strata))
    order = order[np.argsort(strata[order], kind="stable")]
    rows_before = unit_sizes[order].cumsum() - unit_sizes[order]
    rows_before_in_stratum = rows_before - (totals.cumsum() - totals)[strata[order]]
    return rows[np.isin(unit_of_row, order[rows_before_in_stratum < quota[strata[order]]])]
