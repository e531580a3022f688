"""A table as CSV: numbers at full precision, and text that no spreadsheet takes for more."""

import csv
import io
import math
import re

from hbfs.analysis.metrics import ABSENT
from hbfs.messages import one_line
from hbfs.report.document import Cell, Table

_NUMBER = re.compile(r"[-+]?\d[\d,]*(\.\d+)?(e[-+]?\d+)?%?")
_FORMULA_OR_DATE = re.compile(r"\s*[-+=@]|\d+/\d+(/\d+)?$")
_MARK_WORDS = {"+": "better", "=": "no difference", "−": "worse"}


def render_csv(table: Table) -> bytes:
    rows = table.cells([*table.rows, *table.footer])
    details = [
        list(dict.fromkeys(key for row in rows for key in row[at].details))
        for at in range(len(table.header))
    ]
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(
        _text(name)
        for heading, keys in zip(table.header, details, strict=True)
        for name in (heading, *(f"{heading} {key}" for key in keys))
    )
    for row in rows:
        writer.writerow(
            field
            for cell, keys in zip(row, details, strict=True)
            for field in (_main(cell), *(_detail(cell.details.get(key)) for key in keys))
        )
    text = output.getvalue()
    # Excel reads a file as UTF-8 only if it starts with the byte order mark.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _main(cell: Cell) -> str:
    """The number behind a cell, unless its text says more than the number and its details."""
    if cell.value is not None and (cell.details or _NUMBER.fullmatch(cell.text)):
        return _detail(cell.value)
    return "" if cell.text == ABSENT else _text(cell.text)


def _detail(value: float | str | None) -> str:
    if isinstance(value, str):
        return _text(_MARK_WORDS.get(value, value))
    # Twelve digits drop the noise of summation, which differs between processors.
    return "" if value is None or math.isnan(value) else f"{value:z.12g}"


def _text(text: str) -> str:
    text = one_line(text)
    return f"'{text}" if _FORMULA_OR_DATE.match(text) and not _NUMBER.fullmatch(text) else text
