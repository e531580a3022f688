"""Text with a separator between cells: CSV, TSV, UCI's .data."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import clevercsv
import pyarrow as pa
import pyarrow.csv

from hbfs.data.layout.column_store import Chunk
from hbfs.data.layout.grid import find_table
from hbfs.data.options import ReadOptions
from hbfs.data.size_limits import LIMITS, check_limit
from hbfs.data.table import Table
from hbfs.errors import HbfsError

_DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_SAMPLE_SOURCE, _SAMPLE_LINES, _SAMPLE_CHARACTERS, _LINE_END = 2**22, 200, 20_000, 2000
_FEWEST_CHUNK_LINES = 1000
_LAST_CHARACTERS = 10_000  # where notes below the table may be
_QUOTED = re.compile(r'"[^"]*"')
_SPACED_NUMBERS = re.compile(r"\d {2,}[-.\d?]|\.\d+ [-.\d?]+ [-.\d?]|\d [-\d]+ -?\d+\.\d+ ")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def read_delimited(text: str, options: ReadOptions) -> Table:
    if not (sample := _sample(text)):
        raise HbfsError("It is empty.")
    dialect = clevercsv.Detector().detect(sample, list(options.delimiter or _DELIMITERS))
    delimiter = options.delimiter or (dialect and dialect.delimiter)
    if delimiter == "\t" and not options.delimiter and _is_aligned(sample):
        delimiter = " "
    if not delimiter and options.header is not None:
        delimiter = ","  # one column, such as labels
    if not delimiter:
        raise HbfsError(
            "No separator between columns was found, and a table needs a target and a feature. "
            "Name the separator with --delimiter."
        )
    if delimiter == " ":
        text = text.replace("\t", " ")
    else:
        if len(text) > LIMITS["cells"]:
            check_limit(text.count(delimiter), "cells", spare=LIMITS["columns"])
        check_limit(next(_LINE.finditer(text))[0].count(delimiter), "columns")
    quote = "'" if dialect and dialect.quotechar == "'" else '"'
    escape = "\\" if dialect and dialect.escapechar == "\\" else None
    rows = _Rows(text, delimiter, quote, escape)
    try:
        table = find_table(rows, options.header, "line", rows.read_chunk)
    except HbfsError as error:
        if delimiter != " ":
            raise
        doubt = "It was split at spaces; --delimiter names another separator."
        raise HbfsError(f"{error} {doubt}") from None
    table.how.insert(0, f"text separated by {_DELIMITERS.get(delimiter, repr(delimiter))}")
    table.delimiter = delimiter
    return table


def _sample(text: str) -> str:
    """The first rows, without the middle of long lines and of prose: finding a dialect is slow."""
    start = _QUOTED.sub(lambda cell: '"x"' if "\n" in cell[0] else cell[0], text[:_SAMPLE_SOURCE])
    found = re.finditer(r"[^\r\n]+", start.replace("\0", ""))
    lines = (line[0] for line in found if line[0].strip())
    ends = (line[:_LINE_END] + line[_LINE_END:][-_LINE_END:] + "\n" for line in lines)
    return "".join(islice(ends, _SAMPLE_LINES))[:_SAMPLE_CHARACTERS].rpartition("\n")[0]


def _is_aligned(sample: str) -> bool:
    """Whether tabs are merely some of the blanks that set out columns of numbers."""
    lines = [_QUOTED.sub("x", line) for line in sample.splitlines()]
    spaced = sum(bool(_SPACED_NUMBERS.search(line)) for line in lines)
    return 2 * spaced > len(lines) and len({len(line.split()) for line in lines}) == 1


class _Rows:
    """A text's rows: one by one from `csv`, which takes any shape, or in bulk from Arrow."""

    def __init__(self, text: str, delimiter: str, quote: str, escape: str | None) -> None:
        self._text, self._delimiter, self._quote, self._escape = text, delimiter, quote, escape
        self._offset, self._line = 0, 1

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        """Each row's first line number, and its cells."""
        spanned: list[str] = []
        style: dict[str, Any] = {"delimiter": self._delimiter, "skipinitialspace": True}
        style |= {"quotechar": self._quote, "escapechar": self._escape}

        def lines() -> Iterator[str]:
            while found := _LINE.match(self._text, self._offset):
                self._offset = found.end()
                spanned.append(found[0])
                yield spanned[-1]

        try:
            for cells in csv.reader(lines(), **style):
                if len(spanned) > 1:  # a stray quote would swallow the next rows without a word
                    next(csv.reader(spanned, **style, strict=True))
                first, self._line = self._line, self._line + len(spanned)
                spanned.clear()
                yield first, cells
        except csv.Error as error:
            raise HbfsError(
                f"Line {self._line} cannot be read ({error}). Is a quote left open?"
            ) from None

    def read_chunk(self, width: int) -> Chunk | None:
        """The remaining rows but the last few, if each is one line of `width` cells."""
        end = self._text.rfind("\n", self._offset, -_LAST_CHARACTERS) + 1
        content = self._text[self._offset : end].encode()
        count = content.count(b"\n")
        if count < _FEWEST_CHUNK_LINES or self._needs_spaces_skipped(content):
            return None
        names = list(map(str, range(width)))
        try:
            found = pyarrow.csv.read_csv(
                pa.BufferReader(content),
                pyarrow.csv.ReadOptions(use_threads=False, block_size=2**23, column_names=names),
                pyarrow.csv.ParseOptions(
                    delimiter=self._delimiter,
                    quote_char=self._quote,
                    escape_char=self._escape or False,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                ),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            )
        except ValueError:  # a ragged row, or a separator outside ASCII
            return None
        if len(found) != count or "\n" in found.columns[-1][-1].as_py():
            return None
        self._offset, self._line = end, self._line + count
        return Chunk(self._line - count, found.columns)

    def _needs_spaces_skipped(self, content: bytes) -> bool:
        """Arrow keeps the spaces before a cell: it would miss a quote, or see an empty cell."""
        if self._delimiter == " ":
            return content[:1] == b" " or any(s in content for s in (b"  ", b"\n ", b"\r "))
        return self._quote.encode() in content and f" {self._quote}".encode() in content
