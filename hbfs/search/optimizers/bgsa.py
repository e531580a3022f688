"""Rashedi et al. 2009, doi:10.1016/j.ins.2009.03.004, made binary as in P1.

The authors' program redraws real positions, which seldom leave the box. Bits always lie on a
bound, where a redraw makes a coin toss of every overshoot, so the default is to clip.
"""

import math

import numpy as np

from hbfs.arrays import Floats
from hbfs.search.moves import loops
from hbfs.search.moves.bests import fittest_first
from hbfs.search.moves.swarm import BitSwarm, between, weight
from hbfs.search.optimizer import Problem, Search


class BGSA(BitSwarm):
    """Binary gravitational search: fitter agents are heavier and attract the rest."""

    title = "BGSA"
    revision = 2

    gravity: float = weight(default=100.0)  # G₀
    decay: float = weight(default=20.0)
    distance_power: float = between(0, 10, default=1.0)
    final_percent: int = between(0, 100, default=2)  # of the agents still attract at t = T

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        positions, fitness = yield from self.scatter(problem, rng)
        velocities, power = np.zeros(problem.shape), float(self.distance_power)
        for t in problem.steps:
            heaviest = fittest_first(fitness)[
                : self.attractors(t, problem.iterations, problem.agents)
            ]
            pulls = self.gravity_at(t, problem.iterations) * _masses(fitness)[heaviest]
            velocities *= rng.random(problem.shape)
            draws = loops.draws.coarse_draws(len(heaviest) * problem.agents, problem.features, rng)
            loops.gravity.attract(positions, heaviest, pulls, power, draws, velocities)
            positions, fitness = yield from self.arrive(positions + velocities, positions, rng)

    def gravity_at(self, t: int, iterations: int) -> float:
        return self.gravity * math.exp(-self.decay * t / iterations)

    def attractors(self, t: int, iterations: int, agents: int) -> int:
        """K, falling linearly from all the agents; in integers, so that halves round up."""
        share = 100 * (iterations - t) + self.final_percent * t
        return max((agents * share + 50 * iterations) // (100 * iterations), 1)


def _masses(fitness: Floats) -> Floats:
    lead = fitness.max() - fitness
    total = lead.sum()
    return lead / total if total else np.full(len(fitness), 1 / len(fitness))
