"""A few values that lie far beyond all others of their column."""

import numpy as np

from hbfs.arrays import Floats

_FEWEST_ROWS = 20  # that show what is usual in a column
_OUTLIER_SHARE = 0.04
# How wide the void before an outlier is, in ranges of the other values.
FAR, _FAR_IN_ANY_TAIL = 5, 500
_HANDFUL, _FAR_IF_MANY = 5, 50  # more values than a handful may be a kind of their own
_TAIL = 12  # values that show how heavy a tail is
_CHANCE = 1e-3
MANY_COLUMNS = 100  # among more, some look extreme by chance, so more is asked of each


def usual_range(present: Floats, leeway: float = 1) -> tuple[float, float] | None:
    """The range of all but a few values that lie far beyond it; None if there are no such values.

    `leeway` multiplies how far that is.
    """
    if len(present) < _FEWEST_ROWS:
        return None
    ordered, few = np.sort(present), most_outliers(len(present))
    low, high = float(ordered[few]), float(ordered[-1 - few])
    if not 0 < (high - low) * FAR * leeway < float(ordered[-1]) - float(ordered[0]):
        return None
    top, bottom = _edge(ordered, leeway), -_edge(-ordered[::-1], leeway)
    return (bottom, top) if np.isfinite([bottom, top]).any() else None


def _edge(ordered: Floats, leeway: float) -> float:
    """The last of ascending values before a void; infinite if there is none."""
    few, middle = most_outliers(len(ordered)), ordered[len(ordered) // 2]
    tail = ordered[-1 - few :]
    spans, voids = tail[:-1] - ordered[few], np.diff(tail / leeway)
    far = np.where(np.arange(few, 0, -1) <= _HANDFUL, FAR, _FAR_IF_MANY)
    for place in np.flatnonzero(voids / far > spans):
        last, beyond = tail[place], tail[place + 1]
        if beyond == 0 == ordered[-1]:
            break  # zero is "none" or "off", however far it lies
        if voids[place] / _FAR_IN_ANY_TAIL > spans[place] or not _within_reach(
            np.unique(ordered[(middle < ordered) & (ordered <= last)])[-1 - _TAIL :] - middle,
            beyond - middle,
        ):
            return float(last)
    return np.inf


def _within_reach(tail: Floats, value: float) -> bool:
    """Whether a tail as heavy as this one may go on to the value, as incomes and claims do.

    In a Pareto tail, the logarithm of the largest value's lead is exponential, with the mean that
    Hill's estimator takes from the values before it.
    """
    if len(tail) < 2:
        return True
    lead, spread = np.log(value / tail[-1]), np.log(tail[1:] / tail[0]).sum()
    return bool((spread / (spread + lead)) ** (len(tail) - 1) > _CHANCE)


def most_outliers(rows: int) -> int:
    return max(min(_HANDFUL, rows // 10), int(_OUTLIER_SHARE * rows))
