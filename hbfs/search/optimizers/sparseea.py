"""Tian, Zhang, Wang & Jin 2020, doi:10.1109/TEVC.2019.2918140, as its authors' PlatEMO has it."""

from typing import ClassVar, Literal

import numpy as np

from hbfs.errors import HbfsError
from hbfs.search.moves import loops
from hbfs.search.moves.pareto import crowded_order, tournaments
from hbfs.search.moves.swarm import Swarm
from hbfs.search.optimizer import Problem, Search
from hbfs.search.subsets import masks_of


class SparseEA(Swarm):
    """SparseEA, for error and size at once: each feature's own error guides single flips."""

    title = "SparseEA"
    objectives: ClassVar[int] = 2

    # `ranking` takes the features' order from mutual information, and so costs no evaluations.
    scores: Literal["errors", "ranking"] = "errors"

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        agents, features = problem.shape
        singles, points = np.arange(features)[:, np.newaxis], np.empty((0, 2))
        if self.scores == "errors":
            for start in range(0, features, agents):
                alone = yield masks_of(singles[start : start + agents], features)
                points = np.concatenate((points, alone))
            scores = points[:, 0].copy()
        else:
            scores = np.argsort(problem.ranking()).astype(np.float64)
        # All have one size, so only the best feature of each of the N least errors can survive.
        leading = np.unique(points[:, 0], return_index=True)[1][:agents]
        masks, points = masks_of(singles[leading], features), points[leading]

        children = np.zeros(problem.shape, dtype=np.bool_)
        for child in children:
            a, b = rng.integers(features, size=(2, rng.integers(features) + 1))
            child[np.where(scores[a] <= scores[b], a, b)] = True
        while True:  # no schedule needs T, so it runs until the budget is spent
            points = np.concatenate((points, (yield children)))
            # One subset stays for each (error, size): the earliest.
            distinct = np.unique(points.view(np.complex128), return_index=True)[1]
            kept = distinct[crowded_order(points[distinct], rng)[:agents]]
            masks, points = np.concatenate((masks, children))[kept], points[kept]
            children, mates = masks[tournaments(len(masks), 2 * agents, rng).reshape(2, agents)]
            loops.sparse.cross_and_mutate(children, mates, scores, rng.random((agents, 2, 3)))

    def check(self, problem: Problem) -> None:
        if self.scores == "errors" and problem.budget <= problem.features + problem.agents:
            raise HbfsError(
                f"SparseEA first scores each of {problem.features:,} features alone, which leaves "
                f"no search in a budget of {problem.budget:,}. Raise --max-evaluations, narrow "
                "the search with --prefilter, or use sparseea:scores=ranking."
            )
