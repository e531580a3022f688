"""Finds the table in a grid of text: under titles and a header, above totals and notes."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from hbfs.data.layout import orange
from hbfs.data.layout.column_store import Chunk, ColumnStore
from hbfs.data.layout.footers import MOST_NOTES, extra_rows, is_note
from hbfs.data.layout.header import Profile
from hbfs.data.parsing.cells import PADDING, trimmed_row
from hbfs.data.size_limits import check_size
from hbfs.data.table import Table
from hbfs.errors import HbfsError
from hbfs.messages import counted, listed, named

_HEAD_ROWS, _HEAD_CELLS, _FEWEST_HEAD_ROWS = 1000, 200_000, 12


class Line(NamedTuple):
    place: int
    cells: list[str]


class Header(NamedTuple):
    names: list[str] | None
    start: int  # where in the first rows the data starts
    skipped: list[int]  # places
    subheads: list[list[str]]  # its other lines, such as units


def find_table(
    grid: Iterable[tuple[int, list[str]]],
    header: bool | None,
    unit: str,
    read_chunk: Callable[[int], Chunk | None] = lambda width: None,
) -> Table:
    """`grid` gives each row's place in the file and its cells; `unit` says what a place is.

    `read_chunk` may take many of the next rows out of `grid` at once, given their width.
    """
    rows = iter(grid)
    head = _read_head(rows)
    if not head:
        raise HbfsError("It is empty.")
    width = _width(head)
    if header is None:  # one column gives too little to tell by
        check_width(width, unit)
    declared, found = _orange_header(head, width)
    if header is False or not declared:
        declared, found = [], _find_header(head, width, header, unit)
    names, start, skipped, subheads = found
    store = ColumnStore(width)
    notes: list[Line] = []
    skipped += _read_body(head[start:], store, notes, unit)
    if not notes and (chunk := read_chunk(width)):
        store.add_chunk(chunk)
    skipped += _read_body(rows, store, notes, unit) + [note.place for note in notes]
    places, columns = store.places, store.columns()
    if extra := extra_rows(columns, names):
        skipped += [places[row] for row in extra]
        kept = np.delete(np.arange(len(places)), extra)
        places = array("q", np.asarray(places)[kept].tobytes())
        columns = [column.take(kept) for column in columns]
    how = ["a header" if names else "no header"]
    if skipped:
        plural = "s" if len(skipped) > 1 else ""
        how.append(f"{unit}{plural} {listed(sorted(skipped))} skipped as titles, totals or notes")
    given = names or [""] * width
    used = [i for i in range(width) if given[i] or pc.not_equal(columns[i], "").true_count]
    table = Table([given[i] for i in used], [columns[i] for i in used], how, places, unit)
    table.subheads = [[cells[i] for i in used] for cells in subheads]
    if declared:
        orange.declare(table, [declared[i] for i in used])
    return table


def check_width(width: int, unit: str) -> None:
    if width < 2:
        raise HbfsError(
            "It has only one column, and a table needs a target and a feature."
            + (" Name the separator with --delimiter." if unit == "line" else "")
        )


def _orange_header(head: list[Line], width: int) -> tuple[list[orange.Declared], Header]:
    """The columns that an Orange header declares, none without one; and where it stands."""
    top = next(
        (i for i, line in enumerate(head) if len(line.cells) >= width and all(line.cells[1:width])),
        0,
    )
    lines = head[top : top + 3]
    names, *rows = ([*line.cells, *[""] * width][:width] for line in lines)
    # The row of roles may be empty, and then it is not in `head`.
    spaced = len(lines) == 3 and lines[2].place - lines[1].place > lines[1].place - lines[0].place
    declared, count = orange.declarations(names, rows, spaced)
    titles = [line.place for line in head[:top]]
    return declared, Header([column.name for column in declared], top + count, titles, [])


def _read_head(rows: Iterator[tuple[int, list[str]]]) -> list[Line]:
    """The first rows that are not empty, from which the width and the header are told."""
    head, size = [], 0
    for place, cells in rows:
        check_size(0, len(cells))
        if any(cells := trimmed_row(cells)):
            head.append(Line(place, cells))
            size += len(cells)
        if len(head) >= _HEAD_ROWS or (size > _HEAD_CELLS and len(head) >= _FEWEST_HEAD_ROWS):
            break
    return head


def _width(head: list[Line]) -> int:
    """The usual number of cells, less the empty ones that end every row."""
    plain = [line for line in head if not _is_comment(line.cells)]
    lengths = Counter(len(line.cells) for line in plain or head)  # rows may start with #1, #2
    # Weighed by cells, so that many short lines of settings do not outvote the table.
    usual = max(lengths, key=lambda n: ((lengths[n] - 1) * n, n), default=0)
    rows = [line.cells for line in head if len(line.cells) == usual]
    return next((end for end in range(usual, 0, -1) if any(row[end - 1] for row in rows)), 0)


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith(("#", "%", "```", "---", "==="))


def _fits(cells: list[str], width: int) -> bool:
    return len(cells) >= width and not any(trimmed_row(cells[width:]))


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _find_header(head: list[Line], width: int, header: bool | None, unit: str) -> Header:
    fitting = [line.cells for line in head if _fits(line.cells, width)]
    usual = sorted(map(_filled, fitting))[len(fitting) // 2]

    def is_full(cells: list[str]) -> bool:
        setting = usual > 2 and not any(cells[2:])  # such as "Exported, 3 May"
        return _fits(cells, width) and 2 * _filled(cells) > usual and not setting

    top = next((i for i, line in enumerate(head) if is_full(line.cells)), 0)
    first = head[top].cells[:width]
    below = [line.cells for line in head[top + 1 :] if _fits(line.cells, width)]
    others = [row for row in below if row[:width] != first]
    if len(others) > 0.8 * len(below):  # joined files repeat their header, but not so often
        below = others
    profile = Profile(below, width)
    verdict = header is not False and profile.is_header(first)
    if verdict is False:
        names, start = _above_data(head, top, width, profile, header)
        if names or not header:
            return Header(names, start, [line.place for line in head[: start - bool(names)]], [])
    elif verdict is None and not header:
        raise HbfsError(
            f"{unit.capitalize()} {head[top].place} ({named(first, 4)}) could be column names or "
            "data. Pass --header or --no-header."
        )
    return _header_lines(head, top, width, below)


def _header_lines(head: list[Line], top: int, width: int, below: list[list[str]]) -> Header:
    """A header of up to three lines from `head[top]`. The most varied one gives the names."""
    lines = [head[top]]
    for index, line in enumerate(head[top + 1 : top + 3], top + 1):
        rest = Profile(below[len(lines) :], width)
        apart = _is_apart(head, index)
        if not (_fits(line.cells, width) and rest.is_second_header(line.cells, apart)):
            break
        lines.append(line)
    start = top + len(lines)
    if len(lines) > 1 and _is_apart(head, top + 1):
        del lines[0]  # a title
    chosen = max(lines, key=lambda line: len(set(line.cells) - {""}))
    names = [
        chosen.cells[index] or next((line.cells[index] for line in lines if line.cells[index]), "")
        for index in range(width)
    ]
    names[0] = names[0].removeprefix("# ")
    skipped = [line.place for line in head[:start] if line is not chosen]
    return Header(names, start, skipped, [line.cells for line in lines if line is not chosen])


def _is_apart(head: list[Line], index: int) -> bool:
    """Whether there is more space above a row than below it."""
    places = [line.place for line in head[index - 1 : index + 2]]
    return len(places) == 3 and places[1] - places[0] > places[2] - places[1]


def _above_data(
    head: list[Line], top: int, width: int, profile: Profile, header: bool | None
) -> tuple[list[str] | None, int]:
    """`head[top]` is data. What is above it is more data, an odd header, or titles."""
    while top:
        cells = head[top - 1].cells
        found = profile.evidence(cells)
        if _is_comment(cells) or found["words"] or not (found["numbers"] or found["known"]):
            break
        top -= 1
    if not top:
        return None, 0
    cells = head[top - 1].cells
    if cells[0] == "#":  # as NumPy writes a header
        cells = cells[1:]
    elif len(cells) == width - 1 > 1:  # as R writes one, with none for its row names
        cells = ["", *cells]
    if header is not False and _fits(cells, width):
        if any(cells[1:]) and profile.is_header(cells[:width]):
            return cells[:width], top
    elif _filled(cells) > max(2, width / 2) and not (_is_comment(cells) or _is_apart(head, top)):
        return None, top - 1  # a header of the wrong length, which the body refuses
    return None, top


def _read_body(
    rows: Iterable[tuple[int, list[str]]], store: ColumnStore, notes: list[Line], unit: str
) -> list[int]:
    """Adds data to `store` and closing notes to `notes`; gives the places of comments."""
    width, comments = store.width, []
    for place, cells in rows:
        if len(cells) != width or not cells[-1].strip(PADDING):
            cells = trimmed_row(cells)
            if not any(cells):
                continue
            if not _fits(cells, width):
                if _is_comment(cells):
                    comments.append(place)
                    continue
                notes.append(Line(place, cells))
                if not is_note(cells) or len(notes) > MOST_NOTES:
                    raise _ragged(notes[0], width, unit)
                continue
            del cells[width:]
        if notes:
            raise _ragged(notes[0], width, unit)
        store.add(place, cells)
    return comments


def _ragged(line: Line, width: int, unit: str) -> HbfsError:
    if len(line.cells) > width:
        hint = "Look for a stray cell, or a value that holds the separator without quotes."
        if unit == "line" and "" in line.cells:
            hint += " If any run of blanks separates columns, pass --delimiter space."
    else:
        hint = "Complete the row or remove it."
    return HbfsError(
        f"{unit.capitalize()} {line.place} has {counted(len(line.cells), 'cell')} where the other "
        f"rows have {width}. {hint}"
    )
