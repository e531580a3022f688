"""Frames, arrays and sparse matrices from Python become tables."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from hbfs.data.dataset import Dataset
from hbfs.data.size_limits import check_size
from hbfs.data.table import Table, matrix_table
from hbfs.errors import HbfsError


def is_frame(data: object) -> bool:
    """A DataFrame of pandas, or of any library that exports to Arrow, as polars does."""
    exports = hasattr(data, "__arrow_c_stream__") and hasattr(data, "columns")
    return isinstance(data, pd.DataFrame) or exports


def as_table(data: Any) -> Table:
    """A frame keeps its names; other columns are x0, x1 and so on, as in scikit-learn."""
    if isinstance(data, pd.DataFrame):
        return frame_table(data, "a DataFrame")
    if hasattr(data, "shape") and len(data.shape) == 2:
        check_size(*data.shape)  # before anything is copied or made dense
    if is_frame(data):
        arrow = pa.RecordBatchReader.from_stream(data).read_all()
        columns = [column.combine_chunks() for column in arrow.columns]
        return Table(arrow.column_names, columns, ["a DataFrame"])
    array = data.toarray() if hasattr(data, "toarray") else data
    if not isinstance(array, list | tuple):  # whose rows may mix numbers and text
        array = np.asarray(array)
    if np.ndim(array) != 2:
        raise HbfsError(f"X needs rows and columns; its shape is {np.shape(array)}.")
    return frame_table(pd.DataFrame(array).add_prefix("x"), "an array")


def dataset_table(dataset: Dataset, how: str) -> Table:
    table = matrix_table(dataset.X, [how], {"class": dataset.y})
    table.names[:-1] = dataset.feature_names
    return table


def frame_table(frame: pd.DataFrame, how: str = "DataFrame") -> Table:
    check_size(*frame.shape)
    columns = [_array(series) for _, series in frame.items()]
    return Table(list(map(str, frame.columns)), columns, [how])


def _array(series: pd.Series) -> pa.Array:
    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    if isinstance(series.dtype, pd.CategoricalDtype) and series.cat.categories.dtype.kind == "O":
        labels = series.astype(object).map(str, na_action="ignore")  # such as pd.cut's intervals
        return _array(labels).dictionary_encode()
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    try:
        array = pa.array(series, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):  # values of several types
        array = pa.array(list(map(str, series)), pa.string(), mask=series.isna().to_numpy())
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
