"""Numbers that stand for a missing value, such as -9999."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from hbfs.arrays import Floats
from hbfs.data.mending.outliers import FAR, MANY_COLUMNS, most_outliers
from hbfs.data.parsing.column import Column

# Such as 99, 998, 999.9 and 7777; the limits of integer types; and the codes of surveys and logs.
_NINES = [10.0**digits - last for digits in range(2, 11) for last in (1, 2, 3)]
_NINES += [round(10.0**digits - part, 2) for digits in range(2, 7) for part in (0.1, 0.01)]
_NINES += [float(digit * count) for digit in "678" for count in range(2, 7)]
_TYPE_LIMITS = [2.0**15 - 1, 2.0**15, 2.0**16 - 1, 2.0**31 - 1, 2.0**31, 2.0**32 - 1]
_CODES = {sign * size for size in (*_NINES, *_TYPE_LIMITS) for sign in (1, -1)}
_CODES |= {-7.0, -8.0, -9.0, -999.25}
_ROUND = {-1.0, -100.0, -200.0, -500.0, -1000.0, -10000.0, -100000.0}  # also ordinary values
_MARKS = _CODES | _ROUND
_MEASURED = 8  # distinct values, from which a column is a measurement rather than a code
_FAR_MARK = 20  # times the range of the other values


def gap_marks(columns: Mapping[int, Column]) -> dict[int, tuple[float, ...]]:
    """A table has one way to mark gaps, so a clear case settles the doubtful ones."""
    found = {index: _marks(column.present) for index, column in columns.items()}
    sure = {mark for marks in found.values() for mark, clear in marks.items() if clear}
    # So do several doubtful cases of one mark, unless it is an ordinary value too.
    ordinary = _ROUND - {-200.0}
    doubtful = Counter(mark for marks in found.values() for mark in marks if mark not in ordinary)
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
    """True if clearly, False if possibly, None if not. `usual` are the other distinct values."""
    span = usual[-1] - usual[0]
    void = max(usual[0] - value, value - usual[-1]) / span
    coded = bool((usual % 1 == 0).all()) and span < 2 * len(usual)
    lone_negative = value < 0 <= usual[0]
    if value == -1:
        apart = len(usual) >= _MEASURED and usual[0] >= 4 and void >= 0.2
        return True if apart and count > 1 else None
    if len(usual) < _MEASURED and not (coded or lone_negative or void >= _FAR_MARK):
        return None  # such as the prices 9, 19 and 99
    if void < FAR and not lone_negative and _is_like(value, usual):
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
    if void >= (FAR if count == 1 else near if common else 2):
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
        if fewest <= len(rest) < len(ordered) - most_outliers(len(ordered)):
            void = max(rest[0] / 2 - value / 2, value / 2 - rest[-1] / 2)
            typed = value <= -99 and value % 1 == 0 and rest[0] >= 0  # unlike a logarithm's floor
            far = void / (FAR if typed else _FAR_MARK) >= rest[-1] / 2 - rest[0] / 2
            if far and len(np.unique(rest)) >= _MEASURED:
                return {float(value): True}
    return {}
