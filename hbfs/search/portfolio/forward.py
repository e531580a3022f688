"""Greedy forward selection for ridge regression, as a pivoted Cholesky factorisation.

Taking a column in removes from all the others what it explains. The test rows ride along, so the
predictions of every prefix cost no further fit. A feature is a block of columns, taken as a whole.
"""

from typing import Any, NamedTuple

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.scoring.jit import compiled

SPENT = 1e-9  # a column with less than this left of its square adds nothing


class Products(NamedTuple):
    """All that least squares needs of a fold."""

    columns: Floats  # each column's products with all columns, and then its test rows
    cross: Floats  # each target's products with the columns
    total: float  # the targets' sum of squares


def forward(
    products: Products, penalties: Floats, widths: Indices, forced: int, steps: int, price: float
) -> tuple[Indices, Floats]:
    """The blocks in order of entry, and the test rows' predictions after each.

    The first `forced` blocks enter as they stand. For each degree of freedom, a block pays the
    share `price` of what is still unexplained.
    """
    columns, cross, total = products
    starts = np.append(0, widths.cumsum())
    # Row i of `blocks` is what remains of column i's products with its own block's columns.
    own = np.repeat(starts[:-1], widths)[:, None] + np.arange(widths.max())
    blocks = np.take_along_axis(columns, own.clip(max=len(columns) - 1), axis=1)
    blocks[own == np.arange(len(columns))[:, None]] += penalties
    factor = np.empty((np.sort(widths)[-steps:].sum(), columns.shape[1]))
    scratch = np.empty((widths.max(), widths.max() + len(cross)))
    state = columns, factor, starts, np.ones(len(widths), np.bool_)
    order = np.empty(steps, np.intp)
    changes = np.zeros((steps, len(cross), columns.shape[1] - len(columns)))
    _forward(
        state, (blocks, cross.copy(), penalties, scratch), forced, price, total, order, changes
    )
    return order, changes.cumsum(axis=0)


@compiled
def _forward(
    state: Any,
    remains: Any,
    forced: int,
    price: float,
    unexplained: float,
    order: Indices,
    changes: Floats,
) -> None:
    products, factor, starts, free = state
    blocks, cross, _, _ = remains
    columns, rank = len(products), 0
    for step in range(len(order)):
        pick, best = step, -np.inf
        if step >= forced:
            for block in range(len(free)):
                if free[block]:
                    gain = _gain(remains, starts[block], starts[block + 1], price * unexplained)
                    if gain > best:
                        pick, best = block, gain
        order[step], free[pick] = pick, False
        for column in range(starts[pick], starts[pick + 1]):
            left = blocks[column, column - starts[pick]]
            if left <= SPENT:
                continue
            new, scale = factor[rank], 1 / np.sqrt(left)
            for at in range(len(new)):
                new[at] = products[column, at] * scale
            for earlier in range(rank):
                old = factor[earlier]
                share = old[column] * scale
                for at in range(len(new)):
                    new[at] -= share * old[at]
            rank += 1
            for target in range(len(cross)):
                effect = cross[target, column] * scale
                unexplained -= effect * effect
                for at in range(columns):
                    cross[target, at] -= effect * new[at]
                tested, predicted = new[columns:], changes[step, target]
                for row in range(len(tested)):
                    predicted[row] += effect * tested[row]
            for block in range(len(free)):
                if free[block] or block == pick:
                    start = starts[block]
                    for at in range(start, starts[block + 1]):
                        for other in range(at - start + 1):
                            blocks[at, other] -= new[at] * new[start + other]


@compiled
def _gain(remains: Any, start: int, stop: int, price: float) -> float:
    """The fall in the penalised squared error if this block entered, less its price."""
    blocks, cross, penalties, scratch = remains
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
