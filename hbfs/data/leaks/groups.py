"""IDs that repeat, whose rows must stay on one side of a split."""

from collections.abc import Mapping, Sequence

import numpy as np

from hbfs.arrays import Indices
from hbfs.data import naming
from hbfs.data.leaks.autocorrelation import Sample, variance_between
from hbfs.data.parsing.column import Column, count_distinct

_FEWEST_GROUPS, _ENOUGH_GROUPS = 5, 7  # for five folds, and for five more inside those
_MANY_GROUPS, _FEW_ROWS = 20, 8
DECISIVE = 0.5  # of the target's variance, between groups
_SAMPLED_FEATURES = 8
EARLY_COLUMNS = 50  # of a wide table, where IDs stand unless they are last


def group_numbers(column: Column) -> Indices:
    """A row without an ID is a group of its own."""
    return np.unique(column.values, return_inverse=True, equal_nan=False)[1]


def repeating_ids(
    features: Mapping[int, Column],
    others: Mapping[int, Column],
    names: Sequence[str],
    sample: Sample,
) -> list[int]:
    """Columns that are named like IDs or behave like them, and have a value in several rows."""
    found = []
    for index, column in {**others, **features}.items():
        name = names[index]
        if index in others and naming.names_an_id(name):
            is_id = not naming.names_a_row(name)
        else:
            may_be_id = column.kind == "category" or index == 0 or _is_code(column, index)
            is_id = _names_subjects(column, name) or (may_be_id and _acts_as_id(column, sample))
        if is_id and 1 < column.distinct < len(column.present):
            found.append(index)
    return found


def best_grouping(ids: list[int], columns: Mapping[int, Column], sample: Sample) -> int | None:
    """Of those that can be split by, the one whose rows are most alike."""
    numbered = {i: group_numbers(columns[i]) for i in ids if columns[i].distinct >= _FEWEST_GROUPS}
    groupings = {i: groups for i, groups in numbered.items() if _can_be_split(groups, sample)}
    if len(groupings) < 2:
        return next(iter(groupings), None)
    likeness = {
        index: variance_between(sample.target, groups, sample.regression) + _alike(groups, sample)
        for index, groups in groupings.items()
    }
    best = max(likeness, key=lambda index: likeness[index])
    # Households keep their members whole too, and matter if they explain nearly as much.
    wider = [
        index
        for index in likeness
        if likeness[index] >= likeness[best] / 2 and _contains(groupings[index], groupings[best])
    ]
    return min(wider, key=lambda index: groupings[index].max(), default=best)


def _is_code(column: Column, index: int) -> bool:
    """Long numbers, or all those from 0 or 1 up."""
    if index >= EARLY_COLUMNS or not column.whole or not len(column.present):
        return False
    least = column.present.min()
    return bool(least >= 1000 or (least in (0, 1) and np.ptp(column.present) < column.distinct))


def _names_subjects(column: Column, name: str) -> bool:
    """A column `subject` may also hold a few school subjects, and `patient` yes or no."""
    if not naming.names_a_subject(name) or not (column.kind == "category" or column.whole):
        return False
    levels = [] if column.levels is None else column.levels[:_MANY_GROUPS].to_pylist()
    numbered = all(any(map(str.isdigit, str(level))) for level in levels)
    return column.distinct >= (_FEWEST_GROUPS if numbered else _MANY_GROUPS)


def _acts_as_id(column: Column, sample: Sample) -> bool:
    """Many values, each with much the same target, and rows that the features would recognise."""
    if column.kind != "category" and not column.whole:
        return False
    if not _MANY_GROUPS <= column.distinct <= 0.6 * len(column.present):
        return False
    groups = group_numbers(column)
    # What has only a few rows is an individual rather than a kind, so less is asked of it.
    share = variance_between(sample.target, groups, sample.regression)
    listed = column.kind == "category" or column.present.min() in (0, 1)
    if share < (DECISIVE if listed and len(groups) <= _FEW_ROWS * column.distinct else 0.9):
        return False
    if column.kind == "number":  # a measurement's close values have close targets; an ID's do not
        means = np.bincount(groups, sample.target) / np.bincount(groups)
        if variance_between(means, np.arange(len(means)) // 2) > 0.5:
            return False
    return _alike(groups, sample, column) >= 0.5


def _alike(groups: Indices, sample: Sample, besides: Column | None = None) -> float:
    """How much of a typical measurement's variance lies between the groups."""
    numbers = [one for one in sample.features if one.kind == "number" and one is not besides]
    shares = [variance_between(one.values, groups) for one in numbers[:_SAMPLED_FEATURES]]
    # What is the same throughout a group, such as a store's area, describes it and measures no row.
    shares = [share for share in shares if besides is None or share < 1 - 1e-9]
    return float(np.median(shares)) if shares else 0


def _can_be_split(groups: Indices, sample: Sample) -> bool:
    """Enough groups, none of them most of the table, and classes that other groups can teach."""
    sizes = np.bincount(groups)
    decisive = variance_between(sample.target, groups, sample.regression) >= DECISIVE
    needed = _FEWEST_GROUPS if decisive else _ENOUGH_GROUPS
    if len(sizes) < needed or 2 * sizes.max() > len(groups):
        return False
    if sample.regression:
        return True
    classes = np.unique(sample.target, return_inverse=True)[1]
    # Any one group of each class; a class is shared if it has a row in another.
    home = np.zeros(classes.max() + 1, dtype=np.intp)
    home[classes] = groups
    shared = np.bincount(classes, groups != home[classes]) > 0
    return bool(np.mean(shared[classes]) > 0.8)


def _contains(wide: Indices, narrow: Indices) -> bool:
    """Whether each narrow group lies within one wide group."""
    return count_distinct(narrow * (wide.max() + 1) + wide) == narrow.max() + 1
