"""Which column to predict, and whether it holds classes or amounts."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hbfs.data.leaks.autocorrelation import bends_removed, explained
from hbfs.data.naming import (
    label_columns,
    names_a_count,
    names_an_amount,
    names_classes,
    names_kinds,
)
from hbfs.data.parsing.cells import NUMBER_GAPS
from hbfs.data.parsing.column import Column
from hbfs.data.roles.screening import id_reason, resembles_id
from hbfs.data.table import Table
from hbfs.errors import HbfsError
from hbfs.messages import counted, listed, named, quoted

MOST_NUMBERED_CLASSES = 20
_MOST_FRACTIONAL_CLASSES = 5
_SAMPLED_FEATURES = 30
_ASK = "Name it with --target: a name, a number from 1, first or last."


def stated_target(table: Table, typed: str | None, taken: set[int]) -> tuple[int, str] | None:
    """The target and why, if the user, the format or a name says. `taken` have other jobs."""
    if typed is not None:
        index = table.find(typed)
        if index in taken:
            raise HbfsError(
                f"The target {quoted(table.names[index])} cannot also be dropped or be the groups, "
                "the time or the weights."
            )
        return index, "as given"
    if (declared := table.declared_target(taken)) is not None:
        return declared, "as the format has it"
    labels = [index for index in label_columns(table.names) if index not in taken]
    if len(labels) > 1:
        names = named(table.names[index] for index in labels)
        raise HbfsError(f"Which column is the target? Several are named like one: {names}. {_ASK}")
    return (labels[0], "by its name") if labels else None


def plausible_target(table: Table, columns: Mapping[int, Column]) -> tuple[int, str]:
    """The only column that could hold classes, if it is also at one end of the table."""
    usable = [
        index for index, column in columns.items() if column.distinct > 1 and not id_reason(column)
    ]
    if usable and resembles_id(columns[usable[0]], first=usable[0] == 0):
        del usable[0]
    if not usable:
        raise HbfsError("No column can be the target: each is constant or an ID.")
    ends = {usable[0], usable[-1]}
    classes = [index for index in usable if _could_be_classes(columns[index])]
    last = columns[usable[-1]]
    counts = last.whole and last.distinct <= min(50, len(table) / 4)
    amounts = [index for index in ends if names_an_amount(table.names[index])]
    candidates = {*classes, *amounts, *(usable[-1:] if counts else ())}
    if len(classes) == len(candidates) == 1 and candidates <= ends:
        return classes[0], "the only one that looks like classes"
    ranked = sorted(candidates | ends, key=lambda i: (i not in ends, columns[i].distinct, -i))
    described = (
        f"{quoted(table.names[i])} (number {i + 1}, {counted(columns[i].distinct, 'value')})"
        for i in ranked
    )
    turn = " If the features are in rows, pass --transpose." * (not classes)
    raise HbfsError(f"Which column is the target? It could be {listed(described, 6)}. {_ASK}{turn}")


def _could_be_classes(column: Column) -> bool:
    repeats = 2 * column.distinct <= len(column.present)
    return repeats and (column.kind == "category" or (column.whole and _is_coded(column)))


def _is_coded(column: Column) -> bool:
    """Whether numbers stand for classes: a few that repeat, or 1 to n in even shares."""
    values, counts = np.unique(column.present, return_counts=True)
    if len(values) <= 2:
        return True
    if 2 * len(values) > counts.sum():
        return False
    if not column.whole:
        return len(values) <= _MOST_FRACTIONAL_CLASSES
    numbered = values[0] in (0, 1) and values[-1] - values[0] + 1 == len(values)
    return len(values) <= MOST_NUMBERED_CLASSES or (numbered and 2 * counts.min() >= counts.max())


def _is_compact(column: Column) -> bool:
    """Whole numbers that repeat and leave few gaps in their range."""
    repeats = 2 * column.distinct <= len(column.values)
    return column.whole and repeats and bool(np.ptp(column.values) < 2 * column.distinct)


def _holds_counts(column: Column, name: str, features: Iterable[Column]) -> bool:
    """Whether a few whole numbers count something: by name, or since they thin out as counts do."""
    values, counts = np.unique(column.present, return_counts=True)
    if not column.whole or len(values) < 3 or values[0] < 0 or names_kinds(name):
        return False
    if names_a_count(name):
        return True
    # A rating of 3 to 8 has that shape too, but is short and does not start at 0.
    if len(values) < (5 if values[0] == 0 else 8) or np.median(np.diff(values)) > 1:
        return False
    peak = int(counts[1:].argmax()) + 1  # zeros may be in excess
    away = np.concatenate([np.diff(counts[peak:]), -np.diff(counts[1 : peak + 1])])
    noise = np.sqrt(np.concatenate([counts[peak + 1 :], counts[1:peak]]))
    thins = counts[-1] <= (0.05 if len(values) < 8 else 0.2) * counts.max()
    return bool(thins and (away <= 3 * noise).all()) and not _is_unordered(column, features)


def _is_unordered(column: Column, features: Iterable[Column]) -> bool:
    """Whether the features tell the values apart in no smooth way, as if they were mere names."""
    codes = np.unique(column.values, return_inverse=True)[1]
    numbers = islice((one for one in features if one.kind == "number"), _SAMPLED_FEATURES)
    unexplained = (explained(bends_removed(one.values, codes), codes) for one in numbers)
    return any(share > max(0.1, 4 * codes.max() / len(codes)) for share in unexplained)


def decide_task(
    column: Column, name: str, task: str | None, features: Iterable[Column] = ()
) -> tuple[bool, str]:
    """Whether it is a regression, and a phrase that says so."""
    if column.distinct < 2:
        value = quoted(target_values(column, regression=False)[0])
        raise HbfsError(
            f"The target {quoted(name)} has only one class, {value}, so there is nothing to "
            "predict. Choose another column with --target."
        )
    if column.kind == "category" and task == "regression":
        raise HbfsError(
            f"The target {quoted(name)} holds labels, and a regression needs numbers. "
            "If they are numbers, pass --numeric with the column."
        )
    classes = counted(column.distinct, "class", "classes")
    if column.kind == "category" or task == "classification":
        if column.distinct > max(2, 0.8 * len(column.values)):
            raise HbfsError(
                f"The target {quoted(name)} has {classes} in {len(column.values):,} rows, too "
                "few of each to learn from. Choose another column with --target."
            )
        return False, f"classification, {classes}"
    if task == "regression":
        return True, "regression"
    if _is_coded(column) and _holds_counts(column, name, features):
        return True, "regression, as it holds counts (--task classification reads them as classes)"
    named_classes = names_classes(name) and _is_compact(column)
    if named_classes or (_is_coded(column) and (column.distinct == 2 or not names_an_amount(name))):
        other = (
            " (--task regression reads them as amounts)"
            if column.distinct > 2 and not named_classes
            else ""
        )
        return False, f"classification, {classes}{other}"
    return True, (
        f"regression, as it has {column.distinct:,} different numbers "
        "(--task classification reads them as classes)"
    )


def target_values(column: Column, regression: bool) -> NDArray[Any]:
    """Labels as the source has them; whole numbers as integers."""
    values: NDArray[Any] = column.values
    if column.levels is not None:
        values = np.array(column.levels.to_pylist(), dtype=object)[values.astype(np.intp)]
        longest = max(len(str(level)) for level in column.levels.to_pylist())
        if longest <= 64:  # NumPy pads every label to the longest
            values = np.array(values.tolist())
    if not regression and values.dtype.kind == "f" and (abs(values) < 2**53).all():
        return values if (values % 1).any() else values.astype(np.int64)
    return values


def gap_like_labels(column: Column) -> list[str]:
    if column.levels is None:
        return []
    levels = column.levels.take(np.unique(column.present).astype(np.intp)).to_pylist()
    return [level for level in levels if level in NUMBER_GAPS and level.casefold() != "none"]
