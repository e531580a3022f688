"""Checks of a setting's value, typed or from Python, which also give it one spelling."""

from collections.abc import Callable, Sequence
from numbers import Integral, Real
from typing import Any, TypeAlias

from hbfs.errors import HbfsError
from hbfs.names import match_name

Reader: TypeAlias = Callable[[str, Any], Any]  # the key, for messages, and the value


def text(key: str, value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise HbfsError(f"{key} must be text, not {value!r}.")
    return value.strip()


def whole(least: int, most: int | None = None) -> Reader:
    def read(key: str, value: Any) -> int:
        number = as_number(value)
        if number is None or number % 1 or not least <= number <= (most or number):
            bounds = f"from {least} to {most:,}" if most else f"of at least {least}"
            raise HbfsError(f"{key} must be a whole number {bounds}, not {value!r}.")
        return int(number)

    return read


def positive(most: float | None = None, or_zero: bool = False) -> Reader:
    def read(key: str, value: Any) -> float:
        number = as_number(value)
        if number is None or not (0 < number <= (most or number) or (or_zero and number == 0)):
            bounds = f"above 0 and at most {most}" if most else "a positive number"
            raise HbfsError(f"{key} must be {bounds}{' or 0' if or_zero else ''}, not {value!r}.")
        return float(number)

    return read


def choice(choices: Sequence[str]) -> Reader:
    return lambda key, value: match_name(text(key, value), choices, key.removesuffix("s"))


def several(read: Reader) -> Reader:
    """One value, a list, or text with commas outside brackets."""

    def read_all(key: str, value: Any) -> list[Any]:
        parts = (part for item in some(key, value) for part in _parts(item))
        values = [read(key, part) for part in parts]
        return [one for place, one in enumerate(values) if one not in values[:place]]

    return read_all


def some(key: str, value: Any) -> list[Any]:
    if not (values := as_list(value)):
        raise HbfsError(f"{key} is an empty list; give it at least one value.")
    return values


def as_list(value: Any) -> list[Any]:
    if hasattr(value, "tolist"):  # NumPy's arrays and pandas' columns
        value = value.tolist()
    return list(value) if isinstance(value, list | tuple | range | set) else [value]


def as_number(value: Any) -> float | None:
    if isinstance(value, str):
        try:
            return int(value) if value.strip().isdecimal() else float(value)
        except ValueError:
            return None
    if isinstance(value, bool) or not isinstance(value, Real):
        return None
    return int(value) if isinstance(value, Integral) else float(value)


def _parts(value: Any) -> list[Any]:
    if not isinstance(value, str):
        return [value]
    parts: list[str] = []
    for piece in value.split(","):
        if parts and parts[-1].count("(") > parts[-1].count(")"):
            parts[-1] += f",{piece}"
        else:
            parts.append(piece)
    return parts
