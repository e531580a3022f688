"""Al-Tashi et al. 2019, doi:10.1109/ACCESS.2019.2906757. P2 calls it bGWO-PSO."""

from typing import Literal

import numpy as np

from hbfs.errors import HbfsError
from hbfs.search.moves import loops
from hbfs.search.moves.swarm import BitSwarm, fair_bits, weight
from hbfs.search.moves.wolf import LEADERS, Pack, linear_decay, scaled_steps
from hbfs.search.optimizer import Problem, Search
from hbfs.search.transfer import steep_sigmoid

_CHANCE_BY_VOTES = np.array([steep_sigmoid(votes / LEADERS) for votes in range(LEADERS + 1)])


class BGWOPSO(BitSwarm):
    """Binary grey wolves with a particle swarm's velocity."""

    title = "BGWOPSO"
    min_agents = LEADERS

    form: Literal["binary", "continuous"] = "binary"
    pull: float = weight(default=0.5)  # C1 = C2 = C3, in the distances and in the velocity

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.form == "binary" and self.positions == "real":
            raise HbfsError("BGWOPSO has real positions only with form=continuous.")
        if self.form == "binary" and self.bounds == "redraw":
            raise HbfsError("BGWOPSO has bounds only with form=continuous.")

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        positions, fitness = yield from fair_bits(problem, rng)
        pack = Pack(positions, fitness)
        velocities = 0.3 * rng.standard_normal(problem.shape)
        inertia, binary = 0.5 + rng.random() / 2, self.form == "binary"
        for t in problem.steps:
            distance = self.pull * pack.leaders - inertia * positions
            steps = scaled_steps(distance, linear_decay(t, problem.iterations), rng)
            targets = pack.votes(steps, self.transfer, rng) if binary else steps + pack.leaders
            u = rng.random(out=steps)  # on wide data, a fresh array costs more than the arithmetic
            loops.wolf.accelerate(targets, positions, u, float(self.pull), inertia, velocities)
            if binary:
                chance = _CHANCE_BY_VOTES.take(targets.sum(axis=0, dtype=np.uint8)) + velocities
                positions, fitness = yield from self.visit(chance, rng.random(problem.shape))
            else:
                positions, fitness = yield from self.arrive(positions + velocities, positions, rng)
            pack.update(positions, fitness)
