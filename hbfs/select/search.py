"""One search among the features that are not kept anyway."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hbfs.arrays import Indices, Masks
from hbfs.data.dataset import Dataset
from hbfs.run.splits import make_folds
from hbfs.scoring.folds import Fold
from hbfs.search.driver import drive, fitness_of
from hbfs.search.optimizer import Problem
from hbfs.search.subsets import count_subsets
from hbfs.search.trial import SearchSettings, pose, stream
from hbfs.select.budget import Budget
from hbfs.select.method import Method
from hbfs.select.sampling import stratified_sample
from hbfs.select.tally import Tally

ALL_ROWS = "all rows"  # names the random streams of a search that holds no rows out
_WALK_SHARE = 0.15  # of the budget, which each walk may spend on top of it
_FRONT_POOL = 30  # best-ranked features that the walk up may add, beside the chosen ones


@dataclass(frozen=True)
class Found:
    mask: Masks
    front: dict[int, tuple[Masks, float]]  # by size, ascending: the best subset met and its score
    subsets: int  # that were scored
    timed_out: bool


def inner_folds(
    dataset: Dataset, rows: Indices, method: Method, budget: Budget, label: int | str
) -> list[Fold]:
    """Folds of `rows`, or of a sample of them; fewer than planned if there is too little."""
    rng = stream("inner folds", method.seed, label)
    rows = stratified_sample(dataset, rows, budget.rows, rng)
    units = len(rows) if dataset.groups is None else len(np.unique(dataset.groups[rows]))
    return make_folds(dataset, rows, rng, max(2, min(budget.folds, units)))


def search(
    dataset: Dataset,
    folds: Sequence[Fold],
    method: Method,
    budget: Budget,
    label: int | str,
    deadline: float = math.inf,
    report: Callable[[float], None] = lambda share: None,
) -> Found:
    """`deadline` is on the monotonic clock; `report` hears the share that is done."""
    tally = Tally(dataset, folds, method, budget, deadline, report)
    keep = method.keep
    chosen, room = keep, method.max_features - int(keep.sum())
    # The driver never tries the empty subset, which here is the kept features alone.
    error_of_kept = (
        tally.errors(np.zeros((1, (~keep).sum()), np.bool_))[0] if keep.any() else np.inf
    )
    if room:
        optimizer = method.algorithm.build()
        settings = SearchSettings(
            method.agents, max_evaluations=budget.evaluations, alpha=method.alpha, max_features=room
        )
        problem = pose(optimizer, _without(dataset, keep), folds, settings)
        if optimizer.proves_optimum:
            tally.most_work = math.inf
        rng = stream("search", method.seed, label, method.algorithm.name)
        outcome = drive(optimizer, problem, tally.errors, rng, tally.should_stop)
        if outcome.fitness < fitness_of(error_of_kept, 0, problem):
            chosen = tally.whole(outcome.mask[None])[0]
        # A named algorithm answers for itself, and a given budget is exact.
        by_default = method.algorithm.label == "auto" and method.max_evaluations is None
        if by_default and count_subsets(problem.features, room) > budget.evaluations:
            chosen = _fill_front(tally, problem, chosen)
    report(1)
    return Found(chosen, tally.front(), tally.subsets, tally.timed_out)


def _fill_front(tally: Tally, problem: Problem, chosen: Masks) -> Masks:
    """Visits the sizes below `chosen`, which a search for the optimum passes by.

    Walks down by dropping the least useful feature, then up by adding the most useful. Gives the
    fittest subset of all.
    """
    keep = tally.method.keep
    top, bottom = int(chosen.sum()), int(keep.sum())
    promising = chosen[~keep]
    promising[problem.ranking()[:_FRONT_POOL]] = True
    for sizes in (range(top, bottom + 1, -1), range(bottom, top - 1)):
        most_subsets = tally.subsets + _WALK_SHARE * problem.budget
        tally.most_work = tally.work + _WALK_SHARE * tally.budget.work
        for size in sizes:
            if tally.should_stop():
                break
            start = tally.best[size][0][~keep] if size else np.zeros_like(promising)
            flips = np.flatnonzero(start if sizes.step < 0 else promising & ~start)
            if tally.subsets + len(flips) > most_subsets:
                break
            tally.errors(start ^ (flips[:, None] == np.arange(len(start))))
    size = min(tally.best, key=lambda size: (fitness_of(tally.best[size][1], size, problem), size))
    return tally.best[size][0]


def _without(dataset: Dataset, features: Masks) -> Dataset:
    if not features.any():
        return dataset
    rest = np.flatnonzero(~features)
    return replace(
        dataset,
        X=dataset.X[:, rest],
        feature_names=[dataset.feature_names[feature] for feature in rest],
        categorical=tuple(np.flatnonzero(np.isin(rest, dataset.categorical)).tolist()),
    )
