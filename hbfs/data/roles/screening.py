"""Columns that cannot help a prediction."""

import numpy as np

from hbfs.data.parsing.column import Column


def id_reason(column: Column) -> str:
    """Why a column's values are surely an ID; empty if they are not."""
    present = column.present
    if 2 * len(present) <= len(column.values) or len(present) < 3:
        return ""
    if column.kind == "category" and column.distinct == len(present):
        return "different text in every row"
    if column.kind == "number" and present[0] % 1 == 0 and present[1] - present[0] >= 1:
        offsets = column.values - np.arange(len(column.values))
        if (np.diff(present) == 1).all() or np.nanmin(offsets) == np.nanmax(offsets):
            return "a row counter"
    return ""


def unnamed_reason(column: Column, first: bool) -> str:
    """Why a column that the header leaves blank is not data; empty if it may be."""
    rows = len(column.values)
    if column.kind == "category" and 2 * len(column.present) < rows:
        return "remarks without a heading"
    # What pandas and R write, also after the rows were filtered, shuffled or stacked.
    if first and column.whole and column.distinct >= min(rows, max(20, rows / 10)):
        return "row numbers without a heading"
    return ""


def resembles_id(column: Column, first: bool) -> bool:
    """Whether values hardly repeat, and are text or whole numbers such as IDs have.

    Those are sorted, or fill their range, or are long and stand in the `first` column.
    """
    present = column.present
    if len(present) < 20 or not (column.whole or column.kind == "category"):
        return False
    if column.kind == "number" and not first and np.ptp(present) < 0.9 * len(present) - 1:
        return False
    if column.distinct < 0.9 * len(present):
        return False
    if column.kind == "category" or (np.diff(present) >= 0).all():
        return True
    unique = column.distinct == len(present)
    if unique and np.ptp(present) < 2 * len(present):
        return True
    one_length = len(f"{present.min():.0f}") == len(f"{present.max():.0f}") > 3
    long = np.median(present) >= 1e5 or (unique and one_length)
    return bool(first and present.min() >= 0 and long)


def is_constant(column: Column) -> bool:
    present = column.present
    return len(present) > 0 and bool((present == present[0]).all())


def is_tick_box(column: Column) -> bool:
    """One mark or nothing: here the gaps are the information."""
    present = column.present
    marked = column.kind == "category" or (column.kind == "number" and present[0] == 1)
    return marked and len(present) < len(column.values)
