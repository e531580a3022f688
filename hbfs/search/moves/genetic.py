"""Roulette selection, one-point crossover and mutation, for bits or real vectors."""

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.search.moves import loops
from hbfs.search.moves.swarm import Swarm, probability


def shares(fitness: Floats) -> Floats:
    """Each agent's share of the roulette wheel: in proportion to 1 / (1 + f)."""
    weights = 1 / (1 + fitness)
    return weights / weights.sum()


def roulette(fitness: Floats, spins: int, rng: np.random.Generator) -> Indices:
    return shares(fitness).cumsum()[:-1].searchsorted(rng.random(spins), side="right")


class GeneticSwarm(Swarm):
    crossover_rate: float = probability(default=0.8)
    mutation_rate: float = probability(default=0.01)

    def breed(
        self, positions: Floats, fitness: Floats, children: int, rng: np.random.Generator
    ) -> Floats:
        parents = roulette(fitness, children + children % 2, rng)
        return self.vary(positions.take(parents, axis=0), rng)[:children]

    def vary(self, parents: Floats, rng: np.random.Generator) -> Floats:
        """Cross the first half of the rows with the second, then mutate all. In place."""
        # A cut uniform on 1 … D − 1; one feature leaves nothing after it to swap.
        cuts = rng.random(len(parents) // 2) * (parents.shape[1] - 1)
        loops.genetic.cross(rng, parents, cuts, float(self.crossover_rate))
        loops.genetic.invert(rng, parents, float(self.mutation_rate), False)
        return parents
