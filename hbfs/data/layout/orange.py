"""Orange's headers, which declare each column's type and role."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hbfs.data.parsing.cells import without
from hbfs.data.parsing.numbers import plain_numbers
from hbfs.data.table import Table
from hbfs.errors import HbfsError
from hbfs.messages import quoted

_TYPES = {"c": "c", "continuous": "c", "numeric": "c", "n": "c", "t": "t", "time": "t"}
_TYPES |= {"d": "d", "discrete": "d", "categorical": "d", "s": "s", "string": "s", "text": "s"}
_ROLES = {
    word: role[0] for role in ("class", "ignore", "meta", "weight") for word in (role, role[0])
}
_PREFIXED = re.compile(r"([cimw]?)([CDST]?)#([^\d\s].*)")
_GAPS = frozenset(("", "?", ".", "~", "nan", "NA"))


class Declared(NamedTuple):
    name: str
    kind: str  # c, d, s or t for continuous, discrete, string or time; or nothing
    roles: set[str]  # c, i, m or w for class, ignore, meta or weight


def declarations(
    names: list[str], below: list[list[str]], spaced: bool
) -> tuple[list[Declared], int]:
    """What the header declares, if it is Orange's, and how many rows it has that are not empty.

    `spaced` says that an empty row lies between the two rows `below` the names.
    """
    if len(below) == 2 and (declared := _three_rows(names, *below)):
        return declared, 3
    if spaced and (declared := _three_rows(names, below[0], [""] * len(names))):
        return declared, 2
    return _one_row(names), 1


def _three_rows(names: Sequence[str], types: Sequence[str], flags: Sequence[str]) -> list[Declared]:
    """Empty unless these are rows of names, types and roles. A type may list its levels."""
    words = [[word for word in re.split(r"(?<!\\) +", cell) if word] for cell in flags]
    if not all(cell in _TYPES or " " in cell or not cell for cell in types):
        return []
    if not all(word in _ROLES or "=" in word for cell in words for word in cell):
        return []
    # Rows of single letters are data, unless some column is left without a role.
    spelled = {"class", "continuous", "discrete"} & {*types, *flags}
    lettered = any(cell in _TYPES for cell in types) and "" in flags
    if not (spelled or lettered):
        return []
    return [
        Declared(name, _TYPES.get(kind, kind and "d"), {_ROLES[w] for w in cell if w in _ROLES})
        for name, kind, cell in zip(names, types, words, strict=True)
    ]


def _one_row(names: Sequence[str]) -> list[Declared]:
    """Empty unless names have prefixes, as in cD#outcome."""
    matches = list(map(_PREFIXED.fullmatch, names))
    if not any(found and found[1] for found in matches) and not all(m and m[2] for m in matches):
        return []
    return [
        Declared(found[3], found[2].lower(), set(found[1])) if found else Declared(name, "", set())
        for name, found in zip(names, matches, strict=True)
    ]


def declare(table: Table, declared: Sequence[Declared]) -> None:
    table.how[0] = "Orange's header"
    for index, (name, kind, roles) in enumerate(declared):
        table.names[index] = name
        if kind in ("c", "d"):
            column = without(table.columns[index], _GAPS)
            # Words are a category anyway, and as text their spellings are reconciled.
            coded = kind == "d" and pc.match_substring_regex(column, r"\d").true_count
            table.columns[index] = column.dictionary_encode() if coded else column
        if roles - {"c"} or kind == "s":
            table.ids.append(index)
        elif roles:
            table.targets.append(index)
        if roles == {"w"}:
            table.weights = plain_numbers(table.columns[index].cast(pa.string()))
            if (
                table.weights is None
                or not (np.isfinite(table.weights) & (table.weights >= 0)).all()
            ):
                raise HbfsError(f"The weights in {quoted(name)} must be numbers, zero or more.")
    if len(table.targets) > 1:
        table.ids += table.targets
