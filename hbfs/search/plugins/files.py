"""`my_optimizer.py:MyOptimizer`. The file, and the modules beside it that it imports, are read
once and run from that text: on any worker, and whatever happens to the files meanwhile."""

import ast
import os
import re
import tokenize
from collections.abc import Iterator
from pathlib import Path, PurePath
from types import ModuleType

from hbfs.errors import HbfsError
from hbfs.names import match_name
from hbfs.resources import digest_of
from hbfs.search.algorithm import Algorithm
from hbfs.search.optimizer import Optimizer
from hbfs.search.plugins import is_optimizer, plugin_errors
from hbfs.search.plugins.importer import NEVER_LOCAL, import_plugin

_SPEC = re.compile(r"(.+\.py)(?::+(\w*))?", re.IGNORECASE)


def find(typed: str, folder: Path) -> Algorithm | None:
    if not (spec := _SPEC.fullmatch(typed)):
        return None
    given = Path(spec[1]).expanduser()
    path = Path(os.path.normpath(folder.absolute() / given))
    if not path.is_file():
        raise HbfsError(f"There is no plug-in file {path}.")
    texts: dict[str, str] = {}
    with plugin_errors(f"Cannot import {path.name}"):
        _gather(path, path.parent, texts)
    source = {"kind": "file", "folder": str(path.parent), "file": path.name, "texts": texts}
    digest = digest_of(sorted(texts.items()))
    name = _class_name(import_plugin(source, digest), spec[2], path.name)
    elsewhere = given.is_absolute() and not path.is_relative_to(folder.absolute())
    shown = path if elsewhere else Path(os.path.relpath(path, folder))
    label = f"{shown.as_posix()}:{name}"
    return Algorithm(f"{path.name}:{name}", label, "", digest=digest, source=source)


def load(algorithm: Algorithm) -> type[Optimizer]:
    return getattr(
        import_plugin(algorithm.source, algorithm.digest), algorithm.name.rpartition(":")[2]
    )


def _class_name(module: ModuleType, typed: str | None, file: str) -> str:
    classes = {name: value for name, value in vars(module).items() if is_optimizer(value)}
    classes.pop("Optimizer", None)
    if typed and typed not in classes and hasattr(module, typed):
        raise HbfsError(f"{typed} in {file} must be a subclass of hbfs.Optimizer.")
    if typed:
        return match_name(typed, classes, f"optimizer in {file}")
    own = [name for name, cls in classes.items() if cls.__module__ == module.__name__]
    if not own:
        raise HbfsError(f"{file} defines no subclass of hbfs.Optimizer.")
    if len(own) > 1:
        raise HbfsError(f"{file} defines {', '.join(own)}; name one, as in {file}:{own[0]}.")
    return own[0]


def _gather(path: Path, folder: Path, texts: dict[str, str]) -> None:
    """Adds the text of the file, and of each module in the folder that it imports."""
    key = path.relative_to(folder).as_posix()
    if key in texts or not path.is_file():
        return
    with tokenize.open(path) as file:
        texts[key] = file.read()
    for parts in _imports(ast.parse(texts[key], path), path.relative_to(folder)):
        for depth in range(1, len(parts) + 1):
            stem = folder.joinpath(*parts[:depth])
            for module in (stem.with_suffix(".py"), stem / "__init__.py"):
                _gather(module, folder, texts)


def _imports(tree: ast.AST, file: PurePath) -> Iterator[list[str]]:
    """Each dotted name that the file imports and that its folder may provide."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            level, module = getattr(node, "level", 0), getattr(node, "module", None)
            start = [
                *(file.parts[:-level] if level else ()),
                *(module.split(".") if module else ()),
            ]
            for alias in node.names:
                parts = [*start, *alias.name.split(".")]
                if level or parts[0] not in NEVER_LOCAL:
                    yield parts
