"""Equality and ranks that rounding noise cannot upset.

Means of the same fractions in another order differ in their last bits. Rounding to fixed digits
would still part two such values that straddle a boundary, so close values are merged instead.
"""

import numpy as np
from numpy.typing import ArrayLike

from hbfs.arrays import Floats

TOLERANCE = 1e-10


def merge_ties(values: ArrayLike) -> Floats:
    """Each value replaced by the least of those within the tolerance of it."""
    numbers = np.asarray(values, dtype=np.float64)
    order = np.argsort(numbers)
    ascending = numbers[order]
    starts = ~(np.diff(ascending, prepend=np.nan) <= TOLERANCE)
    merged = np.empty_like(numbers)
    merged[order] = ascending[starts][np.cumsum(starts) - 1]
    return merged


def differences(first: ArrayLike, second: ArrayLike) -> Floats:
    """first − second, with exact zeros for ties and equal magnitudes where they nearly are."""
    raw = np.asarray(first, dtype=np.float64) - np.asarray(second, dtype=np.float64)
    return np.sign(raw) * merge_ties(np.append(np.abs(raw), 0.0))[:-1]


def ranks(values: ArrayLike) -> Floats:
    """1 for the least value; ties share their mean rank."""
    merged = merge_ties(values)
    ascending = np.sort(merged)
    return (ascending.searchsorted(merged) + ascending.searchsorted(merged, "right") + 1) / 2
