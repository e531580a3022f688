"""The grey wolves' leaders and moves (P2 Eqs. 4–11)."""

from bisect import bisect_left

import numpy as np

from hbfs.arrays import Floats, Masks
from hbfs.search.moves import loops
from hbfs.search.moves.bests import fittest_first
from hbfs.search.transfer import Transfer, draw_cuts

LEADERS = 3


def linear_decay(t: int, iterations: int) -> float:
    """a of Eq. 6, counting iterations from 0 as the authors' program does."""
    return 2 * (1 - (t - 1) / iterations)


class Pack:
    """α, β and δ. As in the authors' program, a displaced leader is dropped, not demoted."""

    def __init__(self, positions: Floats, fitness: Floats, leaders: int = LEADERS) -> None:
        rows = fittest_first(fitness)[np.arange(leaders)]  # fails if there are too few
        self.leaders: Floats = positions[rows, np.newaxis]  # broadcasts against a population
        self.fitness: list[float] = fitness[rows].tolist()

    @property
    def alpha(self) -> Floats:
        return self.leaders[0, 0]

    def update(self, positions: Floats, fitness: Floats) -> None:
        held = self.fitness
        for row in (fitness < held[-1]).nonzero()[0].tolist():
            value = fitness.item(row)
            rank = bisect_left(held, value, hi=len(held) - 1)
            if value < held[rank]:
                held[rank], self.leaders[rank] = value, positions[row]

    def steps(self, positions: Floats, a: float, rng: np.random.Generator) -> Floats:
        """−A·|C·leader − x| for each leader and wolf (Eqs. 7–9)."""
        distance = np.empty((LEADERS, *positions.shape))
        loops.wolf.draw_distances(rng, self.leaders, positions, distance)
        return scaled_steps(distance, a, rng)

    def hunt(self, positions: Floats, a: float, rng: np.random.Generator) -> Floats:
        """Eqs. 10 and 11."""
        moved = np.empty(positions.shape)
        loops.wolf.close_in(self.leaders, self.steps(positions, a, rng), moved)
        return moved

    def votes(self, steps: Floats, transfer: Transfer, rng: np.random.Generator) -> Masks:
        """The binary form of Eq. 10: a leader's own bits, and those that its step switches on."""
        cuts = draw_cuts(transfer, np.broadcast_to(self.leaders, steps.shape), rng)
        return (steps >= cuts) | (self.leaders == 1)


def scaled_steps(distance: Floats, a: float, rng: np.random.Generator) -> Floats:
    """−A·|distance| (Eq. 7). Overwrites `distance`."""
    steps = distance.ravel()
    loops.wolf.scale_steps(rng, steps, a)
    return steps.reshape(distance.shape)
