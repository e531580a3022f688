"""One run: its seeds, its split, its search and its held-out score."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256

import numpy as np

from hbfs.arrays import Indices
from hbfs.data.dataset import Dataset
from hbfs.errors import HbfsError
from hbfs.run.splits import protocol_split
from hbfs.scoring.folds import Fold
from hbfs.scoring.model import Model
from hbfs.search.driver import Outcome, drive
from hbfs.search.filters.information import rank_features
from hbfs.search.filters.interactions import rank_interactions
from hbfs.search.optimizer import Optimizer, Problem


@dataclass(frozen=True)
class SearchSettings:
    agents: int = 30
    iterations: int = 100
    max_evaluations: int | None = None  # overrides `iterations`
    alpha: float = 0.99
    max_features: int | None = None
    model: Model = field(default_factory=Model)


@dataclass(frozen=True)
class Trial:
    outcome: Outcome
    search_score: float
    heldout_score: float | None
    iterations: int
    budget: int
    seconds: float


def stream(*labels: int | str) -> np.random.Generator:
    """A generator that depends on its labels alone."""
    digest = sha256("\0".join(map(str, labels)).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))


def pose(
    optimizer: Optimizer, dataset: Dataset, folds: Sequence[Fold], settings: SearchSettings
) -> Problem:
    """The problem as this optimizer meets it, or HbfsError if it refuses."""
    if settings.agents < optimizer.min_agents:
        raise HbfsError(
            f"{optimizer.title or type(optimizer).__name__} needs at least "
            f"{optimizer.min_agents} agents, not {settings.agents}."
        )
    cost = optimizer.cost_per_iteration(settings.agents)
    iterations, budget = settings.iterations, settings.max_evaluations
    if budget is None:
        budget = settings.agents + math.ceil(iterations * cost)
    else:
        iterations = max(1, math.ceil((budget - settings.agents) / cost))

    def lazily(rank: Callable[[Dataset, Indices], Indices]) -> Callable[[], Indices]:
        return cache(lambda: rank(dataset, np.unique(np.concatenate([f.train for f in folds]))))

    features = dataset.X.shape[1]
    cap = min(settings.max_features or features, features)
    rankings = lazily(rank_features), lazily(rank_interactions)
    problem = Problem(features, settings.agents, iterations, budget, settings.alpha, cap, *rankings)
    optimizer.check(problem)
    return problem


def run_trial(
    optimizer: Optimizer,
    algorithm: str,
    dataset: Dataset,
    settings: SearchSettings,
    protocol: str,
    seed: int,
    run: int,
    should_stop: Callable[[], bool] | None = None,
) -> Trial:
    """`algorithm` names the search's random stream; the split does not depend on it."""
    split = protocol_split(dataset, protocol, stream("split", seed, dataset.digest, run))
    rng = stream("search", seed, dataset.digest, run, algorithm)
    problem = pose(optimizer, dataset, split.search, settings)
    scorer = settings.model.scorer(dataset, split.search)  # compiles, so before the clock starts
    started = time.perf_counter()
    outcome = drive(optimizer, problem, scorer.errors, rng, should_stop)
    seconds = time.perf_counter() - started
    heldout_score = None
    if split.heldout is not None:
        heldout_score = settings.model.scorer(dataset, [split.heldout]).score(outcome.mask)
    search_score = scorer.score(outcome.mask)
    return Trial(outcome, search_score, heldout_score, problem.iterations, problem.budget, seconds)
