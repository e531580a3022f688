"""What every format's reader returns: named columns whose meaning is not yet decided."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from hbfs.arrays import Floats
from hbfs.data.naming import names_a_label, names_an_id
from hbfs.data.size_limits import check_limit, check_size
from hbfs.errors import HbfsError
from hbfs.messages import named
from hbfs.names import match_name

TRANSPOSED = "one sample a column"


@dataclass(eq=False)
class Table:
    names: list[str]
    columns: list[pa.Array]  # text as written, or the format's own types; categories are coded
    how: list[str]  # the format, then what was found out about it
    places: Sequence[int] = ()  # where each row is in the file, if not simply 1, 2, 3...
    unit: str = "row"  # what `places` counts
    targets: list[int] = field(default_factory=list)  # those that the source declares
    ids: list[int] = field(default_factory=list)  # the columns that it says are not features
    delimiter: str | None = None
    weights: Floats | None = None  # of each row, if the source has them
    warnings: list[str] = field(default_factory=list)  # what the source says against its own data
    subheads: list[list[str]] = field(default_factory=list)  # further lines of the header

    def __post_init__(self) -> None:
        check_size(len(self), len(self.columns))
        coded = (column for column in self.columns if pa.types.is_dictionary(column.type))
        check_limit(sum(map(text_bytes, coded)), "bytes")

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def declared_target(self, taken: set[int]) -> int | None:
        """The target that the source declares, among the columns that have no other job."""
        free = [index for index in self.targets if index not in taken]
        if len(free) > 1:
            raise HbfsError(
                "Which column is the target? It has several: "
                f"{named((self.names[index] for index in free), 20)}. Name one with --target."
            )
        return free[0] if free else None

    def place(self, row: int) -> str:
        return f"{self.unit} {self.places[row] if len(self.places) else row + 1}"

    def find(self, typed: str) -> int:
        """The column with this name or, failing that, this position."""
        name = tidy_name(typed)
        if name in self.names:
            return self.names.index(name)
        if name.casefold() not in map(str.casefold, self.names):
            if name.casefold() in ("first", "last"):
                return 0 if name.casefold() == "first" else len(self.names) - 1
            if name.removeprefix("-").isdecimal():
                if not 1 <= int(name) <= len(self.names):
                    raise HbfsError(f"There is no column {name}: they are 1 to {len(self.names)}.")
                return int(name) - 1
        return self.names.index(match_name(name, self.names, "column"))

    def find_all(self, typed: Iterable[str]) -> set[int]:
        """Commas separate columns, except in a name that has them."""
        known = set(map(str.casefold, self.names))
        places = {name: index for index, name in enumerate(self.names)}
        parts = (
            part
            for item in typed
            for part in ([item] if tidy_name(item).casefold() in known else item.split(","))
            if part.strip()
        )
        return {places[part] if part in places else self.find(part) for part in parts}

    def tidy_names(self) -> set[int]:
        """Gives each column a name of its own, and returns those that a header left blank."""
        blank = {i for i, name in enumerate(self.names) if not name.strip()}
        places = defaultdict(list)
        for index, given in enumerate(self.names):
            self.names[index] = tidy_name(given) or f"column{index + 1}"
            places[self.names[index]].append(index)
        repeated = {name: indices for name, indices in places.items() if len(indices) > 1}
        for name, indices in repeated.items():
            free = (f"{name} ({n})" for n in count(2) if f"{name} ({n})" not in places)
            for index in indices[1:]:
                self.names[index] = next(free)
            # Whichever is the target, its namesake would give it away.
            is_label = names_a_label(name) or not set(indices).isdisjoint(self.targets)
            if is_label or names_an_id(name):
                self.ids += indices if is_label else indices[1:]
            if is_label and not self.targets:
                self.targets = indices
        if repeated:
            renamed = (self.names[index] for indices in repeated.values() for index in indices[1:])
            self.how.append(f"repeated names numbered ({named(renamed, 3)})")
        return blank if len(blank) < len(self.names) else set()


def tidy_name(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def as_text(column: pa.Array) -> pa.Array:
    try:
        return column.cast(pa.string())
    except pa.ArrowException:  # lists, or bytes that are not text
        return pa.array(list(map(str, column.to_pylist())), pa.string())


def cut_columns(cells: pa.Array, width: int) -> list[pa.Array]:
    """The columns of a table whose cells are given row after row."""
    rows = len(cells) // width
    cells = cells.take(np.arange(len(cells)).reshape(rows, width).T.ravel())
    return [cells.slice(index * rows, rows) for index in range(width)]


def first_rows(table: Table, count: int = 200) -> list[tuple[str, ...]]:
    cells = (as_text(column[:count]).fill_null("").to_pylist() for column in table.columns)
    return list(zip(*cells, strict=True))


def text_bytes(array: pa.Array) -> int:
    """The size of an array's text once each row has its own copy."""
    kind = array.type
    if pa.types.is_struct(kind):
        return sum(map(text_bytes, array.flatten()))
    if pa.types.is_nested(kind):
        return text_bytes(array.values)
    if not pa.types.is_dictionary(kind):
        return int(array.nbytes)
    with suppress(pa.ArrowNotImplementedError):  # the levels are not text
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    return 0


def matrix_table(matrix: NDArray[Any], how: list[str], target: dict[str, NDArray[Any]]) -> Table:
    """Features that have no names, and then their target by its name, if there is one."""
    check_size(*matrix.shape)
    features = np.ascontiguousarray(matrix.T, dtype=np.float64)
    names = [*(f"f{number}" for number in range(1, len(features) + 1)), *target]
    columns = [pa.array(column) for column in (*features, *target.values())]
    return Table(names, columns, how, targets=[len(features)] if target else [])
