"""After the abstract of El-kenawy et al. 2020, doi:10.1109/ACCESS.2020.3001151."""

import numpy as np

from hbfs.search.moves.genetic import GeneticSwarm
from hbfs.search.moves.swarm import RealSwarm
from hbfs.search.moves.wolf import LEADERS, Pack
from hbfs.search.optimizer import Problem, Search
from hbfs.search.transfer import draw_cuts


def quadratic_decay(t: int, iterations: int) -> float:
    return 2 * (1 - ((t - 1) / iterations) ** 2)


class BMGWO(GeneticSwarm, RealSwarm):
    """Modified grey wolves: a slower schedule, then crossover and mutation."""

    title = "bMGWO"
    reconstruction = True
    min_agents = LEADERS

    genetic: bool = True  # False leaves the schedule alone, as in Mittal et al.'s mGWO

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        positions, fitness = yield from self.scatter(problem, rng)
        pack = Pack(positions, fitness)
        for t in problem.steps:
            a = quadratic_decay(t, problem.iterations)
            moved = self.confine(pack.hunt(positions, a, rng), rng)  # P2 Eqs. 4–11
            if self.genetic:
                order = rng.permutation(problem.agents)
                moved[order] = self.vary(moved.take(order, axis=0), rng)
            positions, fitness = yield from self.visit(
                moved, draw_cuts(self.transfer, positions, rng)
            )
            pack.update(positions, fitness)
