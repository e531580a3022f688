"""scikit-learn's LinearRegression, Ridge and RidgeClassifier, and a ridge that tunes itself."""

from typing import NamedTuple

import numpy as np

from hbfs.arrays import Floats, Indices, Masks
from hbfs.scoring.algebra import factor
from hbfs.scoring.foldwise import Foldwise, by_column, centre_of
from hbfs.scoring.jit import compiled_entry
from hbfs.scoring.measures import DECISIONS
from hbfs.scoring.normal_equations import Equations
from hbfs.scoring.samples import Sample

_TOLERANCE = 1e-12  # of a column's variance: with less that is its own, it repeats the others
_PENALTIES = (0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0, 10_000.0)
_TUNING_ROWS = 1000


class Learnt(NamedTuple):
    equations: Equations
    # For scoring training rows as if each had been left out:
    own: Equations
    targets: Floats  # outputs by rows
    weights: Floats
    total: float  # of all the training rows' weights
    wide: Sample | None  # kept where a subset may have far more columns than there are rows


class Ridge(Foldwise):
    """Classes are fitted as ±1. If robust, leaving one out chooses each subset's penalty."""

    class_methods = (DECISIONS,)
    penalty = 1.0

    def learn(self, sample: Sample) -> Learnt:
        train, test, feature, _, weights, classes, _ = sample
        outputs = np.ascontiguousarray((2 * sample.outputs - 1 if classes else sample.outputs).T)
        centre, base = centre_of(train, weights), centre_of(outputs, weights)
        table = by_column(train - centre)
        step = -(-len(train) // _TUNING_ROWS) if self.robust else 1
        own = table[:, :: step if self.robust or self.leave_out else len(train)].copy()
        right = np.array([(table * (gaps * weights)).sum(axis=1) for gaps in (outputs - base).T])
        table *= np.sqrt(weights)
        tables = table, by_column(test - centre), feature
        equations = Equations.of(*tables, right, np.zeros_like(right), base)
        own_equations = equations._replace(test=own[table.any(axis=1)])
        some = outputs.T[:, ::step], weights[::step]
        wide = sample if self.robust and len(feature) > _wide_from(sample) else None
        return Learnt(equations, own_equations, *some, float(weights.sum()), wide)

    def leaves_out_itself(self) -> bool:
        # A penalty that was tuned on all rows would have seen the row that is left out.
        return self.penalty > 0 and not self.robust

    def scores(self, learnt: Learnt, masks: Masks) -> Floats:
        if learnt.wide and len(masks):
            return np.concatenate([self._tuned_alone(learnt, learnt.wide, m) for m in masks])
        if self.robust:
            return _tuned(learnt, masks)
        if self.leave_out and self.leaves_out_itself():
            return learnt.targets - _left_out_residuals(learnt, masks, self.penalty, tuning=False)
        return learnt.equations.scores(masks, self.penalty, _TOLERANCE)

    def _tuned_alone(self, learnt: Learnt, sample: Sample, mask: Masks) -> Floats:
        if np.count_nonzero(mask[sample.feature]) <= _wide_from(sample):
            return _tuned(learnt, mask[None])
        return _tuned(self.learn(_rotated(sample, mask)), np.ones((1, 1), np.bool_))


class LeastSquares(Ridge):
    """Where many fits are equally good, the one with the shortest coefficients."""

    penalty = 0.0


def _left_out_residuals(learnt: Learnt, masks: Masks, penalty: float, tuning: bool) -> Floats:
    """A row's residual over one less its leverage (Allen 1974)."""
    leverages = np.empty((len(masks), len(learnt.weights)))
    fitted = learnt.own.scores(masks, penalty, _TOLERANCE, leverages, together=tuning)
    rest = 1 - learnt.weights * (leverages + 1 / learnt.total)
    return (learnt.targets - fitted) / np.maximum(rest, 1e-15)[:, None]


def _tuned(learnt: Learnt, masks: Masks) -> Floats:
    residuals = (_left_out_residuals(learnt, masks, each, tuning=True) for each in _PENALTIES)
    losses = [(np.square(each) * learnt.weights).sum(axis=(1, 2)) for each in residuals]
    best, equations = np.argmin(losses, axis=0), learnt.equations
    scores = np.empty((len(masks), len(equations.base), equations.test.shape[1]))
    for place in np.unique(best):
        here = best == place
        scores[here] = equations.scores(masks[here], _PENALTIES[place], _TOLERANCE)
    return scores


def _wide_from(sample: Sample) -> int:
    return len(sample.train) + len(sample.test)


def _rotated(sample: Sample, mask: Masks) -> Sample:
    """The subset as one feature, with at most a column for each row. A ridge fits it alike."""
    table = np.vstack([part.compress(mask[sample.feature], axis=1) for part in sample[:2]])
    rows, known = len(table), len(sample.train)
    root = np.zeros((rows + 1, rows + 2))
    rank = _factor_rows(table, np.arange(rows), np.zeros(rows), root, np.empty(rows, np.intp))
    train, test = root[:known, :rank], root[known:rows, :rank]
    return sample._replace(train=train, test=test, feature=np.zeros(rank, np.intp))


@compiled_entry
def _factor_rows(table: Floats, rows: Indices, shift: Floats, root: Floats, order: Indices) -> int:
    return factor(table, table.shape[1], rows, table[:0], shift, _TOLERANCE, root, order)
