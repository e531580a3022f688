"""Counts and lists in sentences."""

from collections.abc import Iterable

from hbfs.messages import counted


def joined(items: Iterable[str], most: int = 30) -> str:
    """Such as "a, b and c"."""
    words = list(items)
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def span(low: int, high: int, noun: str) -> str:
    """Such as "3 to 10 runs"."""
    return counted(high, noun) if low == high else f"{low:,} to {counted(high, noun)}"
