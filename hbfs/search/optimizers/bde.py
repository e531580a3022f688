"""Storn & Price 1997, doi:10.1023/A:1008202821328: DE/rand/1/bin."""

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.search.moves.bests import PersonalBests
from hbfs.search.moves.swarm import RealSwarm, between, probability
from hbfs.search.optimizer import Problem, Search


class BDE(RealSwarm):
    """Binary differential evolution: a vector is crossed with another plus a difference."""

    title = "bDE"
    min_agents = 4

    scale: float = between(0, 2, default=0.5)  # F
    crossover_rate: float = probability(default=0.9)  # CR

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        population = PersonalBests(*(yield from self.scatter(problem, rng)))
        x, everyone = population.positions, np.arange(problem.agents)
        for _ in problem.steps:
            u = rng.random((4, problem.agents))
            a, b, c = (everyone + _three_offsets(u[:3], problem.agents)) % problem.agents
            trials = x.take(b, axis=0)
            trials -= x.take(c, axis=0)
            trials *= self.scale
            trials += x.take(a, axis=0)
            kept = rng.random(problem.shape) >= self.crossover_rate
            kept[everyone, (u[3] * problem.features).astype(np.intp)] = False  # one always crosses
            np.copyto(trials, x, where=kept)
            population.update(*(yield from self.arrive(trials, x, rng)), ties=True)


def _three_offsets(u: Floats, agents: int) -> Indices:
    """Three different numbers from 1 … agents − 1 in each column: each skips those before it."""
    offsets = (u * [[agents - 1], [agents - 2], [agents - 3]]).astype(np.intp)
    offsets[2] += offsets[2] >= offsets[1]
    offsets[1:] += offsets[1:] >= offsets[0]
    return offsets + 1
