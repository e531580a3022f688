"""Decides whether a column holds numbers, dates or a category, and reads it so."""

from collections.abc import Iterable
from functools import cached_property
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hbfs.arrays import Floats
from hbfs.data.options import ReadOptions
from hbfs.data.parsing import cells, numbers
from hbfs.data.parsing.cells import CellError
from hbfs.data.parsing.column import Column, is_whole
from hbfs.data.parsing.dates import parse_dates, stored_dates
from hbfs.data.parsing.levels import code_labels, code_levels
from hbfs.data.table import Table
from hbfs.errors import HbfsError
from hbfs.messages import quoted

# Fewer distinct numbers than this beside words are a scale such as 2, 3, 4, "more".
_FEWEST_MEASUREMENTS = 8
_NUMBERS_PER_STRAY_WORD = 5
_EXACT_INTEGERS = 2**53


class ColumnReader:
    """Reads a table's columns one by one, so that a dropped column can cause no error."""

    def __init__(self, table: Table, options: ReadOptions) -> None:
        self.table, self.options = table, options
        self.categorical = table.find_all(options.categorical)
        self.numeric = table.find_all(options.numeric)
        if both := self.categorical & self.numeric:
            raise HbfsError(f"{quoted(table.names[min(both)])} cannot be categorical and numeric.")
        self._gaps = cells.GAPS.union(options.missing)
        self._number_gaps = cells.NUMBER_GAPS.union(options.missing)
        self._gap_numbers = numbers.numbers_among(options.missing)

    def read(self, index: int) -> Column:
        try:
            column = self._read(index)
            if np.isinf(column.values).any():
                raise CellError(
                    int(np.argmax(np.isinf(column.values))),
                    "is infinite. Correct it, or pass --missing with the value to treat it as a "
                    "gap, or --drop with the column.",
                )
        except CellError as error:
            value = self.table.columns[index][error.row].as_py()
            raise HbfsError(
                f"Column {quoted(self.table.names[index])}, {self.table.place(error.row)}: "
                f"{quoted(value)} {error.problem}"
            ) from None
        return column.as_category() if index in self.categorical else column

    def identities(self, index: int) -> Column:
        """A column whose values only need telling apart, such as the groups."""
        array = decoded(self.table.columns[index])
        if not is_text(array):
            exact = not (pa.types.is_floating(array.type) or pa.types.is_nested(array.type))
            return _category(array) if exact else self._stored(array, index)
        text = cells.without(cells.trimmed(array), self._gaps)
        values = numbers.plain_numbers(text)
        if values is None or _has_leading_zeros(text) or (abs(values) >= _EXACT_INTEGERS).any():
            return _labels(text)
        return self._numbers(values)

    def _read(self, index: int) -> Column:
        stored = self.table.columns[index]
        array = decoded(stored)
        declared = pa.types.is_dictionary(stored.type) and index not in self.numeric
        if array.null_count == len(array):
            return Column("number", np.full(len(array), np.nan))
        if not is_text(array):
            column = self._stored(array, index)
            return column.as_category() if declared else column
        if declared:
            return _category(cells.without(array, self._gaps))
        if index in self.categorical:
            return self.identities(index)
        values = numbers.plain_numbers(array)
        if values is not None and _is_unambiguous(array, values):
            return self._numbers(values)
        return self._text(cells.trimmed(array), forced=index in self.numeric)

    def _stored(self, array: pa.Array, index: int) -> Column:
        kind = array.type
        if pa.types.is_boolean(kind) and index not in self.numeric:
            return _category(array)
        if pa.types.is_temporal(kind) and not pa.types.is_interval(kind):
            return Column("date", stored_dates(array))
        try:
            return self._numbers(numbers.as_floats(array))
        except pa.ArrowException:
            raise HbfsError(
                f"Column {quoted(self.table.names[index])} holds {kind}, not single values. "
                "Leave it out with --drop."
            ) from None

    def _numbers(self, values: Floats) -> Column:
        if self._gap_numbers:
            values = np.where(np.isin(values, self._gap_numbers), np.nan, values)
        return Column("number", values)

    def _text(self, text: pa.Array, forced: bool) -> Column:
        """`forced` says that the user calls the column numeric."""
        # Exports write ="007" to stop a spreadsheet from reformatting a value.
        if pc.starts_with(text, '="').true_count:
            text = pc.replace_substring_regex(text, '^="(.*)"$', r"\1")
        quantities = cells.without(text, self._number_gaps)
        if quantities.null_count == len(text) or not (forced or _has_digits(quantities)):
            return _labels(cells.without(text, self._gaps))
        values = numbers.plain_numbers(quantities)
        if values is not None and _is_unambiguous(quantities, values):
            return self._numbers(values)
        if (days := parse_dates(quantities, self.options.dates)) is not None:
            return Column("date", days)
        values, words = numbers.parse_numbers(quantities, self._choose_mark)
        column = self._numbers(values)
        if words is None:
            if forced or not column.whole or not _has_leading_zeros(quantities):
                return column
            remark = "has leading zeros, so it is read as codes (--numeric reads numbers)"
            return _labels(quantities, remark)
        detected = self.table.delimiter and not self.options.delimiter
        if detected and len(self.table.columns) <= 3 and _is_joined(quantities):
            raise CellError(
                cells.first_where(words),
                "looks like several columns. Name the separator with --delimiter, as in "
                "--delimiter space, or pass --categorical or --drop with the column.",
            )
        strays = len(pc.unique(quantities.filter(words)))
        if forced or column.distinct >= max(_FEWEST_MEASUREMENTS, strays * _NUMBERS_PER_STRAY_WORD):
            raise CellError(
                cells.first_where(words),
                "is not a number like the column's others. Correct it, or pass --missing with "
                "the value to treat it as a gap, or --categorical or --drop with the column.",
            )
        mostly_numbers = words.false_count > words.true_count
        remark = "mixes numbers and words, so it is read as a category" if mostly_numbers else ""
        return _labels(cells.without(text, self._gaps), remark)

    def _choose_mark(self, text: pa.Array) -> str | None:
        """The decimal mark of a column like 1.234 or 1,234 throughout; None if nothing tells."""
        points = not pc.match_substring(text, ",").true_count
        if points and self.table.delimiter is None:
            return "."  # a workbook's own numbers, which no locale has touched
        if self.options.decimal:
            return self.options.decimal
        if points and self.table.delimiter == ",":
            return "."
        if len(self._marks) == 1:
            return next(iter(self._marks))
        every_cell_marked = not pc.match_substring_regex(text, "[.,]").false_count
        if points and not self._marks and (every_cell_marked or self.table.delimiter != ";"):
            return "."
        if not points and not self._marks and every_cell_marked and self.table.delimiter == ";":
            return ","
        return None

    @cached_property
    def _marks(self) -> set[str]:
        """The decimal marks that the table's other columns show."""
        texts: Iterable[pa.Array] = filter(is_text, self.table.columns)
        return numbers.decimal_marks(cells.trimmed(text[:1000]) for text in islice(texts, 300))


def decoded(array: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    if pa.types.is_string_view(array.type) or pa.types.is_null(array.type):
        return array.cast(pa.string())
    return array


def is_text(array: pa.Array) -> bool:
    return bool(pa.types.is_string(array.type) or pa.types.is_large_string(array.type))


def _is_unambiguous(text: pa.Array, values: Floats) -> bool:
    """Not so with codes such as 007, thousands such as 1.234, or the labels NaN and INF."""
    if np.count_nonzero(np.isfinite(values)) < len(text) - text.null_count:
        return False
    if is_whole(values) and _has_leading_zeros(text):
        return False
    return not numbers.may_be_thousands(text, values)


def _has_digits(text: pa.Array) -> bool:
    """The first rows settle most columns of numbers, and labels have few distinct values."""
    parts = (pc.unique(part).to_pylist() for part in (text[:3], text))
    return any(any(map(str.isnumeric, "".join(filter(None, part)))) for part in parts)


def _is_joined(text: pa.Array) -> bool:
    """With two kinds of separator in a file, the wrong one leaves runs of numbers as text."""
    several = cells.all_match(text, r"[-\d.,?]+(?:[ \t;]+[-\d.,?]+){2,}")
    return several and cells.all_match(text, r".*(?:[.;\t]|  ).*")  # unlike a telephone number


def _has_leading_zeros(text: pa.Array) -> bool:
    zeros = text.filter(pc.starts_with(text, "0"))
    return cells.longest(zeros) > 1 and cells.all_match(text, r"\d+")


def _category(array: pa.Array) -> Column:
    return Column("category", *code_levels(array))


def _labels(text: pa.Array, remark: str = "") -> Column:
    codes, levels, on_spelling = code_labels(text)
    return Column("category", codes, levels, remark or on_spelling)
