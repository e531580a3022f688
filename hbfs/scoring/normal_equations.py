"""Normal equations for many subsets of columns: all that ridge, least squares and LDA need."""

from typing import NamedTuple

import numpy as np

from hbfs.arrays import Floats, Indices, Masks
from hbfs.scoring.algebra import choose, combine, dot, factor, solve
from hbfs.scoring.jit import compiled_apart, compiled_step

_MOST_KNOWN = 2048  # columns whose cross-products are remembered
_NO_LEVERAGES = np.empty((0, 0))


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
        if not (varies := train.any(axis=1)).all():  # the others' coefficients are 0
            train, test, feature = train[varies], test[varies], feature[varies]
            right, origin = right.compress(varies, axis=1), origin.compress(varies, axis=1)
        remembered = len(feature) * (len(feature) <= _MOST_KNOWN)
        known = np.full((remembered, remembered), np.nan)
        return cls(train, test, feature, right, origin, base, known)

    def scores(
        self,
        masks: Masks,
        penalty: float,
        tolerance: float,
        leverages: Floats = _NO_LEVERAGES,
        together: bool = False,
    ) -> Floats:
        """(masks, outputs, test rows). `leverages` gets each row's x · (XᵀX + penalty)⁻¹ x.

        Found `together`, leverages come several times sooner, and differ in their last bits.
        """
        scores = np.empty((len(masks), len(self.base), self.test.shape[1]))
        _score(*self, float(penalty), tolerance, masks, scores, leverages, together)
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
    together: bool,
) -> None:
    rows, tested, outputs = train.shape[1], test.shape[1], len(base)
    chosen, widest = np.empty(len(feature), np.intp), 0
    for mask in masks:
        widest = max(widest, choose(mask, feature, chosen))
    most = min(widest, rows)
    root, order = np.empty((widest + 1, most + 2)), np.empty(widest, np.intp)
    work, shift, steps = np.empty((3, widest)), np.empty(widest), np.arange(most)
    solved = np.empty((most if together else 0, tested))
    for subset in range(len(masks)):
        size = choose(masks[subset], feature, chosen)
        # With more columns than rows, the penalty is added in the space that the rows span.
        deferred, columns = penalty if size > rows else 0.0, chosen[:size]
        for i in range(size):
            shift[i] = penalty - deferred
        rank = factor(train, rows, columns, known, shift, tolerance, root, order)
        if rank < size:
            span, roots, orders, ranks = _factor_span(root, order, rank, size, deferred)
        elif together:
            _leverages(root, order, steps[:size], test, chosen, solved, leverages[subset])
        out, one_by_one = scores[subset], len(leverages) > 0 and (rank < size or not together)
        for case in range(outputs + (tested if one_by_one else 0)):
            for i in range(size):
                column = np.uintp(chosen[i])
                value = right[case, column] if case < outputs else test[column, case - outputs]
                work[0, i] = work[2, i] = value
            if rank == size:
                solve(root, order, rank, size, work, 0)
            else:  # the shortest solution is Sᵀ (SSᵀ + penalty)⁻¹ (SSᵀ)⁻¹ S · right
                for step in range(rank):
                    work[1, step] = dot(span, step, work, 0, size)
                for stage in range(2):
                    solve(roots[stage], orders[stage], ranks[stage], rank, work, 1)
                combine(work, 0, 0.0, work[1], span, steps[:rank])
            if case >= outputs:
                leverages[subset, case - outputs] = dot(work, 0, work, 2, size)
                continue
            intercept = base[case]
            for i in range(size):
                intercept -= work[0, i] * origin[case, np.uintp(chosen[i])]
            combine(out, case, intercept, work[0], test, columns)


@compiled_step
def _leverages(
    root: Floats,
    order: Indices,
    steps: Indices,
    test: Floats,
    chosen: Indices,
    solved: Floats,
    out: Floats,
) -> None:
    """|root⁻¹ x|² of every test row x at once, by forward substitution."""
    for row in range(len(out)):
        out[row] = 0
    for step in steps:
        own, column = root[order[step]], test[chosen[order[step]]]
        combine(solved, step, 0.0, own, solved, steps[:step])
        scale, new = 1 / own[step], solved[step]
        for row in range(len(out)):
            new[row] = (column[row] - new[row]) * scale
            out[row] += new[row] * new[row]


@compiled_apart
def _factor_span(root: Floats, order: Indices, rank: int, size: int, penalty: float) -> tuple:
    """S, which is the root transposed; and the factors of SSᵀ and of SSᵀ + penalty."""
    span, known = np.zeros((rank, size)), np.full((rank, rank), np.nan)
    for place in range(size):
        for step in range(min(place + 1, rank)):
            span[step, order[place]] = root[order[place], step]
    roots, orders = np.empty((2, rank + 1, rank + 2)), np.empty((2, rank), np.intp)
    ranks, steps = np.empty(2, np.intp), np.arange(rank)
    for stage in range(2):
        shift = np.full(rank, stage * penalty)
        ranks[stage] = factor(span, size, steps, known, shift, 0.0, roots[stage], orders[stage])
    return span, roots, orders, ranks
