"""Xue & Shen 2023, doi:10.1007/s11227-022-04959-6, made binary as in P1."""

from typing import Literal

import numpy as np

from hbfs.arrays import Floats
from hbfs.search.moves import beetle, loops
from hbfs.search.moves.beetle import Rollers
from hbfs.search.moves.bests import Best, PersonalBests
from hbfs.search.moves.swarm import BitSwarm, probability, weight
from hbfs.search.optimizer import Problem, Search
from hbfs.search.transfer import draw_cuts


class BDBO(BitSwarm):
    """Binary dung beetle optimizer: rollers, brood, foragers and thieves."""

    title = "BDBO"
    min_agents = 5

    light: float = weight(default=0.3)  # b of Eq. 1
    random_light: bool = False  # P1 calls b random; the authors' program fixes it
    deflection: float = weight(default=0.1)  # k of Eq. 1
    obstacle_rate: float = probability(default=0.1)
    right_angle: Literal["stay", "leap"] = "stay"  # at θ = 90° in Eq. 2
    forage_draw: Literal["coordinate", "agent"] = "coordinate"  # C2 of Eq. 6
    theft: float = weight(default=0.5)  # S of Eq. 7

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        rolling, brood, foragers, thieves = beetle.roles(problem.agents)
        theft, per_coordinate = float(self.theft), self.forage_draw == "coordinate"
        x, fitness = yield from self.scatter(problem, rng)
        best, memory = Best(x, fitness), PersonalBests(x, fitness)
        fitness, T = fitness.copy(), problem.iterations
        # Views of the latest positions, and of each beetle's best, which all moves start from.
        x_rollers, x_others, x_thieves = x[:rolling], x[rolling:], x[-thieves:]
        p_rollers, p_others = memory.positions[:rolling], memory.positions[rolling:]
        earlier = p_rollers.copy()
        for t in problem.steps:
            g, worst = best.position, x[fitness.argmax()]
            cuts = draw_cuts(self.transfer, memory.positions, rng)
            x_rollers[:] = self.roll(Rollers(p_rollers, earlier, worst, g, cuts), t, T, rng)
            fitness[:rolling] = yield self.binarise(x_rollers, cuts[:rolling])

            local, reach = x[fitness.argmin()].copy(), beetle.reach(t, T)
            loops.beetle.breed_forage_steal(  # Eqs. 3–7
                rng, p_others, brood, foragers, local, g, reach, theft, per_coordinate, x_others
            )
            self.confine(x_others, rng)
            self.mutate(x_thieves, t, T, rng)
            fitness[rolling:] = yield self.binarise(x_others, cuts[rolling:])

            earlier = p_rollers.copy()
            memory.update(x, fitness)
            best.update(x, fitness)

    def roll(self, group: Rollers, t: int, iterations: int, rng: np.random.Generator) -> Floats:
        """One draw decides whether all the rollers dance (Eq. 2) or roll (Eq. 1)."""
        if rng.random() < self.obstacle_rate:
            stay = self.right_angle == "stay"
            return self.confine(beetle.dance(group.memory, group.earlier, stay, rng), rng)
        light = rng.random((len(group.memory), 1)) if self.random_light else self.light
        return self.confine(beetle.roll(group, light, self.deflection, rng), rng)

    def mutate(self, thieves: Floats, t: int, iterations: int, rng: np.random.Generator) -> None:
        """BDBO's thieves stay as they landed."""
