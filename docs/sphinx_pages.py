"""A Sphinx extension that adds to the Markdown what GitHub could not show."""

import inspect
import re
import shutil
from dataclasses import fields, is_dataclass
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, is_typeddict

import click
from docutils import nodes
from numpy.typing import ArrayLike
from sphinx.addnodes import desc_annotation
from sphinx.application import Sphinx
from sphinx.util.typing import stringify_annotation

from hbfs import keywords
from hbfs.cli import COMMANDS

_LINK = re.compile(r"\[([^\]]+)\]\(([^)#]+)\)")
_LISTED_NAME = re.compile(r"^- `(hbfs\.[\w.]+)`: .*\n", re.MULTILINE)
_ARRAY = re.compile(r"[~\w.]*ndarray\[tuple\[[^\]]*\], [~\w.]*dtype\[[~\w.]*?(\w+)\]\]")
_FLAGS_OF = {keywords.ReadKeywords: "inspect", keywords.StudyKeywords: "run"}


def setup(app: Sphinx) -> None:
    app.connect("source-read", _complete_page)
    app.connect("autodoc-process-signature", _shorten_signature)
    app.connect("autodoc-process-docstring", _describe_keywords, priority=400)  # before napoleon
    app.connect("autodoc-process-docstring", _guard_colons, priority=400)
    app.connect("autodoc-process-docstring", _shorten_attributes, priority=600)
    app.connect("doctree-read", _shorten_properties)
    app.connect("build-finished", _add_index)


def _complete_page(app: Sphinx, page: str, source: list[str]) -> None:
    folder = app.env.doc2path(page).parent
    # A site has no page for a folder.
    text = _LINK.sub(lambda link: link[1] if (folder / link[2]).is_dir() else link[0], source[0])
    if page == "README":
        text += _navigation(text)
    elif page == "docs/api":
        text = _LISTED_NAME.sub(lambda item: _reference(item[1]), text)
    elif page == "docs/commands":
        text += "".join(map(_help, COMMANDS))
    elif page.startswith("results/"):
        text = f"---\norphan: true\nnosearch: true\n---\n{text}"
    source[0] = text


def _navigation(readme: str) -> str:
    """The README's table of pages, so that a page which it omits fails the build."""
    menus = []
    for row in readme.partition("## Documentation")[2].splitlines():
        if row.startswith("|") and (links := _LINK.findall(row)):
            entries = "".join(f"{title} <{path}>\n" for title, path in links)
            caption = row.split("|")[1].strip()
            menus.append(f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{entries}```\n")
    return "".join(menus)


def _command(name: str) -> click.Command:
    return import_module(f"hbfs.cli.{name}").command


def _help(name: str) -> str:
    context = click.Context(_command(name), info_name=f"hbfs {name}", terminal_width=96)
    return f"\n## hbfs {name}\n\n```text\n{context.get_help()}\n```\n"


def _reference(name: str) -> str:
    directive = f".. autofunction:: {name}"
    if inspect.isclass(named := resolve_name(name)):
        # The docstring lists a named tuple's fields; scikit-learn adds the method.
        hidden = ", ".join([*getattr(named, "_fields", ()), "set_fit_request"])
        directive = f".. autoclass:: {name}\n   :members:\n   :exclude-members: {hidden}"
    return f"\n```{{eval-rst}}\n{directive}\n```\n"


def _short(types: str) -> str:
    """Python keeps no alias's name, and what NumPy's stand for fills lines."""
    types = types.replace(stringify_annotation(ArrayLike, "smart"), "ArrayLike")
    return _ARRAY.sub(r"NDArray[\1]", types).replace("<function <lambda>>", "...")


def _shorten_signature(app: Sphinx, kind: str, name: str, obj: Any, *rest: Any) -> tuple[str, str]:
    _, parameters, result = rest
    if is_dataclass(obj) and fields(obj):  # the docstring lists those that users need
        return "", ""
    return parameters and _short(parameters), result and _short(result)


def _shorten_attributes(*event: Any) -> None:
    lines = event[-1]
    lines[:] = map(_short, lines)


def _shorten_properties(app: Sphinx, page: nodes.document) -> None:
    for annotation in page.findall(desc_annotation):
        if _ARRAY.search(text := annotation.astext()):
            annotation[:] = [nodes.Text(_short(text))]


def _describe_keywords(app: Sphinx, kind: str, name: str, obj: Any, *rest: Any) -> None:
    """Each by its flag's help."""
    if not is_typeddict(obj):
        return
    _, lines = rest
    flags = {flag.name: flag for flag in _command(_FLAGS_OF.get(obj, "select")).params}
    # Before Python 3.12 a TypedDict forgets its bases, but its docstring names them.
    bases = [getattr(keywords, base) for base in re.findall(r"`(\w+Keywords)`", obj.__doc__)]
    lines += ["", "Keyword Args:"]
    for key, annotation in obj.__annotations__.items():
        if not any(key in base.__annotations__ for base in bases):
            types = stringify_annotation(annotation, "smart")
            lines.append(f"    {key} ({types}): {flags[key].help}")


def _guard_colons(app: Sphinx, kind: str, *rest: Any) -> None:
    """Napoleon takes what precedes a colon in a property's first line for its type."""
    lines = rest[-1]
    if kind == "property" and lines:
        lines[:0] = ["..", ""]  # an empty comment


def _add_index(app: Sphinx, error: Exception | None) -> None:
    if not error:
        shutil.copy(Path(app.outdir, "README.html"), Path(app.outdir, "index.html"))
