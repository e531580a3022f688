"""Fitting a table into a width: numbers stay whole, text wraps, and a wide table is split."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from hbfs.messages import one_line
from hbfs.report.document import Cell, Table

Measure = Callable[[str], float]

_PIECES = re.compile(r"[^ ]*?[,;:/](?=[^\d ])|[^ ]+ *| +")  # a line may break after each
_LONGEST_WORD = 22
_READABLE_PROSE = 18


@dataclass(frozen=True)
class Column:
    index: int
    numeric: bool
    width: float


def wrap(text: str, width: float, measure: Measure) -> list[str]:
    """Breaks after spaces and punctuation, and inside a word only if it is wider than a line."""
    if measure(text) <= width:
        return [text]
    lines = [""]
    for piece in _PIECES.findall(text):
        for part in [piece] if measure(piece.rstrip()) <= width else piece:
            if lines[-1] and measure((lines[-1] + part).rstrip()) > width:
                lines.append("")
            lines[-1] += part
    return [line.rstrip() for line in lines]


def fit(
    table: Table, show: Callable[[Cell], str], measure: Measure, width: float, gap: float
) -> list[list[Column]]:
    """The columns of each part of the table. Every part repeats those that name the rows."""
    rows, numeric = table.cells([*table.rows, *table.footer]), table.numeric_columns()
    least, ideal = [], []
    for at, heading in enumerate(map(one_line, table.header)):
        cells = [(show(row[at]), row[at].value is not None) for row in rows]
        whole = [measure(text) for text, is_number in cells if is_number]
        prose = [text for text, is_number in cells if not is_number]
        words = (word.rstrip() for text in (heading, *prose) for word in _PIECES.findall(text))
        longest = max(map(measure, prose), default=0)
        word = min(_LONGEST_WORD, max(map(measure, words), default=0))
        least.append(max(1, *whole, word, min(longest, _READABLE_PROSE)))
        ideal.append((max(least[-1], longest), max(least[-1], longest, measure(heading))))

    def span(indices: Sequence[int]) -> float:
        return sum(least[at] + gap for at in indices) - gap

    leading = takewhile(lambda at: not numeric[at], range(1, len(numeric) - 1))
    keys = [0, *takewhile(lambda at: span(range(at + 1)) <= width * 0.45, leading)]

    def pack(most: int) -> list[list[int]]:
        parts = [list(keys)]
        for at in range(len(keys), len(numeric)):
            held = len(parts[-1]) - len(keys)
            if held and (held == most or span([*parts[-1], at]) > width):
                parts.append(list(keys))
            parts[-1].append(at)
        return parts

    # The fewest parts, and of those the most even.
    parts = min((pack(most) for most in range(1, len(numeric) + 1)), key=len)
    fitted = []
    for part in parts:
        widths, room = [least[at] for at in part], width - gap * (len(part) - 1)
        for stage in (0, 1):  # cells get their whole width before headings do
            widths = _widen(widths, [ideal[at][stage] for at in part], room)
        fitted.append([Column(at, numeric[at], w) for at, w in zip(part, widths, strict=True)])
    return fitted


def _widen(widths: list[float], wanted: list[float], room: float) -> list[float]:
    """Shares out the spare room, the smallest need first."""
    widths = list(widths)
    order = sorted(range(len(widths)), key=lambda at: wanted[at] - widths[at])
    for turn, at in enumerate(order):
        share = max(0, room - sum(widths)) // (len(order) - turn)
        widths[at] += min(max(0, wanted[at] - widths[at]), share)
    return widths
