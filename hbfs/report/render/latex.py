"""A report as LaTeX, with packages of texlive-latex-base and texlive-latex-recommended alone.

A wide or long table becomes several ordinary floats, which unlike a longtable also work in a
two-column paper. It is set in 8 pt, and split so that no page need shrink it below 7 pt.
"""

import re
from collections.abc import Collection, Iterator, Sequence

from hbfs.messages import one_line
from hbfs.report.document import Block, Cell, Document, Figure, Passage, Section, Table
from hbfs.report.render.latex_text import CHARACTER_MACRO, escape
from hbfs.report.render.table_layout import Column, fit, wrap

BIBLIOGRAPHY = "references"

# The narrowest lines of the usual classes, in points: a column, a page of one, a page of two.
_COLUMN, _NARROW_PAGE, _WIDE_PAGE = 222, 345, 465
_DIGIT = 4.25 * 7 / 8  # points: the widest usual digit of 8 pt, shrunk to 7 pt
_GAP, _BOLD = 2, 1.15  # in digits, and as a factor
_MOST_LINES = 44
_QUALIFIED = re.compile(r"(\S+) (± \S+|\[.*\]|\(.*\))((?: \S)?)")  # a number, more, a mark
_TYPE = r"\fontsize{8}{9.6}\selectfont"

_PREAMBLE = r"""\documentclass[a4paper]{article}% or [a4paper,twocolumn]
\usepackage[margin=18mm]{geometry}
\ifdefined\Umathchar\else\usepackage[T1]{fontenc}\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}\fi
\usepackage{booktabs,graphicx,float,parskip}
\usepackage[labelformat=empty,font={small,bf},skip=4pt]{caption}
\setcounter{secnumdepth}{0}
\raggedbottom
\sloppy
% In one column, wide tables and figures stand where they are written.
\newcommand{\inplace}{%
  \renewenvironment{table*}[1][]{\begin{table}[H]}{\end{table}}%
  \renewenvironment{figure*}[1][]{\begin{figure}[H]}{\end{figure}}}
\makeatletter\if@twocolumn\extrafloats{500}\else\inplace\fi
% In two they float to later pages, and would leave a heading of theirs over nothing.
\newcommand{\floatsection}[1]{\if@twocolumn\else\section*{#1}\fi}\makeatother"""
_REQUIREMENTS = r"% Needs \usepackage{booktabs,graphicx} and \usepackage[T1]{fontenc}."


def render_latex(document: Document) -> str:
    parts = [_PREAMBLE, CHARACTER_MACRO, r"\begin{document}"]
    parts.append(rf"{{\LARGE\bfseries\raggedright {escape(document.title)}\par}}")
    parts += (_section(section, document.references) for section in document.main)
    if document.appendix:
        parts.append(r"\onecolumn\inplace{\LARGE\bfseries Appendix\par}")
        parts += (_section(section, document.references) for section in document.appendix)
    if document.references:
        parts.append(rf"\bibliographystyle{{unsrt}}\bibliography{{{BIBLIOGRAPHY}}}")
    return "\n\n".join([*parts, r"\end{document}"]) + "\n"


def render_table(table: Table) -> str:
    """For a paper to \\input; the paper numbers it. The page's width chooses how it is split."""
    title = re.sub(r"^Table \w+[.:] +", "", table.title)
    wide, narrow = (_floats(table, title, "htbp", page) for page in (_WIDE_PAGE, _NARROW_PAGE))
    if wide != narrow:
        wide = "\n".join([rf"\ifdim\textwidth>{_WIDE_PAGE}pt", wide, r"\else", narrow, r"\fi"])
    return _standalone(_REQUIREMENTS, wide)


def render_passage(passage: Passage, references: Collection[str]) -> str:
    source = _block(passage, references)
    return _standalone(
        rf"% Its citations are in {BIBLIOGRAPHY}.bib." * (r"\cite" in source), source
    )


def _standalone(remark: str, source: str) -> str:
    macro = CHARACTER_MACRO if r"\hbfschar" in source else ""
    return "\n".join(filter(None, [remark, macro, source])) + "\n"


def _section(section: Section, references: Collection[str]) -> str:
    blocks = [_block(block, references) for block in section.blocks]
    floating = all(block.startswith((r"\begin{table*}", r"\begin{figure*}")) for block in blocks)
    command = r"\floatsection" if floating else r"\section*"
    heading = [f"{command}{{{escape(section.title)}}}"] if section.title else []
    return "\n\n".join(heading + blocks)


def _block(block: Block, references: Collection[str]) -> str:
    if isinstance(block, Table):
        return _floats(block, block.title, "H", _WIDE_PAGE)
    if isinstance(block, Figure):
        width = rf"{min(1.0, block.size[0] / 7):.2f}\linewidth"
        size = rf"width={width},height=0.85\textheight,keepaspectratio"
        graphic = rf"\includegraphics[{size}]{{figures/{block.name}.pdf}}"
        caption = rf"\caption{{{escape(block.title)}}}"
        return _environment("figure*", "tp", [caption, graphic, *_notes(block.notes)])
    if isinstance(block, Passage):
        return "\n\n".join(_cited(escape(text), references) for text in block.paragraphs)
    return escape(block)


def _cited(source: str, references: Collection[str]) -> str:
    def cite(found: re.Match[str]) -> str:
        return rf"~\cite{{{found[1]}}}" if found[1] in references else found[0]

    return re.sub(r" \{\[\}(\w+)\{\]\}", cite, source)


def _floats(table: Table, title: str, placement: str, points: float) -> str:
    """What does not fit a column spans the page, which is the same thing where there is one."""
    level, stacked = (_fit(table, points, stack) for stack in (False, True))
    parts = min(level, stacked, key=len)
    width = max(sum(column.width + _GAP for column in part) - _GAP for part in parts)
    kind = "table" if width * _DIGIT <= _COLUMN else "table*"
    pages = [
        tabular for columns in parts for tabular in _tabulars(table, columns, parts is stacked)
    ]
    floats = []
    for turn, tabular in enumerate(pages):
        caption = rf"\caption{{{escape(title)}}}\label{{tab:{table.name}}}"
        if turn:
            caption = rf"\addtocounter{{table}}{{-1}}\caption[]{{{escape(title)} (continued)}}"
        body = [
            caption,
            r"\smallskip" + _TYPE + r"\setlength{\tabcolsep}{0.5em}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            tabular + "}",
            *_notes(table.notes if turn == len(pages) - 1 else ()),
        ]
        floats.append(_environment(kind, placement if kind == "table" else "htbp", body))
    return "\n\n".join(floats)


def _fit(table: Table, points: float, stack: bool) -> list[list[Column]]:
    def show(cell: Cell) -> str:
        text = max(_tiers(cell, stack), key=_measure)
        return text + "0" * round((_BOLD - 1) * _measure(text)) * cell.best

    return fit(table, show, _measure, points // _DIGIT, _GAP)


def _tiers(cell: Cell, stack: bool) -> list[str]:
    """A deviation or an interval goes below its number where that keeps the rivals together."""
    text = one_line(cell.text)
    found = _QUALIFIED.fullmatch(text) if stack and cell.value is not None else None
    return [found[1] + found[3], found[2]] if found else [text]


def _tabulars(table: Table, columns: Sequence[Column], stack: bool) -> Iterator[str]:
    """The rows of these columns, a page at a time."""
    head = _row([Cell(heading) for heading in table.header], columns, "b")[0]
    pages: list[list[str]] = [[]]
    used = 0.0
    for row in table.cells(table.rows):
        line, height = _row(row, columns, "t", stack)
        if height > 1:
            line, height = line + r" \addlinespace[2pt]", height + 0.25
        if pages[-1] and used + height > _MOST_LINES:
            pages.append([])
            used = 0
        pages[-1].append(line)
        used += height
    if footer := [_row(row, columns, "t", stack)[0] for row in table.cells(table.footer)]:
        pages[-1] += [r"\midrule", *footer]
    alignment = "".join("r" if column.numeric else "l" for column in columns)
    for page in pages:
        opening = [rf"\begin{{tabular}}{{@{{}}{alignment}@{{}}}}", r"\toprule", head, r"\midrule"]
        yield "\n".join([*opening, *page, r"\bottomrule", r"\end{tabular}"])


def _row(
    cells: Sequence[Cell], columns: Sequence[Column], anchor: str, stack: bool = False
) -> tuple[str, float]:
    """Its source, and how many lines it takes."""
    sources, height = [], 1
    for column in columns:
        cell = cells[column.index]
        tiers = _tiers(cell, stack)
        lines = [escape(line) for tier in tiers for line in wrap(tier, column.width, _measure)]
        if cell.value is not None:
            lines = [re.sub(r"(?<![\w-])-(?=\d)", "$-$", line) for line in lines]
        if cell.best:
            lines = [rf"\textbf{{{line}}}" for line in lines]
        source = r" \\ ".join(lines)
        if len(lines) > 1:
            side = "r" if column.numeric else "l"
            source = rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{source}\end{{tabular}}"
        sources.append(source)
        height = max(height, len(lines))
    # booktabs' rules read a parenthesis that follows them as their option.
    return re.sub(r"^\(", "{}(", " & ".join(sources)) + r" \\", height


def _measure(text: str) -> float:
    """Roughly, in digits."""
    narrow, broad = (sum(map(text.count, signs)) for signs in (" .,[]()il", "±+−=%mw"))
    return len(text) + 0.5 * (sum(map(str.isupper, text)) + broad) - 0.3 * narrow


def _notes(notes: Sequence[str]) -> list[str]:
    text = escape(" ".join(notes))
    return [rf"\par\smallskip{{{_TYPE}\raggedright {text}\par}}"] if text else []


def _environment(kind: str, placement: str, body: Sequence[str]) -> str:
    return "\n".join([rf"\begin{{{kind}}}[{placement}]", r"\centering", *body, rf"\end{{{kind}}}"])
