"""The lines that tell the user how a table was read."""

from collections import defaultdict

import numpy as np

from hbfs.arrays import Indices
from hbfs.data.dataset import Dataset
from hbfs.data.leaks.giveaways import joint_leak, leaking_features
from hbfs.data.parsing.cells import NUMBER_GAPS
from hbfs.data.parsing.column import Column
from hbfs.data.roles import screening
from hbfs.data.table import Table
from hbfs.messages import counted, listed, named, quoted

_MOST_REMARKS, _MOST_PARTS = 5, 30


def contents(table: Table, dataset: Dataset, columns: dict[int, Column], constant: int) -> str:
    kinds = [column.kind for column in columns.values()]
    details = []
    if dataset.categorical:
        details.append(f"{len(dataset.categorical):,} categorical")
    if "date" in kinds:
        details.append(counted(kinds.count("date"), "date"))
    features = counted(len(columns) + constant, "feature")
    if constant:
        features = f"{len(columns):,} of {features}"
    if details:
        features += f" ({', '.join(details)})"
    parts = [counted(len(dataset.y), "row"), features]
    if missing := int(np.isnan(dataset.X).sum()):
        parts.append(counted(missing, "missing value"))
    if dataset.groups is not None:
        parts.append(counted(int(dataset.groups.max()) + 1, "group"))
    return f"Read {dataset.name} as {', '.join(table.how)}: {', '.join(parts)}."


def columns_left_out(reasons: dict[str, str]) -> str:
    names = defaultdict(list)
    for name, reason in reasons.items():
        names[reason].append(name)
    parts = "; ".join(f"{named(names[reason])} ({reason})" for reason in names)
    return f"Left out {parts}." if parts else ""


def rows_left_out(table: Table, rows: Indices) -> str:
    others = np.delete(np.arange(len(table)), rows)
    if not len(others):
        return ""
    places = listed(map(table.place, others[:3])) + (", ..." if len(others) > 3 else "")
    return f" Left out {counted(len(others), 'row')} without a target ({places})."


def test_file(rows: int, used: int) -> str:
    lacking = f", leaving out {rows - used:,} without a target" if used < rows else ""
    return f"The test file gives {counted(used, 'row')} of these{lacking}."


def leaks(dataset: Dataset) -> list[str]:
    alone = leaking_features(dataset)
    lines = []
    if names := [dataset.feature_names[index] for index in alone]:
        lines.append(
            f"{named(names)} alone {'gives' if len(names) == 1 else 'each give'} the target away"
        )
    if names := [dataset.feature_names[index] for index in joint_leak(dataset, alone)]:
        what = "target" if dataset.regression else "class"
        lines.append(f"{named(names, _MOST_PARTS)} together spell out the {what}")
    advice = "Use --drop for a column that is unknown when you predict."
    return [f"Possible leak: {line}. {advice}" for line in lines]


def record_numbers(names: list[str]) -> list[str]:
    advice = "Use --keep if it is a measurement."
    why = "what numbers the records predicts nothing about new ones"
    return [f"Left out {named(names)}, since {why}. {advice}"] if names else []


def shared_groups(dataset: Dataset) -> list[str]:
    groups, test = dataset.groups, dataset.given_test
    if groups is None or test is None:
        return []
    shared = len(np.intersect1d(groups[test], groups[~test]))
    return [f"Possible leak: both files have rows of {counted(shared, 'group')}."] if shared else []


def possible_ids(table: Table, columns: dict[int, Column]) -> list[str]:
    ids = [
        table.names[i] for i, column in columns.items() if screening.resembles_id(column, i == 0)
    ]
    advice = "If so, use --drop or --groups."
    return [f"Kept, but may be an ID: {named(ids)}. {advice}"] if ids else []


def remarks(table: Table, columns: dict[int, Column], outcome: Column, target: int) -> list[str]:
    lines = []
    if labels := _gap_like_labels(outcome):
        lines.append(
            f"The target's label {quoted(labels[0])} is read as a class. "
            "If it marks a gap, pass it to --missing."
        )
    remarks = [
        f"Column {quoted(table.names[index])} {column.remark}."
        for index, column in {target: outcome, **columns}.items()
        if column.remark
    ]
    if len(remarks) > _MOST_REMARKS:
        remarks[_MOST_REMARKS:] = [f"{len(remarks) - _MOST_REMARKS:,} more have such remarks."]
    return lines + remarks


def _gap_like_labels(column: Column) -> list[str]:
    if column.levels is None:
        return []
    levels = column.levels.take(np.unique(column.present).astype(np.intp)).to_pylist()
    return [level for level in levels if level in NUMBER_GAPS and level.casefold() != "none"]
