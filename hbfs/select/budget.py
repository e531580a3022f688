"""How many rows and subsets a selection can afford.

Costs are in nominal seconds: formulas, never a clock, so that results are the same on any machine.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hbfs.data.dataset import Dataset
from hbfs.run.candidates import Candidates
from hbfs.run.limits import subset_seconds
from hbfs.scoring.folds import Fold
from hbfs.scoring.traits import Traits, scorer_traits
from hbfs.search.algorithm import Algorithm
from hbfs.search.portfolio.rows import ALWAYS_ROWS, MOST_CELLS, MOST_ROWS
from hbfs.search.subsets import count_subsets
from hbfs.spec.protocol import FOLDS, LOO, Splitting
from hbfs.spec.settings import Settings

PORTFOLIO = "portfolio"
SEARCH_SECONDS = 10.0  # nominal; also for scoring all features on the held-out rows
_SPARSE_ALGORITHMS = ("auto", "forward")  # the others hover around half of the features
_SPARSE_SIZE = 25
_NARROW = 50  # columns, below which auto on the kernel gets only a share of the allowance
_FEWEST_ASSESSED = 2000  # rows, however short the time limit
_PORTFOLIO_SUBSETS = 100  # about as many as it hands to a named estimator
_PORTFOLIO_RATE = 2e6  # cells of the table that it gets through in a second


@dataclass(frozen=True)
class Budget:
    """Of each search."""

    traits: Traits
    rows: int
    folds: int
    evaluations: int
    work: float  # a search that tries larger subsets than expected stops here
    rationed: bool = False  # an estimator's cost holds the evaluations below what could be tried
    rare: int = 100  # rows of each class that a sample keeps, if it can


def plan_search(
    dataset: Dataset, algorithm: Algorithm, settings: Settings, inner: Splitting | None = None
) -> Budget:
    candidates = Candidates.of(dataset, settings, None)
    if algorithm.name == PORTFOLIO:
        return _plan_portfolio(candidates, settings)
    traits = scorer_traits(candidates.dataset, settings)
    features = len(traits.widths)
    free = features - int(candidates.keep.sum())
    size = free / 2
    if algorithm.name in _SPARSE_ALGORITHMS:
        size = min(size, _SPARSE_SIZE)
    width = min(size + features - free, candidates.most) * float(traits.widths.mean())

    # Rows give way before subsets do, but only down to what still shows weak effects.
    most = min(max(3000, 20 * min(free, len(dataset.y))), 20_000)
    fewest, fewest_rows = (40, 1000) if traits.members else (300, 3000)
    wanted = min(most, 2 ** min(free, 30))
    allowance = SEARCH_SECONDS
    if algorithm.name == "auto" and not traits.members and traits.widths.sum() < _NARROW:
        # Among few features it meets its best subset early, and the rest would only confirm it.
        allowance *= float(traits.widths.sum()) / _NARROW
        wanted = min(wanted, max(1, 4 * free**2))
    rows = min(
        len(dataset.y), max(fewest_rows, _affordable_rows(traits, allowance / wanted, width))
    )
    if inner is None:
        folds = 3 if _seconds(traits, rows, width) * fewest > SEARCH_SECONDS else FOLDS
    else:
        folds = rows if inner == LOO and traits.members else FOLDS
        folds = inner.size if isinstance(inner.size, int) else folds
    if settings.max_evaluations is not None:
        return Budget(traits, rows, folds, settings.max_evaluations, np.inf)
    each = _seconds(traits, rows, width, folds)
    evaluations = min(most, max(fewest, round(allowance / each)))
    work = 1.5 * max(SEARCH_SECONDS, evaluations * each)
    possible = count_subsets(free, min(candidates.room, 30))
    rationed = traits.members > 0 and evaluations < min(most, possible)
    return Budget(traits, rows, folds, evaluations, work, rationed)


def _plan_portfolio(candidates: Candidates, settings: Settings) -> Budget:
    """It has no budget of subsets, so only its rows can give way."""
    dataset, fewest = candidates.dataset, ALWAYS_ROWS
    chooses = settings.estimator == "auto"
    traits = scorer_traits(dataset, replace(settings, estimator="trees") if chooses else settings)
    rows = min(MOST_ROWS, MOST_CELLS // len(traits.widths))
    if not chooses:
        width = min(_SPARSE_SIZE, candidates.most) * float(traits.widths.mean())
        rows = min(rows, _affordable_rows(traits, SEARCH_SECONDS / _PORTFOLIO_SUBSETS, width))
        fewest //= 2 if traits.members else 1
    if settings.time_limit:
        rows = min(rows, int(settings.time_limit / 10 * _PORTFOLIO_RATE / len(traits.widths)))
    rows = min(len(dataset.y), max(fewest, rows))
    # Where every class counts alike, a rare one's rows are worth the most.
    rare = rows if settings.scoring in ("balanced_accuracy", "roc_auc", "roc_auc_ovr") else 100
    return Budget(traits, rows, FOLDS, _PORTFOLIO_SUBSETS, np.inf, rare=rare)


def affordable_sizes(
    sizes: Sequence[int],
    dataset: Dataset,
    settings: Settings,
    folds: Sequence[Fold],
    seconds: float,
    most: int = 64,
    needed: int | None = None,
) -> list[int]:
    """A spread of the sizes, densest among the small, that can be scored in `seconds`."""
    if not sizes:
        return []
    traits = scorer_traits(dataset, settings)
    width = float(traits.widths.mean())
    costs = {size: subset_seconds(traits, folds, size * width) for size in sizes}
    for count in range(min(most, len(sizes)), 0, -1):
        places = np.maximum(np.arange(count), np.geomspace(1, len(sizes), count).round() - 1)
        chosen = [size for place, size in enumerate(sizes) if place in places or size == needed]
        if sum(costs[size] for size in chosen) <= seconds:
            return chosen
    return []


def assessed_rows(traits: Traits, seconds: float) -> int:
    """The most rows that the outer folds hold, if scoring all features may take `seconds`."""
    width = float(traits.widths.sum())
    if traits.members:  # some estimators take quadratic time
        most = int(10_000 * min(1, seconds / SEARCH_SECONDS) ** 0.5)
    else:
        most = max(20_000, _affordable_rows(traits, SEARCH_SECONDS, width))
    return max(_FEWEST_ASSESSED, min(most, _affordable_rows(traits, seconds, width)))


def _seconds(traits: Traits, rows: int, width: float, folds: int = FOLDS) -> float:
    """Of cross-validating one subset."""
    return folds * traits.seconds(rows - rows / folds, rows / folds, width)


def _affordable_rows(traits: Traits, seconds: float, width: float) -> int:
    return bisect_left(range(10**8), seconds, key=lambda rows: _seconds(traits, rows, width))
