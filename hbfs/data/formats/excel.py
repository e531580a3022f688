"""Workbooks: .xlsx, .xlsm, .xlsb, .xls and .ods."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from hbfs.data.formats.archives import ZIP
from hbfs.data.layout.grid import find_table
from hbfs.data.options import ReadOptions
from hbfs.data.parsing.cells import EMPTY, without
from hbfs.data.size_limits import check_limit, check_size
from hbfs.data.table import Table
from hbfs.errors import HbfsError
from hbfs.messages import named, quoted
from hbfs.names import match_name

_FEWEST_TABLE_ROWS, _SAMPLED_ROWS = 5, 100
_DECIMAL_COMMA = re.compile(r"-?\d+,\d\d")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(?:\.\d{3})+")
_SHARED_TEXT = re.compile(rb't="s"[^>]*><v>(\d+)')
_REPEATS = re.compile(rb'number-(rows|columns)-repeated="(\d+)"')
_LONG_TEXT = 100  # bytes; the limit on cells keeps shorter ones in bounds


def read_excel(content: bytes, options: ReadOptions) -> Table:
    if content.startswith(ZIP):
        check_limit(sum(_repeated_sizes(content)), "bytes")
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    names = [_named_sheet(book, options.sheet)] if options.sheet else _visible_sheets(book)
    sheet = _only_table([_load(book, name) for name in names])
    check_size(sheet.height, sheet.width, exact=False)
    table = find_table(_rows(sheet), options.header, "row")
    table.how[:0] = ["a workbook", f"sheet {quoted(sheet.name)}"]
    table.columns = [_typed(column) for column in table.columns]
    return table


def _repeated_sizes(content: bytes) -> Iterator[int]:
    """A workbook stores a text once for many cells, and the parser gives each its own copy."""
    with zipfile.ZipFile(io.BytesIO(content)) as parts:
        names = parts.namelist()
        if "xl/sharedStrings.xml" in names:
            sizes = dict(enumerate(map(len, parts.read("xl/sharedStrings.xml").split(b"</si>"))))
            for name in names:
                if name.startswith("xl/worksheets/") and max(sizes.values()) > _LONG_TEXT:
                    yield from (
                        sizes.get(int(n), 0) for n in _SHARED_TEXT.findall(parts.read(name))
                    )
        elif "content.xml" in names:
            for row in parts.read("content.xml").split(b"<table:table-row"):
                if b"-repeated" in row:
                    start, *cells = row.split(b"<table:table-cell")
                    texts = ((cell, re.sub(rb"^[^>]*>|<[^>]*>", b"", cell)) for cell in cells)
                    yield _repeats(start) * sum(_repeats(cell) * len(text) for cell, text in texts)


def _repeats(element: bytes) -> int:
    return int(found[2]) if (found := _REPEATS.search(element)) else 1


def _load(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # OpenDocument
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _named_sheet(book: CalamineWorkbook, typed: str) -> str:
    names = book.sheet_names
    if typed not in names and typed.isdecimal() and 1 <= int(typed) <= len(names):
        return names[int(typed) - 1]
    return match_name(typed, names, "sheet")


def _visible_sheets(book: CalamineWorkbook) -> list[str]:
    return [
        about.name
        for about in book.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
    ]


def _only_table(sheets: list[CalamineSheet]) -> CalamineSheet:
    tables = [sheet for sheet in sheets if _holds_table(sheet)]
    if len(tables) > 1:
        raise HbfsError(
            f"Several sheets hold a table: {named(sheet.name for sheet in tables)}. "
            "Choose one with --sheet."
        )
    if not sheets:
        raise HbfsError("It has no visible sheet. Choose a hidden one with --sheet.")
    return max(tables or sheets, key=lambda sheet: sheet.height * sheet.width)


def _rows(sheet: CalamineSheet) -> Iterator[tuple[int, list[str]]]:
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=True)
    top, left = sheet.start or (0, 0)
    # A cell merged downwards shows one value for all of its rows, but stores it in the first.
    with suppress(MergedCellsNotSupported):
        for (first, column), (last, right) in sheet.merged_cell_ranges:
            if column == right and first >= top and 0 <= column - left < sheet.width:
                for row in rows[first - top + 1 : last - top + 1]:
                    row[column - left] = rows[first - top][column - left]
    if any(_is_text(cell, _DECIMAL_COMMA) for row in rows[:_SAMPLED_ROWS] for cell in row):
        # Beside the text 1,25 the text 1.500 is no fraction, though a stored 1.5 is.
        rows = [[c.replace(".", "") if _is_text(c, _THOUSANDS) else c for c in row] for row in rows]
    return enumerate(([_text(cell) for cell in row] for row in rows), top + 1)


def _is_text(cell: Any, pattern: re.Pattern[str]) -> bool:
    return isinstance(cell, str) and bool(pattern.fullmatch(cell))


def _holds_table(sheet: CalamineSheet) -> bool:
    if sheet.width < 2 or sheet.height < _FEWEST_TABLE_ROWS:
        return False
    rows = (row for row in sheet.iter_rows() if len(row) - row.count("") > 1)
    return len(list(islice(rows, _FEWEST_TABLE_ROWS))) == _FEWEST_TABLE_ROWS


def _text(cell: Any) -> str:
    """Cells go through text because a sheet mixes types as freely as a CSV file does."""
    if isinstance(cell, timedelta):
        cell = cell / timedelta(days=1)
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _typed(text: pa.Array) -> pa.Array:
    """Numbers again where that loses nothing, for a caller who writes the values out."""
    filled = without(text, EMPTY)
    with suppress(pa.ArrowInvalid):
        numbers = filled.cast(pa.float64())
        if not pc.match_substring_regex(filled, r"^0\d|^\d{16}|(?i)nan").true_count:
            with suppress(pa.ArrowInvalid):
                return numbers.cast(pa.int64())
            return numbers
    return text
