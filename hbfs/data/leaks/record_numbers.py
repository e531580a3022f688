"""Columns that number the records, and so predict nothing about new ones."""

from collections.abc import Mapping, Sequence

import numpy as np

from hbfs.arrays import Floats
from hbfs.data import naming
from hbfs.data.leaks.giveaways import gives_away
from hbfs.data.leaks.groups import EARLY_COLUMNS
from hbfs.data.leaks.time_columns import is_monotone
from hbfs.data.parsing.column import Column
from hbfs.data.roles import screening


def record_reasons(
    features: Mapping[int, Column], names: Sequence[str], target: Floats, regression: bool
) -> dict[int, str]:
    """Why each column that numbers the records must not be a feature."""
    places = sorted(features)
    reasons = {
        index: _record_reason(features[index], names[index], index == 0, target, regression)
        for index in places[:EARLY_COLUMNS] + places[EARLY_COLUMNS:][-EARLY_COLUMNS:]
    }
    return {index: reason for index, reason in reasons.items() if reason}


def _record_reason(column: Column, name: str, first: bool, target: Floats, regression: bool) -> str:
    present = column.present
    if len(present) < 20 or not (column.whole or column.kind == "date"):
        return ""
    steps = np.diff(present)
    counts_up = max((steps > 0).mean(), (steps < 0).mean()) >= 0.95
    if column.kind == "date":
        suspect = is_monotone(present)
    elif naming.names_a_record(name) and column.distinct >= 0.9 * len(present):
        return "a record number"
    elif naming.names_a_measure(name):
        return ""
    else:
        suspect = counts_up or screening.resembles_id(column, first) or _is_gapless(column)
    if suspect and gives_away(column.values, target, regression):
        return (
            f"a record {'date' if column.kind == 'date' else 'number'} that gives the target away"
        )
    return ""


def _is_gapless(column: Column) -> bool:
    """Numbers handed out one by one, in a few ranges."""
    steps = np.diff(np.sort(column.present))
    return bool(np.mean(steps == 1) >= 0.9)
