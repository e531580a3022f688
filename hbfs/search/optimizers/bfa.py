"""Yang, Nature-Inspired Metaheuristic Algorithms, 2nd edition, 2010, made binary as in P2."""

import numpy as np

from hbfs.search.moves import loops
from hbfs.search.moves.bests import fittest_first
from hbfs.search.moves.swarm import RealSwarm, probability, weight
from hbfs.search.optimizer import Problem, Search

STEP_SHRINKAGE = 1e-4 / 0.9  # over a whole run


class BFA(RealSwarm):
    """Binary fireflies: each moves towards every brighter one."""

    title = "bFA"

    step: float = weight(default=0.5)  # of the random walk, before it shrinks
    min_attraction: float = probability(default=0.2)
    absorption: float = weight(default=1.0)  # γ

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        floor, absorption = float(self.min_attraction), float(self.absorption)
        positions, fitness = yield from self.scatter(problem, rng)
        for t in problem.steps:
            order, step = fittest_first(fitness), self.step_at(t, problem.iterations)
            snapshot, fitness = positions.take(order, axis=0), fitness[order]
            brighter = fitness.searchsorted(fitness)
            draws = loops.draws.coarse_draws(int(brighter.sum()), problem.features, rng)
            moved = snapshot.copy()
            loops.firefly.chase_brighter(snapshot, brighter, floor, absorption, step, draws, moved)
            positions, fitness = yield from self.arrive(moved, snapshot, rng)

    def step_at(self, t: int, iterations: int) -> float:
        return self.step * STEP_SHRINKAGE ** (t / iterations)
