"""Dates become days since 1970, and times of day become hours: both have an order."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hbfs.arrays import Floats
from hbfs.data.parsing.cells import CellError, matches

_SAMPLED_CELLS, _FEWEST_DATES = 100, 0.8
_DAY_FIRST, _MONTH_FIRST = ("%d %m %Y", "%d %m %y"), ("%m %d %Y", "%m %d %y")
_ONE_WAY = ("%Y %m %d", "%d %b %Y", "%d %b %y", "%d%b%Y", "%b %d %Y", "%b %Y")
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]m)? ?(?:z|utc|[-+][\d:]+)?"
_DAY_AND_CLOCK = rf"(?i)^(?P<day>.*?)(?:[t ]?(?P<clock>{_CLOCK}))?$"
_SPELLINGS = {
    r"(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*": "",
    r"(?i)([a-z]{3})(?:r?uary|ch|il|e|y|ust|t|t?ember|ober)\b": r"\1",
    r"[-/., 年月日]+": " ",
    r"^ | $": "",
}
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_MAY_BE_DATE = re.compile(rf"(?i)\d:\d\d|\d[-/.年] ?\d\d?[-/.月] ?\d|(?:{_MONTHS})[a-z]*\W*\d")


def parse_dates(text: pa.Array, order: str | None) -> Floats | None:
    """None unless the column is one of dates; then a cell that is not one is an error."""
    sample = text.drop_null()[:_SAMPLED_CELLS]
    enough = _FEWEST_DATES * len(sample)
    if sum(bool(_MAY_BE_DATE.search(cell)) for cell in sample.to_pylist()) <= enough:
        return None
    with suppress(pa.ArrowInvalid):
        return _iso_dates(text)
    forms = ("", *_ONE_WAY, *_DAY_FIRST, *_MONTH_FIRST)
    if max(map(_count, _readings(sample, forms))) <= enough:
        return None
    unwanted = {None: (), "dmy": _MONTH_FIRST, "mdy": _DAY_FIRST}[order]
    readings = _readings(text, [form for form in forms if form not in unwanted])
    best, *others = sorted(readings, key=_count, reverse=True)
    if (wrong := np.isnan(best) & text.is_valid().to_numpy(zero_copy_only=False)).any():
        raise CellError(
            int(wrong.argmax()),
            "is not a date like the column's others. Correct it, or pass --dates, or --missing "
            "with the value, or --categorical or --drop with the column.",
        )
    for other in others:
        if _count(other) == _count(best) and (differ := abs(other - best) > 0).any():
            raise CellError(
                int(differ.argmax()),
                "could have the day or the month first. Pass --dates dmy or --dates mdy.",
            )
    return best


def stored_dates(array: pa.Array) -> Floats:
    """The same numbers from a format that has types for dates and times."""
    if pa.types.is_time(array.type):
        microseconds = array.cast(pa.time64("us"), safe=False).cast(pa.int64())
        return microseconds.to_numpy(zero_copy_only=False) / 3.6e9
    values = array.to_numpy(zero_copy_only=False)
    if values.dtype.kind == "M":
        values = values - np.datetime64(0, "s")
    return values / np.timedelta64(1, "D")


def _iso_dates(text: pa.Array) -> Floats:
    """The usual form, which Arrow reads quickly. Day and time are added as in `_readings`."""
    text[:10].cast(pa.timestamp("us"))  # a failing cast does not stop at its first fault
    moments = text.cast(pa.timestamp("us"))
    days = pc.floor_temporal(moments, unit="day")
    return stored_dates(days) + stored_dates(pc.subtract(moments, days))


def _count(values: Floats) -> int:
    return int(np.isfinite(values).sum())


def _readings(text: pa.Array, forms: Sequence[str]) -> list[Floats]:
    """The cells under each form of the day, where "" is a time alone; NaN for a misfit.

    Days and clocks are parsed apart, since each has few distinct values however long the column.
    """
    day, clock = (
        part.dictionary_encode(null_encoding="encode")
        for part in pc.extract_regex(text, _DAY_AND_CLOCK).flatten()
    )
    days = day.dictionary
    for pattern, replacement in _SPELLINGS.items():
        days = pc.replace_substring_regex(days, pattern, replacement)
    clocks = pc.binary_join_element_wise("1970-01-01", clock.dictionary.cast(pa.string()), " ")
    times = _days(clocks, "mixed")[clock.indices]
    # Without a day there is no zone: 9:00-10:00 is a label.
    alone = matches(text, r"(?i)\d\d?(?::\d\d)+(?::\d\d\.\d+)? ?(?:[ap]m)?").fill_null(False)
    hours = np.where(alone, times * 24, np.nan)
    return [_days(days, form)[day.indices] + times if form else hours for form in forms]


def _days(text: pa.Array, form: str) -> Floats:
    import pandas as pd

    moments = pd.to_datetime(text.to_pandas(), format=form, errors="coerce", utc=True)
    return stored_dates(pa.array(moments))
