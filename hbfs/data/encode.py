"""Columns become the matrix that a search works on."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hbfs.arrays import Floats
from hbfs.data import notes, rowwise
from hbfs.data.columns import Column, ColumnReader
from hbfs.data.dataset import Dataset
from hbfs.data.frames import as_table
from hbfs.data.options import FILE_ORDER, NONE, ReadOptions
from hbfs.data.table import frame_table
from hbfs.data.target import decide_task, target_values
from hbfs.errors import HbfsError


def encode_frame(
    frame: Any,
    y: Any,
    *,
    regression: bool | None = None,
    groups: Any = None,
    weights: Any = None,
    time: Any = None,
    name: str = "X",
) -> Dataset:
    """Every column becomes one feature and every row stays, so that masks fit the frame.

    `frame` is a DataFrame of any library, an array or a sparse matrix. With `regression=None` the
    values of `y` decide, as they do for a file. `groups`, `weights` and `time` have a value for
    each row; `time` may also be a column's name, "rows" or "none".
    """
    table = as_table(frame)
    rows = len(table)
    if not rows:
        raise HbfsError(f"X needs rows and columns; its shape is {np.shape(frame)}.")
    reader = ColumnReader(table, ReadOptions())
    columns = [reader.read(index) for index in range(len(table.columns))]
    target = _lone_column(y, "y", rows).read(0)
    if (gaps := np.isnan(target.values)).any():
        raise HbfsError(f"y is missing (NaN) in row {gaps.argmax() + 1}. Remove such rows.")
    task = None if regression is None else "regression" if regression else "classification"
    regression, _ = decide_task(target, "y", task)
    if isinstance(time, str):
        word = time.casefold() if time not in table.names else ""
        ordinal = np.arange(rows) if word == FILE_ORDER else None
        time = ordinal if word in (NONE, FILE_ORDER) else table.columns[table.find(time)]
    dataset = Dataset(
        name=name,
        X=stack(columns),
        y=target_values(target, regression),
        feature_names=table.names,
        categorical=categories(columns),
        regression=regression,
        groups=_by_row(groups, "groups", rows, rowwise.group_codes),
        time=_by_row(time, "time", rows, rowwise.time_values),
        weights=_by_row(weights, "weights", rows, rowwise.weight_values),
    )
    return replace(dataset, notes=tuple(notes.leaks(dataset)))


def stack(columns: Sequence[Column]) -> Floats:
    return np.stack([column.values for column in columns], axis=1)


def categories(columns: Sequence[Column]) -> tuple[int, ...]:
    return tuple(index for index, column in enumerate(columns) if column.kind == "category")


def _by_row(
    values: Any, name: str, rows: int, decode: Callable[[Column, rowwise.Place], Any]
) -> Any:
    if values is None:
        return None
    reader = _lone_column(values, name, rows)
    column = reader.identities(0) if decode is rowwise.group_codes else reader.read(0)
    return decode(column, lambda row: f"{name}, row {row + 1}")


def _lone_column(values: Any, name: str, rows: int) -> ColumnReader:
    import pandas as pd

    native = isinstance(values, pd.Series | pd.DataFrame | pd.Index | pd.Categorical | list | tuple)
    frame = pd.DataFrame(values if native else np.atleast_1d(np.asarray(values)))
    if frame.shape != (rows, 1):
        raise HbfsError(
            f"{name} needs one value for each of {rows} rows; its shape is {frame.shape}."
        )
    return ColumnReader(frame_table(frame.set_axis([name], axis=1)), ReadOptions())
