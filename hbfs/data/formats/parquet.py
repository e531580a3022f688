"""Apache Parquet."""

from contextlib import suppress

import pyarrow as pa
import pyarrow.parquet as pq

from hbfs.data.size_limits import check_limit, check_size
from hbfs.data.table import Table, text_bytes

_MEASURED_ROWS = 256  # at a time, where text is stored as its difference from the row before


def read_parquet(content: bytes) -> Table:
    file = pq.ParquetFile(pa.BufferReader(content))
    check_size(file.metadata.num_rows, file.metadata.num_columns)
    _check_unpacked(content, file.metadata)
    stored = file.read()
    names = stored.column_names
    about = stored.schema.pandas_metadata or {}
    # Parquet itself gives a category back as one only if its levels are text.
    coded = {c["field_name"] for c in about.get("columns", []) if c["pandas_type"] == "categorical"}
    columns = [_plain(column.combine_chunks()) for column in stored.columns]
    return Table(
        names,
        [c.dictionary_encode() if n in coded else c for n, c in zip(names, columns, strict=True)],
        ["Parquet"],
        ids=[place for place, name in enumerate(names) if name in about.get("index_columns", [])],
    )


def _check_unpacked(content: bytes, about: pq.FileMetaData) -> None:
    """A text that is stored once may fill every row, and one cell may hold a long list."""
    groups = map(about.row_group, range(about.num_row_groups))
    chunks = [group.column(index) for group in groups for index in range(about.num_columns)]
    check_limit(sum(chunk.num_values for chunk in chunks), "cells")
    check_limit(sum(chunk.total_uncompressed_size for chunk in chunks), "bytes")
    widths = {column.path: max(column.length, 0) for column in about.schema}
    size = sum(chunk.num_values * widths[chunk.path_in_schema] for chunk in chunks)
    check_limit(size, "bytes")
    texts = [chunk for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"]
    paths = {chunk.path_in_schema for chunk in texts}
    deltas = {chunk.path_in_schema for chunk in texts if "DELTA" in " ".join(chunk.encodings)}
    # Read as dictionaries, the texts are measured without being repeated.
    file = pq.ParquetFile(pa.BufferReader(content), read_dictionary=sorted(paths - deltas))
    for group in range(about.num_row_groups):
        for columns, rows in ((paths - deltas, 2**20), (deltas, _MEASURED_ROWS)):
            for batch in file.iter_batches(rows, [group], sorted(columns)) if columns else ():
                size += sum(map(text_bytes, batch.columns))
                check_limit(size, "bytes")


def _plain(column: pa.Array) -> pa.Array:
    """Impala and Hive store text as bytes."""
    with suppress(pa.ArrowInvalid):
        return column.cast(pa.string()) if pa.types.is_binary(column.type) else column
    return column
