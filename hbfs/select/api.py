"""Selects on all rows, and scores that whole procedure on rows that it never saw."""

import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

import numpy as np
from joblib import cpu_count

from hbfs.data.dataset import Dataset
from hbfs.data.leaks.copies import group_copies
from hbfs.data.load import load_dataset
from hbfs.data.options import READING_KEYS
from hbfs.errors import HbfsError
from hbfs.keywords import Estimator, Many, SelectKeywords, Source
from hbfs.messages import quoted
from hbfs.run.narrowed import NarrowedScorer
from hbfs.run.splits import divide
from hbfs.run.streams import stream
from hbfs.scoring.folds import Fold, tested_rows
from hbfs.search.optimizer import Entrant
from hbfs.select.assessment import assess
from hbfs.select.budget import PORTFOLIO, SEARCH_SECONDS, assessed_rows
from hbfs.select.explanation import Explanation
from hbfs.select.procedure import ALL_ROWS, Procedure, searched_rows
from hbfs.select.result import Selection
from hbfs.select.sampling import stratified_sample
from hbfs.select.schedule import run_searches
from hbfs.spec.protocol import FILE, FOLDS, LOO, PRESETS, SPLITTINGS, Protocol, Splitting
from hbfs.spec.settings import JUDGE
from hbfs.spec.values import as_list, choice, several, whole

FEWEST_ROWS = 2 * FOLDS
MOST_FOLDS = 1000  # outer ones, each with a search of its own
_MOST_ASSESSED = 40_000  # rows, under the portfolio
_CELLS_IN_MEMORY = 20_000_000  # of the work that runs side by side
_SCORING_SHARE = 0.2  # of the time limit
_SCORING_PROGRESS = 0.1  # of the bar


def select_features(
    dataset: Source | Dataset,
    *,
    algorithm: Entrant | None = None,
    protocol: str | None = None,
    outer: float | str | None = None,
    inner: float | str | None = None,
    judge: Many[str | Estimator] = None,
    jobs: int | None = None,
    progress: Callable[[float, float], None] = lambda done, total: None,
    **options: Unpack[SelectKeywords],
) -> Selection:
    """Does what `hbfs select` does: selects columns, and scores that on rows that it never saw.

    Args:
        dataset: What `load_dataset` takes or returns: a name, a path, a DataFrame or a dataset.
        algorithm: A name from `hbfs list`, a variant or an `Optimizer`; by default the portfolio.
        protocol: A preset of both splits: "paper", "heldout" or "nested".
        outer: The held-out rows: a share, a number of folds, "loo", "forward" or "none". By
            default, five folds.
        inner: How each search scores subsets: the same, but for "none".
        judge: Further models that score the selection and all columns.
        jobs: By default, all cores. Results do not depend on it.
        progress: Called with the work done and its total.
        **options: The command's other flags, such as `target`; see `hbfs.keywords.SelectKeywords`.
            `keep` takes names, or positions from 0.
    """
    settings = dict(options)
    dataset = _loaded(dataset, settings)
    started = time.monotonic()
    groups = None if dataset.groups is None else len(np.unique(dataset.groups))
    dataset, copies = group_copies(dataset)
    _check_size(dataset, groups)
    timed = dataset.time is not None
    outer_rule, inner_rule = _splittings(dataset, protocol, outer, inner)
    procedure = Procedure.of(dataset, algorithm, settings, inner_rule)
    judges = _judges(judge, procedure, outer_rule)
    jobs = cpu_count() if jobs is None else whole(1)("jobs", jobs)
    time_limit = procedure.settings.time_limit or math.inf
    # For each of all features, the selection, the other sizes and the intervals.
    seconds = _SCORING_SHARE * time_limit / 4
    rng = stream("assessment", procedure.settings.seed)
    folds = _outer_folds(procedure, outer_rule, seconds, rng)

    splits: dict[int | str, Any] = {n: procedure.split(fold, n) for n, fold in enumerate(folds)}
    if (
        outer_rule != FILE
    ):  # a test file never helps to choose, so there its one search is the answer
        splits[ALL_ROWS] = procedure.split()  # last, since the first spends time loading code
    threads = min(jobs, _useful_threads(procedure, procedure.budget.rows), len(splits))
    results = run_searches(
        [partial(procedure.search, split, label) for label, split in splits.items()],
        threads,
        jobs if threads == 1 else 1,
        started + (1 - _SCORING_SHARE) * time_limit,
        lambda done: progress(done * (1 - _SCORING_PROGRESS), len(splits)),
    )
    final, by_fold, last = results[-1], results[: len(folds)], [*splits.values()][-1]
    final = procedure.with_front(final, last, jobs, min(SEARCH_SECONDS / 2, seconds))
    assessment = None
    if folds:
        threads = 1 if judges else min(jobs, _useful_threads(procedure, len(folds[-1].train)))
        with ThreadPoolExecutor(threads) as pool:
            spread = pool.map if threads > 1 else map
            assessment = assess(procedure, folds, by_fold, final, judges, seconds, spread, rng)
    return Selection(
        procedure=procedure,
        protocol=Protocol(outer_rule, procedure.inner or Splitting(len(last.inner), timed)),
        result=final,
        assessment=assessment,
        explanation=Explanation(dataset, final, last),
        searched_rows=len(searched_rows(last.inner)),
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
    if "outer" in given and dataset.given_test is not None:
        raise HbfsError("The test file's rows are the outer ones, so give no outer split with it.")
    protocol = replace(preset, **given).for_dataset(dataset)
    if name is None and inner is None:
        # Rows that are to be held out in order are searched in order too.
        in_order = protocol.outer.forward and dataset.time is None
        return protocol.outer, Splitting(FOLDS, forward=True) if in_order else None
    return protocol.outer, protocol.inner


def _judges(given: Any, procedure: Procedure, outer: Splitting) -> list[Any]:
    """Each is tried on a few rows, so that one that cannot work is refused before the searches."""
    if given is None or (isinstance(given, tuple | list) and not given):
        return []
    judges, dataset = several(JUDGE.read)("judge", given), procedure.dataset
    if "auto" in judges:
        raise HbfsError("A judge must be a named model, such as linear or forest, not auto.")
    if not Protocol(outer, outer).holds_out:
        raise HbfsError("A judge scores held-out rows, and with no outer split there are none.")
    rng = np.random.default_rng(0)
    rows = stratified_sample(dataset, np.arange(len(dataset.y)), 500, rng)
    mask = np.arange(dataset.X.shape[1]) < 20
    for judge in judges:
        settings = replace(procedure.settings, estimator=judge)
        NarrowedScorer(dataset, [Fold(rows, rows)], settings, [mask]).score(mask)
    return judges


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
    units = len(rows) if dataset.groups is None else len(np.unique(dataset.groups))
    count = units if outer == LOO else outer.size
    if isinstance(count, int) and MOST_FOLDS < count <= units:
        raise HbfsError(
            f"Each outer fold takes a search, and {count:,} are too many: the most is "
            f"{MOST_FOLDS:,}. Use a smaller number of folds, such as 10."
        )
    if outer != FILE:
        # Few extra rows of rare classes here, where the classes' shares decide some scores.
        budget = procedure.budget
        most, rare = assessed_rows(budget.traits, seconds), 25
        if procedure.algorithm.name == PORTFOLIO:  # whose model, and so its cost, is not yet known
            most, rare = min(most, _MOST_ASSESSED), min(budget.rare, 250)
        rows = stratified_sample(dataset, rows, most, rng, rare)
    folds = divide(dataset, rows, outer, rng)
    if not dataset.regression and np.ptp(dataset.targets[tested_rows(folds)]) == 0:
        raise HbfsError(
            f"The held-out rows all have the class {quoted(dataset.y[folds[0].test[0]])}, so they "
            "cannot show whether classes are told apart. Hold out other rows, or more."
        )
    return folds if isinstance(folds, list) else list(folds)


def _useful_threads(procedure: Procedure, rows: int) -> int:
    """Only hbfs's own code is known to share no state."""
    cells = rows * procedure.dataset.X.shape[1]
    small = rows < 300 and cells < 1_000_000
    if not procedure.budget.traits.frees_gil or procedure.algorithm.digest or small:
        return 1
    return max(1, _CELLS_IN_MEMORY // cells)
