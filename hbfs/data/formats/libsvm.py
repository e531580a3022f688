"""libsvm and SVMlight: a label, then index:value for each value that is not zero."""

import io
from typing import Any

from sklearn.datasets import load_svmlight_file

from hbfs.data.size_limits import check_size
from hbfs.data.table import Table, matrix_table
from hbfs.errors import HbfsError
from hbfs.messages import quoted


def read_libsvm(text: str) -> Table:
    lines = text.splitlines()
    try:
        matrix, labels = _parse(lines)
    except (ValueError, OverflowError) as error:
        line = _first_fault(lines)
        raise HbfsError(
            f"Line {line + 1} ({quoted(lines[line])}) is not libsvm with one label: {error}"
        ) from None
    check_size(*matrix.shape)
    table = matrix_table(matrix.toarray(order="F"), ["libsvm"], {"label": labels})
    table.places = [i for i, line in enumerate(lines, 1) if line.partition("#")[0].strip()]
    table.unit = "line"
    return table


def _parse(lines: list[str]) -> Any:
    return load_svmlight_file(io.BytesIO("\n".join(lines).encode()))


def _first_fault(lines: list[str]) -> int:
    """By halving, since the parser's errors name no line."""
    low, high = 0, len(lines)
    while high - low > 1:
        middle = (low + high) // 2
        try:
            _parse(lines[low:middle])
            low = middle
        except (ValueError, OverflowError):
            high = middle
    return low
