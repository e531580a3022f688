"""Text cells: their padding, and the ways people write a gap."""

import re
from collections.abc import Sequence
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

PADDING = " \t\r\n\0\x1a\u00a0\u2007\u2009\u200b\u202f\u3000\ufeff"
_SPREADSHEET_ERRORS = ("#N/A", "#NA", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!")
_TRANSLATED_ERRORS = ("#NV", "#WERT!", "#N/D", "#N/B", "#VALEUR!", "#¡DIV/0!", "#¡VALOR!", "#Н/Д")
_GAP_WORDS = ("NA", "N/A", "N.A.", "NaN", "<NA>", "NaT", "null", "None", "nil", "missing")

EMPTY = frozenset([""])
GAPS = frozenset(("", "?", *_SPREADSHEET_ERRORS, *_TRANSLATED_ERRORS))
# Gaps among numbers and dates, but labels among text: None is a fine name for a level.
NUMBER_GAPS = GAPS | {
    *(".", "..", "-", "--", "–", "—", r"\N", "-nan"),
    *(case(word) for word in _GAP_WORDS for case in (str, str.lower, str.upper, str.title)),
}
_NUMBER_LIKE = re.compile(
    r"[-+−($€£¥ ]*(?:[.,]?\d[\d.,'’\s]*(?:e[-+]?\d+)?|inf|infinity)[-)%$€£¥ ]*", re.IGNORECASE
)
_DATE_LIKE = re.compile(r"\d{1,4}[-/. ](?:\d\d?|[a-z]{3,9})[-/. ]\d{2,4}\b|\d\d?:\d\d", re.I)


def trimmed(text: pa.Array) -> pa.Array:
    return pc.utf8_trim(text, PADDING)


def trimmed_row(cells: Sequence[str]) -> list[str]:
    return [cell.strip(PADDING) for cell in cells]


def is_quantity(cell: str) -> bool:
    """Whether a cell looks like a number or a date, and so unlike a column's name."""
    return bool(_NUMBER_LIKE.fullmatch(cell) or _DATE_LIKE.match(cell))


def is_word(cell: str) -> bool:
    return cell not in NUMBER_GAPS and not is_quantity(cell)


def without(text: pa.Array, gaps: frozenset[str]) -> pa.Array:
    """The same cells, null where they are one of `gaps`."""
    found = pc.is_in(text, options=_lookup(gaps))
    return pc.if_else(found, pa.nulls(1, text.type)[0], text) if found.true_count else text


@lru_cache
def _lookup(words: frozenset[str]) -> pc.SetLookupOptions:
    """Kept, because making it takes longer than searching a wide table's short column."""
    return pc.SetLookupOptions(pa.array(list(words), pa.string()))


def longest(text: pa.Array) -> int:
    """The most bytes in a cell."""
    return pc.max(pc.binary_length(text)).as_py() or 0


def matches(text: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(text, f"^(?:{pattern})$")


def all_match(text: pa.Array, pattern: str) -> bool:
    # Arrow does not stop at the first misfit, and most columns have one in their first rows.
    parts = (text[:50], text) if len(text) > 1000 else (text,)
    return all(matches(part, pattern).false_count == 0 for part in parts)


def first_where(flags: pa.Array) -> int:
    return int(pc.index(flags, True).as_py())


class CellError(Exception):
    """A cell that cannot be read. Whoever knows the table adds where it is."""

    def __init__(self, row: int, problem: str) -> None:
        self.row, self.problem = row, problem
