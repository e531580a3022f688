"""Normal equations for many subsets of columns: all that ridge, least squares and LDA need."""

from typing import NamedTuple

import numpy as np

from hbfs.arrays import Floats, Indices, Masks
from hbfs.scoring.algebra import add, choose, dot, factor, fill, solve
from hbfs.scoring.jit import compiled_apart

_MOST_KNOWN = 2048  # columns whose cross-products are remembered


class Equations(NamedTuple):
    """An output's coefficients β solve (XᵀX + penalty) β = right, on a subset's columns.

    It scores a test row x as base + β · (x − origin). Tables have a row for each column.
    """

    train: Floats  # Xᵀ
    test: Floats
    feature: Indices
    right: Floats  # outputs by columns
    origin: Floats
    base: Floats
    known: Floats

    @classmethod
    def of(cls, train: Floats, test: Floats, feature: Indices, *outputs: Floats) -> "Equations":
        right, origin, base = (np.array(part, order="C") for part in outputs)
        remembered = len(feature) * (len(feature) <= _MOST_KNOWN)
        known = np.full((remembered, remembered), np.nan)
        return cls(train, test, feature, right, origin, base, known)

    def scores(
        self, masks: Masks, penalty: float, tolerance: float, leverages: Floats | None = None
    ) -> Floats:
        """(masks, outputs, test rows). `leverages` gets each row's x · (XᵀX + penalty)⁻¹ x."""
        scores = np.empty((len(masks), len(self.base), self.test.shape[1]))
        wanted = np.empty((0, 0)) if leverages is None else leverages
        _score(*self, float(penalty), tolerance, masks, scores, wanted)
        return scores


@compiled_apart
def _score(
    train: Floats,
    test: Floats,
    feature: Indices,
    right: Floats,
    origin: Floats,
    base: Floats,
    known: Floats,
    penalty: float,
    tolerance: float,
    masks: Masks,
    scores: Floats,
    leverages: Floats,
) -> None:
    rows, tested, outputs = train.shape[1], test.shape[1], len(base)
    chosen, widest = np.empty(len(feature), np.intp), 0
    for mask in masks:
        widest = max(widest, choose(mask, feature, chosen))
    most = min(widest, rows)
    root, small = np.empty((most + 2, widest)), np.empty((3, most + 2, most))
    pivots, order, unknown = np.zeros((3, most), np.intp), np.arange(most), np.empty((0, 0))
    work, shift = np.empty((3, widest)), np.empty(widest)
    for subset in range(len(masks)):
        size = choose(masks[subset], feature, chosen)
        # With more columns than rows, the penalty is added in the space that the rows span.
        deferred = penalty if size > rows else 0.0
        shift[:size] = penalty - deferred
        rank = factor(train, rows, chosen[:size], known, shift, tolerance, root, pivots[0])
        for stage in range(1, 3 if rank < size else 1):
            shift[:rank] = deferred * (stage - 1)
            factor(root, size, order[:rank], unknown, shift, 0.0, small[stage], pivots[stage])
        out = scores[subset]
        for case in range(outputs + (tested if len(leverages) else 0)):
            for i in range(size):
                column = chosen[i]
                value = right[case, column] if case < outputs else test[column, case - outputs]
                work[0, i] = work[2, i] = value
            if rank == size:
                solve(root, pivots[0], rank, size, work, 0)
            else:
                _solve_shortest(root, rank, size, small, pivots, work)
            if case >= outputs:
                leverages[subset, case - outputs] = dot(work, 0, work, 2, size)
                continue
            intercept = base[case]
            for i in range(size):
                intercept -= work[0, i] * origin[case, chosen[i]]
            fill(out, case, intercept, tested)
            for i in range(size):
                add(out, case, work[0, i], test, chosen[i], tested)


@compiled_apart
def _solve_shortest(
    root: Floats, rank: int, size: int, small: Floats, pivots: Indices, work: Floats
) -> None:
    """Of all solutions the shortest: with R the root, Rᵀ (RRᵀ + penalty)⁻¹ (RRᵀ)⁻¹ R · work[0]."""
    for step in range(rank):
        work[1, step] = dot(root, step, work, 0, size)
    for stage in range(1, 3):
        solve(small[stage], pivots[stage], rank, rank, work, 1)
    fill(work, 0, 0, size)
    for step in range(rank):
        add(work, 0, work[1, step], root, step, size)
