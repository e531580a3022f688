"""Emary, Zawbaa & Hassanien 2016, doi:10.1016/j.neucom.2015.06.083, in both its variants."""

from typing import Literal

import numpy as np

from hbfs.arrays import Floats
from hbfs.errors import HbfsError
from hbfs.search.moves.swarm import BitSwarm, fair_bits
from hbfs.search.moves.wolf import LEADERS, Pack, linear_decay
from hbfs.search.optimizer import Problem, Search


class BGWO(BitSwarm):
    """Binary grey wolves: the pack closes in on its three best."""

    title = "bGWO"
    min_agents = LEADERS

    variant: Literal["sigmoid", "crossover"] = "sigmoid"  # their second, and their first

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.variant == "crossover" and self.positions == "real":
            raise HbfsError("bGWO has real positions only with variant=sigmoid.")
        if self.positions == "bits" and self.bounds == "redraw":
            raise HbfsError("bGWO has bounds only with positions=real.")

    def confine(self, moved: Floats, rng: np.random.Generator) -> Floats:
        """Its authors pass the unbounded move to the sigmoid."""
        return moved if self.positions == "bits" else super().confine(moved, rng)

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        positions, fitness = yield from fair_bits(problem, rng)
        pack = Pack(positions, fitness)
        for t in problem.steps:
            a = linear_decay(t, problem.iterations)
            if self.variant == "sigmoid":
                moved = pack.hunt(positions, a, rng)  # P2 Eqs. 4–11
                positions, fitness = yield from self.arrive(moved, positions, rng)
            else:
                votes = pack.votes(pack.steps(positions, a, rng), self.transfer, rng)
                donors = rng.integers(LEADERS, size=(1, *problem.shape))
                masks = np.take_along_axis(votes, donors, axis=0)[0]
                positions, fitness = masks.astype(np.float64), (yield masks)
            pack.update(positions, fitness)
