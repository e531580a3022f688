"""Stata's .dta, and SPSS's .sav and .zsav."""

import io
from collections.abc import Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyreadstat

from hbfs.data.formats.dataframe import frame_table
from hbfs.data.size_limits import LIMITS, check_limit, check_size
from hbfs.data.table import Table


def read_stata_spss(content: bytes, program: str) -> Table:
    read: Any = pyreadstat.read_dta if program == "Stata" else pyreadstat.read_sav
    _, about = read(io.BytesIO(content), metadataonly=True)
    row_bytes = sum(about.variable_storage_width.values())
    rows = about.number_rows
    if rows is None:  # SPSS need not count them
        most = min(LIMITS["rows"], LIMITS["bytes"] // row_bytes) + 1
        rows = len(read(io.BytesIO(content), usecols=about.column_names[:1], row_limit=most)[0])
    check_size(rows, about.number_columns)
    check_limit(rows * row_bytes, "bytes")
    frame, about = read(io.BytesIO(content))  # what the file calls missing becomes a gap
    table = frame_table(frame, f"{'a' if program == 'Stata' else 'an'} {program} file")
    for index, name in enumerate(table.names):
        if labels := about.variable_value_labels.get(name):
            table.columns[index] = _labelled(table.columns[index], labels)
    return table


def _labelled(column: pa.Array, labels: Mapping[Any, str]) -> pa.Array:
    """A category if every value has a label. A scale that labels only its ends stays numbers."""
    values = pc.unique(column).drop_null()
    if not len(values) or not set(values.to_pylist()) <= {*labels, ""}:
        return column
    levels = [labels.get(value, "") for value in values.to_pylist()]
    if len(set(levels)) < len(levels):  # two codes with one label are still two
        return column.dictionary_encode()
    return pa.DictionaryArray.from_arrays(pc.index_in(column, values), levels)
