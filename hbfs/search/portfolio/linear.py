"""Paths of ridge regression, on the columns as they are or on piecewise-linear curves of them."""

from typing import NamedTuple

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.search.portfolio.forward import Products, forward
from hbfs.search.portfolio.path import Path, Sample, merge
from hbfs.search.portfolio.table import LEVEL_PRIOR, Table, on_grid

POOL = 512  # columns that compete; the rest of a wider table fall to a screening
KNOTS = np.array([-1.0, -0.25, 0.25, 1.0])  # in standard scores
BEND_PRIOR = 8.0  # the penalty on a change of slope
PRICE = 1.5  # of a degree of freedom, in units of what it gains by chance
# Chances are not linear in the columns, and a penalty shrinks them, so these factors are tried.
STRETCHES = np.array([0.7, 1, 1.4, 2, 3])


class Basis(NamedTuple):
    columns: Floats
    priors: Floats  # the penalty that each column always bears
    spreads: Floats  # its share of a ridge penalty
    widths: Indices  # of each feature


def linear_path(sample: Sample, ridge: float, curved: bool = False) -> Path:
    """A `ridge` of 1 halves a lone column's effect, which leaves room for columns like it."""
    table, train = sample.table, sample.fold.train
    pool, (_, priors, spreads, widths), products, price = sample.once(_products, curved)
    penalties = priors + ridge * len(train) * spreads
    steps = min(sample.most, len(pool))
    picks, predictions = forward(products, penalties, widths, len(sample.kept), steps, price)
    stretches = STRETCHES if ridge > 0.01 or not table.regression else np.ones(1)

    def predict(sizes: Indices) -> Floats:
        chosen = predictions.take(sizes - 1, axis=0, mode="clip")
        return table.mean(train) + stretches[:, None, None, None] * chosen

    return Path(pool[picks], predict)


def _products(sample: Sample, curved: bool) -> tuple[Indices, Basis, Products, float]:
    table, (train, test) = sample.table, sample.fold
    pool = _pool(sample, curved)
    whole = table.once(_whole_basis, curved) if len(pool) == table.features else None
    design = whole if whole and not len(sample.kept) else basis(table, pool, curved)
    weights = table.weights[train] / table.weights[train].mean()
    known, root = design.columns.take(train, axis=1), np.sqrt(weights)
    centres = (known * weights).mean(axis=1, keepdims=True)
    known -= centres
    known *= root
    known = on_grid(known)
    targets = on_grid((table.targets[:, train] - table.mean(train)) * root)
    columns = np.hstack([known @ known.T, design.columns.take(test, axis=1) - centres])
    products = Products(columns, targets @ known.T, np.square(targets).sum())
    return pool, design, products, PRICE * np.square(weights).mean() / len(train)


def _whole_basis(table: Table, curved: bool) -> Basis:
    return basis(table, np.arange(table.features), curved)


def _pool(sample: Sample, curved: bool) -> Indices:
    table = sample.table
    widths = np.bincount(
        table.feature, np.where(table.levels, table.levels, 1 + len(KNOTS) * curved)
    )
    if widths.sum() <= POOL:
        return merge(sample.kept, np.arange(table.features))
    ranking = sample.ranking(curved)
    fitting = np.searchsorted(widths[ranking].cumsum(), POOL, "right")
    return ranking[: max(fitting, sample.fewest + 1)]


def basis(table: Table, features: Indices, curved: bool) -> Basis:
    """A category has an indicator for each level, and a curve has hinges and one for its gaps."""
    own = table.columns(features)
    values, levels = table.values[own], table.levels[own]
    numbers = np.flatnonzero(levels == 0)
    parts = [(numbers, values[numbers], 0.0)]
    for place in np.flatnonzero(levels):
        indicators = table.codes[table.code_row[own[place]]] == np.arange(levels[place])[:, None]
        parts.append((np.full(levels[place], place), indicators, LEVEL_PRIOR))
    if curved:
        for knot in KNOTS:
            hinges = np.maximum(values[numbers], knot)
            inner = (values[numbers] < knot).any(axis=1) & (values[numbers] > knot).any(axis=1)
            parts.append((numbers[inner], hinges[inner], BEND_PRIOR))
        gappy = numbers[table.gaps[own[numbers]].any(axis=1)]
        parts.append((gappy, table.gaps[own[gappy]], LEVEL_PRIOR))
    places = np.concatenate([part[0] for part in parts])
    priors = np.concatenate([np.full(len(part[0]), float(part[2])) for part in parts])
    order = np.argsort(places, kind="stable")
    columns = np.vstack([part[1] for part in parts])[order]
    widths = np.bincount(table.feature[own[places]], minlength=table.features)[features]
    return Basis(columns, priors[order], 1 / np.maximum(1, levels[places[order]]), widths)
