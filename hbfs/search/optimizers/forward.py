"""Sequential forward selection."""

import math

import numpy as np

from hbfs.errors import HbfsError
from hbfs.search.optimizer import Optimizer, Problem, Search
from hbfs.search.subsets import masks_of


class Forward(Optimizer):
    """Baseline: greedily adds the best feature until none lowers the fitness.

    Candidates go in the ranking's order, which settles ties, and puts the likeliest first
    where the budget ends within a step.
    """

    title = "Forward selection"

    cut_short: bool = False  # allows a budget that ends within the first step

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        chosen = np.zeros(problem.features, dtype=np.bool_)
        candidates, best = problem.ranking(), math.inf
        for _ in range(problem.max_features):
            fitness: list[float] = []
            for start in range(0, len(candidates), problem.agents):
                added = candidates[start : start + problem.agents, None]
                fitness.extend((yield chosen | masks_of(added, problem.features)))
            winner = np.argmin(fitness)
            if fitness[winner] >= best:
                return
            best, chosen[candidates[winner]] = fitness[winner], True
            candidates = np.delete(candidates, winner)

    def check(self, problem: Problem) -> None:
        if problem.budget < problem.features and not self.cut_short:
            raise HbfsError(
                f"Forward selection cannot finish its first step: that takes an evaluation for "
                f"each of {problem.features:,} features, and the budget is {problem.budget:,}. "
                f"Raise --max-evaluations by {problem.features:,} for each feature that it may "
                "add, or narrow the search with --prefilter, as in anova:100."
            )
