"""P1: Liu & Ren 2024, doi:10.32604/cmc.2024.053627. BDBO with three changes."""

import math
from typing import Literal

import numpy as np

from hbfs.arrays import Floats
from hbfs.search.moves import loops, salp
from hbfs.search.moves.beetle import Rollers
from hbfs.search.moves.chaos import CONTROL, bernoulli_sequence
from hbfs.search.moves.swarm import between, probability, weight
from hbfs.search.optimizer import Problem
from hbfs.search.optimizers import bdbo


class HBCSSDBO(bdbo.BDBO):
    """Dung beetles with a chaotic start, a salp chain and mutating thieves (Liu & Ren 2024)."""

    title = "HBCSSDBO"

    chaos: bool = True
    salp_chain: bool = True
    mutation: bool = True

    chaos_control: float = between(0.001, 0.999, default=CONTROL)  # a of Eq. 12
    leaders: salp.Leaders = "half"
    leader_steps: salp.Steps = "both"
    levy_exponent: float = between(0.3, 1.99, default=salp.LEVY_EXPONENT)  # λ of Eqs. 14–15
    levy_sigma: Literal["deviation", "variance"] = "deviation"
    levy_scale: float = weight(default=1.0)  # P1 prints none; 0.01 is customary
    mutation_rate: float = probability(default=0.9)  # at t = 1
    mutation_scope: Literal["vector", "coordinate"] = "vector"

    def first_positions(self, problem: Problem, rng: np.random.Generator) -> Floats:
        if not self.chaos:
            return super().first_positions(problem, rng)
        terms = bernoulli_sequence(math.prod(problem.shape), rng, self.chaos_control)  # Eq. 12
        return terms.reshape(problem.shape)

    def roll(self, group: Rollers, t: int, iterations: int, rng: np.random.Generator) -> Floats:
        if not self.salp_chain:
            return super().roll(group, t, iterations, rng)
        moved = group.memory.copy()
        leaders = moved[: (len(moved) + 1) // 2 if self.leaders == "half" else 1]
        sigma = salp.levy_sigma(self.levy_exponent)
        deviation = self.levy_scale * (
            sigma if self.levy_sigma == "deviation" else math.sqrt(sigma)
        )
        # Eq. 13: the best position times a Lévy flight, and then a salp leader's step.
        loops.salp.fly(rng, leaders, group.best, deviation, float(self.levy_exponent))
        loops.salp.step(rng, leaders, salp.stride(t, iterations), self.leader_steps == "both")
        self.confine(leaders, rng)
        loops.salp.follow_chain(moved, len(leaders), group.cuts, self.positions == "bits")  # Eq. 10
        return moved

    def mutate(self, thieves: Floats, t: int, iterations: int, rng: np.random.Generator) -> None:
        if self.mutation:
            chance = self.mutation_chance(t, iterations)
            loops.genetic.invert(rng, thieves, chance, self.mutation_scope == "vector")

    def mutation_chance(self, t: int, iterations: int) -> float:
        """Eq. 16."""
        return self.mutation_rate * (iterations - t) / max(iterations - 1, 1)
