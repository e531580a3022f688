"""A test file's rows, read with the columns, types and categories of the first file."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa

from hbfs.data.options import ReadOptions
from hbfs.data.parsing.column import Column
from hbfs.data.parsing.column_reader import ColumnReader, decoded, is_text
from hbfs.data.table import Table
from hbfs.errors import HbfsError
from hbfs.messages import named, quoted


class HeldOutTable:
    """Each column is read as the continuation of its namesake in the first file.

    So the first file's cells settle the decimal mark, the order in dates and the labels' spellings.
    """

    def __init__(self, first: Table, test: Table, options: ReadOptions, needed: set[int]) -> None:
        if not len(test):
            raise HbfsError("The test file has no rows.")
        self.table, self._known = test, len(first)
        arrays = _aligned(first, test, needed)
        below = [pa.nulls(len(test)) if array is None else array for array in arrays]
        self._pairs = list(zip(first.columns, below, strict=True))
        places = np.arange(1, len(test) + 1) if not len(test.places) else test.places
        both = replace(
            first,
            columns=[_joined(*pair) for pair in self._pairs],
            places=np.concatenate([np.zeros(len(first), dtype=np.intp), places]).tolist(),
            unit=f"the test file's {test.unit}",
            delimiter=test.delimiter or first.delimiter,
        )
        self.reader = ColumnReader(both, options)

    def extend(self, index: int, first: Column) -> Column:
        """The first file's column, and then the test file's values of it."""
        reader, known = self.reader, self._known
        if first.kind == "category":
            return _recoded(first, reader.identities(index).as_category())
        reader.numeric.add(index)
        above, below = map(decoded, self._pairs[index])
        both = None
        if is_text(above) == is_text(below):
            with suppress(HbfsError):
                both = reader.read(index)
        if both is None:  # the files write their numbers or dates in different ways
            reader.table.columns[index] = pa.concat_arrays([pa.nulls(known, below.type), below])
            both = reader.read(index)
        if both.kind != first.kind and len(both.present):
            raise HbfsError(
                f"Column {quoted(reader.table.names[index])} holds {first.kind}s, but not in the "
                "test file."
            )
        return replace(first, values=np.concatenate([first.values, both.values[known:]]))


def _aligned(first: Table, test: Table, needed: set[int]) -> list[pa.Array | None]:
    """The test file's columns in the first one's order."""
    test.tidy_names()
    names = set(first.names)
    spelled = {name.casefold(): name for name in names.difference(test.names)}
    test.names = [
        name if name in names else spelled.pop(name.casefold(), name) for name in test.names
    ]
    columns = dict(zip(test.names, test.columns, strict=True))
    if first.how[0] == test.how[0] == "libsvm":  # a column that no line mentions holds zeros
        return [columns.get(name, pa.array(np.zeros(len(test)))) for name in first.names]
    if len(first.names) == len(test.names) and "no header" in (*first.how, *test.how):
        return list(test.columns)
    lacking = [first.names[index] for index in sorted(needed) if first.names[index] not in columns]
    others = [name for name in test.names if name not in names]
    if lacking or others:
        faults = [f"{verb} {named(of)}" for verb, of in (("lacks", lacking), ("has", others)) if of]
        raise HbfsError(
            f"The test file needs the same columns, in any order, but it {' and '.join(faults)}."
        )
    return [columns.get(name) for name in first.names]


def _joined(above: pa.Array, below: pa.Array) -> pa.Array:
    parts = [decoded(above), decoded(below)]
    if parts[0].type == parts[1].type:
        return pa.concat_arrays(parts)
    if all(pa.types.is_temporal(part.type) for part in parts):
        kind = pa.time64("us") if pa.types.is_time(parts[0].type) else pa.timestamp("us")
    elif all(pa.types.is_integer(part.type) or pa.types.is_floating(part.type) for part in parts):
        kind = pa.float64()
    else:
        kind = pa.string()
    try:
        return pa.concat_arrays([part.cast(kind, safe=False) for part in parts])
    except pa.ArrowException:  # such as lists, which the reader refuses if they are used
        return pa.concat_arrays([pa.nulls(len(above), parts[1].type), parts[1]])


def _recoded(first: Column, both: Column) -> Column:
    """Known levels keep their codes, and new ones follow them."""
    assert first.levels is not None
    assert both.levels is not None
    known, count = len(first.values), len(both.levels)
    places = np.nan_to_num(both.values, nan=count).astype(np.intp)
    new = np.setdiff1d(np.arange(count), places[:known])
    codes = np.empty(count + 1)
    codes[places[:known]] = first.values
    codes[new] = len(first.levels) + np.arange(len(new))
    codes[count] = np.nan
    levels = _joined(first.levels, both.levels.take(new)) if len(new) else first.levels
    return replace(first, values=np.append(first.values, codes[places[known:]]), levels=levels)
