"""A report as LaTeX, with packages of texlive-latex-base and texlive-latex-recommended alone.

A wide or long table becomes several ordinary floats, which unlike a longtable also work in a
two-column paper and can shrink to its line.
"""

import re
from collections.abc import Iterator, Sequence

from hbfs.data.wording import one_line
from hbfs.report.document import Block, Cell, Document, Figure, Table, Verbatim
from hbfs.report.render.latex_text import CHARACTER_MACRO, escape
from hbfs.report.render.layout import Column, fit, wrap

# In digits of \footnotesize, each half an em. A line of the document holds 116; a table a little
# wider reads better shrunk than split.
_WIDTH, _GAP = 128, 2
_MOST_LINES = 56

_PREAMBLE = r"""\documentclass[a4paper]{article}
\usepackage[margin=18mm]{geometry}
\ifdefined\Umathchar\else\usepackage[T1]{fontenc}\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}\fi
\usepackage{booktabs,graphicx,float,parskip}
\usepackage[labelformat=empty,font={small,bf},skip=4pt]{caption}
\setcounter{secnumdepth}{0}
\raggedbottom
\sloppy"""
_REQUIREMENTS = r"% Needs \usepackage{booktabs,graphicx} and \usepackage[T1]{fontenc}."


def render_latex(document: Document) -> str:
    parts = [_PREAMBLE, CHARACTER_MACRO, r"\begin{document}"]
    parts.append(rf"{{\LARGE\bfseries\raggedright {escape(document.title)}\par}}")
    for section in document.sections:
        parts += [rf"\section*{{{escape(section.title)}}}"] if section.title else []
        parts += map(_block, section.blocks)
    return "\n\n".join([*parts, r"\end{document}"]) + "\n"


def render_table(table: Table) -> str:
    """For a paper to \\input; the paper numbers it."""
    title = re.sub(r"^Table \w+[.:] +", "", table.title)
    floats = "\n\n".join(_floats(table, title, "htbp"))
    macro = [CHARACTER_MACRO] if r"\hbfschar" in floats else []
    return "\n".join([_REQUIREMENTS, *macro, floats]) + "\n"


def _block(block: Block) -> str:
    if isinstance(block, Table):
        return "\n\n".join(_floats(block, block.title, "H"))
    if isinstance(block, Figure):
        width = rf"{min(1.0, block.size[0] / 8):.2f}\linewidth"
        size = rf"width={width},height=0.8\textheight,keepaspectratio"
        graphic = rf"\includegraphics[{size}]{{figures/{block.name}.pdf}}"
        caption = rf"\caption{{{escape(block.title)}}}"
        return _environment("figure", "H", [caption, graphic, *_notes(block.notes)])
    if isinstance(block, Verbatim):
        lines = (
            re.sub("^ +", lambda indent: "~" * len(indent[0]), escape(line))
            for line in block.text.splitlines()
        )
        body = "\\\\\n".join(rf"\mbox{{}}{line}" for line in lines)
        return f"{{\\footnotesize\\ttfamily\\raggedright\n{body}\\par}}"
    return escape(block)


def _floats(table: Table, title: str, placement: str) -> Iterator[str]:
    pages = [
        tabular
        for columns in fit(table, lambda cell: one_line(cell.text), _measure, _WIDTH, _GAP)
        for tabular in _tabulars(table, columns)
    ]
    for turn, tabular in enumerate(pages):
        caption = rf"\caption{{{escape(title)}}}\label{{tab:{table.name}}}"
        if turn:
            caption = rf"\addtocounter{{table}}{{-1}}\caption[]{{{escape(title)} (continued)}}"
        body = [
            caption,
            r"\footnotesize\setlength{\tabcolsep}{0.5em}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            tabular + "}",
            *_notes(table.notes if turn == len(pages) - 1 else ()),
        ]
        yield _environment("table", placement, body)


def _tabulars(table: Table, columns: Sequence[Column]) -> Iterator[str]:
    """The rows of these columns, a page at a time."""
    head = _row([Cell(heading) for heading in table.header], columns, "b")[0]
    pages: list[list[str]] = [[]]
    used = 0
    for row in table.cells(table.rows):
        line, height = _row(row, columns, "t")
        if pages[-1] and used + height > _MOST_LINES:
            pages.append([])
            used = 0
        pages[-1].append(line)
        used += height
    if table.footer:
        pages[-1] += [r"\midrule", *(_row(r, columns, "t")[0] for r in table.cells(table.footer))]
    alignment = "".join("r" if column.numeric else "l" for column in columns)
    for page in pages:
        opening = [rf"\begin{{tabular}}{{@{{}}{alignment}@{{}}}}", r"\toprule", head, r"\midrule"]
        yield "\n".join([*opening, *page, r"\bottomrule", r"\end{tabular}"])


def _row(cells: Sequence[Cell], columns: Sequence[Column], anchor: str) -> tuple[str, int]:
    """Its source, and how many lines it takes."""
    sources, height = [], 1
    for column in columns:
        cell = cells[column.index]
        lines = [escape(line) for line in wrap(one_line(cell.text), column.width, _measure)]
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
    narrow = sum(map(text.count, " .,[]()il"))
    return len(text) + 0.5 * sum(map(str.isupper, text)) - 0.25 * narrow


def _notes(notes: Sequence[str]) -> list[str]:
    text = escape(" ".join(notes))
    return [rf"\par\smallskip{{\footnotesize\raggedright {text}\par}}"] if text else []


def _environment(kind: str, placement: str, body: Sequence[str]) -> str:
    return "\n".join([rf"\begin{{{kind}}}[{placement}]", r"\centering", *body, rf"\end{{{kind}}}"])
