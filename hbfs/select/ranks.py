"""Ranks of many columns at once, without the time that importing scipy.stats takes."""

import numpy as np

from hbfs.arrays import Floats


def ranks(table: Floats) -> Floats:
    """Within each column, as shares between 0 and 1. Equal values get their mean rank."""
    order = np.argsort(table, axis=0)
    ordered, rows = np.take_along_axis(table, order, axis=0), len(table)
    starts = np.ones((rows + 1, table.shape[1]), np.bool_)
    starts[1:-1] = ordered[1:] != ordered[:-1]
    places = np.arange(rows)[:, None]
    first = np.maximum.accumulate(places * starts[:-1], axis=0)
    last = np.minimum.accumulate(np.where(starts[1:], places, rows)[::-1], axis=0)[::-1]
    ranked = np.empty(table.shape)
    np.put_along_axis(ranked, order, (first + last + 1) / (2 * rows), axis=0)
    return ranked
