"""Intervals for scores on held-out rows.

A bootstrap of those rows, class by class, or of whole groups or stretches of time, changed so:

- In cross-validation a resample is half the size. A row helps to predict the very rows that
  predict it, so errors come in pairs, and their mean has up to twice the variance.
- As in the Clopper–Pearson interval, the lower bound admits imagined wrong predictions and the
  upper bound right ones. Otherwise three hits out of three would pass for certainty.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.scoring.metric import Rescore
from hbfs.select.heldout import HeldOut
from hbfs.select.sampling import class_rarity, unit_strata

CONFIDENCE = 0.95
_RESAMPLES = 500
_SHUFFLES = 100
_IMAGINED = 2  # wrong or right predictions, of rows or groups, shared among the classes


class Estimate(NamedTuple):
    """A `score`, and the `low` and `high` ends of its 95% interval."""

    score: float
    low: float
    high: float


def compare(
    first: Rescore, second: Rescore, heldout: HeldOut, rng: np.random.Generator
) -> tuple[Estimate, Estimate, Estimate]:
    """Both scores, and the first less the second."""
    everything = np.arange(len(heldout.rows))
    scores = [rescore(everything, everything) for rescore in (first, second)]
    draws = np.array(
        [
            [rescore(drawn, answers) for rescore in (first, second) for answers in (worse, better)]
            for drawn, worse, better in _resamples(heldout, rng)
        ]
    )
    gains = draws[:, 1] - draws[:, 3]  # the imagined predictions are the same, and cancel
    return (
        _estimate(scores[0], draws[:, 0], draws[:, 1]),
        _estimate(scores[1], draws[:, 2], draws[:, 3]),
        _estimate(scores[0] - scores[1], gains, gains),
    )


def gain_of(
    first: Rescore, second: Rescore, heldout: HeldOut, rng: np.random.Generator
) -> Estimate:
    """The last of `compare`'s three, at half the cost."""
    rows = np.arange(len(heldout.rows))
    resamples = _resamples(heldout, rng)
    gains = np.array([first(drawn, each) - second(drawn, each) for drawn, _, each in resamples])
    return _estimate(first(rows, rows) - second(rows, rows), gains, gains)


def chance_score(
    rescore: Rescore, rows: int, featureless: float, rng: np.random.Generator
) -> float:
    """What needs no features: a constant guess or, as with F1, the same predictions shuffled."""
    shuffled = np.array([rescore(np.arange(rows), rng.permutation(rows)) for _ in range(_SHUFFLES)])
    margin = 4 * shuffled.std() / np.sqrt(_SHUFFLES) + 1e-9 * abs(featureless)
    return featureless if shuffled.mean() <= featureless + margin else float(shuffled.mean())


def _estimate(score: float, worse: Floats, better: Floats) -> Estimate:
    tail = (1 - CONFIDENCE) / 2
    low = np.nanquantile(worse, tail, method="lower")
    high = np.nanquantile(better, 1 - tail, method="higher")
    return Estimate(score, min(score, float(low)), max(score, float(high)))


def _resamples(
    heldout: HeldOut, rng: np.random.Generator
) -> Iterator[tuple[Indices, Indices, Indices]]:
    """Drawn rows, then the answers to score them by for the lower and the upper bound."""
    dataset, rows, units = heldout.dataset, heldout.rows, heldout.units
    _, unit_of_row, unit_sizes = np.unique(units, return_inverse=True, return_counts=True)
    rows_by_unit = np.argsort(unit_of_row, kind="stable")
    unit_starts = unit_sizes.cumsum() - unit_sizes

    rarity = class_rarity(dataset, rows)
    strata = unit_strata(rarity, unit_of_row)
    units_by_stratum, counts = np.argsort(strata, kind="stable"), np.bincount(strata)
    slots = np.repeat(np.arange(len(counts)), (counts + 1) // 2 if heldout.mutual else counts)
    firsts, choices = (counts.cumsum() - counts)[slots], counts[slots]
    imagined = 0 if dataset.regression else _IMAGINED / max(2, len(counts))

    # A group is imagined wrong, or right, in its rarest class alone. Wrong in all classes, it would
    # be far worse than guessing, and a handful of groups could never show a signal.
    of_stratum = rarity == np.minimum.reduceat(rarity[rows_by_unit], unit_starts)[unit_of_row]

    targets = dataset.targets[rows]
    rows_by_class = np.argsort(targets, kind="stable")
    class_starts = targets[rows_by_class].searchsorted(targets, "left")
    class_ends = targets[rows_by_class].searchsorted(targets, "right")

    for _ in range(_RESAMPLES):
        drawn_units = units_by_stratum[firsts + rng.integers(choices)]
        sizes = unit_sizes[drawn_units]
        offsets = np.repeat(unit_starts[drawn_units] - (sizes.cumsum() - sizes), sizes)
        drawn = rows_by_unit[offsets + np.arange(len(offsets))]
        swapped = np.repeat(rng.random(len(slots)) * (choices + imagined) < imagined, sizes)
        swapped &= of_stratum[drawn]
        # A wrong prediction is one that was made for a row of another class.
        starts, ends = class_starts[drawn[swapped]], class_ends[drawn[swapped]]
        others = (ends + rng.integers(len(rows) - (ends - starts))) % len(rows)
        worse = drawn.copy()
        worse[swapped] = rows_by_class[others]
        yield drawn, worse, drawn + swapped * len(rows)
