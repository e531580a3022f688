"""Selects on all rows, and scores that whole procedure on rows that it never saw."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from joblib import cpu_count

from hbfs.arrays import Masks
from hbfs.data.copies import group_copies
from hbfs.data.dataset import Dataset
from hbfs.data.load import load_dataset
from hbfs.data.options import READING_KEYS
from hbfs.errors import HbfsError
from hbfs.run.limits import subset_seconds
from hbfs.run.run import Result, heldout_scorer
from hbfs.run.splits import divide
from hbfs.run.streams import stream
from hbfs.scoring.folds import Fold, SeparateFolds, tested_rows
from hbfs.scoring.predictions import Predictions, join
from hbfs.scoring.scorer import make_scorer
from hbfs.select.budget import ALLOWANCE, assessed_rows
from hbfs.select.interval import chance_score, compare
from hbfs.select.procedure import ALL_ROWS, Procedure
from hbfs.select.result import Assessment, Selection
from hbfs.select.sampling import stratified_sample
from hbfs.select.schedule import run_searches
from hbfs.spec.estimators import describe
from hbfs.spec.protocol import FILE, FOLDS, PRESETS, SPLITTINGS, Protocol, Splitting
from hbfs.spec.settings import JUDGE
from hbfs.spec.values import as_list, choice, several

FEWEST_ROWS = 2 * FOLDS
_MOST_SIZES = 16  # that get a held-out score
_CELLS_IN_MEMORY = 20_000_000  # of the searches that run side by side
_SCORING_SHARE = 0.2  # of the time limit
_SCORING_PROGRESS = 0.1  # of the bar


def select_features(
    dataset: Any,
    *,
    algorithm: Any = None,
    protocol: str | None = None,
    outer: Any = None,
    inner: Any = None,
    judge: Any = None,
    jobs: int | None = None,
    progress: Callable[[float, float], None] = lambda done, total: None,
    **options: Any,
) -> Selection:
    """What `hbfs select` does, with its flags as keywords.

    `dataset` is what `load_dataset` returns or takes: a name, a path or a DataFrame.
    """
    dataset = _loaded(dataset, options)
    started = time.monotonic()
    groups = None if dataset.groups is None else len(np.unique(dataset.groups))
    dataset, copies = group_copies(dataset)
    _check_size(dataset, groups)
    outer, inner = _splittings(dataset, protocol, outer, inner)
    procedure = Procedure.of(dataset, algorithm, options, inner)
    judges = several(JUDGE.read)("judge", judge) if judge else []
    time_limit = procedure.settings.time_limit or math.inf
    # For each of all features, the selection, the other sizes and the intervals.
    seconds = _SCORING_SHARE * time_limit / 4
    rng = stream("assessment", procedure.settings.seed)
    folds = _outer_folds(procedure, outer, seconds, rng)

    splits: dict[int | str, Any] = {n: procedure.split(fold, n) for n, fold in enumerate(folds)}
    if outer != FILE:  # a test file never helps to choose, so there its one search is the answer
        splits[ALL_ROWS] = procedure.split()  # last, since the first spends time loading code
    for each in judges:  # refuses one that cannot work
        make_scorer(
            dataset,
            folds[:1] or splits[ALL_ROWS].inner,
            replace(procedure.settings, estimator=each),
        )
    results = run_searches(
        [partial(procedure.search, split, label) for label, split in splits.items()],
        min(jobs or cpu_count(), _useful_threads(procedure), len(splits)),
        started + (1 - _SCORING_SHARE) * time_limit,
        lambda done: progress(done * (1 - _SCORING_PROGRESS), len(splits)),
    )
    final, by_fold, last = results[-1], results[: len(folds)], [*splits.values()][-1]
    assessment = None
    if folds:
        sizes = _sizes_to_score(procedure, final, by_fold, folds, min(ALLOWANCE / 2, seconds))
        assessment = _assess(dataset, folds, by_fold, sizes, judges, rng)
    searched = np.union1d(last.inner[-1].train, last.inner[-1].test)
    return Selection(
        procedure=procedure,
        protocol=Protocol(outer, inner or Splitting(len(last.inner), dataset.time is not None)),
        result=final,
        assessment=assessment,
        searched_rows=len(searched),
        copies=copies,
        groups=groups,
        timed_out=any(result.timed_out for result in results),
    )


def _loaded(source: Any, options: dict[str, Any]) -> Dataset:
    """Takes the reading options out of `options`."""
    reading = {key: options.pop(key) for key in READING_KEYS if key in options and key != "keep"}
    if not isinstance(source, Dataset) and options.get("keep") is not None:
        reading["keep"] = [name for name in as_list(options["keep"]) if isinstance(name, str)]
    return load_dataset(source, **reading)


def _splittings(
    dataset: Dataset, name: str | None, outer: Any, inner: Any
) -> tuple[Splitting, Splitting | None]:
    usual = Protocol(Splitting(FOLDS), Splitting(FOLDS))
    preset = usual if name is None else PRESETS[choice(list(PRESETS))("protocol", name)]
    halves = {"outer": outer, "inner": inner}
    given = {
        key: SPLITTINGS[key].read(key, halves[key]) for key in halves if halves[key] is not None
    }
    protocol = replace(preset, **given).for_dataset(dataset)
    if name is None and inner is None:
        # Rows that are to be held out in order are searched in order too.
        in_order = protocol.outer.forward and dataset.time is None
        return protocol.outer, Splitting(FOLDS, forward=True) if in_order else None
    return protocol.outer, protocol.inner


def _check_size(dataset: Dataset, groups: int | None) -> None:
    rows = len(dataset.y)
    if rows < FEWEST_ROWS:
        raise HbfsError(f"Too few rows: {rows}. A held-out score needs at least {FEWEST_ROWS}.")
    if groups is None and dataset.groups is not None and dataset.groups.max() + 1 < FOLDS:
        raise HbfsError(
            f"The {rows} rows are copies of only {dataset.groups.max() + 1} different ones, "
            "too few for a held-out score."
        )


def _outer_folds(
    procedure: Procedure, outer: Splitting, seconds: float, rng: np.random.Generator
) -> Sequence[Fold]:
    dataset = procedure.dataset
    if not Protocol(outer, outer).holds_out:
        return []
    rows = np.arange(len(dataset.y))
    if outer != FILE:
        # Few extra rows of rare classes here, where the classes' shares decide some scores.
        most = assessed_rows(procedure.budget.traits, seconds)
        rows = stratified_sample(dataset, rows, most, rng, rare=25)
    folds = divide(dataset, rows, outer, rng)
    return folds if isinstance(folds, list) else list(folds)


def _useful_threads(procedure: Procedure) -> int:
    """Only hbfs's own code is known to share no state."""
    budget = procedure.budget
    if not budget.traits.frees_gil or procedure.algorithm.digest or budget.rows < 300:
        return 1
    return max(1, _CELLS_IN_MEMORY // (budget.rows * procedure.dataset.X.shape[1]))


def _sizes_to_score(
    procedure: Procedure,
    final: Result,
    by_fold: Sequence[Result],
    folds: Sequence[Fold],
    seconds: float,
) -> list[int]:
    """The chosen size and a spread of the others, densest among the small, as far as affordable."""
    smallest = max(min(result.best) for result in by_fold)
    sizes = [size for size in final.best if size >= smallest]
    traits = procedure.budget.traits
    width = float(traits.widths.mean())
    for count in range(_MOST_SIZES if sizes else 0, 0, -1):
        places = np.maximum(np.arange(count), np.geomspace(1, len(sizes), count).round() - 1)
        chosen = {size for place, size in enumerate(sizes) if place in places}
        chosen |= {int(final.mask.sum())} & set(sizes)
        if sum(subset_seconds(traits, folds, size * width) for size in chosen) <= seconds:
            return sorted(chosen)
    return []


def _assess(
    dataset: Dataset,
    folds: Sequence[Fold],
    by_fold: Sequence[Result],
    sizes: Sequence[int],
    judges: Sequence[Any],
    rng: np.random.Generator,
) -> Assessment:
    def predict(choose: Callable[[Result], Masks], **changes: Any) -> Predictions:
        """Each fold's own subset, by its own model unless that is among the `changes`."""
        parts = []
        for fold, result in zip(folds, by_fold, strict=True):
            settings = replace(result.settings, **changes)
            scorer, [mask] = heldout_scorer(dataset, fold, settings, [choose(result)])
            parts.append(scorer.predictions(mask))
        return join(parts, separate=isinstance(folds, SeparateFolds))

    def score_of_size(size: int) -> float | None:
        """An estimator may fail on some small subset, which is no reason to lose the selection."""
        try:
            return predict(lambda r: r.best[max(met for met in r.best if met <= size)].mask).score
        except HbfsError:
            return None

    sides = (lambda result: result.mask), (lambda result: np.ones_like(result.mask))
    selected, unselected = map(predict, sides)
    if not math.isfinite(selected.score):
        raise HbfsError("The held-out score is not a finite number; choose another scoring.")
    tested = tested_rows(folds)
    heldout, all_features, gain = compare(selected.judge, unselected.judge, dataset, tested, rng)
    return Assessment(
        fold_masks=np.array([result.mask for result in by_fold]),
        folds=folds,
        heldout=heldout,
        all_features=all_features,
        gain=gain,
        measures=selected.measures(),
        featureless=selected.featureless,
        chance=chance_score(selected.judge, len(tested), selected.featureless, rng),
        by_size={size: score_of_size(size) for size in sizes},
        judged={
            describe(judge): tuple(predict(side, estimator=judge).score for side in sides)
            for judge in judges
        },
    )
