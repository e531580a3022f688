"""Mirjalili & Lewis 2016, doi:10.1016/j.advengsoft.2016.01.008, made binary as in P2."""

from typing import Literal

import numpy as np

from hbfs.search.moves import loops
from hbfs.search.moves.bests import Best
from hbfs.search.moves.swarm import RealSwarm
from hbfs.search.moves.wolf import linear_decay
from hbfs.search.optimizer import Problem, Search


class BWOA(RealSwarm):
    """Binary whale optimizer: encircle the best, or a random whale, or spiral in."""

    title = "bWOA"

    # The lower limit of l falls from −1 to −2 in the authors' program, or stays at −1.
    spiral: Literal["widening", "fixed"] = "widening"

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        positions, fitness = yield from self.scatter(problem, rng)
        best = Best(positions, fitness)
        for t in problem.steps:
            a = linear_decay(t, problem.iterations)
            turns = 2 + (t - 1) / problem.iterations if self.spiral == "widening" else 2.0
            draws, partners = rng.random((problem.agents, 4)), rng.random(problem.shape)
            moved = positions.copy()
            loops.whale.swim_whales(moved, best.position, a, turns, draws, partners)
            positions, fitness = yield from self.arrive(moved, positions, rng)
            best.update(positions, fitness)
