"""Weka's ARFF, dense or sparse."""

import re
from collections.abc import Sequence

import arff
import numpy as np
import pyarrow as pa

from hbfs.data.naming import label_columns
from hbfs.data.size_limits import check_size
from hbfs.data.table import Table
from hbfs.errors import HbfsError
from hbfs.messages import quoted

# The parser knows less than Weka does, so each line is first put into the form that it knows.
_QUOTED = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\"""")
_VALUE = re.compile(rf"{_QUOTED.pattern}|\S+")
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED.pattern}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
# Weka keeps the fractions of a column declared an integer.
_NUMERIC = re.compile(r"(?:integer|real|numeric)\s*(?:[\[(].*[\])])?", re.IGNORECASE)
_DATE = re.compile(r"date\b\s*(.*)", re.IGNORECASE)
# Other programs leave values such as 5% unquoted.
_REMARK = re.compile(r"(?<!\S)%|%(?=[^\d,}][^,}]*$)")
_WEIGHT = re.compile(r"(?<=[^\s,])[\s,]*\{\s*([^\s,{}]+)\s*\}$")
_JAVA_FIELD = re.compile(r"'([^']*)'|([a-zA-Z])\2*|%")
_DIRECTIVES = {"yy": "%y", "y": "%Y", "M": "%m", "MM": "%m", "MMM": "%b", "MMMM": "%B", "d": "%d"}
_DIRECTIVES |= {"D": "%j", "E": "%a", "EEEE": "%A", "H": "%H", "h": "%I", "a": "%p", "m": "%M"}
_DIRECTIVES |= {"s": "%S", "S": "%f", "Z": "%z", "X": "%z", "z": "%Z", "%": "%%"}


def read_arff(text: str) -> Table:
    lines = [_without_remark(line.strip()) for line in re.split(r"\r\n?|\n", text)]
    start = next((i for i, line in enumerate(lines, 1) if line.lower().startswith("@data")), None)
    if start is None:
        raise HbfsError("It is ARFF without a @data line.")
    header = list(map(_declaration, lines[:start]))
    declared = [found[2] for found in map(_ATTRIBUTE.match, lines[:start]) if found]
    places = [i for i, line in enumerate(lines[start:], start + 1) if line]
    check_size(len(places), len(declared))
    weights = np.ones(len(places))
    for row, place in enumerate(places):
        lines[place - 1], weights[row] = _instance(lines[place - 1], len(declared), place)
    lines[:start] = header
    document = arff.load(iter(lines), encode_nominal=True, return_type=arff.DENSE_GEN)
    attributes = document["attributes"]
    values: list[list[object]] = [[] for _ in attributes]
    try:
        for instance in document["data"]:
            for column, value in zip(values, instance, strict=True):
                column.append(value)
    except arff.ArffException as error:
        # Its own str() fails on a value that holds a percent sign.
        problem = error.message.replace(", at line %d", "").replace(" in line %d", "")
        raise HbfsError(f"Bad ARFF on line {places[len(values[0])]}. {problem[:200]}") from None
    names = [name for name, _ in attributes]
    columns = [_column(column, kind) for column, (_, kind) in zip(values, attributes, strict=True)]
    for index, found in enumerate(map(_DATE.match, declared)):
        if found:
            columns[index] = _dates(columns[index], found[1], places)
    labels = label_columns(names)
    return Table(
        names,
        columns,
        ["ARFF"],
        places,
        "line",
        # Weka takes the last attribute; a name that says otherwise counts for more.
        targets=[] if labels and labels[-1] != len(names) - 1 else [len(names) - 1],
        weights=weights if (weights != 1).any() else None,
    )


def _masked(line: str) -> str:
    """The line with its quoted text blotted out, so that no mark in that is taken for syntax."""
    has_quotes = "'" in line or '"' in line
    return _QUOTED.sub(lambda found: "x" * len(found[0]), line) if has_quotes else line


def _without_remark(line: str) -> str:
    found = _REMARK.search(_masked(line)) if "%" in line else None
    return line[: found.start()].rstrip() if found else line


def _declaration(line: str) -> str:
    if line.lower().startswith("@relation"):
        return "@relation table"
    if not (found := _ATTRIBUTE.match(line)):
        return line
    name, kind = found.groups()
    kind = "string" if _DATE.match(kind) else "numeric" if _NUMERIC.fullmatch(kind) else kind
    return " ".join(["@attribute", name, re.sub(r",\s*\}$", "}", kind)])


def _instance(line: str, width: int, place: int) -> tuple[str, float]:
    """A line's values, with one comma between each two; and its weight."""
    weight = 1.0
    if line.rstrip(", ").endswith("}"):
        line = line.rstrip(", ")
        if found := _WEIGHT.search(line):
            if not re.fullmatch(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)?", found[1]):
                raise HbfsError(f"Bad ARFF on line {place}. {quoted(found[1])} is not a weight.")
            line, weight = line[: found.start()], float(found[1])
    if line.startswith("{"):
        return re.sub(r",\s*\}$", "}", line), weight
    commas = _masked(line).count(",")
    if not commas:  # Weka also separates at blanks
        return ",".join(_VALUE.findall(line)), weight
    while commas >= width and line.endswith(","):
        line, commas = line[:-1].rstrip(), commas - 1
    return line, weight


def _column(values: list[object], kind: str | list[str]) -> pa.Array:
    if isinstance(kind, list):
        levels = pa.array([level or "?" for level in kind], pa.string())
        return pa.DictionaryArray.from_arrays(pa.array(values, pa.int32()), levels)
    return pa.array(values, pa.float64() if kind == "NUMERIC" else pa.string())


def _dates(text: pa.Array, pattern: str, places: Sequence[int]) -> pa.Array:
    """By the declared pattern. Where there is none that gives a day, the text stays as it is."""
    import pandas as pd

    if _QUOTED.fullmatch(pattern):
        pattern = re.sub(r"\\(.)", r"\1", pattern[1:-1])
    if not (form := _strptime_form(pattern)):
        return text
    cells = text.to_pandas()
    moments = pd.to_datetime(cells, format=form, errors="coerce", utc=True)
    if (wrong := moments.isna() & cells.notna()).any():
        row = int(wrong.argmax())
        raise HbfsError(
            f"Bad ARFF on line {places[row]}. {quoted(cells[row])} does not fit the declared "
            f"date pattern {quoted(pattern)}."
        )
    return pa.array(moments.dt.tz_localize(None))


def _strptime_form(pattern: str) -> str | None:
    """Java's SimpleDateFormat in Python's directives."""

    def directive(found: re.Match[str]) -> str:
        if found[1] is not None:
            return found[1].replace("%", "%%") or "'"
        return _DIRECTIVES.get(found[0]) or _DIRECTIVES.get(found[0][0], "%?")

    form = _JAVA_FIELD.sub(directive, pattern)
    if not re.search("%[mbB]", form) and re.search("%[yY].?%M|%M.?%[dyY]|%d.?%M", form):
        form = form.replace("%M", "%m", 1)  # yyyy-mm-dd says minutes, but means months
    if "%p" not in form:
        form = form.replace("%I", "%H")
    return form if re.search("%[yYmbB]", form) and "%?" not in form else None
