"""Greedy forward selection for ridge regression, as a pivoted Cholesky factorisation.

Taking a column in removes from all the others what it explains. The test rows ride along, so the
predictions of every prefix cost no further fit. A feature is a block of columns, taken as a whole.
"""

from typing import Any, NamedTuple

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.scoring.algebra import combine
from hbfs.scoring.jit import compiled_entry, compiled_step

SPENT = 1e-9  # a column with less than this left of its square adds nothing


class Products(NamedTuple):
    """All that least squares needs of a fold."""

    sums: Floats  # centred products of the columns, then the targets, then a constant
    test: Floats  # each column's test rows, centred


def forward(
    products: Products, penalties: Floats, widths: Indices, forced: int, steps: int, price: float
) -> tuple[Indices, Floats]:
    """The blocks in order of entry, and the test rows' predictions after each.

    The first `forced` blocks enter as they stand. For each degree of freedom, a block pays the
    share `price` of what is still unexplained.
    """
    sums, test = products
    count, starts = len(test), np.append(0, widths.cumsum())
    cross, total = sums[count:-1, :count].copy(), sums.diagonal()[count:-1].sum()
    # Row i of `blocks` is what remains of column i's products with its own block's columns.
    own = np.repeat(starts[:-1], widths)[:, None] + np.arange(widths.max())
    blocks = sums[np.arange(count)[:, None], np.minimum(own, count - 1)]
    blocks[own == np.arange(count)[:, None]] += penalties
    factor = np.empty((np.sort(widths)[-steps:].sum(), count + test.shape[1]))
    scratch = np.empty((widths.max(), widths.max() + len(cross)))
    free, shares = np.ones(len(widths), np.bool_), np.empty(len(factor))
    state = sums, test, factor, starts, free, shares, np.arange(len(factor))
    order, changes = np.empty(steps, np.intp), np.zeros((steps, len(cross), test.shape[1]))
    _forward(state, (blocks, cross, penalties, scratch), forced, price, total, order, changes)
    return order, changes.cumsum(axis=0)


@compiled_entry
def _forward(
    state: Any,
    remains: Any,
    forced: int,
    price: float,
    unexplained: float,
    order: Indices,
    changes: Floats,
) -> None:
    sums, test, factor, starts, free, shares, earlier = state
    blocks, cross, penalties, scratch = remains
    columns, rank = len(test), 0
    for step in range(len(order)):
        pick, best = step, -np.inf
        for block in range(len(free) if step >= forced else 0):
            start, stop, charge = starts[block], starts[block + 1], price * unexplained
            if not free[block]:
                continue
            if stop > start + 1:
                gain = _gain(blocks, cross, penalties, scratch, start, stop, charge)
            else:  # the same for a lone column, without the cost of a call
                left = max(blocks[start, 0], SPENT)
                gain = charge * (penalties[start] - left)
                for target in range(len(cross)):
                    gain += cross[target, start] * cross[target, start]
                gain /= left
            if gain > best:
                pick, best = block, gain
        order[step], free[pick] = pick, False
        for column in range(starts[pick], starts[pick + 1]):
            left = blocks[column, column - starts[pick]]
            if left <= SPENT:
                continue
            new, scale = factor[rank], 1 / np.sqrt(left)
            for row in range(rank):
                shares[row] = -factor[row, column]
            combine(factor, rank, 0.0, shares[:rank], factor, earlier[:rank])
            tested = new[columns:]
            for at in range(columns):
                new[at] = (new[at] + sums[column, at]) * scale
            for row in range(len(tested)):
                tested[row] = (tested[row] + test[column, row]) * scale
            rank += 1
            for target in range(len(cross)):
                effect = cross[target, column] * scale
                unexplained -= effect * effect
                for at in range(columns):
                    cross[target, at] -= effect * new[at]
                predicted = changes[step, target]
                for row in range(len(tested)):
                    predicted[row] += effect * tested[row]
            for block in range(len(free)):
                if free[block] or block == pick:
                    first, width = np.uintp(starts[block]), starts[block + 1] - starts[block]
                    for i in range(np.uintp(width)):
                        for j in range(i + np.uintp(1)):
                            blocks[first + i, j] -= new[first + i] * new[first + j]


@compiled_step
def _gain(
    blocks: Floats,
    cross: Floats,
    penalties: Floats,
    scratch: Floats,
    start: int,
    stop: int,
    price: float,
) -> float:
    """The fall in the penalised squared error if this block entered, less its price."""
    gain, width = 0.0, stop - start
    for i in range(width):
        for j in range(i + 1):
            left = blocks[start + i, j]
            for k in range(j):
                left -= scratch[i, k] * scratch[j, k]
            scratch[i, j] = left * scratch[j, j] if j < i else 1 / np.sqrt(max(left, SPENT))
        gain -= price * (1 - penalties[start + i] * scratch[i, i] * scratch[i, i])
        for target in range(len(cross)):
            left = cross[target, start + i]
            for k in range(i):
                left -= scratch[i, k] * scratch[k, width + target]
            scratch[i, width + target] = effect = left * scratch[i, i]
            gain += effect * effect
    return gain
