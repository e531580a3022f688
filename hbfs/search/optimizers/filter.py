"""A filter ranking, cut where the fitness is best."""

import numpy as np

from hbfs.arrays import Indices
from hbfs.search.optimizer import Optimizer, Problem, Search
from hbfs.spec.values import whole


class Filter(Optimizer):
    """Baseline: the best prefix of a ranking by mutual information."""

    title = "Filter"

    size: int | None = None  # of the prefix, where a study fixes it

    def __post_init__(self) -> None:
        if self.size is not None:
            whole(1)(f"size of {self.title}", self.size)

    def order(self, problem: Problem) -> Indices:
        return problem.ranking()

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        places = np.argsort(self.order(problem))
        sizes = (
            np.arange(1, problem.max_features + 1) if self.size is None else np.array([self.size])
        )
        for start in range(0, len(sizes), problem.agents):
            yield places < sizes[start : start + problem.agents, None]
