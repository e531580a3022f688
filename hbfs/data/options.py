"""What a user can say about how to read a table, declared once for keywords, configs and flags."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral
from typing import Any, NamedTuple

from hbfs.errors import HbfsError
from hbfs.names import match_name

TASKS = ("classification", "regression")
ALL = "all"  # every column, for as_is
NONE, FILE_ORDER = "none", "rows"  # what groups and time may be besides a column

_SPELLED_DELIMITERS = {"tab": "\t", r"\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


class ReadOption(NamedTuple):
    """One with neither a metavar nor choices is true or false."""

    help: str
    metavar: str | None = None
    choices: tuple[str, ...] = ()
    several: bool = False

    @property
    def is_switch(self) -> bool:
        return not (self.metavar or self.choices)


def option(help: str, metavar: str | None = None, **traits: Any) -> Any:
    declared = ReadOption(help, metavar, **traits)
    return field(default=() if declared.several else None, metadata={"option": declared})


def columns(help: str) -> Any:
    return option(help, "COLS", several=True)


@dataclass(frozen=True)
class ReadOptions:
    """A column is given by its name, its number from 1, `first` or `last`."""

    target: str | None = option("The column to predict: a name, a number, first or last.", "COL")
    task: str | None = option("Whether the target holds classes or amounts.", choices=TASKS)
    groups: str | None = option("Rows with one value here are never split up; or none.", "COL")
    time: str | None = option(
        "Hold out the latest rows by this column, or by their order (rows); or none.", "COL"
    )
    weights: str | None = option("How much each row counts.", "COL")
    test: Any = option("Hold out the rows of this second file.", "FILE")
    labels: str | None = option("A second file that holds the target.", "FILE")
    transpose: bool | None = option("Whether features are in rows.")
    drop: Sequence[str] = columns("Leave these columns out (separate them with commas).")
    keep: Sequence[str] = columns("Keep these though they look like IDs.")
    categorical: Sequence[str] = columns("Read these columns as unordered levels.")
    numeric: Sequence[str] = columns("Read these columns as numbers.")
    missing: Sequence[str] = option("A value that marks a gap.", "VALUE", several=True)
    as_is: Sequence[str] = columns(
        "Look for no gap marks, outliers or typos in these columns; or all."
    )
    header: bool | None = option("Whether the columns have names.")
    delimiter: str | None = option("The separator: a character, tab or space.", "CHAR")
    decimal: str | None = option(
        "The decimal mark, where 1.234 could be either.", choices=(".", ",")
    )
    dates: str | None = option(
        "Day or month first, where 01/02/2024 could be either.", choices=("dmy", "mdy")
    )
    encoding: str | None = option("The text's encoding, such as cp1252.", "NAME")
    sheet: str | None = option("A workbook's sheet: a name or a number.", "NAME")

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> "ReadOptions":
        """From keywords or a config's table, where a number or a lone name may stand for a list."""
        named = {match_name(key, READ_OPTIONS, "reading option"): given[key] for key in given}
        return cls(**{name: _checked(name, one) for name, one in named.items() if one is not None})


READ_OPTIONS: dict[str, ReadOption] = {f.name: f.metadata["option"] for f in fields(ReadOptions)}
READING_KEYS = tuple(READ_OPTIONS)


def _checked(name: str, value: Any) -> Any:
    declared = READ_OPTIONS[name]
    if declared.several:
        lone = isinstance(value, str) or not isinstance(value, Iterable)
        return tuple(map(str, [value] if lone else value))
    if declared.choices:
        return match_name(str(value), declared.choices, f"value of {name}")
    if declared.is_switch:
        if not isinstance(value, bool):
            raise HbfsError(f"{name} must be true or false, not {value!r}.")
        return value
    if name == "test":
        return os.fspath(value) if isinstance(value, os.PathLike) else value
    if name in ("groups", "time", "weights"):
        if not isinstance(value, str | Integral) or value is True:
            raise HbfsError(
                f"{name} must be a column's name or number, not {type(value).__name__}."
            )
        return NONE if value is False else str(value)
    if name == "delimiter":
        delimiter = _SPELLED_DELIMITERS.get(str(value).casefold(), str(value))
        if len(delimiter) != 1 or delimiter in '"\r\n':
            raise HbfsError(f"The delimiter must be one character, tab or space, not {value!r}.")
        return delimiter
    return str(value)
