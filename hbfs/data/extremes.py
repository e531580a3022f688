"""Numbers far from a column's others: marks that stand for a gap, and a few huge outliers."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from hbfs.arrays import Floats
from hbfs.data.columns import Column

_NINES = [10.0**digits - last for digits in range(2, 11) for last in (1, 2, 3)]
_NINES += [round(10.0**digits - part, 2) for digits in range(2, 7) for part in (0.1, 0.01)]
_NINES += [float(digit * count) for digit in "678" for count in range(2, 7)]
_TYPE_LIMITS = [2.0**15 - 1, 2.0**15, 2.0**16 - 1, 2.0**31 - 1, 2.0**31, 2.0**32 - 1]
_CODES = {sign * size for size in (*_NINES, *_TYPE_LIMITS) for sign in (1, -1)}
_CODES |= {-7.0, -8.0, -9.0, -999.25}
_ROUND = {-1.0, -100.0, -200.0, -500.0, -1000.0, -10000.0, -100000.0}  # also ordinary values
_MARKS = _CODES | _ROUND
_MEASURED = 8  # distinct values, from which a column is a measurement rather than a code
_FEWEST_ROWS = 30  # that show what is usual in a column
_OUTLIER_SHARE = 0.04
# How many times the range of the others a value must lie beyond them. Skewed measurements and
# codes reach far by nature.
_FAR, _FAR_IF_SKEWED, _FAR_IF_CODED = 5, 50, 500
_FAR_MARK = 20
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
    if abs(value) < 99 and count < max(3, rows / 100):
        return None
    if value > 0 and 2 * count > rows:
        return False if void >= 2 else None  # such as 999 days for "never", which informs
    if lone_negative and value in _CODES and len(usual) >= _MEASURED:
        return True
    common = count >= max(3, rows / 100) and value != -100 and abs(value) >= 99
    common &= not 0 < value < 1.25 * usual[-1]  # such as the years 92, 95 and 99
    if void >= (5 if count == 1 else 0.5 if common else 2):
        return True
    return False if lone_negative or (void >= 0.25 and count > 1) else None


def _far_spike(ordered: Floats) -> dict[float, bool]:
    """Any one value that many rows have, very far from a measurement's others."""
    for value, rest in (
        (ordered[0], ordered[ordered.searchsorted(ordered[0], "right") :]),
        (ordered[-1], ordered[: ordered.searchsorted(ordered[-1])]),
    ):
        if len(ordered) - len(rest) > _few(len(ordered)) and 2 * len(rest) >= len(ordered):
            void = max(rest[0] / 2 - value / 2, value / 2 - rest[-1] / 2)
            far = void / _FAR_MARK >= rest[-1] / 2 - rest[0] / 2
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
    quarter = len(ordered) // 4
    skewed = high - low > 5 * (float(ordered[-1 - quarter]) - float(ordered[quarter]))
    coded = len(np.unique(ordered[few:-few])) < _MEASURED
    far = leeway * (_FAR_IF_CODED if coded else _FAR_IF_SKEWED if skewed else _FAR)
    top, bottom = _edge(ordered[-1 - few :], low, far), -_edge(-ordered[few::-1], -high, far)
    return (bottom, top) if np.isfinite([bottom, top]).any() else None


def _edge(tail: Floats, opposite: float, far: float) -> float:
    """The last value of an ascending tail before a void; infinite if it has none."""
    beyond = np.diff(tail / far) > tail[:-1] - opposite
    return float(tail[beyond.argmax()]) if beyond.any() else np.inf


def _few(rows: int) -> int:
    return max(min(5, rows // 10), int(_OUTLIER_SHARE * rows))
