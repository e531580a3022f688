"""A table becomes a dataset, with an account of every choice made on the way."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from hbfs.arrays import Indices
from hbfs.data import notes
from hbfs.data.assemble import Assembler
from hbfs.data.dataset import Dataset
from hbfs.data.leaks.dependence import ROWS, Clues, Dependence, find_dependence
from hbfs.data.leaks.record_numbers import record_reasons
from hbfs.data.mending.mender import Mender
from hbfs.data.naming import names_a_record, names_a_time, names_an_id
from hbfs.data.options import ReadOptions
from hbfs.data.parsing.column import Column
from hbfs.data.parsing.column_reader import ColumnReader
from hbfs.data.roles import screening
from hbfs.data.roles.assign import DROPPED, Roles, assign_roles
from hbfs.data.roles.task import decide_task
from hbfs.data.table import Table
from hbfs.errors import HbfsError
from hbfs.messages import quoted

if TYPE_CHECKING:
    import pandas as pd

FEWEST_ROWS = 5  # one for each fold
CONSTANT, _EMPTY = "constant", "empty"
_MOST_OTHERS = 50  # columns that are looked at although they are left out


@dataclass(frozen=True, eq=False)
class Reading:
    """What `read_source` returns.

    Attributes:
        dataset: As `load_dataset` gives it.
        target: The target column's name.
        groups: The name of the column of groups, if any.
        time: That of the time; None also where the rows' own order is the time.
        weights: That of the weights.
        rows: The rows of `frame` that have a target; a test file's follow them.
        kinds: Of each feature: "number", "date" or "category".
        left_out: Why each other column is not a feature.
        summary: How the source was read, and what it holds.
        warnings: What may be wrong with it.
    """

    dataset: Dataset
    target: str
    groups: str | None
    time: str | None
    weights: str | None
    rows: Indices
    kinds: list[str]
    left_out: dict[str, str]
    summary: list[str]
    warnings: list[str]
    table: Table = field(repr=False)

    @property
    def notes(self) -> list[str]:
        """The lines that a command prints before its work."""
        return [*self.summary, *self.warnings]

    @cached_property
    def frame(self) -> "pd.DataFrame":
        """Every row and column with its original values; from a text file, as the text it has."""
        return pa.table(self.table.columns, names=self.table.names).to_pandas(
            integer_object_nulls=True
        )

    def features(self, typed: list[str] | tuple[str, ...]) -> list[int]:
        """Places in the dataset of columns given as on the command line."""
        names = [self.table.names[index] for index in sorted(self.table.find_all(typed))]
        places = {name: place for place, name in enumerate(self.dataset.feature_names)}
        if others := [name for name in names if name not in places]:
            raise HbfsError(f"{quoted(others[0])} is not among the features.")
        return [places[name] for name in names]


@np.errstate(over="ignore")  # a difference between huge numbers may as well be infinite
def interpret(table: Table, name: str, options: ReadOptions, test: Table | None = None) -> Reading:
    """In order: the columns' roles, mending, the task, groups and time, the test rows, notes."""
    unnamed = table.tidy_names()
    _check_rows(len(table), "")
    reader = ColumnReader(table, options)
    roles = assign_roles(reader, unnamed)
    target = table.names[roles.target]

    mender = Mender({**roles.features, roles.target: roles.outcome}, table, options.as_is)
    roles.outcome = mender.target(roles.target, roles.outcome, table.place)
    assembler = Assembler(reader, mender, roles)
    rows = assembler.rows
    _check_rows(len(rows), f" with a value of the target {quoted(target)}")
    outcome = roles.outcome.take(rows)
    roles.features = mender.mend_all(roles.features)
    _screen(roles, rows)
    columns = {index: column.take(rows) for index, column in roles.features.items()}
    regression, task = decide_task(outcome, target, options.task, columns.values())
    mender.find_outliers(columns, outcome.values, regression)
    roles.features = mender.mend_all(roles.features)

    clues = Clues(
        names=table.names,
        target=outcome.values,
        regression=regression,
        features=columns,
        others=_others(reader, roles, rows),
        kept=frozenset(roles.kept),
        groups=assembler.groups(),
        time=assembler.time(),
        find_groups=options.groups is None,
        find_time=options.time is None,
    )
    inferred = find_dependence(clues)
    records = _leave_out_ids(roles, clues, inferred)
    reasons = {table.names[index]: reason for index, reason in sorted(roles.left_out.items())}
    if not roles.features:
        left = notes.columns_left_out(reasons)
        raise HbfsError(f"Read as {table.how[0]}, it has no column to be a feature. {left}".strip())
    columns, labels = roles.features, roles.outcome  # the notes speak of the first file's
    if test is not None:
        assembler.add_test(test, inferred)
    dataset = assembler.dataset(name, regression, inferred)

    contents = notes.contents(table, dataset, columns, list(reasons.values()).count(CONSTANT))
    choice = f"Target {quoted(target)} (column {roles.target + 1}, {roles.why}): {task}."
    summary = [
        f"{contents} {notes.columns_left_out(reasons)}".strip(),
        choice + notes.rows_left_out(table, rows),
    ]
    if test is not None:
        summary.append(notes.test_file(len(test), len(dataset.y) - len(rows)))
    warnings = [
        *table.warnings,
        *notes.leaks(dataset),
        *notes.record_numbers([table.names[index] for index in records]),
        *notes.possible_ids(table, columns),
        *notes.shared_groups(dataset),
        *inferred.notes,
        *mender.notes,
    ]
    groups, time, weights = (
        None if index is None or index == ROWS else table.names[index]
        for index in (
            inferred.groups if roles.groups is None else roles.groups,
            inferred.time if roles.time is None else roles.time,
            roles.weights,
        )
    )
    return Reading(
        dataset=replace(dataset, notes=tuple(warnings)),
        target=target,
        groups=groups,
        time=time,
        weights=weights,
        rows=rows,
        kinds=[column.kind for column in columns.values()],
        left_out=reasons,
        summary=summary,
        warnings=warnings + notes.remarks(table, columns, labels, roles.target),
        table=table,
    )


def _others(reader: ColumnReader, roles: Roles, rows: Indices) -> dict[int, Column]:
    """The IDs and dates that are no features. Rows that share one still depend on each other."""
    others = {}
    wanted = [index for index, why in roles.left_out.items() if why not in (CONSTANT, _EMPTY)]
    for index in wanted[:_MOST_OTHERS]:
        name = reader.table.names[index]
        with suppress(HbfsError):  # a column that is left out can cause no error
            column = reader.identities(index) if names_an_id(name) else None
            if column is None or column.distinct == len(column.present):  # it may give an order
                column = reader.read(index)
            named = names_an_id(name) or names_a_record(name) or names_a_time(name)
            if named or column.kind == "date" or roles.left_out[index] != DROPPED:
                others[index] = column.take(rows)
    return others


def _leave_out_ids(roles: Roles, clues: Clues, inferred: Dependence) -> list[int]:
    """Leaves out the inferred groups and time, and record numbers. Returns the last."""
    for index, job in ((inferred.groups, "the groups"), (inferred.time, "the time")):
        spare = index not in roles.kept and len(roles.features) > 1
        if index is not None and index in roles.features and spare:
            roles.leave_out(index, job)
    free = {index: clues.features[index] for index in roles.features.keys() - roles.kept}
    records = record_reasons(free, clues.names, clues.target, clues.regression)
    for index, reason in records.items():
        roles.leave_out(index, reason)
    return list(records)


def _check_rows(count: int, which: str) -> None:
    if count < FEWEST_ROWS:
        raise HbfsError(
            f"It has too few rows{which}: {count}, where at least {FEWEST_ROWS} are needed."
        )


def _screen(roles: Roles, rows: Indices) -> None:
    """Leaves out the features that cannot help on these rows."""
    for index, whole in list(roles.features.items()):
        column = whole.take(rows)
        constant = screening.is_constant(column)
        if constant and screening.is_tick_box(column):
            roles.features[index] = whole.as_category()
        elif index not in roles.kept:
            reason = screening.id_reason(whole) if len(column.present) else _EMPTY
            if reason := CONSTANT if constant else reason:
                roles.leave_out(index, reason)
