"""Named arrays, as MATLAB, HDF5 and NumPy files hold them: which are the features and labels."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import scipy.sparse
from numpy.typing import NDArray

from hbfs.data.naming import names_a_label
from hbfs.data.options import ReadOptions
from hbfs.data.size_limits import check_size
from hbfs.data.table import TRANSPOSED, Table, matrix_table
from hbfs.errors import HbfsError
from hbfs.messages import listed, named, quoted

Array: TypeAlias = NDArray[Any]
_FEATURE_NAMES = ("x", "fea", "feat", "features", "data", "inputs")
_LABEL_NAMES = ("gnd", "t", "targets")


def variables_table(stored: Iterable[tuple[str, Any]], how: str, options: ReadOptions) -> Table:
    variables = dict(pair for name, value in stored for pair in _arrays(name, value))
    if len(variables) == 1 and (array := next(iter(variables.values()))).ndim == 1:
        return _records_table(array, next(iter(variables)), how)
    shapes = {a.shape for a in variables.values()}
    if len(shapes) == 1 and len(shapes.pop()) == 1:  # vectors of one length
        return _columns_table(variables, how)
    for key, a in variables.items():  # one-hot labels, as MATLAB's neural networks take them
        if _names_labels(key) and a.ndim == 2 and np.isin(a, (0, 1)).all():
            axis = int(np.argmin(a.shape))
            variables[key] = a.argmax(axis) + 1 if (a.sum(axis) == 1).all() else a
    name = _features_name(variables)
    matrix = variables[name]
    vectors = {key: a for key, a in variables.items() if a.ndim == 1 and not a.dtype.names}
    labels = None if options.labels else _labels_name(variables, name, options)
    transpose = options.transpose
    if transpose is None:
        transpose = labels is not None and len(vectors[labels]) != len(matrix)
    matrix = matrix.T if transpose else matrix
    account = [how, f"features from {quoted(name)}", *[TRANSPOSED] * transpose]
    table = matrix_table(matrix, account, {} if labels is None else {labels: vectors[labels]})
    headers = [a for a in vectors.values() if _is_names(a) and len(a) == matrix.shape[1]]
    if len(headers) == 1 and len(matrix) != matrix.shape[1]:
        table.names[: matrix.shape[1]] = headers[0].tolist()
    return table


def check_shape(shape: tuple[int, ...]) -> None:
    """Either side may be the rows."""
    if len(shape) == 2:
        check_size(max(shape), min(shape))


def _arrays(name: str, value: Any) -> Iterator[tuple[str, Array]]:
    """The vectors and matrices in a variable, which may be a struct."""
    if isinstance(value, dict):
        for field, inner in value.items():
            yield from _arrays(f"{name}.{field}", inner)
        return
    if scipy.sparse.issparse(value):
        check_shape(value.shape)
        value = value.toarray()
    if not isinstance(value, np.ndarray) or value.size < 2:
        return
    array = value.squeeze()
    if array.dtype.kind == "O" and array.ndim == 1:  # a cell array
        cells = ["" if np.size(cell) == 0 else cell for cell in array]
        if all(map(np.isscalar, cells)):
            array = np.array(cells)
    if array.dtype.kind in "biufUS" or array.dtype.names:
        yield name, _native(array)


def _native(array: Array) -> Array:
    if array.dtype.kind == "S":
        return np.char.decode(array, "utf-8")
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def _records_table(array: Array, name: str, how: str) -> Table:
    """A lone vector: records with named fields, one row of features, or labels."""
    if not array.dtype.names and _last_part(name) in _FEATURE_NAMES:
        return matrix_table(array[None], [how], {})
    fields = {field: array[field] for field in array.dtype.names or ()} or {name: array}
    return _columns_table(fields, how)


def _columns_table(columns: dict[str, Array], how: str) -> Table:
    check_size(max(map(len, columns.values())), len(columns))
    return Table(list(columns), [pa.array(_native(column)) for column in columns.values()], [how])


def _features_name(variables: dict[str, Array]) -> str:
    matrices = [name for name, a in variables.items() if a.ndim == 2 and a.dtype.kind in "biuf"]
    usual = [name for name in matrices if _last_part(name) in _FEATURE_NAMES]
    if len(usual) == 1 or len(matrices) == 1:
        return (usual or matrices)[0]
    shapes = listed(f"{name} ({' × '.join(map(str, a.shape))})" for name, a in variables.items())
    raise HbfsError(
        f"It needs one matrix of features, but holds {shapes or 'no plain arrays'}. "
        "Save the features as X and the labels as Y, or the whole table as CSV."
    )


def _labels_name(variables: dict[str, Array], name: str, options: ReadOptions) -> str | None:
    """None if the target is a column of the matrix."""
    matrix = variables[name]
    lengths = matrix.shape if options.transpose is None else [matrix.shape[options.transpose]]
    others = {key: a for key, a in variables.items() if key != name and not _is_names(a)}
    fitting = [key for key, a in others.items() if a.ndim == 1 and len(a) in lengths]
    given = [key for key in others if key.casefold() == (options.target or "").casefold()]
    if stated := given or list(filter(_names_labels, others)):
        if not (fitting := [key for key in stated if key in fitting]):
            raise HbfsError(f"{quoted(stated[0])} is not one label for each row of {quoted(name)}.")
    elif fitting:
        # A length that fits may be chance: the columns' means have one too.
        ends = (matrix.T if options.transpose else matrix)[:, [0, -1]].T
        holds_target = any(map(_is_classes, ends))
        by_row = [key for key in fitting if options.transpose or len(others[key]) == len(matrix)]
        classes = [key for key in fitting if _is_classes(others[key])]
        sure = set(by_row) & set(classes) if holds_target else {*by_row, *classes}
        if not sure and (options.target or (holds_target and not by_row)):
            return None
        if not sure:
            raise HbfsError(
                f"Is the target {named(fitting)}, or a column of {quoted(name)} "
                f"({len(matrix):,} × {matrix.shape[1]:,})? Name it with --target: a variable, "
                "a column's number from 1, first or last."
            )
        fitting = [key for key in fitting if key in sure or key in by_row]
    if len(fitting) > 1:
        raise HbfsError(
            f"Which variable is the target? It could be {named(fitting)}. Name it with --target."
        )
    return fitting[0] if fitting else None


def _last_part(name: str) -> str:
    return name.rpartition(".")[2].casefold()


def _names_labels(name: str) -> bool:
    return names_a_label(_last_part(name)) or _last_part(name) in _LABEL_NAMES


def _is_names(array: Array) -> bool:
    return array.ndim == 1 and array.dtype.kind == "U" and len(set(array)) == len(array)


def _is_classes(vector: Array) -> bool:
    coded = vector.dtype.kind != "f" or (vector == np.floor(vector)).all()
    return bool(coded and 2 <= len(np.unique(vector)) <= len(vector) / 2)
