"""Runs a plug-in's modules from their stored text, and never from the disk."""

import ast
import builtins
import linecache
import re
import sys
import threading
from pathlib import Path
from types import ModuleType
from typing import Any

from hbfs.resources import digest_of
from hbfs.search.plugins import plugin_errors

_NUMBA_DECORATOR = re.compile(r"\b(n?jit|(gu)?vectorize)$")
NEVER_LOCAL = {"hbfs", *sys.stdlib_module_names}
_importing = threading.RLock()  # a Dask worker runs its tasks in threads


def import_plugin(source: dict[str, Any], digest: str) -> ModuleType:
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
        if not level and (parts[0] in NEVER_LOCAL or not self._bind(parts[:1])):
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
