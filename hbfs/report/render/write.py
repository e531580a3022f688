"""A report's files: report.md, report.tex and report.html, with tables/ and figures/."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from hbfs.errors import HbfsError
from hbfs.names import match_name
from hbfs.report.document import Document, Figure, Passage, Table
from hbfs.report.render.drawing import render_figure
from hbfs.report.render.folder import Folder

SUFFIXES = {"md": ".md", "latex": ".tex", "csv": ".csv", "html": ".html"}
FORMATS = tuple(SUFFIXES)
_IMAGES = {"md": "png", "html": "png", "latex": "pdf"}


def parse_formats(formats: str | Iterable[str]) -> list[str]:
    """From names, or from one text of names between commas."""
    typed = formats if isinstance(formats, str) else ",".join(formats)
    aliases = {"markdown": "md", "tex": "latex"}
    names = [match_name(name, FORMATS, "format", aliases) for name in re.findall(r"[^,\s]+", typed)]
    if not names:
        raise HbfsError(f"Name at least one format of {', '.join(FORMATS)}.")
    return names


def write_report(
    document: Document, directory: str | Path, formats: str | Iterable[str] = FORMATS
) -> list[Path]:
    """Formats that an earlier report left in the folder are written again, so none goes stale."""
    try:
        folder = Folder(Path(directory))
        earlier = {Path(name).suffix for name in folder.own_files()}
        wanted = {*parse_formats(formats), *(f for f in FORMATS if SUFFIXES[f] in earlier)}
        files = _render_files(document, wanted)
        folder.replace_contents(files)
    except OSError as error:
        raise HbfsError(
            f"Cannot write the report to {directory}: {error.strerror or error}. Name another "
            "folder with --out."
        ) from error
    return [folder.directory / name for name in files]


def _render_files(document: Document, formats: set[str]) -> dict[str, bytes]:
    """The content of each file, by its path in the report's folder."""
    for blocks in (document.find(Table), document.find(Figure)):
        names = [block.name for block in blocks]
        if bad := [n for n in names if names.count(n) > 1 or not re.fullmatch(r"\w[\w.-]*", n)]:
            raise ValueError(f"Tables and figures need unique, plain names, unlike {bad}.")
    return {
        name: content.encode() if isinstance(content, str) else content
        for name, content in _files(document, formats)
    }


def _files(document: Document, formats: set[str]) -> Iterator[tuple[str, str | bytes]]:
    from hbfs.report.render import html, latex, markdown, spreadsheet

    kinds = sorted({_IMAGES[name] for name in formats if name in _IMAGES})
    figures = list(document.find(Figure)) if kinds else []
    images = {figure.name: render_figure(figure, kinds) for figure in figures}
    tables = list(document.find(Table))
    if "html" in formats:
        pngs = {name: image["png"] for name, image in images.items()}
        yield "report.html", html.render_html(document, pngs)
    if "md" in formats:
        yield "report.md", markdown.render_markdown(document)
        yield from ((f"tables/{t.name}.md", markdown.render_table(t)) for t in tables)
        yield from ((f"figures/{name}.png", image["png"]) for name, image in images.items())
    if "latex" in formats:
        yield "report.tex", latex.render_latex(document)
        for passage in document.find(Passage):
            yield f"{passage.name}.tex", latex.render_passage(passage, document.references)
        if document.references:
            yield f"{latex.BIBLIOGRAPHY}.bib", document.bibtex + "\n"
        yield from ((f"tables/{t.name}.tex", latex.render_table(t)) for t in tables)
        yield from ((f"figures/{name}.pdf", image["pdf"]) for name, image in images.items())
    if "csv" in formats:
        yield from ((f"tables/{t.name}.csv", spreadsheet.render_csv(t)) for t in tables)
