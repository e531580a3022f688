"""Rows among or below the data that are not data: totals, notes and repeated headers."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hbfs.data.parsing.cells import EMPTY, is_quantity, is_word, without
from hbfs.data.parsing.numbers import numbers_among, plain_numbers

MOST_NOTES = 30  # lines below the table
_SUMMARY = re.compile(
    r"(grand |sub-? ?)?totals?|sum|summe|gesamt|totale|totaal|mean|average|median|count|合计|合計",
    re.IGNORECASE,
)


def is_note(cells: list[str]) -> bool:
    """Whether a row of the wrong length is prose or a total, rather than data cut short."""
    first, rest = cells[0], list(filter(None, cells[1:]))
    if _SUMMARY.fullmatch(first.rstrip(":")):
        return True
    sentence = (" " in first or first.endswith(":")) and not any(map(is_quantity, rest))
    return is_word(first) and (sentence or not rest)


def extra_rows(columns: list[pa.Array], names: list[str] | None) -> list[int]:
    """Rows as wide as the table that are not data: repeated headers, totals and closing notes."""

    def cells(row: int) -> list[str]:
        return [column[row].as_py() for column in columns]

    def rows_where(flags: pa.Array) -> list[int]:
        return pc.indices_nonzero(flags).to_pylist()

    extra = set(rows_where(pc.match_substring_regex(columns[0], r"(?i)^sub-? ?total\b")))
    if names:
        alike = pc.and_(pc.equal(columns[0], names[0]), pc.equal(columns[-1], names[-1]))
        extra.update(row for row in rows_where(alike) if cells(row) == names)
    last = len(columns[0]) - 1
    for row in range(last, max(last - MOST_NOTES, 0), -1):
        filled = [(index, cell) for index, cell in enumerate(cells(row)) if cell]
        index, label = filled[0]
        alone = pc.equal(columns[index], label).true_count == 1
        lone = len(filled) == 1 and not numbers_among([label])
        prose = (
            index == 0 and len(columns) > 2 and (lone or (label[-1] == ":" and len(filled) == 2))
        )
        if alone and (prose or _SUMMARY.fullmatch(label.rstrip(":"))):
            if label.casefold() == "grand total":  # as a spreadsheet's subtotals end
                extra.update(rows_where(pc.ends_with(columns[index], " Total")))
        elif not _is_sum(columns, row):
            break
        extra.add(row)
    return sorted(extra)


def _is_sum(columns: list[pa.Array], row: int) -> bool:
    """Whether a row without a label adds up the rows above it."""
    sums = others = 0
    for column in columns[:10]:
        values = plain_numbers(without(column[: row + 1], EMPTY))
        if values is not None and np.count_nonzero(np.nan_to_num(values)) > 5:
            with np.errstate(all="ignore"):
                adds_up = values[-1] != 0 and np.isclose(np.nansum(values[:-1]), values[-1], 1e-4)
            sums, others = sums + adds_up, others + (not adds_up and not np.isnan(values[-1]))
        if others > 2:
            break
    return bool(sums > max(1, others))
