"""The files that `hbfs select` writes, and the checks that come before the search."""

import os
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING

from hbfs.errors import HbfsError

if TYPE_CHECKING:
    import pyarrow as pa

    from hbfs.data.columns import ColumnReader
    from hbfs.data.options import ReadOptions
    from hbfs.data.reading import Reading

_COMPRESSIONS = (".gz", ".bz2", ".xz", ".zip")
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".parquet")


def check_outputs(source: Path, table: Path | None, page: Path | None) -> None:
    """Refuses paths that would lose the input, each other, or the work of the search."""
    outputs = [path for path in (table, page) if path is not None]
    for path in outputs:
        if _same_file(path, source):
            raise HbfsError(f"{path} is the input, which is never overwritten. Name another file.")
        folder = Path(os.path.realpath(path)).parent
        if path.is_dir():
            raise HbfsError(f"{path} is a folder. Name a file.")
        if not folder.is_dir():
            raise HbfsError(f"Cannot write {path}: there is no folder {folder}.")
        if not os.access(path if path.exists() else folder, os.W_OK):
            raise HbfsError(f"Cannot write {path}: permission denied.")
    for first, second in combinations(outputs, 2):
        if _same_file(first, second):
            raise HbfsError(f"The table and the page cannot both be {first}.")
    if table is not None and _format(table) not in _TABLE_SUFFIXES:
        raise HbfsError(f"Cannot write {table}: end its name in {', '.join(_TABLE_SUFFIXES)}.")


def write_reduced_table(
    reading: "Reading", options: "ReadOptions", features: Sequence[str], path: Path
) -> None:
    """The features, the target and the groups: every row, as the source has it."""
    import pyarrow as pa
    from pyarrow import parquet

    from hbfs.data.columns import ColumnReader

    wanted = {*features, reading.target, reading.groups}
    named = zip(reading.table.names, reading.table.columns, strict=True)
    columns = {name: column for name, column in named if name in wanted}
    if _format(path) == ".parquet":
        reader = ColumnReader(reading.table, options)
        for name in (*features, reading.target):
            columns[name] = _typed(reader, reading.table.names.index(name))
        parquet.write_table(pa.table(columns), path)
        return
    # The source's separator goes with its decimal mark.
    separator = "\t" if _format(path) == ".tsv" else ";" if reading.delimiter == ";" else ","
    _write_text(pa.table(columns), path, separator)


def _typed(reader: "ColumnReader", index: int) -> "pa.Array":
    """A column of text that was read as numbers, as those numbers. Any other stays as it is."""
    import pyarrow as pa

    column = reader.table.columns[index]
    if column.type not in (pa.string(), pa.large_string()):
        return column
    read = reader.read(index)
    # Floats would round the longest whole numbers.
    if read.kind != "number" or (read.whole and (abs(read.present) >= 2**53).any()):
        return column
    numbers = pa.array(read.values, from_pandas=True)
    return numbers.cast(pa.int64()) if read.whole else numbers


def _write_text(table: "pa.Table", path: Path, separator: str) -> None:
    import pandas as pd
    import pyarrow as pa

    def pandas_type(kind: pa.DataType) -> "pd.ArrowDtype | None":
        """Arrow's keep 1 from becoming 1.0; NumPy's add no digits to a float, or hour to a day."""
        plain = pa.types.is_floating(kind) or pa.types.is_timestamp(kind)
        return None if plain else pd.ArrowDtype(kind)

    frame = table.to_pandas(types_mapper=pandas_type)
    # A lone carriage return ends a row for most readers, but is quoted only if lines end in one.
    texts = (frame[name] for name in frame if frame[name].dtype.kind in "OU")
    returns = any(text.astype(str).str.contains("\r", regex=False).any() for text in texts)
    frame.to_csv(path, sep=separator, index=False, lineterminator="\r\n" if returns else None)


def _format(path: Path) -> str:
    inner = Path(path.stem) if path.suffix.casefold() in _COMPRESSIONS else path
    suffix = inner.suffix.casefold()
    return "" if suffix == ".parquet" and inner != path else suffix


def _same_file(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second)
    return os.path.realpath(first) == os.path.realpath(second)
