"""Paths of ridge regression, on the columns as they are or on piecewise-linear curves of them."""

from typing import NamedTuple

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.scoring.trees.model import LEVEL_PRIOR
from hbfs.search.portfolio.forward import Products, forward
from hbfs.search.portfolio.path import Path, TableFold, merge
from hbfs.search.portfolio.table import Table, on_grid

POOL = 512  # columns that compete; the rest of a wider table fall to a screening
KNOTS = np.array([-0.75, 0.0, 0.75])  # in standard scores
BEND_PRIOR = 8.0  # the penalty on a change of slope
PRICE = 1.5  # of a degree of freedom, in units of what it gains by chance
# Each prediction is tried at these scales, since a penalty shrinks it and probabilities are curved.
STRETCHES = np.array([0.7, 1, 1.4, 2, 3])


class Basis(NamedTuple):
    columns: Floats
    priors: Floats  # the penalty that each column always bears
    spreads: Floats  # its share of a ridge penalty
    widths: Indices  # of each feature


class Design(NamedTuple):
    features: Indices
    basis: Basis
    weighted: Floats  # the columns, the targets and a constant, times the roots of the weights
    products: Floats | None = None  # of these, over all rows


def linear_path(fold: TableFold, ridge: float, curved: bool = False) -> Path:
    """A `ridge` of 1 halves a lone column's effect, which leaves room for columns like it."""
    table, train = fold.table, fold.train
    (pool, (_, priors, spreads, widths), *_), products = fold.once(_products, curved)
    weights = table.weights[train]
    penalties = priors + ridge * weights.sum() * spreads
    price = PRICE * np.square(weights).sum() / weights.sum() ** 2
    steps = min(fold.most, len(pool))
    picks, predictions = forward(products, penalties, widths, len(fold.kept), steps, price)
    stretches = STRETCHES if ridge > 0.01 or not table.regression else np.ones(1)

    def predict(sizes: Indices) -> Floats:
        chosen = predictions.take(sizes - 1, axis=0, mode="clip")
        return fold.mean + stretches[:, None, None, None] * chosen

    return Path(pool[picks], predict)


def _products(fold: TableFold, curved: bool) -> tuple[Design, Products]:
    table, train, test = fold.table, fold.train, fold.test
    design = table.once(_whole_design, curved, tuple(fold.kept))
    design = design or _design(table, _screened(fold, curved), curved)
    if design.products is None:
        sums = _self_products(design.weighted.take(train, axis=1))
    else:
        others = np.flatnonzero(np.bincount(train, minlength=table.rows) == 0)
        sums = design.products - _self_products(design.weighted.take(others, axis=1))
    count, centres = len(design.basis.columns), sums[-1] / (sums[-1, -1] or 1)
    sums -= centres[:, None] * sums[-1]
    tested = design.basis.columns.take(test, axis=1) - centres[:count, None]
    return design, Products(sums, tested)


def _self_products(rows: Floats) -> Floats:
    return rows @ rows.T


def _design(table: Table, features: Indices, curved: bool) -> Design:
    expanded = basis(table, features, curved)
    weighted = np.vstack([expanded.columns, table.targets, np.ones(table.rows)])
    if np.ptp(table.weights):
        weighted *= np.sqrt(table.weights)
        weighted = on_grid(weighted)
    return Design(features, expanded, weighted)


def _whole_design(table: Table, curved: bool, kept: tuple[int, ...]) -> Design | None:
    """Where all features fit, a fold's products are the table's less those of its other rows."""
    if _widths(table, curved).sum() > POOL:
        return None
    design = _design(table, merge(np.array(kept, np.intp), np.arange(table.features)), curved)
    return design._replace(products=_self_products(design.weighted))


def _screened(fold: TableFold, curved: bool) -> Indices:
    ranking = fold.ranking(curved)
    fitting = np.searchsorted(_widths(fold.table, curved)[ranking].cumsum(), POOL, "right")
    return ranking[: max(int(fitting), fold.fewest + 1)]


def _widths(table: Table, curved: bool) -> Floats:
    widths = np.where(table.levels, table.levels, 1.0 + len(KNOTS) * curved)
    return table.by_feature(np.arange(len(widths)), widths)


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
