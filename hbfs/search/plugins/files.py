"""`my_optimizer.py:MyOptimizer`. The file, and the modules beside it that it imports, are read
once and run from that text: on any worker, and whatever happens to the files meanwhile."""

import ast
import builtins
import linecache
import os
import re
import sys
import threading
import tokenize
from collections.abc import Iterator
from pathlib import Path, PurePath
from types import ModuleType
from typing import Any

from hbfs.errors import HbfsError
from hbfs.names import match_name
from hbfs.search.algorithm import Algorithm
from hbfs.search.optimizer import Optimizer
from hbfs.search.plugins import is_optimizer, plugin_errors
from hbfs.spec.objects import digest_of

_SPEC = re.compile(r"(.+\.py)(?::+(\w*))?", re.IGNORECASE)
_NUMBA_DECORATOR = re.compile(r"\b(n?jit|(gu)?vectorize)$")
_NEVER_LOCAL = {"hbfs", *sys.stdlib_module_names}
_importing = threading.RLock()  # a Dask worker runs its tasks in threads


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
    name = _class_name(_run(source, digest), spec[2], path.name)
    elsewhere = given.is_absolute() and not path.is_relative_to(folder.absolute())
    shown = path if elsewhere else Path(os.path.relpath(path, folder))
    label = f"{shown.as_posix()}:{name}"
    return Algorithm(f"{path.name}:{name}", label, "", digest=digest, source=source)


def load(algorithm: Algorithm) -> type[Optimizer]:
    return getattr(_run(algorithm.source, algorithm.digest), algorithm.name.rpartition(":")[2])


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
                if level or parts[0] not in _NEVER_LOCAL:
                    yield parts


def _run(source: dict[str, Any], digest: str) -> ModuleType:
    with _importing, plugin_errors(f"Cannot import {source['file']}"):
        return _Bundle(source, digest).module(source["file"][:-3], source["file"])


def _uncached(tree: ast.Module) -> ast.Module:
    """Without Numba's `cache=True`. That cache follows the file on disk, not this text, so it
    would fail on a worker that lacks the file, and serve the code of another edit."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and _NUMBA_DECORATOR.search(ast.unparse(node.func)):
            node.keywords = [keyword for keyword in node.keywords if keyword.arg != "cache"]
    return tree


class _Bundle:
    """The texts as modules of a private package, so two plug-ins' `helpers.py` never meet."""

    def __init__(self, source: dict[str, Any], digest: str) -> None:
        self.folder, self.texts = source["folder"], source["texts"]
        self.package = f"hbfs_plugin_{digest_of((self.folder, digest))}"
        sys.modules.setdefault(self.package, ModuleType(self.package))

    def module(self, name: str, file: str | None) -> ModuleType:
        """`file` is None for a folder that has no __init__.py."""
        full_name = f"{self.package}.{name}"
        if full_name in sys.modules:
            return sys.modules[full_name]
        module = sys.modules[full_name] = ModuleType(full_name)
        if file is not None:
            text, path = self.texts[file], str(Path(self.folder, file))
            # With no modification time, tracebacks quote these lines and never look at the disk.
            linecache.cache[path] = (len(text), None, text.splitlines(keepends=True), path)
            vars(module).update(
                __file__=path,
                __package__=".".join([self.package, *file.split("/")[:-1]]),
                __builtins__=vars(builtins) | {"__import__": self.import_},
            )
            try:
                exec(compile(_uncached(ast.parse(text, path)), path, "exec"), vars(module))
            except BaseException:
                del sys.modules[full_name]
                raise
        return module

    def import_(
        self, name: str, scope: Any = None, local: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        start = scope["__package__"].rsplit(".", level - 1)[0].split(".")[1:] if level else []
        parts = [*start, *filter(None, name.split("."))]
        if not level and (parts[0] in _NEVER_LOCAL or not self._bind(parts[:1])):
            return builtins.__import__(name, scope, local, fromlist, level)
        for depth in range(1, len(parts) + 1):
            if not self._bind(parts[:depth]):
                raise ModuleNotFoundError(f"No module named {'.'.join(parts[:depth])!r}")
        for member in fromlist or ():
            self._bind([*parts, member])
        return sys.modules[".".join([self.package, *(parts if fromlist else parts[:1])])]

    def _bind(self, parts: list[str]) -> bool:
        """Runs the bundled module of that dotted name, if there is one."""
        stem = "/".join(parts)
        file = next((f for f in (f"{stem}/__init__.py", f"{stem}.py") if f in self.texts), None)
        if file is None and not any(key.startswith(f"{stem}/") for key in self.texts):
            return False
        with _importing:
            module = self.module(".".join(parts), file)
        vars(sys.modules[".".join([self.package, *parts[:-1]])]).setdefault(parts[-1], module)
        return True
