"""Minimises the weighted log loss plus half the squared coefficients, by Newton's method.

Two classes have one output, their log-odds; more have one each, and these sum to zero. Conjugate
gradients find each step, helped by each output's own block of the Hessian, so that for two classes
one round suffices. Where the columns are many, that block gives way to its diagonal.

Tables have a row for each column or output. Column 0 is the intercept's, and is not penalised.
"""

import math
from typing import NamedTuple

import numpy as np

from hbfs.arrays import Floats, Indices, Masks
from hbfs.scoring.algebra import add, choose, combine, dot, factor, fill, solve
from hbfs.scoring.elementary import exp, log
from hbfs.scoring.jit import compiled, compiled_apart

_MOST_STEPS, _MOST_ROUNDS, _MOST_HALVINGS = 100, 500, 40
_CONVERGED = 1e-9  # the fall in loss that a step promises, where a row weighs 1
_WIDEST_BLOCK = 96


class _Fit(NamedTuple):
    train: Floats
    chosen: Indices
    truth: Floats  # 1 where the row is of the output's class
    weights: Floats  # one row
    chances: Floats  # at the present coefficients
    rows: Floats  # scratch, like `chances`
    spare: Floats  # three scratch rows
    scaled: Floats  # scratch, like the chosen columns
    roots: Floats  # each output's factored block, or its diagonal in row 0
    pivots: Indices
    ranks: Indices


@compiled_apart
def score(
    train: Floats,
    test: Floats,
    feature: Indices,
    truth: Floats,
    weights: Floats,
    intercepts: Floats,
    masks: Masks,
    scores: Floats,
) -> None:
    """Fills `scores`, by mask, output and test row. `intercepts` are the best with no column."""
    (outputs, rows), chosen = truth.shape, np.zeros(len(train), np.intp)
    by_row, spare = np.empty((2, outputs, rows)), np.empty((3, rows))
    scaled = np.empty((min(len(train), _WIDEST_BLOCK), rows))
    for subset in range(len(masks)):
        size = choose(masks[subset], feature, chosen[1:]) + 1
        for i in range(1, size):
            chosen[i] += 1
        block = size if size <= min(rows, _WIDEST_BLOCK) else 0
        roots, pivots = (
            np.empty((outputs, block + 1, size + 2)),
            np.empty((outputs, block), np.intp),
        )
        given, ranks = (train, chosen[:size], truth, weights), np.empty(outputs, np.intp)
        fit = _Fit(*given, by_row[0], by_row[1], spare, scaled, roots, pivots, ranks)
        _combine(test, chosen[:size], _minimise(fit, intercepts), scores[subset])


@compiled_apart
def _minimise(fit: _Fit, intercepts: Floats) -> Floats:
    (outputs, rows), size = fit.truth.shape, len(fit.chosen)
    beta, gradient, step = (
        np.zeros((outputs, size)),
        np.empty((outputs, size)),
        np.empty((outputs, size)),
    )
    for output in range(outputs):
        beta[output, 0] = intercepts[output]
    loss, unit = _loss(fit, beta), fit.weights.sum() / rows
    for _ in range(_MOST_STEPS):
        for output in range(outputs):
            for row in range(rows):
                gap = fit.chances[output, row] - fit.truth[output, row]
                fit.rows[output, row] = fit.weights[0, row] * gap
        _gather(fit, beta, gradient)
        _factor_blocks(fit)
        promise, length = _find_step(fit, gradient, step, unit), 1.0
        _add_all(beta, -length, step)
        if not promise > max(_CONVERGED * unit, 1e-12 * loss):
            break
        for _ in range(_MOST_HALVINGS):
            before, after = loss, _loss(fit, beta)
            if after <= before - 1e-4 * length * promise:
                break
            length /= 2
            _add_all(beta, length, step)
        else:
            break
        loss = after
    return beta


@compiled_apart
def _find_step(fit: _Fit, residual: Floats, step: Floats, unit: float) -> float:
    """Solves Hessian · step = gradient, more exactly as that shrinks. Returns their product."""
    outputs, size = step.shape
    guess, direction, bent = np.empty_like(step), np.zeros_like(step), np.empty_like(step)
    if outputs == 1 and fit.pivots.shape[1]:
        _precondition(fit, residual, step)
        return _inner(residual, step)
    for output in range(outputs):
        fill(step, output, 0, size)
    promise, previous, enough = 0.0, 1.0, 0.0
    for turn in range(_MOST_ROUNDS):
        _precondition(fit, residual, guess)
        left = _inner(residual, guess)
        if turn == 0:
            enough = left * min(0.03, math.sqrt(abs(left) / unit))
        if not left > enough:
            break
        _add_all(guess, left / previous, direction)
        direction, guess, previous = guess, direction, left
        _apply_hessian(fit, direction, bent)
        length = left / _inner(direction, bent)
        if not 0 < length < np.inf:
            break
        _add_all(step, length, direction)
        _add_all(residual, -length, bent)
        promise += length * left
    return promise


@compiled_apart
def _loss(fit: _Fit, beta: Floats) -> float:
    """Also leaves `fit.chances` as these coefficients make them."""
    (outputs, rows), scores, chances, spare = fit.truth.shape, fit.rows, fit.chances, fit.spare
    top, total, losses = 0, 1, 2
    _combine(fit.train, fit.chosen, beta, scores)
    fill(spare, top, 0, rows)  # the implied class's score; several outputs have one above 0
    for output in range(outputs):
        for row in range(rows):
            spare[top, row] = max(spare[top, row], scores[output, row])
    for row in range(rows):
        spare[total, row], spare[losses, row] = 0, spare[top, row]
    if outputs == 1:
        for row in range(rows):
            lesser = exp(-abs(scores[0, row]))
            chances[0, row], spare[total, row] = 1 if scores[0, row] > 0 else lesser, 1 + lesser
    else:
        for output in range(outputs):
            for row in range(rows):
                chances[output, row] = exp(scores[output, row] - spare[top, row])
            add(spare, total, 1, chances, output, rows)
    for output in range(outputs):
        for row in range(rows):
            chances[output, row] /= spare[total, row]
            spare[losses, row] -= fit.truth[output, row] * scores[output, row]
    for row in range(rows):
        spare[losses, row] += log(spare[total, row])
    penalty = 0.0
    for output in range(outputs):
        for i in range(1, beta.shape[1]):
            penalty += beta[output, i] * beta[output, i]
    return dot(spare, losses, fit.weights, 0, rows) + penalty / 2


@compiled_apart
def _factor_blocks(fit: _Fit) -> None:
    (outputs, rows), size, block = fit.truth.shape, len(fit.chosen), fit.pivots.shape[1]
    spare, scaled, shift, order = fit.spare, fit.scaled, np.ones(size), np.arange(size)
    shift[0] = 1e-12  # keeps the intercept's curvature above zero
    for output in range(outputs):
        for row in range(rows):
            chance = fit.chances[output, row]
            spare[0, row] = math.sqrt(fit.weights[0, row] * chance * (1 - chance))
        for i in range(size):
            column, place = np.uintp(fit.chosen[i]), np.uintp(i if block else 0)
            for row in range(rows):
                scaled[place, row] = spare[0, row] * fit.train[column, row]
            if not block:
                fit.roots[output, 0, i] = dot(scaled, 0, scaled, 0, rows) + shift[i]
        if block:
            root, pivots = fit.roots[output], fit.pivots[output]
            fit.ranks[output] = factor(scaled, rows, order, spare[:0], shift, 1e-14, root, pivots)


@compiled_apart
def _precondition(fit: _Fit, source: Floats, target: Floats) -> None:
    (outputs, size), block = source.shape, fit.pivots.shape[1]
    for output in range(outputs):
        for i in range(size):
            target[output, i] = source[output, i] / (1 if block else fit.roots[output, 0, i])
        if block:
            solve(fit.roots[output], fit.pivots[output], fit.ranks[output], size, target, output)
    for i in range(size if outputs > 1 else 0):
        total = 0.0
        for output in range(outputs):
            total += target[output, i]
        for output in range(outputs):
            target[output, i] -= total / outputs


@compiled_apart
def _apply_hessian(fit: _Fit, direction: Floats, target: Floats) -> None:
    (outputs, rows), change, mean = fit.truth.shape, fit.rows, fit.spare
    _combine(fit.train, fit.chosen, direction, change)
    fill(mean, 0, 0, rows)
    for output in range(outputs):
        for row in range(rows):
            mean[0, row] += fit.chances[output, row] * change[output, row]
    for output in range(outputs):
        for row in range(rows):
            weight = fit.weights[0, row] * fit.chances[output, row]
            change[output, row] = weight * (change[output, row] - mean[0, row])
    _gather(fit, direction, target)


@compiled
def _combine(table: Floats, chosen: Indices, beta: Floats, target: Floats) -> None:
    for output in range(len(beta)):
        combine(target, output, 0.0, beta[output], table, chosen)


@compiled_apart
def _gather(fit: _Fit, beta: Floats, target: Floats) -> None:
    """Each column's product with `fit.rows`, plus the penalty's slope at `beta`."""
    outputs, rows = fit.truth.shape
    for output in range(outputs):
        for i in range(len(fit.chosen)):
            product = dot(fit.train, fit.chosen[i], fit.rows, output, rows)
            target[output, i] = product + (beta[output, i] if i else 0)


@compiled
def _inner(a: Floats, b: Floats) -> float:
    total = 0.0
    for output in range(len(a)):
        total += dot(a, output, b, output, a.shape[1])
    return total


@compiled
def _add_all(a: Floats, factor: float, b: Floats) -> None:
    for output in range(len(a)):
        add(a, output, factor, b, output, a.shape[1])
