"""The lines that tell the user how a table was read."""

from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hbfs.arrays import Indices
from hbfs.data import screening
from hbfs.data.columns import Column
from hbfs.data.dataset import Dataset
from hbfs.data.roles import NAMED_ID
from hbfs.data.table import Table
from hbfs.data.target import gap_like_labels
from hbfs.data.wording import counted, listed, named, quoted

_MOST_REMARKS = 5


def contents(table: Table, dataset: Dataset, columns: dict[int, Column], constant: int) -> str:
    kinds = [column.kind for column in columns.values()]
    details = [
        f"{len(dataset.categorical):,} categorical" * bool(dataset.categorical),
        counted(kinds.count("date"), "date") * ("date" in kinds),
    ]
    features = f"{len(columns):,} of " * bool(constant) + counted(
        len(columns) + constant, "feature"
    )
    if any(details):
        features += f" ({', '.join(filter(None, details))})"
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
    places = listed(map(table.place, others[:3])) + ", ..." * (len(others) > 3)
    return f" Left out {counted(len(others), 'row')} without a target ({places})."


def leaks(dataset: Dataset) -> list[str]:
    names = [dataset.feature_names[index] for index in screening.leaking_features(dataset)]
    return [
        f"Possible leak: {named(names)} alone {'gives' if len(names) == 1 else 'each give'} "
        "the target away. Use --drop for a column that is unknown when you predict."
    ] * bool(names)


def possible_ids(table: Table, columns: dict[int, Column]) -> list[str]:
    ids = [
        table.names[i] for i, column in columns.items() if screening.resembles_id(column, i == 0)
    ]
    return [f"Kept, but may be an ID: {named(ids)}. If so, use --drop or --groups."] * bool(ids)


def remarks(table: Table, columns: dict[int, Column], outcome: Column, target: int) -> list[str]:
    lines = []
    if labels := gap_like_labels(outcome):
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


def possible_groups(table: Table, left_out: dict[int, str]) -> list[str]:
    """An ID that repeats lets a model score well by recognising whose row it is."""
    ids = [index for index, reason in left_out.items() if reason == NAMED_ID]
    repeating = [table.names[index] for index in ids if _repeats(table.columns[index])]
    if not repeating:
        return []
    return [
        f"Values repeat in {named(repeating)}. If rows with one value belong together, use "
        "--groups, or scores will be too good; if it is a feature, use --keep."
    ]


def _repeats(column: pa.Array) -> bool:
    return not pa.types.is_nested(column.type) and 1 < len(pc.unique(column)) < 0.9 * len(column)
