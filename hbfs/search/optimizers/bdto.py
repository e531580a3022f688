"""Takieldeen et al. 2022, doi:10.32604/cmc.2022.026026, as P2 states it (Eqs. 1–3 and 14)."""

import numpy as np

from hbfs.search.moves.bests import Best
from hbfs.search.moves.dipper import DipperSwarm, Flock, swim_range
from hbfs.search.optimizer import Problem, Search


class BDTO(DipperSwarm):
    """Binary dipper-throated optimizer: each bird swims or flies towards the best."""

    title = "bDTO"

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        positions, fitness = yield from self.scatter(problem, rng)
        best, flock = Best(positions, fitness), Flock(self, positions, fitness)
        for t in problem.steps:
            moved = flock.move(positions, best.position, swim_range(t, problem.iterations), rng)
            positions, fitness = yield from self.arrive(moved, positions, rng)
            best.update(positions, fitness)
            flock.update(positions, fitness)
