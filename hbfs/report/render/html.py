"""A report as one page that needs no other file and no network."""

from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from hbfs.messages import one_line
from hbfs.report.document import Document, Figure, Passage, Table
from hbfs.report.render.drawing import render_figure

_BLOCKS = Table, Figure, Passage


def render_html(document: Document, images: Mapping[str, bytes] | None = None) -> str:
    """`images` gives the PNG of figures that are already drawn, by name."""

    def embedded(figure: Figure) -> str:
        png = (images or {}).get(figure.name) or render_figure(figure, ["png"])["png"]
        return f"data:image/png;base64,{b64encode(png).decode()}"

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["line"] = one_line
    environment.tests["instance"] = isinstance
    return environment.get_template("page.html").render(
        document=document, embedded=embedded, **{kind.__name__: kind for kind in _BLOCKS}
    )
