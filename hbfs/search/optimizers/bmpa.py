"""Faramarzi, Heidarinejad, Mirjalili & Gandomi 2020, doi:10.1016/j.eswa.2020.113377.

One of its rounds evaluates everyone twice, so it counts as two iterations.
"""

import numpy as np

from hbfs.arrays import Floats
from hbfs.search.moves.bests import Best, PersonalBests
from hbfs.search.moves.salp import levy
from hbfs.search.moves.swarm import RealSwarm, probability, weight
from hbfs.search.optimizer import Problem, Search

LEVY_SCALE = 0.05


class BMPA(RealSwarm):
    """Binary marine predators: Brownian steps, then Lévy flights about the best, and eddies."""

    title = "bMPA"

    step: float = weight(default=0.5)  # P of Eqs. 12–15
    eddy_rate: float = probability(default=0.2)  # FADs of Eq. 16

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        positions, fitness = yield from self.scatter(problem, rng)
        elite, prey = Best(positions, fitness), PersonalBests(positions, fitness)
        for t in problem.steps:
            progress = (t - 1) // 2 * 2 / problem.iterations
            CF = (1 - progress) ** (2 * progress)
            if t % 2:
                moved = self.hunt(prey.positions, elite.position, int(3 * progress), CF, rng)
            else:
                moved = self.drift(prey.positions, CF, rng)
            positions, fitness = yield from self.arrive(moved, prey.positions, rng)
            elite.update(positions, fitness)
            prey.update(positions, fitness, ties=True)

    def hunt(
        self, prey: Floats, elite: Floats, phase: int, CF: float, rng: np.random.Generator
    ) -> Floats:
        """All roam (Eq. 12); then half roam and half circle (13, 14); then all circle (15)."""
        agents, features = prey.shape
        roaming, flying = ((agents, 0), (agents // 2, agents // 2), (0, agents))[phase]
        flights = levy((flying, features), LEVY_SCALE, rng)
        steps = np.concatenate((flights, rng.standard_normal((agents - flying, features))))
        x, R = prey[:roaming], steps[:roaming]
        steps[:roaming] = x + self.step * rng.random(x.shape) * R * (elite - R * x)
        x, R = prey[roaming:], steps[roaming:]
        steps[roaming:] = elite + self.step * CF * R * (R * elite - x)
        return steps

    def drift(self, prey: Floats, CF: float, rng: np.random.Generator) -> Floats:
        """Eq. 16. As in the authors' program, one draw decides for all."""
        if rng.random() < self.eddy_rate:
            return prey + CF * rng.random(prey.shape) * (rng.random(prey.shape) < self.eddy_rate)
        r = rng.random()
        gap = rng.permutation(prey) - rng.permutation(prey)
        return prey + (self.eddy_rate * (1 - r) + r) * gap
