"""A report as GitHub-flavoured Markdown."""

import re

from tabulate import tabulate

from hbfs.messages import one_line
from hbfs.report.document import Block, Cell, Document, Figure, Passage, Section, Table


def render_markdown(document: Document) -> str:
    parts = [f"# {escape(document.title)}"]
    parts += (part for section in document.main for part in _section(section, "##"))
    if document.appendix:
        parts.append("## Appendix")
        parts += (part for section in document.appendix for part in _section(section, "###"))
    if document.references:
        parts += ["## References", f"```\n{document.bibtex}\n```"]
    return "\n\n".join(parts) + "\n"


def _section(section: Section, level: str) -> list[str]:
    heading = [f"{level} {escape(section.title)}"] if section.title else []
    return heading + [_block(block).rstrip() for block in section.blocks]


def render_table(table: Table) -> str:
    grid = tabulate(
        [[_cell(cell) for cell in row] for row in table.cells([*table.rows, *table.footer])],
        headers=[escape(heading) for heading in table.header],
        tablefmt="pipe",
        disable_numparse=True,
        colalign=["right" if numeric else "left" for numeric in table.numeric_columns()]
        if table.rows
        else None,
    )
    parts = [f"**{escape(table.title)}**", grid, _paragraph(" ".join(table.notes))]
    return "\n\n".join(filter(None, parts)) + "\n"


def escape(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|$&~#]", r"\\\g<0>", one_line(text).strip())


def _paragraph(text: str) -> str:
    """At the start of a line a few more characters open a list or underline a heading."""
    return re.sub(r"^(\d+(?=[.)](?: |$))|(?=[-+=]))", r"\1\\", escape(text))


def _cell(cell: Cell) -> str:
    return f"**{escape(cell.text)}**" if cell.best else escape(cell.text)


def _block(block: Block) -> str:
    if isinstance(block, Table):
        return render_table(block)
    if isinstance(block, Figure):
        title, notes = escape(block.title), _paragraph(" ".join(block.notes))
        return f"**{title}**\n\n![{title}](figures/{block.name}.png)\n\n{notes}"
    if isinstance(block, Passage):
        return "\n\n".join(map(_paragraph, block.paragraphs))
    return _paragraph(block)
