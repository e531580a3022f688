"""The largest input that hbfs takes on."""

from hbfs.errors import HbfsError

LIMITS = {"rows": 2_000_000, "columns": 100_000, "cells": 100_000_000, "bytes": 2**30}
# Room for a header, titles and notes, where lines are counted before they are understood.
_SPARE_LINES = 100


def check_limit(count: int, unit: str, spare: int = 0) -> None:
    if count > LIMITS[unit] + spare:
        raise HbfsError(
            f"It has more than {LIMITS[unit]:,} {unit}, the most that hbfs reads. "
            "Use a sample of it."
        )


def check_size(rows: int, columns: int, *, exact: bool = True) -> None:
    spare = 0 if exact else _SPARE_LINES
    check_limit(rows, "rows", spare)
    check_limit(columns, "columns")
    check_limit((rows - spare) * columns, "cells")
