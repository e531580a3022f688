"""The target from a second file, matched to the rows by their IDs or else by their order."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from hbfs.data.formats.archives import read_bytes
from hbfs.data.formats.delimited import read_delimited
from hbfs.data.formats.detect import decode, read_binary
from hbfs.data.layout.header import Profile
from hbfs.data.layout.orientation import transposed
from hbfs.data.naming import label_columns, names_a_label, names_an_id
from hbfs.data.options import ReadOptions
from hbfs.data.parsing.cells import is_word
from hbfs.data.table import TRANSPOSED, Table, as_text, first_rows
from hbfs.errors import HbfsError
from hbfs.messages import counted, named, quoted

_SAMPLED_ROWS = 200


def with_labels(table: Table, path: Path, options: ReadOptions) -> Table:
    """The table, followed by the columns of the labels' file, none of which is a feature."""
    if path.is_dir() or not path.exists():
        raise HbfsError(f"There is no file {path} for --labels.")
    try:
        labels = _read(path, options)
    except HbfsError as error:
        raise HbfsError(f"The labels in {path}: {error}") from None
    try:
        return _joined(table, labels, path.name)
    except HbfsError as error:
        if options.transpose is None and not table.targets and TRANSPOSED not in table.how:
            with suppress(HbfsError):  # the labels may fit the columns
                return _joined(transposed(table), labels, path.name)
        raise error from None


def _read(path: Path, options: ReadOptions) -> Table:
    content, plain = read_bytes(path), ReadOptions(header=False)
    if (table := read_binary(content, plain, path)) is not None:
        return table
    text, _ = decode(content, options.encoding)
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if len(lines) == 3 and lines[1].startswith("#"):  # GenePattern's .cls
        levels, cells = lines[1][1:].split(), lines[2].split()
        coded = set(cells) <= set(map(str, range(len(levels)))) and not set(cells) <= set(levels)
        cells = [levels[int(cell)] for cell in cells] if coded else cells
        return Table(["class"], [pa.array(cells)], [])
    if len(lines) == 1:
        cells = re.split(r"\s*[,;\t]\s*" if re.search(r"[,;\t]", text) else r"\s+", lines[0])
        return Table([""], [pa.array([cell.strip('"') for cell in cells])], [])
    # A space is part of a label, unless an ID stands before it.
    starts = {line.partition(" ")[0] for line in lines if " " in line}
    if len(starts) < len(lines) and not all(re.search(r"[,;\t|]", line) for line in lines[-2:]):
        return read_delimited(text, replace(plain, delimiter="\t"))
    table = read_delimited(text, plain)
    if len(table) == 2 < len(table.columns):  # a row of IDs and a row of labels
        return Table(["", ""], list(map(pa.array, first_rows(table))), [])
    return table


def _named(labels: Table, rows: int) -> Table:
    """With its first row as the names, if that is what it holds."""
    if any(labels.names) or not len(labels):
        return labels
    first, *below = first_rows(labels)
    found = Profile(below, len(first)).evidence(first)
    # A class may have just one row, so a new word is a name only if there is a row to spare.
    if (
        found["telling"]
        or found["words"]
        or (found["new"] > found["known"] and len(labels) != rows)
    ):
        return replace(labels, names=list(first), columns=[c[1:] for c in labels.columns])
    return labels


def _joined(table: Table, labels: Table, source: str) -> Table:
    labels = _named(labels, len(table))
    keys = _id_columns(labels) if len(labels.columns) > 1 else []
    how, ids = f"labels from {source}", [*table.ids]
    if match := _match_ids(table, labels, keys, source):
        key, index, rows = match
        columns = [column.take(rows) for column in labels.columns]
        how += f" matched by {quoted(table.names[index] or f'column{index + 1}')}"
        ids.append(index)
    elif len(labels) == len(table):
        key, columns = -1, labels.columns
    else:
        raise HbfsError(
            f"It has {counted(len(table), 'row')}, but {source} has {counted(len(labels), 'label')}"
            ". Each row needs one. If the features are in rows, pass --transpose."
        )
    added = [index for index in range(len(columns)) if index != key]
    candidates = [index for index in added if index not in keys] or added[-1:]
    by_name = [index for index in label_columns(labels.names) if index in candidates]
    targets = labels.targets or by_name or candidates
    names = [labels.names[i] or ("label" if [i] == targets else f"label{i + 1}") for i in added]
    width = len(table.columns)
    ids += [index for index in table.targets if names_a_label(table.names[index])]
    return replace(
        table,
        names=[*table.names, *names],
        columns=[*table.columns, *(columns[index] for index in added)],
        how=[*table.how, how],
        targets=[width + added.index(index) for index in targets],
        ids=[*ids, *range(width, width + len(added))],
    )


def _match_ids(
    table: Table, labels: Table, keys: list[int], source: str
) -> tuple[int, int, pa.Array] | None:
    """The labels' and the table's ID columns that agree best, and each row's row of labels."""
    own = _id_columns(table)
    matches = [
        (key, index, pc.index_in(as_text(table.columns[index]), as_text(labels.columns[key])))
        for key in keys
        for index in own
        if _alike(labels, key, table, index)
    ]
    if not matches:
        return None
    key, index, rows = min(matches, key=lambda match: match[2].null_count)
    if 2 * rows.null_count > len(rows):
        unknown = table.columns[index].filter(rows.is_null()).to_pylist()
        raise HbfsError(f"{source} has no label for the IDs {named(unknown, 3)}.")
    if len(pc.unique(labels.columns[key])) < len(labels):
        raise HbfsError(f"{source} has an ID twice, in column {key + 1}.")
    return key, index, rows


def _id_columns(table: Table) -> list[int]:
    return [index for index in range(len(table.columns)) if _is_id(table, index)]


def _is_id(table: Table, index: int) -> bool:
    """By its name, or as a first column that never repeats and holds no measurements."""
    column = table.columns[index]
    if index in table.ids or names_an_id(table.names[index]):
        return True
    if index or pa.types.is_nested(column.type) or len(pc.unique(column)) < len(column):
        return False
    cells = as_text(column[:_SAMPLED_ROWS]).fill_null("").to_pylist()
    return all(is_word(cell) or cell.isdecimal() for cell in cells)


def _alike(first: Table, one: int, second: Table, other: int) -> bool:
    """Whether two IDs are of one kind. Numbers may agree by chance, so their names must too."""
    sides = ((first, one), (second, other))
    worded = {is_word(str(table.columns[index][0])) for table, index in sides}
    names = {table.names[index].casefold() for table, index in sides}
    if len(names) == 1 and names != {""}:
        return True
    if worded == {False} and names == {""}:
        ids = (set(as_text(table.columns[index]).to_pylist()) for table, index in sides)
        return next(ids) == next(ids)
    return worded == {True} or (worded == {False} and all(map(names_an_id, names)))
