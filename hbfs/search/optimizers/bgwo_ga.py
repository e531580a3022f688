"""A hybrid that P2's authors compare with, and of which no definition was found."""

import numpy as np

from hbfs.search.moves.bests import fittest_first
from hbfs.search.moves.genetic import GeneticSwarm
from hbfs.search.moves.swarm import RealSwarm
from hbfs.search.moves.wolf import LEADERS, Pack, linear_decay
from hbfs.search.optimizer import Problem, Search


class BGWOGA(GeneticSwarm, RealSwarm):
    """The fitter half hunts as grey wolves; children replace the other half."""

    title = "bGWO-GA"
    reconstruction = True
    min_agents = LEADERS

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        positions, fitness = yield from self.scatter(problem, rng)
        pack, hunters = Pack(positions, fitness), (problem.agents + 1) // 2
        for t in problem.steps:
            order, a = fittest_first(fitness), linear_decay(t, problem.iterations)
            wolves, replaced = order[:hunters], order[hunters:]
            moved = np.empty(problem.shape)
            moved[wolves] = pack.hunt(positions.take(wolves, axis=0), a, rng)  # P2 Eqs. 4–11
            moved[replaced] = self.breed(positions, fitness, len(replaced), rng)
            positions, fitness = yield from self.arrive(moved, positions, rng)
            pack.update(positions, fitness)
