"""A table becomes a dataset, with an account of every choice made on the way."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from hbfs.arrays import Floats, Indices
from hbfs.data import notes, rowwise, screening
from hbfs.data.columns import Column, ColumnReader
from hbfs.data.dataset import Dataset
from hbfs.data.encode import categories, stack
from hbfs.data.heldout import HeldOutTable
from hbfs.data.options import FILE_ORDER, ReadOptions
from hbfs.data.roles import Roles, assign_roles
from hbfs.data.table import Table
from hbfs.data.target import decide_task, target_values
from hbfs.data.wording import counted, quoted
from hbfs.errors import HbfsError

if TYPE_CHECKING:
    import pandas as pd

FEWEST_ROWS = 5  # one for each fold
CONSTANT = "constant"


@dataclass(frozen=True, eq=False)
class Reading:
    dataset: Dataset
    target: str
    groups: str | None  # the column's name
    time: str | None  # likewise; None also where the rows' own order is the time
    weights: str | None
    rows: Indices  # the rows of `frame` that have a target; a test file's follow them
    kinds: list[str]  # of each feature: "number", "date" or "category"
    left_out: dict[str, str]  # why each other column is not a feature
    summary: list[str]  # how the source was read, and what it holds
    warnings: list[str]
    table: Table = field(repr=False)

    @property
    def notes(self) -> list[str]:
        """The lines that a command prints before its work."""
        return [*self.summary, *self.warnings]

    @property
    def delimiter(self) -> str | None:
        return self.table.delimiter

    @cached_property
    def frame(self) -> "pd.DataFrame":
        """Every row and column with its original values; from a text file, as the text it has."""
        return pa.table(self.table.columns, names=self.table.names).to_pandas(
            integer_object_nulls=True
        )

    def features(self, typed: list[str] | tuple[str, ...]) -> list[int]:
        """Places in the dataset of columns given as on the command line."""
        names = [self.table.names[index] for index in sorted(self.table.find_all(typed))]
        if others := [name for name in names if name not in self.dataset.feature_names]:
            raise HbfsError(f"{quoted(others[0])} is not among the features.")
        return [self.dataset.feature_names.index(name) for name in names]


def interpret(table: Table, name: str, options: ReadOptions, test: Table | None = None) -> Reading:
    unnamed = table.tidy_names()
    _check_rows(len(table), "")
    reader = ColumnReader(table, options)
    roles = assign_roles(reader, unnamed)
    target = table.names[roles.target]
    rows = np.flatnonzero(~np.isnan(roles.outcome.values))
    _check_rows(len(rows), f" with a value of the target {quoted(target)}")
    regression, task = decide_task(roles.outcome.take(rows), target, options.task)
    _screen(roles, rows)
    reasons = {table.names[index]: reason for index, reason in sorted(roles.left_out.items())}
    if not roles.features:
        left = notes.columns_left_out(reasons)
        raise HbfsError(f"Read as {table.how[0]}, it has no column to be a feature. {left}".strip())

    columns = roles.features
    source = _Rows(reader, roles, rows, test)
    dataset = Dataset(
        name=name,
        X=stack([source.column(index, column) for index, column in columns.items()]),
        y=target_values(source.column(roles.target, roles.outcome), regression),
        feature_names=[table.names[index] for index in columns],
        categorical=categories(list(columns.values())),
        regression=regression,
        groups=source.job(roles.groups, rowwise.group_codes),
        time=source.time(),
        weights=source.weights(),
        given_test=None if test is None else source.rows >= len(table),
    )
    doubts = [*table.warnings, *notes.leaks(dataset), *notes.possible_ids(table, columns)]
    if options.groups is None:
        doubts += notes.possible_groups(table, roles.left_out)
    choice = f"Target {quoted(target)} (column {roles.target + 1}, {roles.why}): {task}."
    contents = notes.contents(table, dataset, columns, list(reasons.values()).count(CONSTANT))
    summary = [
        f"{contents} {notes.columns_left_out(reasons)}".strip(),
        choice + notes.rows_left_out(table, rows),
    ]
    if test is not None:
        held = len(source.rows) - len(rows)
        lacking = f", leaving out {len(test) - held:,} without a target" * (held < len(test))
        summary.append(f"The test file gives {counted(held, 'row')} of these{lacking}.")
    groups, time, weights = (
        None if index is None else table.names[index]
        for index in (roles.groups, roles.time, roles.weights)
    )
    return Reading(
        dataset=replace(dataset, notes=tuple(doubts)),
        target=target,
        groups=groups,
        time=time,
        weights=weights,
        rows=rows,
        kinds=[column.kind for column in columns.values()],
        left_out=reasons,
        summary=summary,
        warnings=doubts + notes.remarks(table, columns, roles.outcome, roles.target),
        table=table,
    )


class _Rows:
    """The rows that the dataset gets: those with a target, and then a test file's."""

    def __init__(self, reader: ColumnReader, roles: Roles, rows: Indices, test: Table | None):
        self.reader, self.roles, self.rows = reader, roles, rows
        self.test = None
        if test is not None:
            jobs = (roles.target, roles.groups, roles.time, roles.weights)
            needed = {*roles.features, *(index for index in jobs if index is not None)}
            self.test = HeldOutTable(reader.table, test, reader.options, needed)
            outcome = self.test.extend(roles.target, roles.outcome)
            self.rows = np.flatnonzero(~np.isnan(outcome.values))
            if len(self.rows) == len(rows):
                raise HbfsError("No row of the test file has a value of the target.")

    def column(self, index: int, first: Column) -> Column:
        column = first if self.test is None else self.test.extend(index, first)
        return column if len(column.values) == len(self.rows) else column.take(self.rows)

    def job(self, index: int | None, decode: Callable[[Column, rowwise.Place], Any]) -> Any:
        if index is None:
            return None
        table = self.reader.table
        identifies = decode is rowwise.group_codes
        first = (
            self.reader.identities(index).as_category() if identifies else self.reader.read(index)
        )
        name = quoted(table.names[index])
        return decode(self.column(index, first), lambda row: f"Column {name}, {self.place(row)}")

    def place(self, row: int) -> str:
        later = self.test is not None and self.rows[row] >= len(self.reader.table)
        return (self.test.reader if self.test and later else self.reader).table.place(
            self.rows[row]
        )

    def time(self) -> Floats | None:
        if self.roles.time is None and (self.reader.options.time or "").casefold() == FILE_ORDER:
            return self.rows.astype(np.float64)
        return self.job(self.roles.time, rowwise.time_values)

    def weights(self) -> Floats | None:
        """A column's, or else those that the format holds."""
        tables = [self.reader.table, *([self.test.table] if self.test else [])]
        stored = [table.weights for table in tables]
        if self.reader.options.weights is not None or all(part is None for part in stored):
            return self.job(self.roles.weights, rowwise.weight_values)
        parts = [np.ones(len(t)) if w is None else w for t, w in zip(tables, stored, strict=True)]
        column = Column("number", np.concatenate(parts)[self.rows])
        return rowwise.weight_values(column, lambda row: self.place(row).capitalize())


def _check_rows(count: int, which: str) -> None:
    if count < FEWEST_ROWS:
        raise HbfsError(
            f"It has too few rows{which}: {count}, where at least {FEWEST_ROWS} are needed."
        )


def _screen(roles: Roles, rows: Indices) -> None:
    """Leaves out the features that cannot help on these rows."""
    for index, whole in list(roles.features.items()):
        column = whole if len(rows) == len(whole.values) else whole.take(rows)
        constant = screening.is_constant(column)
        if constant and screening.is_tick_box(column):
            roles.features[index] = whole.as_category()
        elif index not in roles.kept:
            empty = "empty" if not len(column.present) else ""
            if reason := CONSTANT if constant else empty or screening.id_reason(whole):
                roles.leave_out(index, reason)
