"""Mirjalili et al. 2017, doi:10.1016/j.advengsoft.2017.07.002, made binary as in P1."""

import numpy as np

from hbfs.search.moves import loops, salp
from hbfs.search.moves.bests import Best
from hbfs.search.moves.swarm import BitSwarm
from hbfs.search.optimizer import Problem, Search
from hbfs.search.transfer import draw_cuts


class BSSA(BitSwarm):
    """Binary salp swarm: leaders circle the best, and a chain follows them."""

    title = "BSSA"

    leaders: salp.Leaders = "half"
    leader_steps: salp.Steps = "both"

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        leaders = max(problem.agents // 2, 1) if self.leaders == "half" else 1
        positions, fitness = yield from self.scatter(problem, rng)
        food = Best(positions, fitness)
        for t in problem.steps:
            moved, stride = positions.copy(), salp.stride(t, problem.iterations)
            moved[:leaders] = food.position
            loops.salp.step(rng, moved[:leaders], stride, self.leader_steps == "both")  # P1 Eq. 8
            cuts = draw_cuts(self.transfer, positions, rng)
            loops.salp.follow_chain(moved, leaders, cuts, False)  # P1 Eq. 10
            positions, fitness = yield from self.visit(self.confine(moved, rng), cuts)
            food.update(positions, fitness)
