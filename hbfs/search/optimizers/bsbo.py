"""Samareh Moosavi & Khatibi Bardsiri 2017, doi:10.1016/j.engappai.2017.01.006, binary as in P2."""

from typing import Literal

import numpy as np

from hbfs.search.moves import loops
from hbfs.search.moves.bests import survivors
from hbfs.search.moves.genetic import shares
from hbfs.search.moves.swarm import RealSwarm, probability, weight
from hbfs.search.optimizer import Problem, Search


class BSBO(RealSwarm):
    """Binary satin bowerbirds: each coordinate moves towards the best and an admired bower."""

    title = "bSBO"

    step: float = weight(default=0.94)
    mutation_rate: float = probability(default=0.05)
    mutation_width: float = weight(default=0.02)
    mutates: Literal["moved", "old"] = "moved"

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        positions, fitness = yield from self.scatter(problem, rng)
        for _ in problem.steps:
            best, moved = positions[fitness.argmin()], rng.random(problem.shape)
            loops.bowerbird.build_bowers(positions, best, shares(fitness), float(self.step), moved)
            cells = np.flatnonzero(rng.random(problem.shape) < self.mutation_rate)
            source = moved if self.mutates == "moved" else positions
            noise = self.mutation_width * rng.standard_normal(len(cells))
            moved.put(cells, source.take(cells) + noise)
            children, child_fitness = yield from self.arrive(moved, positions, rng)
            positions, fitness = survivors(positions, fitness, children, child_fitness)
