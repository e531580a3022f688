"""Columns that may tell when a row arose, and of which series it is."""

from collections.abc import Container, Iterable, Mapping, Sequence

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.data import naming
from hbfs.data.leaks.groups import group_numbers
from hbfs.data.parsing.column import Column, count_distinct

_MOST_DATES, _MOST_KEYS, _SAMPLED_TURNS = 4, 3, 500
_SAMPLED_ROWS = 5000
_ENDS = 5  # columns at each end of a table, where a feature may count the rows


def time_columns(
    columns: Mapping[int, Column], names: Sequence[str], ids: Container[int]
) -> tuple[dict[int, Column], dict[int, Column]]:
    """Columns that may tell the time: dates by type or name, and numbers that count the rows."""
    dates, counters = {}, {}
    middle = range(_ENDS, len(names) - _ENDS)
    for index, column in columns.items():
        if column.kind == "category" or 2 * len(column.present) < len(column.values):
            continue
        if column.kind == "date" or naming.names_a_time(names[index]):
            time_of_day = column.kind == "date" and abs(column.present).max() <= 24
            if column.distinct >= 8 and not time_of_day:
                dates[index] = column
        elif (index in ids or index not in middle) and _counts_rows(column, index in ids):
            counters[index] = column
    shuffled = [i for i in counters if not is_monotone(counters[i].values)]
    ranked = sorted(dates, key=lambda i: (not is_monotone(dates[i].present), -dates[i].distinct))
    return {i: dates[i] for i in ranked[:_MOST_DATES]}, {i: counters[i] for i in shuffled[:1]}


def _counts_rows(column: Column, is_id: bool) -> bool:
    """An ID that never repeats, or a feature whose values come in even steps."""
    start = column.values[:_SAMPLED_ROWS]
    if count_distinct(start) < len(start):  # which spares sorting a long column
        return False
    steps = np.diff(np.sort(column.values))
    return bool((steps > 0).all() and (is_id or np.mean(steps < 1.01 * steps.min()) >= 0.7))


def series_keys(columns: Iterable[Column], time: Floats) -> list[Floats]:
    """Columns that tell apart several series, which share their dates or take turns."""
    coded = (one for one in columns if one.kind == "category" or one.whole)
    if not (keys := [one for one in coded if 2 <= one.distinct <= len(time) / 8]):
        return []
    moments = np.unique(time, return_inverse=True)[1]
    shared = moments.max() < 0.75 * len(time)
    found = [k for k in keys if _is_once_a_turn(k, moments if shared else moments // k.distinct)]
    return [group_numbers(key).astype(np.float64) for key in found[:_MOST_KEYS]]


def _is_once_a_turn(column: Column, turns: Indices) -> bool:
    rows = np.flatnonzero(turns < _SAMPLED_TURNS)
    pairs = group_numbers(column.take(rows)) * len(turns) + turns[rows]
    return count_distinct(pairs) >= 0.95 * len(rows)


def filled_time(values: Floats) -> Floats:
    """In a sorted table a gap lies between its neighbours; in another it can only be put first."""
    gaps, rows = np.isnan(values), np.arange(len(values))
    if not gaps.any():
        return values
    if is_monotone(values[~gaps]):
        return np.interp(rows, rows[~gaps], values[~gaps])
    return np.where(gaps, np.nanmin(values), values)


def is_monotone(values: Floats) -> bool:
    steps = np.diff(values)
    return bool((steps >= 0).all() or (steps <= 0).all())
