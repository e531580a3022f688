"""What a user can say about how to read a table. Each field is also a command-line flag."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any

from hbfs.errors import HbfsError
from hbfs.names import match_name

TASKS = ("classification", "regression")
DECIMALS = (".", ",")
DATE_ORDERS = ("dmy", "mdy")
ALL = "all"  # every column, for as_is
NONE, FILE_ORDER = "none", "rows"  # what groups and time may be besides a column

_LISTS = ("drop", "keep", "categorical", "numeric", "missing", "as_is")
_CHOICES = {"task": TASKS, "decimal": DECIMALS, "dates": DATE_ORDERS}
_SPELLED_DELIMITERS = {"tab": "\t", r"\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


@dataclass(frozen=True)
class ReadOptions:
    """A column is given by its name, its number from 1, `first` or `last`."""

    target: str | None = None
    task: str | None = None
    groups: str | None = None
    time: str | None = None
    weights: str | None = None
    test: Any = None  # a second source, whose rows are held out
    labels: str | None = None  # a file that holds the target
    transpose: bool | None = None  # whether the features are in rows
    drop: Sequence[str] = ()
    keep: Sequence[str] = ()  # features even if they are constant or look like IDs
    categorical: Sequence[str] = ()
    numeric: Sequence[str] = ()
    missing: Sequence[str] = ()  # further values that stand for a gap
    as_is: Sequence[str] = ()  # no value of these is taken for a gap mark, an outlier or a typo
    header: bool | None = None
    delimiter: str | None = None
    decimal: str | None = None
    dates: str | None = None
    encoding: str | None = None
    sheet: str | None = None

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> "ReadOptions":
        """From keywords or a config's table, where a number or a lone name may stand for a list."""
        known = [field.name for field in fields(cls)]
        options: dict[str, Any] = {}
        for typed, value in given.items():
            name = match_name(typed, known, "reading option")
            if value is not None:
                options[name] = _checked(name, value)
        return cls(**options)


READING_KEYS = tuple(field.name for field in fields(ReadOptions))


def _checked(name: str, value: Any) -> Any:
    if name in _LISTS:
        lone = isinstance(value, str | int | float)
        return tuple(map(str, [value] if lone else value))
    if name in _CHOICES:
        return match_name(str(value), _CHOICES[name], f"value of {name}")
    if name == "test":
        return os.fspath(value) if isinstance(value, os.PathLike) else value
    if name in ("groups", "time", "weights"):
        if not isinstance(value, str | Integral) or value is True:
            raise HbfsError(
                f"{name} must be a column's name or number, not {type(value).__name__}."
            )
        return NONE if value is False else str(value)
    if name in ("header", "transpose"):
        if not isinstance(value, bool):
            raise HbfsError(f"{name} must be true or false, not {value!r}.")
        return value
    if name == "delimiter":
        delimiter = _SPELLED_DELIMITERS.get(str(value).casefold(), str(value))
        if len(delimiter) != 1 or delimiter in '"\r\n':
            raise HbfsError(f"The delimiter must be one character, tab or space, not {value!r}.")
        return delimiter
    return str(value)
