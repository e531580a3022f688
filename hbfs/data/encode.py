"""X and y, as scikit-learn passes them, become a dataset with the same rows and columns."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from hbfs.data import notes
from hbfs.data.assemble import Assembler
from hbfs.data.dataset import Dataset
from hbfs.data.formats.dataframe import as_table, frame_table
from hbfs.data.leaks.dependence import Clues, find_dependence
from hbfs.data.leaks.giveaways import gives_away
from hbfs.data.mending.mender import Mender
from hbfs.data.naming import names_a_record, names_an_id
from hbfs.data.options import FILE_ORDER, NONE, ReadOptions
from hbfs.data.parsing.column import Column
from hbfs.data.parsing.column_reader import ColumnReader
from hbfs.data.roles import rowwise
from hbfs.data.roles.assign import Roles
from hbfs.data.roles.task import decide_task
from hbfs.data.table import Table
from hbfs.errors import HbfsError


@np.errstate(over="ignore")
def encode_frame(
    frame: Any,
    y: Any,
    *,
    regression: bool | None = None,
    groups: Any = None,
    weights: Any = None,
    time: Any = None,
    as_is: Sequence[str] = (),
    name: str = "X",
) -> Dataset:
    """Every column becomes one feature and every row stays, so that masks fit the frame.

    `frame` is a DataFrame of any library, an array or a sparse matrix. With `regression=None` the
    values of `y` decide, as they do for a file. `groups`, `weights` and `time` have a value for
    each row. `time` may also be a column's name or "rows". Groups and time are inferred as for a
    file unless they are "none". `as_is` names columns, "y" or "all".
    """
    table = as_table(frame)
    rows = len(table)
    if not rows:
        raise HbfsError(f"X needs rows and columns; its shape is {np.shape(frame)}.")
    reader = ColumnReader(table, ReadOptions())
    columns = {index: reader.read(index) for index in range(len(table.columns))}
    lone, last = _lone_column(y, "y", rows), len(columns)
    both = Table([*table.names, "y"], [*table.columns, *lone.table.columns], table.how)
    given = lone.read(0)
    mender = Mender({**columns, last: given}, both, ReadOptions.parse({"as_is": as_is}).as_is)
    target = mender.target(last, given, table.place, cap=True)
    if (gaps := np.isnan(target.values)).any():
        mark = given.values[gaps.argmax()]
        what = "missing (NaN)" if np.isnan(mark) else f"{mark:.10g}, which marks a gap,"
        other = "" if np.isnan(mark) else ', or pass as_is="y"'
        raise HbfsError(f"y is {what} in row {gaps.argmax() + 1}. Remove such rows{other}.")
    columns = mender.mend_all(columns)
    task = None if regression is None else "regression" if regression else "classification"
    regression, _ = decide_task(target, "y", task, columns.values())
    mender.find_outliers(columns, target.values, regression)
    columns = mender.mend_all(columns)

    ids = {i: one for i, one in columns.items() if names_an_id(table.names[i])}
    clues = Clues(
        names=table.names,
        target=target.values,
        regression=regression,
        features={index: column for index, column in columns.items() if index not in ids},
        others=ids,
        groups=_by_row(_values_of(groups, table), "groups", rows, rowwise.group_codes),
        time=_by_row(_values_of(time, table), "time", rows, rowwise.time_values),
        find_groups=groups is None,
        find_time=time is None,
    )
    inferred = find_dependence(clues)
    records = _record_numbers(columns, clues, mender.as_is)
    # Groups that were numbered class by class would give the class away too.
    grouping = {inferred.groups} - mender.as_is if len(columns) > 1 else set()
    blank = Column("number", np.zeros(rows))
    columns = {i: blank if i in records or i in grouping else one for i, one in columns.items()}
    roles = Roles(last, target, columns)
    dataset = Assembler(reader, mender, roles).dataset(name, regression, inferred)
    dataset = replace(
        dataset,
        groups=dataset.groups if clues.groups is None else clues.groups,
        time=dataset.time if clues.time is None else clues.time,
        weights=_by_row(weights, "weights", rows, rowwise.weight_values),
    )
    blanked = notes.record_numbers([table.names[index] for index in records])
    return replace(dataset, notes=(*notes.leaks(dataset), *blanked, *inferred.notes, *mender.notes))


def _record_numbers(columns: dict[int, Column], clues: Clues, as_is: set[int]) -> list[int]:
    """IDs that give the target away. They must keep their place, so they are made constant."""
    return [
        index
        for index, column in columns.items()
        if index not in as_is
        and (index in clues.others or names_a_record(clues.names[index]))
        and column.distinct >= 0.9 * len(column.values)
        and gives_away(column.values, clues.target, clues.regression)
    ]


def _values_of(given: Any, table: Table) -> Any:
    """Values as they are; or those of the column, or the order, that a word names."""
    if not isinstance(given, str):
        return given
    if given not in table.names and given.casefold() in (NONE, FILE_ORDER):
        return np.arange(len(table)) if given.casefold() == FILE_ORDER else None
    return table.columns[table.find(given)].to_pandas()


def _by_row(
    values: Any, name: str, rows: int, decode: Callable[[Column, rowwise.Place], Any]
) -> Any:
    if values is None:
        return None
    reader = _lone_column(values, name, rows)
    column = reader.identities(0) if decode is rowwise.group_codes else reader.read(0)
    return decode(column, lambda row: f"{name}, row {row + 1}")


def _lone_column(values: Any, name: str, rows: int) -> ColumnReader:
    native = isinstance(values, pd.Series | pd.DataFrame | pd.Index | pd.Categorical | list | tuple)
    frame = pd.DataFrame(values if native else np.atleast_1d(np.asarray(values)))
    if frame.shape != (rows, 1):
        raise HbfsError(
            f"{name} needs one value for each of {rows} rows; its shape is {frame.shape}."
        )
    return ColumnReader(frame_table(frame.set_axis([name], axis=1)), ReadOptions())
