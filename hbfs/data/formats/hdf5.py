"""HDF5, plain or as MATLAB 7.3 writes it."""

import io
from typing import Any

import h5py
import numpy as np
import scipy.sparse

from hbfs.data.formats.variables import check_shape, variables_table
from hbfs.data.options import ReadOptions
from hbfs.data.size_limits import check_limit
from hbfs.data.table import Table
from hbfs.errors import HbfsError


def read_hdf5(content: bytes, options: ReadOptions) -> Table:
    with h5py.File(io.BytesIO(content)) as file:
        nodes: list[Any] = []
        file.visititems(lambda _, node: nodes.append(node))
        if any("pandas_type" in node.attrs for node in nodes):
            raise HbfsError("It is HDF5 in pandas' own layout. Save the table as Parquet or CSV.")
        check_limit(sum(node.nbytes for node in nodes if isinstance(node, h5py.Dataset)), "bytes")
        matlab = content.startswith(b"MATLAB") or any("MATLAB_class" in n.attrs for n in nodes)
        how = "a MATLAB file" if matlab else "HDF5"
        return variables_table(_value(file, matlab).items(), how, options)


def _value(node: Any, matlab: bool, nested: bool = False) -> Any:
    if "MATLAB_sparse" in node.attrs:
        shape = (int(node.attrs["MATLAB_sparse"]), len(node["jc"]) - 1)
        parts = (node["data"][()], node["ir"][()], node["jc"][()])
        return scipy.sparse.csc_array(parts, shape=shape)
    if isinstance(node, h5py.Group):
        # A link only repeats a variable, or leads out of the file.
        keys = [key for key in node if isinstance(node.get(key, getlink=True), h5py.HardLink)]
        return {key: _value(node[key], matlab) for key in keys if not key.startswith("#")}
    if not isinstance(node, h5py.Dataset) or node.shape is None:
        return ""
    if "MATLAB_object_decode" in node.attrs or "MATLAB_empty" in node.attrs:
        return ""
    check_shape(node.shape)
    array = np.asarray(node[()])
    array = array.T if matlab else array  # HDF5 lists MATLAB's dimensions backwards
    if node.attrs.get("MATLAB_class") in (b"char", "char"):
        words = ["".join(map(chr, row)).rstrip() for row in np.atleast_2d(array)]
        return words[0] if len(words) == 1 else np.array(words)
    if h5py.check_ref_dtype(node.dtype) and not nested:
        cells = np.empty(array.size, dtype=object)
        for index, reference in enumerate(array.flat):
            cells[index] = _value(node.file[reference], matlab, nested=True)
        return cells.reshape(array.shape)
    return array.item() if array.size == 1 else array
