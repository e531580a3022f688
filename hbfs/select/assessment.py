"""Selects on all rows, and scores that whole procedure by nested cross-validation."""

import math
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from joblib import cpu_count

from hbfs.arrays import Indices, Masks
from hbfs.data.copies import group_copies
from hbfs.data.dataset import Dataset
from hbfs.errors import HbfsError
from hbfs.run.splits import FOLDS, make_folds
from hbfs.scoring.folds import Fold
from hbfs.scoring.judge import Judge
from hbfs.search.trial import stream
from hbfs.select.budget import ALLOWANCE, Budget, assessed_rows, plan_search
from hbfs.select.heldout import heldout_judges, positive_class
from hbfs.select.interval import chance_score, compare
from hbfs.select.method import Method, choose_method
from hbfs.select.result import FrontPoint, Selection, names_of
from hbfs.select.sampling import stratified_sample
from hbfs.select.schedule import run_searches
from hbfs.select.search import ALL_ROWS, Found, inner_folds, search

FEWEST_ROWS = 2 * FOLDS
_MOST_SIZES = 16  # that get a held-out score
_CELLS_IN_MEMORY = 20_000_000  # of the searches that run side by side
_SCORING_SHARE = 0.2  # of the time limit
_SCORING_PROGRESS = 0.1  # of the bar


def select_features(
    dataset: Dataset,
    *,
    jobs: int | None = None,
    progress: Callable[[float, float], None] = lambda done, total: None,
    **options: Any,
) -> Selection:
    """What `hbfs select` does. The options are those of `choose_method`."""
    started = time.monotonic()
    method = choose_method(dataset, **options)
    time_limit = method.time_limit or math.inf
    groups = None if dataset.groups is None else len(np.unique(dataset.groups))
    dataset, copies = group_copies(dataset)
    _check_size(dataset, groups)
    budget = plan_search(dataset, method)
    everything = np.arange(len(dataset.y))
    rng = stream("assessment", method.seed)
    # For each of all features, the selection, the other sizes and the intervals.
    seconds = _SCORING_SHARE * time_limit / 4
    most_rows = assessed_rows(budget.costs, seconds)
    # Few extra rows of rare classes here, where the classes' shares decide some scores.
    assessed = stratified_sample(dataset, everything, most_rows, rng, rare=25)
    outer = make_folds(dataset, assessed, rng)

    tasks: dict[int | str, Indices] = {turn: fold.train for turn, fold in enumerate(outer)}
    tasks[ALL_ROWS] = everything  # last, since the first spends part of its time loading code
    inner = {label: inner_folds(dataset, tasks[label], method, budget, label) for label in tasks}
    *by_fold, final = run_searches(
        [partial(search, dataset, inner[label], method, budget, label) for label in tasks],
        min(jobs or cpu_count(), _useful_threads(dataset, method, budget), len(tasks)),
        started + (1 - _SCORING_SHARE) * time_limit,
        lambda done: progress(done * (1 - _SCORING_PROGRESS), len(tasks)),
    )

    sizes = _sizes_to_score(final, by_fold, outer, budget, min(ALLOWANCE / 2, seconds))
    fold_masks = np.array([found.mask for found in by_fold])
    choices = [fold_masks, np.ones_like(fold_masks), *(_nearest(by_fold, size) for size in sizes)]
    (selected, unselected, *sized), featureless = heldout_judges(
        dataset, outer, method, np.array(choices)
    )
    tested = np.concatenate([fold.test for fold in outer])
    rows = np.arange(len(tested))
    if not math.isfinite(selected(rows, rows)):
        raise HbfsError("The held-out score is not a finite number; choose another scoring.")
    heldout, all_features, gain = compare(selected, unselected, dataset, tested, rng)
    by_size = {size: _score_if_any(judge, rows) for size, judge in zip(sizes, sized, strict=True)}
    return Selection(
        name=dataset.name,
        method=method,
        regression=dataset.regression,
        feature_names=dataset.feature_names,
        mask=final.mask,
        fold_masks=fold_masks,
        heldout=heldout,
        all_features=all_features,
        gain=gain,
        featureless=featureless,
        chance=chance_score(selected, len(rows), featureless, rng),
        front=[
            FrontPoint(size, names_of(mask, dataset.feature_names), score, by_size.get(size))
            for size, (mask, score) in final.front.items()
        ],
        rows=len(everything),
        assessed_rows=len(assessed),
        searched_rows=sum(len(fold.test) for fold in inner[ALL_ROWS]),
        copies=copies,
        groups=groups,
        subsets=final.subsets,
        rationed=budget.rationed,
        positive_class=positive_class(dataset, method),
        timed_out=any(found.timed_out for found in (final, *by_fold)),
    )


def _check_size(dataset: Dataset, groups: int | None) -> None:
    rows = len(dataset.y)
    if rows < FEWEST_ROWS:
        raise HbfsError(f"Too few rows: {rows}. A held-out score needs at least {FEWEST_ROWS}.")
    if groups is None and dataset.groups is not None and dataset.groups.max() + 1 < FOLDS:
        raise HbfsError(
            f"The {rows} rows are copies of only {dataset.groups.max() + 1} different ones, "
            "too few for a held-out score."
        )


def _useful_threads(dataset: Dataset, method: Method, budget: Budget) -> int:
    """Only the kernel releases the GIL, and only our own code is known to share no state."""
    if not method.on_kernel or method.algorithm.digest or budget.rows < 300:
        return 1
    return max(1, _CELLS_IN_MEMORY // (budget.rows * dataset.X.shape[1]))


def _sizes_to_score(
    final: Found, by_fold: Sequence[Found], outer: Sequence[Fold], budget: Budget, seconds: float
) -> list[int]:
    """The chosen size and a spread of the others, densest among the small, as far as affordable."""
    smallest = max(min(found.front) for found in by_fold)
    sizes = [size for size in final.front if size >= smallest]
    if not sizes:
        return []
    mean_width = float(budget.costs.widths.mean())
    for count in range(_MOST_SIZES, 0, -1):
        places = np.maximum(np.arange(count), np.geomspace(1, len(sizes), count).round() - 1)
        chosen = {size for place, size in enumerate(sizes) if place in places}
        chosen |= {int(final.mask.sum())} & set(sizes)
        if sum(budget.costs.of_folds(outer, size * mean_width) for size in chosen) <= seconds:
            return sorted(chosen)
    return []


def _score_if_any(judge: Judge, rows: Indices) -> float | None:
    """An estimator may fail on some small subset, which is no reason to lose the selection."""
    try:
        return judge(rows, rows)
    except HbfsError:
        return None


def _nearest(by_fold: Sequence[Found], size: int) -> Masks:
    """Each fold's best subset of this size or, if it met none, of the next smaller."""
    return np.array([f.front[max(met for met in f.front if met <= size)][0] for f in by_fold])
