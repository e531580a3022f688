"""A dataset and settings become the problem that an optimizer meets."""

import math
from collections.abc import Sequence
from functools import cache

from hbfs.data.dataset import Dataset
from hbfs.errors import HbfsError
from hbfs.scoring.folds import Fold, training_rows
from hbfs.search.filters import filter_scores
from hbfs.search.filters.ranks import best_first
from hbfs.search.optimizer import Optimizer, Problem
from hbfs.spec.settings import Settings


def effort(optimizer: Optimizer, settings: Settings) -> tuple[int, int]:
    """A run's iterations, and its budget of evaluations."""
    if settings.agents < optimizer.min_agents:
        raise HbfsError(
            f"{optimizer.title or type(optimizer).__name__} needs at least "
            f"{optimizer.min_agents} agents, not {settings.agents}."
        )
    cost = optimizer.cost_per_iteration(settings.agents)
    if (budget := settings.max_evaluations) is None:
        return settings.iterations, settings.agents + math.ceil(settings.iterations * cost)
    return max(1, math.ceil((budget - settings.agents) / cost)), budget


def make_problem(
    optimizer: Optimizer, dataset: Dataset, folds: Sequence[Fold], settings: Settings
) -> Problem:
    """Raises HbfsError if the optimizer refuses it. Filters are computed when first asked for."""
    iterations, budget = effort(optimizer, settings)
    features = dataset.X.shape[1]
    scores = cache(lambda name: filter_scores(name, dataset, training_rows(folds)))
    problem = Problem(
        features=features,
        agents=settings.agents,
        iterations=iterations,
        budget=budget,
        alpha=settings.alpha,
        max_features=min(settings.max_features or features, features),
        min_features=settings.min_features or 1,
        ranking=cache(lambda: best_first(scores("information"))),
        interactions=cache(lambda: best_first(scores("interactions"))),
        training=cache(lambda: dataset.take(training_rows(folds))),
        scores=lambda name: scores(name).copy(),
    )
    optimizer.check(problem)
    return problem
