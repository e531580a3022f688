"""What a swarm remembers. Ties keep the incumbent, or else the lower index."""

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.search.moves import loops


def fittest_first(fitness: Floats) -> Indices:
    return fitness.argsort(kind="stable")


def survivors(
    parents: Floats, parent_fitness: Floats, children: Floats, child_fitness: Floats
) -> tuple[Floats, Floats]:
    """The better half of parents and children, best first."""
    fitness = np.concatenate((parent_fitness, child_fitness))
    kept = fittest_first(fitness)[: len(parents)]
    return np.concatenate((parents, children)).take(kept, axis=0), fitness[kept]


class Best:
    """g: the best position evaluated so far."""

    def __init__(self, positions: Floats, fitness: Floats) -> None:
        row = fitness.argmin()
        self.position: Floats = positions[row].copy()
        self.fitness = fitness.item(row)

    def update(self, positions: Floats, fitness: Floats) -> None:
        row = fitness.argmin()
        if fitness.item(row) < self.fitness:
            self.position, self.fitness = positions[row].copy(), fitness.item(row)


class PersonalBests:
    """p: each agent's best position so far."""

    def __init__(self, positions: Floats, fitness: Floats) -> None:
        self.positions, self.fitness = positions.copy(), fitness.copy()
        self._everyone = np.arange(len(fitness))

    def update(self, positions: Floats, fitness: Floats, ties: bool = False) -> None:
        """With `ties`, a position that is as good replaces the old one too."""
        loops.swarm.accept(self.positions, self.fitness, self._everyone, positions, fitness, ties)
