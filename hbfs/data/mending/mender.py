"""Mends the values that would mislead a model, and says what it changed."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hbfs.arrays import Floats, Masks
from hbfs.data.mending.gap_marks import gap_marks
from hbfs.data.mending.outliers import MANY_COLUMNS, usual_range
from hbfs.data.mending.stray_labels import stray_labels, without_strays
from hbfs.data.options import ALL
from hbfs.data.parsing.column import Column
from hbfs.data.roles.screening import resembles_id
from hbfs.data.table import Table
from hbfs.messages import counted, listed, named, quoted

_OVERRIDE = "Pass --as-is with a column to keep its values."
_CHANCE, _FEWEST_ALIKE = 1e-3, 3
_TARGET_LEEWAY = 2  # to lose a row is worse than to cap a value


@dataclass(frozen=True)
class Extremes:
    """One column's marks for a gap, and the limits beyond which a value is an outlier."""

    marks: tuple[float, ...] = ()
    low: float = -np.inf  # the least and greatest value that is no outlier
    high: float = np.inf

    def outlying(self, values: Floats) -> Masks:
        return ((values < self.low) | (values > self.high)) & ~np.isin(values, self.marks)

    def mended(self, column: Column, cap: bool = True) -> Column:
        """Marks become gaps, and outliers the nearest usual value or, without `cap`, gaps too."""
        values = np.where(np.isin(column.values, self.marks), np.nan, column.values)
        capped = np.clip(values, self.low, self.high)
        return replace(column, values=capped if cap else np.where(capped == values, values, np.nan))


class Mender:
    """Learns from one table's columns, so that a test file's can be mended alike."""

    def __init__(self, columns: Mapping[int, Column], table: Table, as_is: Sequence[str]) -> None:
        self.names = table.names
        everything = any(name.casefold() == ALL and name not in table.names for name in as_is)
        self.as_is = set(columns) if everything else table.find_all(as_is)
        self.notes: list[str] = []
        numbers = {
            i: one for i, one in columns.items() if one.kind != "category" and i not in self.as_is
        }
        self.numbers = numbers
        self.found = {index: Extremes(marks) for index, marks in gap_marks(numbers).items()}
        self.marks = sorted({mark for found in self.found.values() for mark in found.marks})
        if self.found:
            shown = {_label(columns[i], mark) for i in self.found for mark in self.found[i].marks}
            cells = sum(np.isin(columns[i].values, self.found[i].marks).sum() for i in self.found)
            self.notes.append(
                f"Read {listed(sorted(shown))} as a mark for a gap, in "
                f"{counted(cells, 'cell')} of {self._named(self.found)}. {_OVERRIDE}"
            )

    def mend(self, index: int, column: Column) -> Column:
        return self.found[index].mended(column) if index in self.found else column

    def without_marks(self, index: int, column: Column) -> Column:
        """Outliers stay, since capping a time would cost the order of the latest rows."""
        return Extremes(self.found.get(index, Extremes()).marks).mended(column)

    def mend_all(self, columns: Mapping[int, Column]) -> dict[int, Column]:
        return {index: self.mend(index, column) for index, column in columns.items()}

    def mend_test_rows(self, index: int, column: Column, known: int, cap: bool = True) -> Column:
        """The rows after the first `known`, where any column may have the table's gap marks."""
        if (
            column.kind == "category"
            or index in self.as_is
            or np.isnan(column.values[:known]).all()
        ):
            return column
        low, high = np.nanmin(column.values[:known]), np.nanmax(column.values[:known])
        found = self.found.get(index, Extremes())
        apart = [
            mark
            for mark in self.marks
            if mark < 0 <= low or max(low - mark, mark - high) > high - low
        ]
        own = gap_marks({index: column}).get(index, ())
        apart += [mark for mark in own if not low <= mark <= high]
        return replace(found, marks=(*found.marks, *apart)).mended(column, cap)

    def target(
        self, index: int, column: Column, place: Callable[[int], str], cap: bool = False
    ) -> Column:
        """Marks, outliers and labels that are no class become gaps; with `cap`, only marks."""
        column = self.mend(index, column)
        if index in self.as_is:
            return column
        usual = column.kind == "number" and usual_range(column.present, _TARGET_LEEWAY)
        if usual and not self._is_explained(index, column, Extremes((), *usual)):
            found = self._limit(index, usual)
            far = np.flatnonzero(found.outlying(column.values))
            self.notes.append(
                f"The target has {counted(len(far), 'value')} far beyond all others, such as "
                f"{column.values[far[0]]:.10g} in {place(far[0])}. Such rows are "
                f"{'given the nearest usual value' if cap else 'left out'}. {_OVERRIDE}"
            )
            column = found.mended(column, cap)
        return self.labels(index, column, place, keep_rows=cap)

    def labels(
        self, index: int, column: Column, place: Callable[[int], str], keep_rows: bool = False
    ) -> Column:
        """A mistyped label becomes the one meant. Unless `keep_rows`, a non-class becomes a gap."""
        strays = {} if index in self.as_is else stray_labels(column)
        strays = {
            one: meant for one, meant in strays.items() if not (keep_rows and np.isnan(meant))
        }
        for stray, meant in strays.items():
            rows = np.flatnonzero(column.values == stray)
            more = f" and {len(rows) - 1:,} more" if len(rows) > 1 else ""
            fate = (
                "no class, and left out" if np.isnan(meant) else f"read as {_label(column, meant)}"
            )
            self.notes.append(
                f"The target's label {_label(column, stray)} ({place(rows[0])}{more}) is {fate}. "
                "Pass --as-is with the target to make it a class."
            )
        return without_strays(column, strays) if strays else column

    def find_outliers(
        self, features: Mapping[int, Column], target: Floats, regression: bool
    ) -> None:
        """From now on, `mend` caps them."""
        counts, classes = {}, _outlying(target) if regression else target
        for index, column in features.items():
            if column.kind == "category" or index in self.as_is:
                continue
            leeway = max(1, len(features) / MANY_COLUMNS)
            if index == 0 and resembles_id(column, first=True):
                leeway *= 10  # IDs are handed out in ranges that lie far apart
            if usual := usual_range(column.present, leeway):
                far = Extremes((), *usual).outlying(column.values)
                if not _singles_out(classes, far):
                    self._limit(index, usual)
                    counts[index] = int(far.sum())
        if counts:
            self.notes.append(
                f"Capped {counted(sum(counts.values()), 'outlier')} in {self._named(counts)}, "
                f"far beyond all other values, at the nearest of those. {_OVERRIDE}"
            )

    def _is_explained(self, index: int, target: Column, found: Extremes) -> bool:
        """Whether the target's huge values are a feature's too, as warehouses' are among flats."""
        far = found.outlying(target.values)
        others = (self.mend(i, one).values for i, one in self.numbers.items() if i != index)
        return len(np.unique(target.values[far])) >= _FEWEST_ALIKE and any(
            _singles_out(_outlying(values), far) for values in others
        )

    def _limit(self, index: int, usual: tuple[float, float]) -> Extremes:
        self.found[index] = Extremes(self.found.get(index, Extremes()).marks, *usual)
        return self.found[index]

    def _named(self, indices: Collection[int]) -> str:
        return named(self.names[index] for index in sorted(indices))


def _label(column: Column, value: float) -> str:
    if column.kind == "date":
        return quoted(np.datetime64(int(value), "D"))
    return quoted(f"{value:.10g}" if column.levels is None else column.levels[int(value)].as_py())


def _outlying(values: Floats) -> Masks:
    return Extremes((), *usual_range(values[~np.isnan(values)]) or ()).outlying(values)


def _singles_out(classes: Floats | Masks, rows: Masks) -> bool:
    """Whether the rows share a rare class, so that their huge values are real and tell it."""
    labels, counts = np.unique(classes[rows], return_counts=True)
    share = np.mean(classes == labels[counts.argmax()])
    alike = counts.max() >= max(_FEWEST_ALIKE, 0.8 * counts.sum())
    return bool(alike and share < 0.25 and share ** counts.max() < _CHANCE)
