"""Numbers far from a column's others: marks that stand for a gap, and a few huge outliers."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from hbfs.arrays import Floats
from hbfs.data.parsing.column import Column

_NINES = [10.0**digits - last for digits in range(2, 11) for last in (1, 2, 3)]
_NINES += [round(10.0**digits - part, 2) for digits in range(2, 7) for part in (0.1, 0.01)]
_NINES += [float(digit * count) for digit in "678" for count in range(2, 7)]
_TYPE_LIMITS = [2.0**15 - 1, 2.0**15, 2.0**16 - 1, 2.0**31 - 1, 2.0**31, 2.0**32 - 1]
_CODES = {sign * size for size in (*_NINES, *_TYPE_LIMITS) for sign in (1, -1)}
_CODES |= {-7.0, -8.0, -9.0, -999.25}
_ROUND = {-1.0, -100.0, -200.0, -500.0, -1000.0, -10000.0, -100000.0}  # also ordinary values
_MARKS = _CODES | _ROUND
_MEASURED = 8  # distinct values, from which a column is a measurement rather than a code
_FEWEST_ROWS = 20  # that show what is usual in a column
_OUTLIER_SHARE = 0.04
_FAR, _FAR_MARK, _FAR_IN_ANY_TAIL = 5, 20, 500  # times the range of the other values
_HANDFUL, _FAR_IF_MANY = 5, 50  # more values than a handful may be a kind of their own
_TAIL, _CHANCE = 12, 1e-3
MANY_COLUMNS = 100  # from which on some are extreme by chance


@dataclass(frozen=True)
class Extremes:
    """What was found in one column."""

    marks: tuple[float, ...] = ()
    low: float = -np.inf  # the least and greatest value that is no outlier
    high: float = np.inf

    def outlying(self, values: Floats) -> np.ndarray:
        return ((values < self.low) | (values > self.high)) & ~np.isin(values, self.marks)

    def mended(self, column: Column, cap: bool = True) -> Column:
        """Marks become gaps, and outliers the nearest usual value or, without `cap`, gaps too."""
        values = np.where(np.isin(column.values, self.marks), np.nan, column.values)
        capped = np.clip(values, self.low, self.high)
        return replace(column, values=capped if cap else np.where(capped == values, values, np.nan))


def gap_marks(columns: Mapping[int, Column]) -> dict[int, tuple[float, ...]]:
    """A table has one way to mark gaps, so a clear case settles the doubtful ones."""
    found = {index: _marks(column.present) for index, column in columns.items()}
    sure = {mark for marks in found.values() for mark, clear in marks.items() if clear}
    doubtful = Counter(mark for marks in found.values() for mark in marks if mark not in _ROUND)
    doubtful += Counter(mark for marks in found.values() for mark in marks if mark == -200)
    sure |= {mark for mark, count in doubtful.items() if count > 1 + len(columns) // MANY_COLUMNS}
    chosen = {index: tuple(sorted(sure.intersection(marks))) for index, marks in found.items()}
    return {index: marks for index, marks in chosen.items() if marks}


def _marks(present: Floats) -> dict[float, bool]:
    """The values that may be marks, and whether this column alone makes that clear."""
    if len(present) < 10:
        return {}
    ordered = np.sort(present)
    least, most = float(ordered[0]), float(ordered[-1])
    if least not in _MARKS and most not in _MARKS:
        spiked = ordered[3] == least or ordered[-4] == most
        return _far_spike(ordered) if spiked else {}
    values, counts = np.unique(ordered, return_counts=True)
    start, stop = 0, len(values)
    while stop - start > 2 and values[start] < 0 and values[start] in _MARKS:
        start += 1
    while stop - start > 2 and values[stop - 1] > 0 and values[stop - 1] in _MARKS:
        stop -= 1
    found: dict[float, bool] = {}
    # From the inside outwards, since a value that is no mark widens what is usual.
    for side in (range(start - 1, -1, -1), range(stop, len(values))):
        clear: bool | None = None
        for place in side:
            clear = clear or _is_mark(
                values[place], counts[place], values[start:stop], len(ordered)
            )
            if clear is not None:
                found[float(values[place])] = clear
            else:
                start, stop = min(start, place), max(stop, place + 1)
    return found or _far_spike(ordered)


def _is_mark(value: float, count: int, usual: Floats, rows: int) -> bool | None:
    """True if clearly, False if possibly, None if not."""
    span = usual[-1] - usual[0]
    void = max(usual[0] - value, value - usual[-1]) / span
    coded = bool((usual % 1 == 0).all()) and span < 2 * len(usual)
    lone_negative = value < 0 <= usual[0]
    if value == -1:
        apart = len(usual) >= _MEASURED and usual[0] >= 4 and void >= 0.2
        return True if apart and count > 1 else None
    if len(usual) < _MEASURED and not (coded or lone_negative or void >= _FAR_MARK):
        return None  # such as the prices 9, 19 and 99
    if void < _FAR and not lone_negative and _is_like(value, usual):
        return None
    if abs(value) < 99 and count < max(3, rows / 100):
        return None
    if value > 0 and 2 * count > rows:
        return False if void >= 2 else None  # such as 999 days for "never", which informs
    if lone_negative and value in _CODES and len(usual) >= _MEASURED:
        return True
    common = count >= max(3, rows / 100) and value != -100 and abs(value) >= 99
    common &= not 0 < value < 1.25 * usual[-1]  # such as the years 92, 95 and 99
    near = 0.15 if value < 0 and value in _CODES else 0.5
    if void >= (_FAR if count == 1 else near if common else 2):
        return True
    return False if lone_negative or (void >= 0.25 and count > 1) else None


def _is_like(value: float, usual: Floats) -> bool:
    """As 999 is like the prices 249 and 599, and -200 like the depths -50 and -75."""
    if value in _ROUND:
        return bool(np.mean(usual % 5 == 0) > 0.8)
    some = usual[:: 1 + len(usual) // 100]
    nines = [f"{one:.10g}".endswith("9") for one in (value, *some)]
    return nines[0] and 2 * sum(nines[1:]) > len(some)


def _far_spike(ordered: Floats) -> dict[float, bool]:
    """Any one value that many rows have, very far from a measurement's others."""
    for value, rest in (
        (ordered[0], ordered[ordered.searchsorted(ordered[0], "right") :]),
        (ordered[-1], ordered[: ordered.searchsorted(ordered[-1])]),
    ):
        if 0 <= value < 1e6 and value % 100 == 0:
            continue  # "none" or "off", or a limit such as a time-out
        fewest = _MEASURED if value < 0 else len(ordered) / 2
        if fewest <= len(rest) < len(ordered) - _few(len(ordered)):
            void = max(rest[0] / 2 - value / 2, value / 2 - rest[-1] / 2)
            typed = value <= -99 and value % 1 == 0 and rest[0] >= 0  # unlike a logarithm's floor
            far = void / (_FAR if typed else _FAR_MARK) >= rest[-1] / 2 - rest[0] / 2
            if far and len(np.unique(rest)) >= _MEASURED:
                return {float(value): True}
    return {}


def usual_range(present: Floats, leeway: float = 1) -> tuple[float, float] | None:
    """The range of all but a few values that lie far beyond it; None if there are no such values.

    `leeway` multiplies how far that is.
    """
    if len(present) < _FEWEST_ROWS:
        return None
    ordered, few = np.sort(present), _few(len(present))
    low, high = float(ordered[few]), float(ordered[-1 - few])
    if not 0 < (high - low) * _FAR * leeway < float(ordered[-1]) - float(ordered[0]):
        return None
    top, bottom = _edge(ordered, leeway), -_edge(-ordered[::-1], leeway)
    return (bottom, top) if np.isfinite([bottom, top]).any() else None


def _edge(ordered: Floats, leeway: float) -> float:
    """The last of ascending values before a void; infinite if there is none."""
    few, middle = _few(len(ordered)), ordered[len(ordered) // 2]
    tail = ordered[-1 - few :]
    spans, voids = tail[:-1] - ordered[few], np.diff(tail / leeway)
    far = np.where(np.arange(few, 0, -1) <= _HANDFUL, _FAR, _FAR_IF_MANY)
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


def _few(rows: int) -> int:
    return max(min(_HANDFUL, rows // 10), int(_OUTLIER_SHARE * rows))
