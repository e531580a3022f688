"""Li et al. 2020, doi:10.1016/j.future.2020.03.055."""

from typing import Literal

import numpy as np

from hbfs.search.moves import loops
from hbfs.search.moves.bests import Best, fittest_first
from hbfs.search.moves.swarm import RealSwarm, probability
from hbfs.search.optimizer import Problem, Search


class BSMA(RealSwarm):
    """Binary slime mould: a coordinate oscillates about the best, or contracts."""

    title = "bSMA"

    restart_rate: float = probability(default=0.03)  # z of Eq. 2.7
    # The program gives all coordinates one draw, which selects every feature or none.
    restart_draw: Literal["coordinate", "agent"] = "coordinate"

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        positions, fitness = yield from self.scatter(problem, rng)
        best, per_coordinate = Best(positions, fitness), self.restart_draw == "coordinate"
        for t in problem.steps:
            places, gaps = fittest_first(fitness).argsort(), fitness - best.fitness
            restarts = rng.random(problem.agents) < self.restart_rate
            draws = loops.draws.coarse_draws(5 * problem.agents, problem.features, rng)
            moved, b = positions.copy(), 1 - t / problem.iterations
            loops.slime.oscillate(
                moved, best.position, places, gaps, b, restarts, per_coordinate, draws
            )
            positions, fitness = yield from self.arrive(moved, positions, rng)
            best.update(positions, fitness)
