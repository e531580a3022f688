"""Whether held-out predictions put the rows in a better order than chance does.

The statistic sums, over the rows, the product of a prediction's rank and the truth (a class's
indicator, or a number's rank), both centred within their fold. Of two classes that is the
Mann–Whitney statistic behind the AUC, and of numbers Spearman's. Its variance without a signal
allows for groups, for time order and for cross-validation.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.scoring.metric import average_blocks
from hbfs.scoring.predictions import Predictions
from hbfs.scoring.targets import class_indicators
from hbfs.search.filters.ranks import ranks
from hbfs.select.heldout import HeldOut, lagged_products

SIGNIFICANCE = 0.025  # one-sided, as the lower end of a 95% interval is
_FEWEST_RANKED = 5  # rows of a fold, on average, or else the folds are ranked as one


class SignalTest(NamedTuple):
    measure: str  # "auc" or "spearman"
    score: float
    p_value: float

    @property
    def found(self) -> bool:
        return self.p_value < SIGNIFICANCE


class _Block(NamedTuple):
    """Rows that are ranked together. Both tables are centred, and have a column for each class."""

    predicted: Floats
    truth: Floats
    groups: Indices


def signal_test(parts: Sequence[Predictions], joined: Predictions, heldout: HeldOut) -> SignalTest:
    """`parts` are the folds' own predictions, whose models need share no scale."""
    varied = sum(part.truth.min() < part.truth.max() for part in parts)
    apart = 2 * varied > len(parts) and len(joined.truth) >= _FEWEST_RANKED * len(parts)
    places = heldout.places if apart or heldout.in_time else [np.concatenate(heldout.places)]
    parts = parts if len(places) > 1 else [joined]
    groups = heldout.dataset.groups
    groups = heldout.rows if groups is None else groups[heldout.rows]
    blocks = [
        _block(part, own - own.min(), groups[own], heldout.in_time)
        for part, own in zip(parts, places, strict=True)
        if part.targets.weight
    ]
    statistic = sum((block.predicted * block.truth).sum() for block in blocks)
    variance = max(_variance(blocks, heldout.in_time), _scatter(blocks)) * (1 + heldout.mutual)
    p_value = 0.5 * math.erfc(statistic / math.sqrt(2 * variance)) if variance > 1e-12 else 1.0
    scores = [part.measures()["auc"] if part.targets.classes else _spearman(part) for part in parts]
    score = float(average_blocks(scores, [part.targets.weight for part in parts]))
    # Rounded, since the last digits vary with the processor.
    measure = "auc" if joined.targets.classes else "spearman"
    return SignalTest(measure, round(score, 6), float(f"{p_value:.3g}"))


def _block(part: Predictions, order: Indices, groups: Indices, in_time: bool) -> _Block:
    weights = np.ones(len(order)) if part.targets.weights is None else part.targets.weights[order]
    order, groups, weights = order[weights > 0], groups[weights > 0], weights[weights > 0]
    if (scores := part.class_scores) is None:
        predicted, truth = part.predicted[order, None], part.truth[order, None]
    else:
        truth = class_indicators(part.truth[order], np.arange(scores.shape[1])).T
        predicted = scores[order, -truth.shape[1] :]
    weights = weights[:, None] / weights.mean()
    time = np.arange(len(order))[:, None]
    time = time - np.average(time, weights=weights)

    def centred(table: Floats) -> Floats:
        table = table - (table * weights).mean(axis=0)
        if in_time and len(order) > 2:  # any two series with a trend rise together
            table = table - time * (table * time * weights).sum(axis=0) / (time**2 * weights).sum()
        return table * np.sqrt(weights)

    truth = ranks(truth) if scores is None else truth
    return _Block(centred(ranks(predicted)), centred(truth), groups)


def _variance(blocks: Sequence[_Block], in_time: bool) -> float:
    """That of shuffling each block's rows, times the design effect of groups or of time."""
    shuffled = plain = serial = grouped = 0.0
    for predicted, truth, groups in blocks:
        freedom = max(1, len(truth) - 1)
        squares = [np.square(table).sum(axis=0) for table in (predicted, truth)]
        shuffled += ((predicted.T @ predicted) * (truth.T @ truth)).sum() / freedom
        plain += (squares[0] * squares[1]).sum() / freedom
        if in_time:  # Bartlett's formula
            products = (lagged_products(predicted) * lagged_products(truth)).sum(axis=1)
            serial += 2 * (products[1:] / np.arange(len(truth) - 1, 0, -1)).sum()
        _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
        if len(sizes) > 1 and (pairs := (sizes * (sizes - 1)).sum()):  # Moulton's
            first, second = (
                np.square(_totals(table, group)).sum(axis=0) - own
                for table, own in zip((predicted, truth), squares, strict=True)
            )
            grouped += (first * second).sum() / pairs * len(sizes) / (len(sizes) - 1)
    return shuffled * (1 + max(0, serial, grouped) / plain) if plain else 0.0


def _scatter(blocks: Sequence[_Block]) -> float:
    """The variance that the groups' or rows' own terms show, so that a few cannot make a signal."""
    terms = np.concatenate([(block.predicted * block.truth).sum(axis=1) for block in blocks])
    groups = np.concatenate([block.groups for block in blocks])
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    spread = np.square(np.bincount(group, terms) - sizes * terms.mean()).sum()
    return float(spread * len(sizes) / (len(sizes) - 1)) if len(sizes) > 1 else 0.0


def _totals(table: Floats, group: Indices) -> Floats:
    return np.column_stack([np.bincount(group, column) for column in table.T])


def _spearman(part: Predictions) -> float:
    first, second = ranks(np.column_stack([part.predicted, part.truth])).T
    weights = part.targets.weights
    if not part.targets.weight:
        return math.nan
    first, second = (one - np.average(one, weights=weights) for one in (first, second))
    moments = [np.average(a * b, weights=weights) for a, b in ((first,) * 2, (second,) * 2)]
    spread = math.sqrt(moments[0] * moments[1])
    return float(np.average(first * second, weights=weights) / spread) if spread > 1e-12 else 0.0
