"""A report as plain text that fits the terminal."""

import shutil
import sys
from collections.abc import Iterator, Sequence
from itertools import zip_longest

import click
from rich.cells import cell_len

from hbfs.messages import one_line
from hbfs.report.document import Block, Cell, Document, Passage, Table
from hbfs.report.render.table_layout import Column, fit, wrap

_GAP = 2
_PROSE_WIDTH = 100
_BEST = "*"


def print_document(document: Document) -> None:
    width = max(40, shutil.get_terminal_size((120, 24)).columns - 1)
    encoding = sys.stdout.encoding or "utf-8"
    click.echo(
        render_text(document, width, styled=True).encode(encoding, "replace").decode(encoding)
    )


def render_text(document: Document, width: int = 120, styled: bool = False) -> str:
    """Figures and appendices are left out. `styled` adds bold type."""
    page = _Page(width, styled)
    parts = [page.heading(document.title, "=")] if document.title else []
    for section in document.main:
        blocks = [text for block in section.blocks if (text := page.block(block))]
        if blocks:
            parts += [page.heading(section.title, "-")] if section.title else []
            parts += blocks
    return "\n\n".join(parts).replace("−", "-")


class _Page:
    def __init__(self, width: int, styled: bool) -> None:
        self.width, self.styled = width, styled

    def bold(self, text: str) -> str:
        return click.style(text, bold=True) if self.styled else text

    def prose(self, text: str) -> str:
        return "\n".join(wrap(one_line(text), min(self.width, _PROSE_WIDTH), cell_len))

    def heading(self, title: str, rule: str) -> str:
        text = self.prose(title)
        return f"{self.bold(text)}\n{rule * max(map(cell_len, text.splitlines()))}"

    def block(self, block: Block) -> str:
        if isinstance(block, str):
            return self.prose(block)
        if isinstance(block, Passage):
            return "\n\n".join(map(self.prose, block.paragraphs))
        return "\n".join(self.table(block)) if isinstance(block, Table) else ""

    def table(self, table: Table) -> Iterator[str]:
        rows, footer = table.cells(table.rows), table.cells(table.footer)
        marked = any(cell.best for row in rows + footer for cell in row)

        def show(cell: Cell) -> str:
            return _BEST * cell.best + one_line(cell.text)

        yield self.bold(self.prose(table.title))
        for turn, columns in enumerate(fit(table, show, cell_len, self.width, _GAP)):
            rule = (" " * _GAP).join("-" * int(column.width) for column in columns)
            if turn:
                yield ""
            headings = [(one_line(text), False) for text in table.header]
            yield from self.row(headings, columns, hang=False)
            for group in filter(None, (rows, footer)):
                yield rule
                for row in group:
                    yield from self.row([(show(cell), cell.best) for cell in row], columns)
        yield from map(self.prose, [f"{_BEST} marks the best."] * marked + list(table.notes))

    def row(
        self, cells: Sequence[tuple[str, bool]], columns: Sequence[Column], hang: bool = True
    ) -> Iterator[str]:
        """Wrapped cells hang from the top; wrapped headings stand on the rule."""
        order = 1 if hang else -1
        wrapped = [wrap(cells[c.index][0], c.width, cell_len)[::order] for c in columns]
        for line in list(zip_longest(*wrapped, fillvalue=""))[::order]:
            padded = []
            for text, column in zip(line, columns, strict=True):
                space = " " * int(column.width - cell_len(text))
                shown = self.bold(text) if cells[column.index][1] else text
                padded.append(space + shown if column.numeric else shown + space)
            yield (" " * _GAP).join(padded).rstrip()
