"""One run: the only way that an entrant meets data, in studies and selections alike."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from hbfs import clock
from hbfs.arrays import Indices, Masks
from hbfs.data.dataset import Dataset
from hbfs.run.candidates import Candidates
from hbfs.run.limits import Limits, Meter
from hbfs.run.narrowed import NarrowedScorer
from hbfs.run.smaller import visit_smaller_sizes
from hbfs.run.splits import Split, at_most_folds, divide
from hbfs.scoring.folds import Fold, SeparateFolds
from hbfs.scoring.scorer import Scorer, make_scorer
from hbfs.scoring.traits import scorer_traits
from hbfs.search.driver import Driver, Improvement, within_limits
from hbfs.search.optimizer import Optimizer, Problem
from hbfs.search.selector import Choice, Selector, Task
from hbfs.search.subsets import count_subsets
from hbfs.spec.protocol import FOLDS, Splitting
from hbfs.spec.settings import Settings


class Subset(NamedTuple):
    mask: Masks
    error: float  # in the search, as is its score
    score: float


@dataclass(frozen=True)
class Result:
    mask: Masks
    fitness: float
    best: dict[int, Subset]  # of each size that was scored, ascending
    search_accuracy: float  # NaN for a regression
    curve: list[Improvement]
    evaluations: int
    distinct: int
    seconds: float
    settings: Settings  # with the estimator that a selector chose
    details: dict[str, Any]  # what else a selector found
    candidates: Indices  # the features that passed the prefilter, by which `details` numbers them
    timed_out: bool
    first_size: int  # of the first subset that was as fit as the result
    unscored: Sequence[Masks] = ()  # a selector's other candidates, under `Limits.brief`

    @property
    def search_score(self) -> float:
        return self.best[int(self.mask.sum())].score


def run(
    entrant: Optimizer,
    dataset: Dataset,
    settings: Settings,
    split: Split,
    rng: np.random.Generator,
    limits: Limits | None = None,
) -> Result:
    """Chooses a subset without a look at `split.test`; a `NarrowedScorer` scores it there."""
    settings, choice, meter = settings.for_dataset(dataset), None, None
    given = limits or Limits()
    started = clock.now()
    candidates = Candidates.of(dataset, settings, split.train)
    if isinstance(entrant, Selector):
        choice = entrant.select(_task(candidates, settings, split, given), rng)
        settings = replace(settings, estimator=choice.estimator or settings.estimator)
    seconds = clock.now() - started

    # Not timed: a first scorer imports Numba or scikit-learn.
    problem = candidates.problem(entrant, split.inner, settings)
    scorer: Scorer
    unscored = []
    if choice:
        offered = _offered(choice, problem, candidates)
        if given.brief:
            unscored = list(map(candidates.in_whole, candidates.with_kept(offered[1:])))
            offered = offered[:1]
        masks = candidates.with_kept(offered)
        scorer = NarrowedScorer(candidates.dataset, split.inner, settings, masks, given.jobs)
    else:
        scorer = make_scorer(candidates.dataset, split.inner, settings, given.jobs)

    errors = scorer.errors
    if limits and not choice:
        traits = scorer_traits(candidates.dataset, settings)
        limits = replace(limits, work=math.inf) if entrant.proves_optimum else limits
        meter = Meter(errors, traits, split.inner, problem.budget, limits)
        errors = meter.errors
    driver = Driver(
        problem, (lambda free: errors(candidates.with_kept(free))) if candidates.kept else errors
    )
    started = clock.now()
    if choice:
        if len(offered) > 1:
            driver.evaluate(offered[1:])
        driver.settle(offered[0])
    else:
        _search(entrant, driver, candidates, rng, meter)
    seconds += clock.now() - started

    best = {}
    for size, (free, error) in sorted(driver.best.items()):
        mask = candidates.with_kept(free)
        score = scorer.score_of(mask, error)
        best[size + candidates.kept] = Subset(candidates.in_whole(mask), error, score)
    mask, size = candidates.with_kept(driver.mask), driver.size + candidates.kept
    if not given.brief:  # a low score loses its last bit on the way through its error
        best[size] = best[size]._replace(score=scorer.score(mask))
    accuracy = best[size].score if settings.scoring == "accuracy" else math.nan
    if settings.scoring != "accuracy" and not dataset.regression and not given.brief:
        accuracy = scorer.predictions(mask).measures()["accuracy"]
    return Result(
        mask=candidates.in_whole(mask),
        fitness=driver.fitness,
        best=best,
        search_accuracy=accuracy,
        curve=driver.curve,
        evaluations=driver.evaluations,
        distinct=driver.distinct,
        seconds=seconds,
        settings=settings,
        details=choice.details if choice else {},
        candidates=np.flatnonzero(candidates.present),
        timed_out=meter.timed_out if meter else time.monotonic() > given.deadline,
        first_size=driver.first_size + candidates.kept,
        unscored=unscored,
    )


def _search(
    optimizer: Optimizer,
    driver: Driver,
    candidates: Candidates,
    rng: np.random.Generator,
    meter: Meter | None,
) -> None:
    problem = driver.problem
    nothing = np.zeros((1, problem.features), dtype=np.bool_)
    # To an optimizer the kept features alone are the empty subset, which it never scores.
    kept_alone = driver.errors(nothing)[0] if candidates.kept == candidates.fewest else None
    if candidates.room:
        driver.drive(optimizer, rng, meter.should_stop if meter else None)
    if kept_alone is not None:
        driver.distinct += 1
        driver.record(nothing[0], float(kept_alone), driver.evaluations, driver.distinct)
    unfinished = count_subsets(problem.features, min(candidates.room, 64)) > problem.budget
    if meter and meter.limits.smaller_sizes and unfinished:
        visit_smaller_sizes(driver, meter)


def _task(candidates: Candidates, settings: Settings, split: Split, limits: Limits) -> Task:
    dataset = candidates.dataset
    forward = isinstance(split.inner, SeparateFolds)

    def folds(rows: Indices, rng: np.random.Generator) -> Sequence[Fold]:
        return divide(dataset, rows, Splitting(at_most_folds(dataset, rows, FOLDS), forward), rng)

    sizes = candidates.keep, candidates.fewest, candidates.most
    return Task(
        dataset, split.train, split.inner, settings, *sizes, folds, limits.deadline, limits.jobs
    )


def _offered(choice: Choice, problem: Problem, candidates: Candidates) -> Masks:
    """The choice and then its rivals, within the limits on size and without the kept features."""
    offered = np.array([choice.mask, *choice.candidates], dtype=np.bool_)[:, ~candidates.keep]
    if not candidates.room:
        offered[:] = False
    fewest = int(candidates.fewest > candidates.kept)
    masks = within_limits(offered, problem, fewest)
    return np.ascontiguousarray([masks[0], *masks[(masks != masks[0]).any(axis=1)]])
