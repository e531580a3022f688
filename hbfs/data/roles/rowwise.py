"""Columns that say something of each row: its group, its time and its weight."""

from collections.abc import Callable

import numpy as np

from hbfs.arrays import Floats, Indices, Masks
from hbfs.data.parsing.column import Column
from hbfs.errors import HbfsError

# Words where a row stands, as in "Column 'date', line 7".
Place = Callable[[int], str]


def group_codes(column: Column, place: Place) -> Indices:
    _refuse(np.isnan(column.values), place, "the group is missing. Every row needs one.")
    return np.unique(column.values, return_inverse=True)[1]


def time_values(column: Column, place: Place) -> Floats:
    if column.kind == "category":
        raise HbfsError(
            f"{place(0)}: the time must be a date or a number. If the rows are in order "
            "already, pass --time rows."
        )
    _refuse(np.isnan(column.values), place, "the time is missing. Every row needs one.")
    if column.distinct < 2:
        raise HbfsError(f"{place(0)}: every row has this time, so none is later than another.")
    return column.values


def weight_values(column: Column, place: Place) -> Floats:
    if column.kind != "number":
        raise HbfsError(f"{place(0)}: a weight must be a number.")
    _refuse(np.isnan(column.values), place, "the weight is missing. Every row needs one.")
    _refuse(column.values < 0, place, "a weight cannot be negative.")
    if not column.values.any():
        raise HbfsError(f"{place(0)}: every weight is zero.")
    return column.values


def _refuse(faulty: Masks, place: Place, problem: str) -> None:
    if faulty.any():
        raise HbfsError(f"{place(int(faulty.argmax()))}: {problem}")
