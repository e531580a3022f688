"""Numbers as people write them: either decimal mark, thousands, currencies, percentages."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hbfs.arrays import Floats
from hbfs.data.parsing.cells import (
    NUMBER_GAPS,
    CellError,
    all_match,
    first_where,
    longest,
    matches,
    without,
)

_TO_FLOATS = pc.CastOptions.unsafe(pa.float64())
_OTHER = {".": ",", ",": "."}
_EITHER_MARK = r"[-+]?(?:\d{1,3}|[1-9]\d{0,2}[.,]\d{3})"  # 1,234 is near one, or above a thousand
_CURRENCY = r"[A-Z]{0,2}\$|[€£¥₹₩₽₺₪]|\b(?:CHF|EUR|USD|GBP|Rs\.?|kr\.?) "
_UNIT = re.compile(r"(?<=\d)(?:\s[^\d\s]+|[%°]\w?|[a-zµμ]+)$")

# Gives the decimal mark of a column that fits both, or None where nothing settles it.
MarkChooser = Callable[[pa.Array], str | None]


def _pattern(mark: str) -> str:
    """A number with this decimal mark. Its digits may be grouped in threes, or as in India."""
    thousands = f"[{_OTHER[mark]} '’]"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{thousands}\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}})"
    return rf"[-+]?(?:(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?|(?i:inf|infinity))"


def as_floats(array: pa.Array) -> Floats:
    return pc.call_function("cast", [array], _TO_FLOATS).to_numpy(zero_copy_only=False)


def plain_numbers(text: pa.Array) -> Floats | None:
    """Numbers as programs write them, which is most columns and quick."""
    with suppress(pa.ArrowInvalid):
        if len(text) > 100:  # a failing cast is slow, and does not stop at its first fault
            as_floats(text[:10])
        return as_floats(text)
    return None


def parse_numbers(text: pa.Array, choose_mark: MarkChooser) -> tuple[Floats, pa.Array | None]:
    """The numbers, NaN elsewhere; and which cells are neither numbers nor null, if any are."""
    has_points = pc.match_substring(text, ".").true_count
    values = plain_numbers(text if has_points else pc.replace_substring(text, ",", "."))
    if values is not None and not may_be_thousands(text, values):
        return values, None
    bare = _bare(text)
    fits = {mark: matches(bare, _pattern(mark)) for mark in _OTHER}
    mark = max(fits, key=lambda mark: fits[mark].true_count)
    numbers = pc.if_else(fits[mark], bare, pa.scalar(None, bare.type))
    marked = pc.match_substring_regex(numbers, "[.,]")
    if marked.true_count and all_match(numbers, _EITHER_MARK):
        chosen = choose_mark(numbers)
        if chosen is None and not fits[mark].false_count:
            raise CellError(
                first_where(marked),
                "could have a decimal mark or a thousands separator, and no other number in the "
                "file settles it. Pass --decimal . or --decimal , to name the decimal mark.",
            )
        mark = chosen or mark
    for separator in f"{_OTHER[mark]} '’":
        numbers = pc.replace_substring(numbers, separator, "")
    values = as_floats(pc.replace_substring(numbers, mark, "."))
    return values, pc.invert(fits[mark]) if fits[mark].false_count else None


def may_be_thousands(text: pa.Array, values: Floats) -> bool:
    """Whether every cell is like 12 or 1.234, and some have the mark."""
    sizes = np.abs(values[:1000])
    if ((sizes >= 1000) | ((sizes > 0) & (sizes < 1))).any():
        return False
    return longest(text) >= len("1.234") and all_match(text, _EITHER_MARK)


def _bare(text: pa.Array) -> pa.Array:
    """Without the one currency or unit that the column has, and with an ordinary minus sign."""
    if not pc.match_substring_regex(text, r"[^\d.,]").true_count:
        return text
    unit = _UNIT.search(next(iter(text.drop_null()[:1].to_pylist()), ""))
    if unit and not pc.ends_with(text, unit[0]).false_count:
        text = pc.utf8_slice_codeunits(text, 0, -len(unit[0]))
    if pc.string_is_ascii(text).false_count:
        text = _replaced(pc.utf8_normalize(text, "NFKC"), "[−–]", "-")
    if pc.match_substring_regex(text, _CURRENCY).true_count:
        signs = pc.extract_regex(text, f"(?P<sign>{_CURRENCY})").drop_null().field("sign")
        commonest = max(pc.value_counts(signs).to_pylist(), key=lambda found: found["counts"])
        text = pc.replace_substring_regex(text, rf" *\Q{commonest['values']}\E *", "")
        text = _replaced(text, "^-$", "0")  # as accounts write zero
    return _replaced(text, r"^\((\d.*)\)$|^(\d.*)-$", r"-\1\2")  # and negative numbers


def _replaced(text: pa.Array, pattern: str, replacement: str) -> pa.Array:
    """Looks first, since Arrow finds a pattern much faster than it replaces one."""
    found = pc.match_substring_regex(text, pattern).true_count
    return pc.replace_substring_regex(text, pattern, replacement) if found else text


def decimal_marks(columns: Iterable[pa.Array]) -> set[str]:
    """The marks that some column of text can only be read with."""
    marks = set()
    for column in columns:
        bare = _bare(without(column, NUMBER_GAPS))
        fitting = [mark for mark in _OTHER if all_match(bare, _pattern(mark))]
        if len(fitting) == 1:
            marks.update(fitting)
    return marks


def numbers_among(typed: Iterable[str]) -> list[float]:
    """Those of the user's words that are numbers."""
    numbers = []
    for word in typed:
        with suppress(ValueError):
            numbers.append(float(word.replace(",", ".")))
    return numbers
