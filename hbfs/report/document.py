"""A report before it has a format. All text in it is plain: each renderer escapes it."""

import re
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias, TypeVar

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas


def file_stem(text: str) -> str:
    """A name for a table or a figure that any file system and LaTeX take."""
    return re.sub(r"[\W_]+", "-", text, flags=re.ASCII)


@dataclass(frozen=True)
class Cell:
    text: str
    value: float | None = None  # the number behind the text, for sorting and for CSV
    best: bool = False
    # What else the text says, such as {"sd": 0.4}; CSV gives each a column of its own.
    details: Mapping[str, float | str | None] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class Table:
    name: str  # the stem of its files, unique in the document
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell | str]]
    footer: Sequence[Sequence[Cell | str]] = ()  # means and totals; never sorted among the rows
    notes: Sequence[str] = ()
    tested: bool = False  # it carries a test's results, so another with its numbers is no repeat

    def cells(self, rows: Sequence[Sequence[Cell | str]]) -> list[list[Cell]]:
        """Its rows or its footer as whole rows of cells."""
        padded = ([*row, *[""] * (len(self.header) - len(row))] for row in rows)
        return [[Cell(cell) if isinstance(cell, str) else cell for cell in row] for row in padded]

    def numeric_columns(self) -> list[bool]:
        rows = self.cells([*self.rows, *self.footer])
        return [any(row[at].value is not None for row in rows) for at in range(len(self.header))]


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    draw: Callable[["Canvas"], None]  # called only by formats that show figures
    size: tuple[float, float] = (8, 4.5)  # inches
    notes: Sequence[str] = ()
    subject: Hashable = None  # where given, equal for figures that show the same thing


@dataclass(frozen=True)
class Passage:
    """Paragraphs for an author to paste. In them, [key] cites one of the document's references."""

    name: str  # the stem of its LaTeX file
    paragraphs: Sequence[str]


Block: TypeAlias = Table | Figure | Passage | str
Kind = TypeVar("Kind", Table, Figure, Passage)


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    appendix: bool = False  # for look-up: last in the files, and left out of the terminal


@dataclass(frozen=True)
class Document:
    title: str
    sections: Sequence[Section] = field(default_factory=list)
    references: Mapping[str, str] = field(default_factory=dict)  # BibTeX entries, by key

    @property
    def main(self) -> list[Section]:
        return [section for section in self.sections if not section.appendix]

    @property
    def appendix(self) -> list[Section]:
        return [section for section in self.sections if section.appendix]

    @property
    def bibtex(self) -> str:
        return "\n\n".join(self.references.values())

    def find(self, kind: type[Kind]) -> Iterator[Kind]:
        """Its tables, its figures or its passages."""
        blocks = (block for section in self.sections for block in section.blocks)
        return (block for block in blocks if isinstance(block, kind))
