"""Whether the target holds classes or amounts."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hbfs.data.leaks.autocorrelation import bends_removed, variance_between
from hbfs.data.naming import (
    names_a_count,
    names_an_amount,
    names_classes,
    names_kinds,
)
from hbfs.data.parsing.column import Column
from hbfs.errors import HbfsError
from hbfs.messages import counted, quoted

_MOST_NUMBERED_CLASSES, _MOST_FRACTIONAL_CLASSES = 20, 5
_SAMPLED_FEATURES = 30


def decide_task(
    column: Column, name: str, task: str | None, features: Iterable[Column] = ()
) -> tuple[bool, str]:
    """Whether it is a regression, and a phrase that says so."""
    if column.distinct < 2:
        value = quoted(target_values(column, regression=False)[0])
        raise HbfsError(
            f"The target {quoted(name)} has only one class, {value}, so there is nothing to "
            "predict. Choose another column with --target."
        )
    if column.kind == "category" and task == "regression":
        raise HbfsError(
            f"The target {quoted(name)} holds labels, and a regression needs numbers. "
            "If they are numbers, pass --numeric with the column."
        )
    classes = counted(column.distinct, "class", "classes")
    if column.kind == "category" or task == "classification":
        if column.distinct > max(2, 0.8 * len(column.values)):
            raise HbfsError(
                f"The target {quoted(name)} has {classes} in {len(column.values):,} rows, too "
                "few of each to learn from. Choose another column with --target."
            )
        return False, f"classification, {classes}"
    if task == "regression":
        return True, "regression"
    if is_coded(column) and _holds_counts(column, name, features):
        return True, "regression, as it holds counts (--task classification reads them as classes)"
    named_classes = names_classes(name) and _is_compact(column)
    if named_classes or (is_coded(column) and (column.distinct == 2 or not names_an_amount(name))):
        doubtful = column.distinct > 2 and not named_classes
        other = " (--task regression reads them as amounts)" if doubtful else ""
        return False, f"classification, {classes}{other}"
    return True, (
        f"regression, as it has {column.distinct:,} different numbers "
        "(--task classification reads them as classes)"
    )


def target_values(column: Column, regression: bool) -> NDArray[Any]:
    """Labels as the source has them; whole numbers as integers."""
    values: NDArray[Any] = column.values
    if column.levels is not None:
        levels = column.levels.to_pylist()
        used, places = np.unique(values, return_inverse=True)
        labels = [levels[int(code)] for code in used]
        short = max(len(str(level)) for level in levels) <= 64  # NumPy pads all to the longest
        values = np.array(labels, dtype=None if short else object)[places]
    if not regression and values.dtype.kind == "f" and (abs(values) < 2**53).all():
        return values if (values % 1).any() else values.astype(np.int64)
    return values


def is_coded(column: Column) -> bool:
    """Whether numbers stand for classes: a few that repeat, or 1 to n in even shares."""
    values, counts = np.unique(column.present, return_counts=True)
    if len(values) <= 2:
        return True
    if 2 * len(values) > counts.sum():
        return False
    if not column.whole:
        return len(values) <= _MOST_FRACTIONAL_CLASSES
    numbered = values[0] in (0, 1) and values[-1] - values[0] + 1 == len(values)
    return len(values) <= _MOST_NUMBERED_CLASSES or (numbered and 2 * counts.min() >= counts.max())


def _is_compact(column: Column) -> bool:
    """Whole numbers that repeat and leave few gaps in their range."""
    repeats = 2 * column.distinct <= len(column.values)
    return column.whole and repeats and bool(np.ptp(column.values) < 2 * column.distinct)


def _holds_counts(column: Column, name: str, features: Iterable[Column]) -> bool:
    """Whether a few whole numbers count something: by name, or since they thin out as counts do."""
    values, counts = np.unique(column.present, return_counts=True)
    if not column.whole or len(values) < 3 or values[0] < 0 or names_kinds(name):
        return False
    if names_a_count(name):
        return True
    # Ratings, as of 3 to 8, thin out too; but they have few values and do not start at 0.
    if len(values) < (5 if values[0] == 0 else 8) or np.median(np.diff(values)) > 1:
        return False
    peak = int(counts[1:].argmax()) + 1  # zeros may be in excess
    away = np.concatenate([np.diff(counts[peak:]), -np.diff(counts[1 : peak + 1])])
    noise = np.sqrt(np.concatenate([counts[peak + 1 :], counts[1:peak]]))
    thins = counts[-1] <= (0.05 if len(values) < 8 else 0.2) * counts.max()
    return bool(thins and (away <= 3 * noise).all()) and not _is_unordered(column, features)


def _is_unordered(column: Column, features: Iterable[Column]) -> bool:
    """Whether the features tell the values apart in no smooth way, as if they were mere names."""
    codes = np.unique(column.values, return_inverse=True)[1]
    numbers = islice((one for one in features if one.kind == "number"), _SAMPLED_FEATURES)
    shares = (variance_between(bends_removed(one.values, codes), codes) for one in numbers)
    return any(share > max(0.1, 4 * codes.max() / len(codes)) for share in shares)
