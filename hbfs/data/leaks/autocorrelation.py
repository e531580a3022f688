"""Whether rows, taken in some order, depend on the rows before them.

If both the target and a feature wander, a model can tell from the feature when a row arose, and
copy the target of the rows around it. A random split then rewards features that predict nothing.
All measures are correlations of ranks between each row and the next.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hbfs.arrays import Floats, Indices, Masks
from hbfs.data.parsing.column import Column, count_distinct

FEWEST_ROWS = 30
_STRETCHES, _STRETCH = 10, 500  # of a long table, only these rows are looked at
_MOST_CLASSES, _KNOTS, _PREDICTORS = 10, 5, 5
_ERRORS = 4  # standard errors that a correlation must exceed
SLIGHT, CLEAR, PERSISTENT, STRONG = 0.2, 0.4, 0.6, 0.8  # degrees of correlation
_WALK = 0.85  # a column so like its previous row is all but a random walk


@dataclass(frozen=True)
class Sample:
    """A table's target and a sample of its features."""

    target: Floats
    regression: bool
    features: Sequence[Column]
    blocks: Sequence[Floats]  # columns whose equal values may stand together, as a store's rows do


class OrderedRows:
    """A sample with its rows in one order."""

    def __init__(self, sample: Sample, order: Indices) -> None:
        self.regression = sample.regression
        self.changes = int(np.count_nonzero(np.diff(sample.target[order])))
        self.classes = 0 if self.regression else len(np.unique(sample.target[order]))
        if len(order) > _STRETCHES * _STRETCH:
            starts = np.linspace(0, len(order) - _STRETCH, _STRETCHES).astype(np.intp)
            order = order[(starts[:, None] + np.arange(_STRETCH)).ravel()]
        numbers = [one.values[order] for one in sample.features if one.kind != "category"]
        table = np.column_stack([sample.target[order], *numbers])
        # Adjacent copies would pass for a series. They are dealt with in copies.py.
        filled = np.nan_to_num(table)
        fresh = np.append(True, (filled[1:] != filled[:-1]).any(axis=1)) | (not numbers)
        self.rows, self.target, self.features = order[fresh], table[fresh, 0], table[fresh, 1:]
        self.blocks = _finest_blocks([one[self.rows] for one in sample.blocks], len(self.rows))
        self.outcome = _ranks(self.target)[:, None] if self.regression else _indicators(self.target)

    @property
    def sorted_by_target(self) -> bool:
        return _is_sorted(self.target) if self.regression else self.changes < self.classes

    def autocorrelation(self, apart_from: Floats | None = None) -> float:
        """Of the target, less any smooth effect of the column given; 0 if it may be chance."""
        trend = _basis(apart_from[self.rows]) if apart_from is not None else None
        return self._beyond_chance(_lagged(self._residuals(self.outcome, trend), pooled=True)[0])

    def is_series(self, dated: bool = True) -> bool:
        """Whether features wander, and the target with them. Unless `dated`, more is asked."""
        if len(self.rows) < FEWEST_ROWS or not self.features.shape[1]:
            return False
        ranks = np.column_stack([_ranks(values) for values in self.features.T])
        least = max(PERSISTENT, (_ERRORS - 0.5) / np.sqrt(len(ranks)))
        moving = np.array([_moves(values) for values in self.features.T])
        if not (_lagged(ranks)[moving] >= least).any():
            return False
        if self.regression and self.sorted_by_target:  # as a running total is, too
            raw = np.where(np.isnan(self.features), 0, self.features)[:, moving]
            wander = _lagged(self._residuals(raw / abs(raw).max(axis=0), _basis(self.target)))
            return bool((wander >= STRONG).sum() >= max(2, len(wander) / 2))
        # A table that was sorted by a feature has alike neighbours too, but only through that one.
        keys = np.array([_is_sorted(values) for values in self.features.T])
        trend = _basis(ranks[:, keys.argmax()]) if keys.any() else np.empty((len(ranks), 0))
        known = trend if self.regression else np.column_stack([trend, self.outcome])
        if not self.regression and keys.any():
            known = np.column_stack([known, *(trend.T * self.outcome[:, 0])])
        if not (moving := moving & ~keys).any():
            return False
        wander = _lagged(self._residuals(ranks[:, moving], known))
        if not dated:
            wander[(wander < _WALK) & _jumps(ranks[:, moving])] = 0
        if not self.regression and self.changes < 2 * self.classes:  # sorted, perhaps in two parts
            return bool(np.median(wander) >= least and wander.max() >= _WALK)
        if wander.max() < least:
            return False
        outcome = self._residuals(self.outcome, trend)
        alike = self._beyond_chance(_lagged(outcome, pooled=True)[0])
        if alike >= (SLIGHT if np.median(wander) >= least else STRONG):
            return True
        # Durbin and Watson's test: is the correlation more than the best features explain?
        strength = abs(outcome.T @ (ranks - ranks.mean(axis=0))).max(axis=0)
        best = ranks[:, np.argsort(-strength, kind="stable")[:_PREDICTORS]]
        unexplained = _lagged(self._residuals(outcome, best), pooled=True)[0]
        return self._beyond_chance(unexplained) >= CLEAR

    def _beyond_chance(self, correlation: float) -> float:
        errors = correlation * np.sqrt(len(self.rows))
        # Two rows of a rare class that happen to be neighbours prove nothing.
        seen = self.regression or self.outcome.sum(axis=0)[1:].sum() * correlation >= _ERRORS
        return (
            float(correlation) if seen and (errors >= _ERRORS or correlation >= PERSISTENT) else 0
        )

    def _residuals(self, values: Floats, predictors: Floats | None) -> Floats:
        """What neither the blocks nor a linear fit explain."""
        left = centred(values, self.blocks)
        if predictors is not None and predictors.shape[1]:
            predictors = centred(predictors, self.blocks)
            left = left - predictors @ np.linalg.lstsq(predictors, left, rcond=1e-9)[0]
        return left * (abs(left).max(axis=0) > 1e-9)  # rounding errors have patterns of their own


def centred(values: Floats, groups: Indices) -> Floats:
    """Each column less its mean in the row's group."""
    sizes = np.maximum(np.bincount(groups), 1)
    means = np.column_stack([np.bincount(groups, column) / sizes for column in values.T])
    return values - means[groups]


def variance_between(values: Floats, groups: Indices, numbers: bool = True) -> float:
    """The share of a column's variance that lies between groups, beyond what chance puts there."""
    table = _ranks(values)[:, None] if numbers else _indicators(values)
    total, free = table.var(axis=0, ddof=1).sum(), len(groups) - count_distinct(groups)
    return float(1 - (centred(table, groups) ** 2).sum() / free / total) if total and free else 0


def bends_removed(values: Floats, along: Indices) -> Floats:
    """A column's ranks, less the parabola that fits them best."""
    ranks = _ranks(values)
    return ranks - np.polynomial.Polynomial.fit(along, ranks, 2)(along)


def _ranks(values: Floats) -> Floats:
    """Between 0 and 1; ties share theirs, and a gap takes the middle."""
    present = ~np.isnan(values)
    _, places, counts = np.unique(values[present], return_inverse=True, return_counts=True)
    ranks = np.full(len(values), 0.5)
    ranks[present] = (2 * counts.cumsum() - counts)[places] / max(2 * len(places), 1)
    return ranks


def _indicators(classes: Floats) -> Floats:
    """A column for each of the commonest classes, the commonest first."""
    labels, counts = np.unique(classes, return_counts=True)
    return (classes[:, None] == labels[np.argsort(-counts, kind="stable")[:_MOST_CLASSES]]) * 1.0


def _lagged(table: Floats, pooled: bool = False) -> Floats:
    """Each column's correlation with its previous row, or that of all columns together."""
    table = table - table.mean(axis=0)
    products, squares = (table[1:] * table[:-1]).sum(axis=0), (table**2).sum(axis=0)
    if pooled:
        products, squares = products.sum(keepdims=True), squares.sum(keepdims=True)
    return products / np.where(squares > 0, squares, 1)


def _basis(values: Floats) -> Floats:
    """Columns whose sums are the broken lines in the values' ranks."""
    return np.maximum(_ranks(values)[:, None] - np.arange(_KNOTS) / _KNOTS, 0)


def _is_sorted(values: Floats) -> bool:
    """Rising or falling, though perhaps starting afresh now and then."""
    present = values[~np.isnan(values)]
    rises, falls = (present[1:] > present[:-1]).sum(), (present[1:] < present[:-1]).sum()
    return bool(max(rises, falls) > _KNOTS and min(rises, falls) <= 0.03 * max(rises, falls))


def _moves(values: Floats) -> bool:
    """Unlike the settings of an experiment, which stand still or go round in a fixed cycle."""
    present = values[~np.isnan(values)]
    levels, codes = np.unique(present, return_inverse=True)
    moves = np.diff(codes)[np.diff(codes) != 0]
    if 2 * len(moves) < len(present) or len(present) < 10:
        # A coarse reading stands still too, but then creeps up or down by one level.
        ups, downs = (moves == 1).sum(), (moves == -1).sum()
        creeps = ups + downs >= 0.8 * len(moves) and min(ups, downs) >= max(5, 0.2 * len(moves))
        return bool(creeps and len(levels) >= _KNOTS)
    steps = count_distinct(codes[1:] * len(levels) + codes[:-1])
    return 2 * len(levels) > len(present) or (len(levels) > _KNOTS and steps > 1.3 * len(levels))


def _jumps(ranks: Floats) -> Masks:
    """Whether a column stays put and then leaps, as in a table that was gathered batch by batch."""
    steps = abs(np.diff(ranks, axis=0))
    return np.median(steps, axis=0) < 0.45 * np.sqrt((steps**2).mean(axis=0))


def _finest_blocks(columns: Sequence[Floats], rows: int) -> Indices:
    """Numbers the runs of the column that has most, among those whose equal values are adjacent."""
    finest = np.zeros(rows, dtype=np.intp)
    for column in map(np.nan_to_num, columns):
        runs = np.append(0, np.cumsum(column[1:] != column[:-1]))
        if finest[-1] < runs[-1] <= rows / 2 and runs[-1] < 1.1 * len(np.unique(column)):
            finest = runs
    return finest
