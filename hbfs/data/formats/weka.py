"""Weka's ARFF, dense or sparse."""

import re

import arff
import pyarrow as pa

from hbfs.data.limits import check_size
from hbfs.data.naming import label_columns
from hbfs.data.table import Table
from hbfs.errors import HbfsError

# The parser knows no dates; as strings they are read like any other column's.
_DATE = re.compile(r"^(\s*@attribute\s+(?:'[^']*'|\"[^\"]*\"|\S+)\s+)date\b.*", re.IGNORECASE)
# It would also cut the fractions off a column declared an integer, which Weka keeps.
_INTEGER = re.compile(
    r"^(\s*@attribute\s.*\s)(?:integer|real|numeric)\s*(?:\[.*\])?$", re.IGNORECASE
)
_COMMENTED = re.compile(r"""^((?:'[^']*'|"[^"]*"|\{[^}]*\}|[^'"{%])*)\s%.*""")
_DECLARATION = re.compile(r"^(@\w+)\s+")


def read_arff(text: str) -> Table:
    lines = [_standard(line.strip()) for line in re.split(r"\r\n?|\n", text)]
    start = next((i for i, line in enumerate(lines, 1) if line.lower().startswith("@data")), None)
    if start is None:
        raise HbfsError("It is ARFF without a @data line.")
    places = [i for i, line in enumerate(lines[start:], start + 1) if line and line[0] != "%"]
    check_size(len(places), sum(line.lower().startswith("@attribute") for line in lines[:start]))
    document = arff.load(iter(lines), return_type=arff.DENSE_GEN)
    attributes = document["attributes"]
    values: list[list[object]] = [[] for _ in attributes]
    try:
        for row in document["data"]:
            for column, value in zip(values, row, strict=True):
                column.append(value)
    except arff.ArffException as error:
        # Its own str() fails on a value that holds a percent sign.
        problem = error.message.replace(", at line %d", "").replace(" in line %d", "")
        raise HbfsError(f"Bad ARFF on line {places[len(values[0])]}. {problem[:200]}") from None
    names = [name for name, _ in attributes]
    labels = label_columns(names)
    return Table(
        names,
        [_column(column, kind) for column, (_, kind) in zip(values, attributes, strict=True)],
        ["ARFF"],
        places,
        "line",
        # Weka takes the last attribute; a name that says otherwise counts for more.
        targets=[] if labels and labels[-1] != len(names) - 1 else [len(names) - 1],
    )


def _standard(line: str) -> str:
    if not line.startswith("@"):
        return line
    line = _DECLARATION.sub(r"\1 ", _COMMENTED.sub(r"\1", line).rstrip())
    return _INTEGER.sub(r"\1numeric", _DATE.sub(r"\1string", line))


def _column(values: list[object], kind: str | list[str]) -> pa.Array:
    if kind == "NUMERIC":
        return pa.array(values, pa.float64())
    text = pa.array(values, pa.string())
    return text.dictionary_encode() if isinstance(kind, list) else text
