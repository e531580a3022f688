"""Checks of where `hbfs select` and `hbfs apply` will write, made before any work."""

import os
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path

from hbfs.data.load import user_path
from hbfs.errors import HbfsError

_COMPRESSIONS = (".gz", ".bz2", ".xz", ".zip")
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".parquet")
_PAGE_SUFFIXES = (".html", ".htm")


def check_outputs(
    source: Path, table: Path | None, page: Path | None, others: Iterable[object] = ()
) -> None:
    """Refuses paths that would lose an input, each other, or the work of the search.

    `others` are the further inputs, where they are paths.
    """
    inputs = [source, *(user_path(one) for one in others if isinstance(one, str | Path))]
    outputs = [path for path in (table, page) if path is not None]
    for path in outputs:
        if any(_same_file(path, one) for one in inputs):
            raise HbfsError(f"{path} is the input, which is never overwritten. Name another file.")
        folder = Path(os.path.realpath(path)).parent
        if path.is_dir():
            raise HbfsError(f"{path} is a folder. Name a file.")
        if not folder.is_dir():
            raise HbfsError(f"Cannot write {path}: there is no folder {folder}.")
        needed = [folder] if not path.exists() else [path, folder] if path.is_file() else [path]
        if not all(os.access(place, os.W_OK) for place in needed):
            raise HbfsError(f"Cannot write {path}: permission denied.")
    for first, second in combinations(outputs, 2):
        if _same_file(first, second):
            raise HbfsError(f"The table and the page cannot both be {first}.")
    if table is not None and table_format(table) not in _TABLE_SUFFIXES:
        raise HbfsError(f"Cannot write {table}: end its name in {', '.join(_TABLE_SUFFIXES)}.")
    if page is not None and not _may_be_page(page):
        raise HbfsError(
            f"{page} is no web page, so --html does not write it. End the name in .html."
        )


def _may_be_page(path: Path) -> bool:
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            is_page = file.read(64).lower().lstrip().startswith((b"<!doctype html", b"<html"))
        return is_page or Path(os.path.realpath(path)).suffix.casefold() in _PAGE_SUFFIXES
    return table_format(path) not in _TABLE_SUFFIXES


def table_format(path: Path) -> str:
    """Its suffix, under any compression; none for Parquet, which compresses itself."""
    inner = Path(path.stem) if path.suffix.casefold() in _COMPRESSIONS else path
    suffix = inner.suffix.casefold()
    return "" if suffix == ".parquet" and inner != path else suffix


def _same_file(first: Path, second: Path) -> bool:
    if first.exists() and second.exists():
        return first.samefile(second)
    return os.path.realpath(first) == os.path.realpath(second)
