"""An optimizer's parameters, and what their annotations allow."""

import inspect
import math
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import MISSING, fields
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

import numpy as np

from hbfs.errors import HbfsError
from hbfs.names import match_name

REQUIRED = inspect.Parameter.empty
_WORDS = {"true": True, "false": False, "yes": True, "no": False, "on": True, "off": False}
_KINDS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    NoneType: "none",
    list: "a list",
    tuple: "a list",
    Sequence: "a list",
    Any: "a number, text, true, false or none",
}


class Parameter(NamedTuple):
    name: str
    kind: Any  # its annotation
    default: Any

    @property
    def allowed(self) -> str:
        words = map(_described, _alternatives(self.kind))
        return " or ".join(words).replace("a whole number or a number", "a number")

    @property
    def is_list(self) -> bool:
        return any(_is_list(kind) for kind in _alternatives(self.kind))

    def is_default(self, value: Any) -> bool:
        return value == (list(self.default) if isinstance(self.default, tuple) else self.default)

    def read(self, value: Any, owner: str) -> Any:
        """`value` as the annotation's type, whether it is typed text or a config's own value."""
        value = value.item() if isinstance(value, np.generic) else value
        for kind in _alternatives(self.kind):
            with suppress(ValueError, KeyError, OverflowError):
                return _convert(value, kind)
        if get_origin(self.kind) is Literal and isinstance(value, str):
            match_name(value, map(spell, get_args(self.kind)), f"{self.name} of {owner}")
        raise HbfsError(f"{self.name} of {owner} must be {self.allowed}; {value!r} is not.")


def parameters_of(cls: type) -> dict[str, Parameter]:
    found = {}
    made = {f.name: f.default_factory() for f in fields(cls) if f.default_factory is not MISSING}
    for name, declared in inspect.signature(cls).parameters.items():
        if declared.kind not in (declared.VAR_KEYWORD, declared.VAR_POSITIONAL):
            default = made.get(name, declared.default)
            found[name] = Parameter(name, _annotation(cls, declared), default)
    return found


def spell(value: Any) -> str:
    """A value as the command line writes it."""
    if isinstance(value, bool | NoneType):
        return str(value).lower()
    return repr(value).removesuffix(".0").replace("e+", "e") if type(value) is float else str(value)


def _annotation(cls: type, declared: inspect.Parameter) -> Any:
    kind = declared.annotation
    if isinstance(kind, str):  # postponed; a name imported only for type checkers stays unknown
        home = next((c for c in cls.__mro__ if declared.name in inspect.get_annotations(c)), cls)
        try:
            return eval(kind, getattr(sys.modules.get(home.__module__), "__dict__", {}))
        except NameError:
            return Any
    return Any if kind is declared.empty else kind


def _alternatives(kind: Any) -> list[Any]:
    if get_origin(kind) is Annotated:
        return _alternatives(get_args(kind)[0])
    if get_origin(kind) not in (Union, UnionType):
        return [kind]
    # Text matches anything, so it comes last.
    return sorted((k for arg in get_args(kind) for k in _alternatives(arg)), key=lambda k: k is str)


def _convert(value: Any, kind: Any) -> Any:
    if get_origin(kind) is Literal:
        options = {spell(option).casefold(): option for option in get_args(kind)}
        return value if value in get_args(kind) else options[spell(value).casefold()]
    if kind is str:
        return _require(value, isinstance(value, str))
    value = _parsed(value) if isinstance(value, str) else value
    if kind in (int, float):
        number = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
        return kind(_require(value, number and (kind is float or value == int(value))))
    if kind is bool:
        return bool(_require(value, isinstance(value, Integral) and value in (0, 1)))
    if kind is NoneType:
        return _require(value, value is None)
    if isinstance(value, list | tuple) and (kind is Any or _is_list(kind)):
        if item_kind := _item_kind(kind):
            return [_convert(item, item_kind) for item in value]
        return [item if isinstance(item, str) else _convert(item, Any) for item in value]
    if isinstance(value, float):
        _require(value, math.isfinite(value))
    return _require(value, kind is Any and isinstance(value, int | float | str | NoneType))


def _is_list(kind: Any) -> bool:
    return (get_origin(kind) or kind) in (list, tuple, Sequence)


def _item_kind(kind: Any) -> type | None:
    """Of a list that is declared to hold numbers, or truth values, alone."""
    kinds = set(get_args(kind)) - {...} if _is_list(kind) else set()
    return kinds.pop() if len(kinds) == 1 and kinds <= {bool, int, float} else None


def _described(kind: Any) -> str:
    if get_origin(kind) is Literal:
        return ", ".join(map(spell, get_args(kind)))
    if item_kind := _item_kind(kind):
        return f"a list, each item {_KINDS[item_kind]}"
    return _KINDS.get(get_origin(kind) or kind, "an object, set in the class")


def _require(value: Any, condition: bool) -> Any:
    if not condition:
        raise ValueError(value)
    return value


def _parsed(text: str) -> Any:
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return {**_WORDS, "none": None}.get(text.casefold(), text)
