"""Faramarzi, Heidarinejad, Stephens & Mirjalili 2020, doi:10.1016/j.knosys.2019.105190."""

import numpy as np

from hbfs.search.moves import loops
from hbfs.search.moves.bests import PersonalBests
from hbfs.search.moves.swarm import RealSwarm, probability, weight
from hbfs.search.moves.wolf import Pack
from hbfs.search.optimizer import Problem, Search

CANDIDATES = 4


class BEO(RealSwarm):
    """Binary equilibrium optimizer: particles settle on one of the four best, or their mean."""

    title = "bEO"
    min_agents = CANDIDATES

    exploration: float = weight(default=2.0)  # a₁ of Eq. 11
    exploitation: float = weight(default=1.0)  # a₂ of Eq. 9
    generation_rate: float = probability(default=0.5)  # GP of Eq. 15

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        positions, fitness = yield from self.scatter(problem, rng)
        pool, memory = Pack(positions, fitness, CANDIDATES), PersonalBests(positions, fitness)
        a1, GP = float(self.exploration), float(self.generation_rate)
        for t in problem.steps:
            progress = (t - 1) / problem.iterations
            time = (1 - progress) ** (self.exploitation * progress)  # Eq. 9
            u, moved = rng.random((problem.agents, 3)), memory.positions.copy()
            draws = loops.draws.coarse_draws(2 * problem.agents, problem.features, rng)
            loops.equilibrium.settle(
                moved, pool.leaders.reshape(CANDIDATES, -1), time, a1, GP, u, draws
            )
            positions, fitness = yield from self.arrive(moved, memory.positions, rng)
            pool.update(positions, fitness)
            memory.update(positions, fitness, ties=True)
