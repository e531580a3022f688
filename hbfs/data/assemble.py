"""Columns become a dataset: the rows that have a target, and then a test file's."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.data.dataset import Dataset
from hbfs.data.heldout_file import HeldOutTable
from hbfs.data.leaks.dependence import ROWS, Dependence
from hbfs.data.leaks.groups import group_numbers
from hbfs.data.leaks.time_columns import filled_time
from hbfs.data.mending.mender import Mender
from hbfs.data.options import FILE_ORDER
from hbfs.data.parsing.column import Column
from hbfs.data.parsing.column_reader import ColumnReader
from hbfs.data.roles import rowwise
from hbfs.data.roles.assign import Roles
from hbfs.data.roles.task import target_values
from hbfs.data.table import Table
from hbfs.errors import HbfsError
from hbfs.messages import quoted


class Assembler:
    """A test file's rows are added to `roles`, whose columns then span both files."""

    def __init__(self, reader: ColumnReader, mender: Mender, roles: Roles) -> None:
        self.reader, self.mender, self.roles = reader, mender, roles
        self.rows = np.flatnonzero(~np.isnan(roles.outcome.values))
        self.test: HeldOutTable | None = None

    def add_test(self, table: Table, inferred: Dependence) -> None:
        roles, mender, known = self.roles, self.mender, len(self.reader.table)
        jobs = [roles.target, roles.groups, roles.time, roles.weights]
        jobs += [inferred.groups, inferred.time]
        needed = {*roles.features, *(job for job in jobs if job is not None and job != ROWS)}
        self.test = test = HeldOutTable(self.reader.table, table, self.reader.options, needed)
        roles.features = {
            index: mender.mend_test_rows(index, test.extend(index, column), known)
            for index, column in roles.features.items()
        }
        outcome = test.extend(roles.target, roles.outcome)
        outcome = mender.mend_test_rows(roles.target, outcome, known, cap=False)
        later = mender.labels(roles.target, outcome, self._place).values[known:]
        if np.isnan(later).all():
            raise HbfsError("No row of the test file has a value of the target.")
        roles.outcome = replace(outcome, values=np.append(outcome.values[:known], later))
        self.rows = np.flatnonzero(~np.isnan(roles.outcome.values))

    def dataset(self, name: str, regression: bool, inferred: Dependence) -> Dataset:
        table, groups, time = self.reader.table, self.groups(), self.time()
        if inferred.groups is not None:
            groups = group_numbers(self._column(inferred.groups, identifies=True))
        if inferred.time == ROWS:
            time = self.rows.astype(np.float64)
        elif inferred.time is not None:
            column = self.mender.without_marks(inferred.time, self._column(inferred.time))
            time = filled_time(column.values)
        names = [table.names[index] for index in self.roles.features]
        features = [column.take(self.rows) for column in self.roles.features.values()]
        levels = {place: one.levels for place, one in enumerate(features) if one.levels is not None}
        return Dataset(
            name=name,
            X=np.stack([column.values for column in features], axis=1),
            y=target_values(self.roles.outcome.take(self.rows), regression),
            feature_names=names,
            categorical=tuple(levels),
            levels={names[place]: labels.to_pylist() for place, labels in levels.items()},
            regression=regression,
            groups=groups,
            time=time,
            weights=self._weights(),
            given_test=None if self.test is None else self.rows >= len(table),
        )

    def groups(self) -> Indices | None:
        """As the user gave them."""
        return self._by_row(self.roles.groups, rowwise.group_codes, identifies=True)

    def time(self) -> Floats | None:
        """As the user gave it."""
        if self.roles.time is None and (self.reader.options.time or "").casefold() == FILE_ORDER:
            return self.rows.astype(np.float64)
        return self._by_row(self.roles.time, rowwise.time_values)

    def _weights(self) -> Floats | None:
        """A column's, or else those that the format holds."""
        tables = [self.reader.table, *([self.test.table] if self.test else [])]
        if self.reader.options.weights is not None or all(one.weights is None for one in tables):
            return self._by_row(self.roles.weights, rowwise.weight_values)
        parts = [np.ones(len(one)) if one.weights is None else one.weights for one in tables]
        column = Column("number", np.concatenate(parts)[self.rows])
        return rowwise.weight_values(column, lambda row: self._place(self.rows[row]).capitalize())

    def _by_row(
        self,
        index: int | None,
        decode: Callable[[Column, rowwise.Place], Any],
        identifies: bool = False,
    ) -> Any:
        """The groups, the time or the weights, if they have a column."""
        if index is None:
            return None
        name = quoted(self.reader.table.names[index])
        column = self._column(index, identifies)
        return decode(column, lambda row: f"Column {name}, {self._place(self.rows[row])}")

    def _column(self, index: int, identifies: bool = False) -> Column:
        reader = self.reader
        column = reader.identities(index).as_category() if identifies else reader.read(index)
        return (column if self.test is None else self.test.extend(index, column)).take(self.rows)

    def _place(self, row: int) -> str:
        later = self.test is not None and row >= len(self.reader.table)
        return (self.test.reader if self.test and later else self.reader).table.place(row)
