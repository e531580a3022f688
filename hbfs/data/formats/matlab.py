"""MATLAB files before version 7.3, which is HDF5."""

import io
import struct
import zlib
from collections.abc import Iterator

import scipy.io

from hbfs.data.formats.variables import check_shape, variables_table
from hbfs.data.options import ReadOptions
from hbfs.data.size_limits import check_limit
from hbfs.data.table import Table

_HEADER, _TAG, _MATRIX, _COMPRESSED = 128, 8, 14, 15
_VALUE_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_BYTE_ORDERS = {b"IM": "<", b"MI": ">"}


def read_matlab(content: bytes, options: ReadOptions) -> Table:
    check_limit(sum(_unpacked_sizes(content)), "bytes")
    for _, shape, kind in scipy.io.whosmat(io.BytesIO(content)):
        if kind != "char":
            check_shape(shape)
    stored = scipy.io.loadmat(io.BytesIO(content), simplify_cells=True)
    variables = ((name, value) for name, value in stored.items() if not name.startswith("__"))
    return variables_table(variables, "a MATLAB file", options)


def _unpacked_sizes(content: bytes) -> Iterator[int]:
    """Of each variable. SciPy lists only shapes, which say nothing of what a struct holds."""
    order = _BYTE_ORDERS.get(content[_HEADER - 2 : _HEADER])  # version 4 has no compression
    place = _HEADER
    while order and place + _TAG <= len(content):
        kind, size = struct.unpack_from(f"{order}II", content, place)
        body = memoryview(content)[place + _TAG : place + _TAG + size]
        place += _TAG + size
        if kind == _COMPRESSED:
            _, size = struct.unpack(f"{order}II", zlib.decompressobj().decompress(body, _TAG))
        else:
            _check_types(body, order)
        yield size


def _check_types(body: memoryview, order: str) -> None:
    """SciPy ends the process at an unknown type. Only compressed variables have a checksum."""
    place = 0
    while place + _TAG <= len(body):
        kind, size = struct.unpack_from(f"{order}II", body, place)
        if kind >> 16:  # a small element, whose values stand in its tag
            kind, size = kind & 0xFFFF, 0
        if kind != _MATRIX and kind not in _VALUE_TYPES:
            raise ValueError(f"unknown type of data {kind}")
        place += _TAG if kind == _MATRIX else _TAG + size + -size % _TAG
