"""Counts, values and lists as messages show them."""

import re
from collections.abc import Iterable

_LONGEST = 40
# Control characters but tab and newline, marks that break or reverse a line, and stray bytes.
_HIDDEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def quoted(value: object) -> str:
    text = str(value)
    return repr(text if len(text) <= _LONGEST else text[:_LONGEST] + "…")


def printable(text: str) -> str:
    """Spells out the hidden characters, which in a user's text could drive a terminal."""
    return _HIDDEN.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str) -> str:
    """Printable, with spaces for line breaks and tabs."""
    return printable(re.sub(r"[\t\r\n]+", " ", text))


def listed(items: Iterable[object], most: int = 8) -> str:
    texts = list(map(str, items))
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def named(names: Iterable[object], most: int = 8) -> str:
    return listed(map(quoted, names), most)
