"""Mirjalili, Mirjalili & Hatamlou, doi:10.1007/s00521-015-1870-7, made binary as in P2.

Two quirks of the authors' program are kept: the k-th universe inflates by the k-th best
fitness, whoever earned it, and its roulette on negated fitness always picks the best.
"""

import math

import numpy as np

from hbfs.search.moves.bests import Best
from hbfs.search.moves.swarm import RealSwarm, between, probability
from hbfs.search.optimizer import Problem, Search


class BMVO(RealSwarm):
    """Binary multi-verse optimizer: coordinates tunnel in from the best universes."""

    title = "bMVO"

    first_wormhole_rate: float = probability(default=0.2)
    last_wormhole_rate: float = probability(default=1.0)
    exploitation: float = between(0.01, 1000, default=6.0)

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        positions, fitness = yield from self.scatter(problem, rng)
        best = Best(positions, fitness)
        for t in problem.steps:
            donor = positions[fitness.argmin()]
            inflation = np.sort(fitness) / (math.sqrt((fitness * fitness).sum()) or 1)
            u = rng.random((3, *problem.shape))
            moved = np.where(u[0] < inflation[:, np.newaxis], donor, positions)
            arrivals = best.position + (u[2] - 0.5) * (2 * self.travel(t, problem.iterations))
            moved = np.where(u[1] < self.wormhole_rate(t, problem.iterations), arrivals, moved)
            moved[0] = donor
            positions, fitness = yield from self.arrive(moved, positions, rng)
            best.update(positions, fitness)

    def wormhole_rate(self, t: int, iterations: int) -> float:
        """WEP."""
        rise = self.last_wormhole_rate - self.first_wormhole_rate
        return self.first_wormhole_rate + rise * t / iterations

    def travel(self, t: int, iterations: int) -> float:
        """TDR."""
        return 1 - (t / iterations) ** (1 / self.exploitation)
