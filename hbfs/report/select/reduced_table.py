"""Writes a table's selected columns, as `hbfs select` and `hbfs apply` do."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from hbfs.atomic import replacing
from hbfs.report.select.output_paths import table_format

if TYPE_CHECKING:
    import pyarrow as pa

    from hbfs.data.options import ReadOptions
    from hbfs.data.parsing.column_reader import ColumnReader
    from hbfs.data.reading import Reading
    from hbfs.data.table import Table

# What a spreadsheet runs: anything after = or @; after a sign, a call, an operation or an address.
_FORMULA = (
    r"^\s*(?:[=@].|[-+].*(?:[\pL\pN_.'\]]\s*[(!|]|[\pL\pN)\"]\s*[-+*/^&=<>:]\s*[-+(\"$\pL\pN])"
    r"|[-+][-+(\s]*(?:[=@]|\$?[A-Za-z]{1,3}\$?\d+[\s)]*$))"
)
# Values that merely look so: an exponent, a telephone number, a unit such as m/s.
_VALUE = r"^\s*(?:[-+][\d.,]+(?:[eE][-+]?\d+)?(?: ?[\pL°]+(?:/\pL+)?)?|\+\d+ [\d ()-]+)\s*$"


def reduced_columns(reading: "Reading", features: Sequence[str]) -> list[str]:
    """The features, and the columns with another job, in the source's order."""
    wanted = {*features, reading.target, reading.groups, reading.time, reading.weights}
    return [name for name in reading.table.names if name in wanted]


def write_reduced_table(
    reading: "Reading", options: "ReadOptions", features: Sequence[str], path: Path
) -> None:
    places = {name: index for index, name in enumerate(reading.table.names)}
    columns = [places[name] for name in reduced_columns(reading, features)]
    write_columns(reading.table, columns, options, path, typed=[*features, reading.target])


def write_columns(
    table: "Table", columns: list[int], options: "ReadOptions", path: Path, typed: Collection[str]
) -> None:
    """Every row, as the source has it. In Parquet, the numbers in the `typed` columns are such."""
    import pyarrow as pa
    from pyarrow import parquet

    from hbfs.data.parsing.column_reader import ColumnReader

    names = [table.names[index] for index in columns]
    if table_format(path) == ".parquet":
        reader = ColumnReader(table, options)
        numeric = set(map(str.casefold, typed))
        arrays = [
            _typed(reader, index) if name.casefold() in numeric else table.columns[index]
            for index, name in zip(columns, names, strict=True)
        ]
        with replacing(path) as draft:
            parquet.write_table(pa.table(arrays, names), draft)
        return
    names = _inert(pa.array(names)).to_pylist()
    reduced = pa.table([_inert(table.columns[index]) for index in columns], names)
    # The source's separator goes with its decimal mark.
    separator = "\t" if table_format(path) == ".tsv" else ";" if table.delimiter == ";" else ","
    with replacing(path) as draft:
        _write_text(reduced, draft, separator)


def _inert(column: "pa.Array") -> "pa.Array":
    """With an apostrophe before each text that a spreadsheet would run."""
    import pyarrow as pa
    import pyarrow.compute as pc

    text = column.dictionary_decode() if pa.types.is_dictionary(column.type) else column
    if text.type not in (pa.string(), pa.large_string(), pa.string_view()):
        return column
    text = text.cast(pa.string())
    formulas = pc.match_substring_regex(text, f"(?s){_FORMULA}")
    if not formulas.true_count:
        return column
    formulas = pc.and_not(formulas, pc.match_substring_regex(text, _VALUE))
    return pc.if_else(formulas, pc.binary_join_element_wise("'", text, ""), text)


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
