"""A selection that `hbfs select --json` saved, and where its columns are in a new file."""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from hbfs.data.label_file import with_labels
from hbfs.data.layout.header import Profile
from hbfs.data.layout.orientation import transposed, upright
from hbfs.data.load import read_table, user_path
from hbfs.data.options import ReadOptions
from hbfs.data.table import Table, as_text, first_rows, tidy_name
from hbfs.errors import HbfsError
from hbfs.keywords import Source
from hbfs.messages import counted, named

_POSITION = re.compile(r"(column|f)(\d+)")


@dataclass(frozen=True)
class SavedSelection:
    features: list[str]
    target: str
    columns: list[str]  # the reduced table's, in order; empty if the file does not say
    width: int | None  # the source's columns, the target among them


def read_selection(path: Path) -> SavedSelection:
    try:
        saved = json.loads(path.read_bytes())
        features, target, columns = saved["features"], saved["target"], saved.get("columns", [])
        names = [*features, target, *columns]
        if isinstance(features, list) and features and all(isinstance(n, str) for n in names):
            return SavedSelection(features, target, columns, _width(saved))
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    raise HbfsError(f"{path} is not a selection. Save one with `hbfs select FILE --json > NAME`.")


def _width(saved: dict[str, Any]) -> int | None:
    if "source_columns" in saved:
        return int(saved["source_columns"])
    if not saved.get("notes") or "candidates" not in saved:
        return None
    # Version 0.1.0 tells of the other columns only in its first note.
    read, _, left_out = saved["notes"][0].partition(" Left out ")
    others = len(re.findall(r"'[^']*'", left_out)) + bool(re.search(r"\d groups?\.$", read))
    more = sum(int(count.replace(",", "")) for count in re.findall(r"([\d,]+) more", left_out))
    return int(saved["candidates"]) + 1 + others + more


def selected_columns(
    saved: SavedSelection, source: Source, options: ReadOptions
) -> tuple[Table, list[int]]:
    """The new table, and its columns to write: the features, and what it has of the others."""
    table = _new_table(saved, source, options)
    table.tidy_names()
    _name_by_position(table, saved)
    folded = [name.casefold() for name in table.names]

    def find(name: str) -> int | None:
        for spelling in (name, f"'{name}"):  # as a reduced table has a name like a formula
            if spelling in table.names:
                return table.names.index(spelling)
        return folded.index(name.casefold()) if folded.count(name.casefold()) == 1 else None

    places = {name: find(name) for name in (*saved.columns, *saved.features, saved.target)}
    if lacking := [name for name in saved.features if places[name] is None]:
        selected = counted(len(saved.features), "selected column")
        raise HbfsError(
            f"{source} lacks {len(lacking):,} of the {selected}: {named(lacking, 20)}. "
            f"Read as {table.how[0]}, it has {named(table.names)}."
        )
    if options.target is not None:
        places[saved.target] = table.find(options.target)
    found = [index for index in places.values() if index is not None]
    if not saved.columns and found[: len(saved.features)] == sorted(found[: len(saved.features)]):
        found.sort()  # the target stands among the features as in the source
    return table, list(dict.fromkeys([*sorted(table.find_all(options.keep)), *found]))


def _new_table(saved: SavedSelection, source: Source, options: ReadOptions) -> Table:
    """A few rows cannot show whether there is a header or which way is up; the names can."""
    header = options.header
    unnamed = header is None and all(map(_POSITION.fullmatch, saved.features))
    table = read_table(source, replace(options, header=header is not False and not unnamed))
    if unnamed and not any(table.names) and _starts_with_names(table, saved):
        table = read_table(source, replace(options, header=True))
    wanted = set(saved.features)
    in_columns = not wanted.isdisjoint(map(tidy_name, table.names))
    if options.transpose:
        table = upright(table, options)
    elif options.transpose is None and not in_columns and wanted & _row_names(table):
        table = transposed(table)
    if options.labels is not None:
        table = with_labels(table, user_path(options.labels), options)
    return table


def _row_names(table: Table) -> set[str]:
    return set(as_text(table.columns[0]).to_pylist())


def _starts_with_names(table: Table, saved: SavedSelection) -> bool:
    if not len(table):
        return False
    first, *below = first_rows(table)
    found = Profile(below, len(first)).evidence(first)
    return saved.features[0] in first or found["words"] > found["numbers"]


def _name_by_position(table: Table, saved: SavedSelection) -> None:
    """Columns that had no names are known by their places, which shift where the target is gone."""
    positions = [found for found in map(_POSITION.fullmatch, saved.features) if found]
    if len(positions) < len(saved.features):
        return
    prefix = positions[0][1]
    if table.how[0] == "libsvm":  # a column that no line mentions holds zeros
        absent = [name for name in saved.features if name not in table.names]
        table.names[-1:-1] = absent
        table.columns[-1:-1] = [pa.array(np.zeros(len(table)))] * len(absent)
        return
    # Where the file itself spells out such names, as a reduced table does, they hold.
    spelled = {"a header", "Parquet"} & set(table.how)
    if saved.width is None or (spelled and (prefix == "f" or prefix in "".join(table.names))):
        return
    if prefix == "f" and table.names[0] != "f1":  # a bundled set's names, not places
        return
    names = [f"{prefix}{number}" for number in range(1, saved.width + 1)]
    if saved.target not in names:
        names[-1] = saved.target
    if len(table.names) == saved.width - 1:
        names.remove(saved.target)
    elif len(table.names) != saved.width:
        raise HbfsError(
            f"The selection's columns have no names, so the new file needs the same "
            f"{saved.width:,} columns, or all but the target. It has {len(table.names):,}."
        )
    table.names = names
