"""A plain genetic algorithm, with the operators and rates of Too's feature selection toolbox."""

import numpy as np

from hbfs.search.moves.bests import survivors
from hbfs.search.moves.genetic import GeneticSwarm
from hbfs.search.moves.swarm import fair_bits
from hbfs.search.optimizer import Problem, Search


class BGA(GeneticSwarm):
    """Genetic algorithm: roulette, one-point crossover, mutation, and the best survive."""

    title = "bGA"

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        parents, fitness = yield from fair_bits(problem, rng)
        for _ in problem.steps:
            children = self.breed(parents, fitness, problem.agents, rng)
            child_fitness = yield children == 1
            parents, fitness = survivors(parents, fitness, children, child_fitness)
