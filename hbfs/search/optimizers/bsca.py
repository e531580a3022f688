"""Mirjalili 2016, doi:10.1016/j.knosys.2015.12.022.

Made binary as in P1. Under a threshold, a coordinate that is 0 in an agent and in the best could
never move again.
"""

from typing import Literal

import numpy as np

from hbfs.search.moves import loops
from hbfs.search.moves.bests import Best, PersonalBests
from hbfs.search.moves.swarm import BitSwarm, weight
from hbfs.search.optimizer import Problem, Search


class BSCA(BitSwarm):
    """Binary sine cosine algorithm: each coordinate swings by its distance from the best."""

    title = "bSCA"

    amplitude: float = weight(default=2.0)  # a of Eq. 3.4
    # The author's program takes every move; mealpy takes only those that do better.
    selection: Literal["none", "greedy"] = "none"

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        positions, fitness = yield from self.scatter(problem, rng)
        best, memory = Best(positions, fitness), PersonalBests(positions, fitness)
        for t in problem.steps:
            r1, moved = self.amplitude * (1 - t / problem.iterations), positions.copy()  # Eq. 3.4
            loops.sine.swing(
                moved,
                best.position,
                r1,
                loops.draws.coarse_draws(2 * problem.agents, problem.features, rng),
            )
            positions, fitness = yield from self.arrive(moved, positions, rng)
            best.update(positions, fitness)
            if self.selection == "greedy":
                memory.update(positions, fitness)
                positions = memory.positions
