"""A checksum of the user's own code behind a class or an object."""

import copyreg
import dis
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

from hbfs.resources import PACKAGE, digest_of


def fingerprint(thing: Any) -> str:
    """Changes with the user's own code that `thing` uses."""
    return digest_of(_Fingerprint().of(thing))


def users_modules(thing: Any) -> set[str]:
    """The names of the user's own modules that `thing` uses."""
    visitor = _Fingerprint()
    visitor.of(thing)
    return visitor.modules


class _Fingerprint:
    """What code does, not where it stands: a pickle's bytes differ from process to process."""

    def __init__(self) -> None:
        from numpy import random

        # SciPy's distributions hold NumPy's global generator, whose state must not count.
        self.global_generator = random.random.__self__  # type: ignore[attr-defined]
        self.modules: set[str] = set()  # the user's own, which a worker may lack
        self.seen: dict[int, Any] = {}

    def of(self, thing: Any) -> Any:
        if thing is None or isinstance(thing, int | float | str | bytes):
            return thing
        if isinstance(thing, list | tuple):
            return [self.of(item) for item in thing]
        if isinstance(thing, set | frozenset):
            return sorted(repr(self.of(item)) for item in thing)
        if isinstance(thing, dict | MappingProxyType):
            return self.of(list(thing.items()))
        if isinstance(thing, CodeType):
            return thing.co_code, thing.co_names, thing.co_varnames, self.of(thing.co_consts)
        if isinstance(thing, ModuleType | type | FunctionType):
            return self._of_definition(thing)
        # Static and class methods, compiled and cached functions, properties.
        for wrapped in ("__wrapped__", "fget"):
            if hasattr(thing, wrapped):
                return self.of(getattr(thing, wrapped))
        # Objects may refer to each other; and the global generator differs in each process.
        if id(thing) in self.seen or thing is self.global_generator:
            return type(thing).__name__
        self.seen[id(thing)] = thing
        reducer = copyreg.dispatch_table.get(type(thing))  # ufuncs and patterns register theirs
        reduced = reducer(thing) if reducer else thing.__reduce_ex__(4)
        if isinstance(reduced, str):
            return reduced
        return self.of([list(part) if isinstance(part, Iterator) else part for part in reduced])

    def _of_definition(self, thing: Any) -> Any:
        home = thing if isinstance(thing, ModuleType) else sys.modules.get(thing.__module__)
        if id(thing) in self.seen or not is_users_module(home):
            return thing.__name__
        self.seen[id(thing)] = thing
        if home is not None:
            self.modules.add(home.__name__)
        if isinstance(thing, FunctionType):
            used = {n: thing.__globals__.get(n) for n in _global_names(thing.__code__)}
            cells = [cell.cell_contents for cell in thing.__closure__ or ()]
            return self.of([thing.__code__, thing.__defaults__, thing.__kwdefaults__, used, cells])
        members = [
            (name, value)
            for name, value in sorted(vars(thing).items())
            if not name.startswith(("__", "_abc_")) or isinstance(value, FunctionType)
            if name not in ("__repr__", "__eq__", "__replace__", "__annotate_func__")
        ]
        return self.of([getattr(thing, "__bases__", ()), members])


def is_users_module(module: ModuleType | None) -> bool:
    if module is None or module.__name__ == "__main__":
        return True
    file = getattr(module, "__file__", None)
    return file is not None and is_users_file(file)


def is_users_file(file: str) -> bool:
    """Not Python's, hbfs's or an installed package's."""
    path = Path(file)
    if file.startswith("<") or {"site-packages", "dist-packages"} & set(path.parts):
        return False
    return not (path.is_relative_to(PACKAGE) or path.is_relative_to(sysconfig.get_path("stdlib")))


def _global_names(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield instruction.argval
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)
