"""Orders, and the ranks of many columns at once. Importing scipy.stats for these would be slow."""

import numpy as np

from hbfs.arrays import Floats, Indices


def best_first(scores: Floats) -> Indices:
    # Rounded, since the last bits of a logarithm or a sum differ between processors.
    return np.argsort(-scores.round(9), kind="stable")


def ranks(table: Floats) -> Floats:
    """Within each column, as shares between 0 and 1. Equal values get their mean rank."""
    return np.ascontiguousarray(_doubled_ranks(table.T).T) / (2 * len(table))


def equal_bins(columns: Floats, bins: int) -> Indices:
    """Within each row, bins of equal frequency. Equal values share one, and gaps get the last."""
    gaps = np.isnan(columns)
    present = np.maximum(1, (~gaps).sum(axis=1, keepdims=True))
    return np.where(gaps, bins, _doubled_ranks(columns) * bins // (2 * present))


def _doubled_ranks(columns: Floats) -> Indices:
    """Within each row, the count of lower values plus the count of those that are no higher."""
    order = columns.argsort(axis=1)
    ordered = np.take_along_axis(columns, order, axis=1)
    steps = ordered[:, 1:] != ordered[:, :-1]
    places = np.arange(1, columns.shape[1])
    below, above = np.zeros_like(order), np.zeros_like(order)
    below[:, 1:] = np.maximum.accumulate(steps * places, axis=1)
    above[:, -2::-1] = np.maximum.accumulate(steps[:, ::-1] * places, axis=1)
    doubled = np.empty_like(order)
    np.put_along_axis(doubled, order, below + columns.shape[1] - above, axis=1)
    return doubled
