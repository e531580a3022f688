"""Cheng & Jin 2015, doi:10.1109/TCYB.2014.2322602.

A round moves half the swarm, so two of them count as an iteration.
"""

import numpy as np

from hbfs.search.moves.swarm import RealSwarm, probability
from hbfs.search.optimizer import Problem, Search


class CSO(RealSwarm):
    """Competitive swarm, for wide data: in random pairs, the loser learns from the winner."""

    title = "CSO"
    min_agents = 2

    mean_pull: float = probability(default=0.0)  # φ

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        positions, fitness = yield from self.scatter(problem, rng)
        velocities, pairs = np.zeros(problem.shape), problem.agents // 2
        while True:  # no schedule needs T, so it runs until the budget is spent
            drawn = rng.permutation(problem.agents)[: 2 * pairs].reshape(2, pairs)
            losers, winners = np.where(fitness[drawn[0]] > fitness[drawn[1]], drawn, drawn[::-1])
            start, u = positions.take(losers, axis=0), rng.random((2, pairs, problem.features))
            step = u[0] * velocities.take(losers, axis=0)
            step += u[1] * (positions.take(winners, axis=0) - start)
            if self.mean_pull:
                step += self.mean_pull * rng.random(start.shape) * (positions.mean(axis=0) - start)
            velocities[losers] = step
            positions[losers], fitness[losers] = yield from self.arrive(start + step, start, rng)
