"""Minimises the weighted log loss plus half the squared coefficients, by Newton's method.

Two classes have one output, their log-odds; more have one each, and these sum to zero. Conjugate
gradients find each step, helped by each output's own block of the Hessian, so that for two classes
one round suffices. Where the columns are many, that block gives way to its diagonal.

Tables have a row for each column or output. Column 0 is the intercept's, and is not penalised.
Coefficients, and all that is shaped like them, fill only the first `size` places of their rows.
"""

import math
from typing import NamedTuple

import numpy as np

from hbfs.arrays import Floats, Indices, Masks
from hbfs.scoring.algebra import add, choose, combine, dot, factor, fill, solve
from hbfs.scoring.elementary import exp, log
from hbfs.scoring.jit import compiled_entry, compiled_step, inlined

_MOST_STEPS, _MOST_ROUNDS, _MOST_HALVINGS = 100, 500, 40
_CONVERGED = 1e-9  # the fall in loss that a step promises, where a row weighs 1
_WIDEST_BLOCK = 96


class Problem(NamedTuple):
    train: Floats
    test: Floats
    feature: Indices  # of each column but the first
    truth: Floats  # 1 where the row is of the output's class
    weights: Floats  # one row
    intercepts: Floats  # the best with no column


class _Fit(NamedTuple):
    train: Floats
    truth: Floats
    weights: Floats
    chosen: Indices  # the subset's columns
    chances: Floats  # at the present coefficients
    rows: Floats  # scratch, like `chances`
    spare: Floats  # three scratch rows


class _Blocks(NamedTuple):
    """Each output's block of the Hessian."""

    roots: Floats  # factored
    pivots: Indices  # each row ends in the rank
    diagonals: Floats  # of a subset that is wider than the roots
    scaled: Floats  # scratch, like the chosen columns
    penalties: Floats
    places: Indices  # 0, 1, 2 and so on


def fitted_scores(problem: Problem, masks: Masks) -> Floats:
    """By mask, output and test row."""
    train, test, feature, truth, weights, intercepts = problem
    (outputs, rows), columns = truth.shape, len(train)
    block, penalties = min(columns, rows, _WIDEST_BLOCK), np.ones(columns)
    penalties[0] = 1e-12  # keeps the intercept's curvature above zero
    chosen, by_row = np.zeros(columns, np.intp), np.empty((2, outputs, rows))
    fit = _Fit(train, truth, weights, chosen, by_row[0], by_row[1], np.empty((3, rows)))
    blocks = _Blocks(
        np.empty((outputs, block + 1, block + 2)),
        np.empty((outputs, block + 1), np.intp),
        np.empty((outputs, columns)),
        np.empty((block, rows)),
        penalties,
        np.arange(block),
    )
    vectors, unit = np.empty((6, outputs, columns)), weights.cumsum()[-1] / rows
    scores = np.empty((len(masks), outputs, test.shape[1]))
    _fit_each(fit, blocks, vectors, intercepts, unit, test, feature, masks, scores)
    return scores


@compiled_entry
def _fit_each(
    fit: _Fit,
    blocks: _Blocks,
    vectors: Floats,
    intercepts: Floats,
    unit: float,
    test: Floats,
    feature: Indices,
    masks: Masks,
    scores: Floats,
) -> None:
    """`vectors` is scratch, like six sets of coefficients. `unit` is a row's mean weight."""
    (outputs, rows), beta, gradient, step = fit.truth.shape, vectors[0], vectors[1], vectors[2]
    for subset in range(len(masks)):
        size = choose(masks[subset], feature, fit.chosen[1:]) + 1
        for i in range(1, size):
            fit.chosen[i] += 1
        for output in range(outputs):
            fill(beta, output, 0.0, size)
            beta[output, 0] = intercepts[output]
        loss = _loss(fit, size, beta)
        for _ in range(_MOST_STEPS):
            for output in range(outputs):
                for row in range(rows):
                    gap = fit.chances[output, row] - fit.truth[output, row]
                    fit.rows[output, row] = fit.weights[0, row] * gap
            _gather(fit, size, beta, gradient)
            _factor_blocks(fit, blocks, size)
            promise, length = _find_step(fit, blocks, size, vectors, unit), 1.0
            _add_all(beta, -length, step, size)
            if not promise > max(_CONVERGED * unit, 1e-12 * loss):
                break
            before = loss
            for _ in range(_MOST_HALVINGS):
                loss = _loss(fit, size, beta)
                if loss <= before - 1e-4 * length * promise:
                    break
                length /= 2
                _add_all(beta, length, step, size)
            else:
                break
        _combine(test, fit.chosen[:size], beta, scores[subset])


@inlined
def _find_step(fit: _Fit, blocks: _Blocks, size: int, vectors: Floats, unit: float) -> float:
    """Solves Hessian · step = gradient, more exactly as that shrinks. Returns their product."""
    residual, step = vectors[1], vectors[2]  # the gradient is used up
    guess, direction, bent = vectors[3], vectors[4], vectors[5]
    if len(step) == 1 and size <= len(blocks.places):
        _precondition(blocks, size, residual, step)
        return _inner(residual, step, size)
    for output in range(len(step)):
        fill(step, output, 0.0, size)
        fill(direction, output, 0.0, size)
    promise, previous, enough = 0.0, 1.0, 0.0
    for turn in range(_MOST_ROUNDS):
        _precondition(blocks, size, residual, guess)
        left = _inner(residual, guess, size)
        if turn == 0:
            enough = left * min(0.03, math.sqrt(abs(left) / unit))
        if not left > enough:
            break
        _add_all(guess, left / previous, direction, size)
        direction, guess, previous = guess, direction, left
        _apply_hessian(fit, size, direction, bent)
        length = left / _inner(direction, bent, size)
        if not 0 < length < np.inf:
            break
        _add_all(step, length, direction, size)
        _add_all(residual, -length, bent, size)
        promise += length * left
    return promise


@compiled_step
def _loss(fit: _Fit, size: int, beta: Floats) -> float:
    """Also leaves `fit.chances` as these coefficients make them."""
    (outputs, rows), scores, chances, spare = fit.truth.shape, fit.rows, fit.chances, fit.spare
    top, total, losses = 0, 1, 2
    _combine(fit.train, fit.chosen[:size], beta, scores)
    fill(spare, top, 0.0, rows)  # the implied class's score; several outputs have one above 0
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
            add(spare, total, 1.0, chances, output, rows)
    for output in range(outputs):
        for row in range(rows):
            chances[output, row] /= spare[total, row]
            spare[losses, row] -= fit.truth[output, row] * scores[output, row]
    for row in range(rows):
        spare[losses, row] += log(spare[total, row])
    penalty = 0.0
    for output in range(outputs):
        for i in range(1, size):
            penalty += beta[output, i] * beta[output, i]
    return dot(spare, losses, fit.weights, 0, rows) + penalty / 2


@compiled_step
def _factor_blocks(fit: _Fit, blocks: _Blocks, size: int) -> None:
    (outputs, rows), spare = fit.truth.shape, fit.spare
    roots, pivots, diagonals, scaled, penalties, places = blocks
    whole = size <= len(places)
    for output in range(outputs):
        for row in range(rows):
            chance = fit.chances[output, row]
            spare[0, row] = math.sqrt(fit.weights[0, row] * chance * (1 - chance))
        for i in range(size):
            column, place = np.uintp(fit.chosen[i]), np.uintp(i if whole else 0)
            for row in range(rows):
                scaled[place, row] = spare[0, row] * fit.train[column, row]
            if not whole:
                diagonals[output, i] = dot(scaled, 0, scaled, 0, rows) + penalties[i]
        if whole:
            root, order, own = roots[output], pivots[output], places[:size]
            order[-1] = factor(scaled, rows, own, spare[:0], penalties, 1e-14, root, order)


@compiled_step
def _precondition(blocks: _Blocks, size: int, source: Floats, target: Floats) -> None:
    outputs, whole = len(source), size <= len(blocks.places)
    for output in range(outputs):
        for i in range(size):
            target[output, i] = source[output, i] / (1 if whole else blocks.diagonals[output, i])
        if whole:
            order = blocks.pivots[output]
            solve(blocks.roots[output], order, order[-1], size, target, output)
    for i in range(size if outputs > 1 else 0):
        total = 0.0
        for output in range(outputs):
            total += target[output, i]
        for output in range(outputs):
            target[output, i] -= total / outputs


@compiled_step
def _apply_hessian(fit: _Fit, size: int, direction: Floats, target: Floats) -> None:
    (outputs, rows), change, mean = fit.truth.shape, fit.rows, fit.spare
    _combine(fit.train, fit.chosen[:size], direction, change)
    fill(mean, 0, 0.0, rows)
    for output in range(outputs):
        for row in range(rows):
            mean[0, row] += fit.chances[output, row] * change[output, row]
    for output in range(outputs):
        for row in range(rows):
            weight = fit.weights[0, row] * fit.chances[output, row]
            change[output, row] = weight * (change[output, row] - mean[0, row])
    _gather(fit, size, direction, target)


@inlined
def _combine(table: Floats, chosen: Indices, beta: Floats, target: Floats) -> None:
    for output in range(len(beta)):
        combine(target, output, 0.0, beta[output], table, chosen)


@compiled_step
def _gather(fit: _Fit, size: int, beta: Floats, target: Floats) -> None:
    """Each column's product with `fit.rows`, plus the penalty's slope at `beta`."""
    outputs, rows = fit.truth.shape
    for output in range(outputs):
        for i in range(size):
            product = dot(fit.train, fit.chosen[i], fit.rows, output, rows)
            target[output, i] = product + (beta[output, i] if i else 0)


@compiled_step
def _inner(a: Floats, b: Floats, size: int) -> float:
    total = 0.0
    for output in range(len(a)):
        total += dot(a, output, b, output, size)
    return total


@compiled_step
def _add_all(a: Floats, factor: float, b: Floats, size: int) -> None:
    for output in range(len(a)):
        add(a, output, factor, b, output, size)
