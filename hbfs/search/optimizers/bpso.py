"""Kennedy & Eberhart 1997, doi:10.1109/ICSMC.1997.637339."""

from typing import Literal

import numpy as np

from hbfs.search.moves.bests import Best, PersonalBests
from hbfs.search.moves.swarm import Swarm, fair_bits, probability, weight
from hbfs.search.optimizer import Problem, Search
from hbfs.search.transfer import Transfer, draw_levels, velocity_bits


class BPSO(Swarm):
    """Binary particle swarm: a velocity sets the chance of each bit."""

    title = "bPSO"

    transfer: Transfer = "s2"  # of the velocity itself
    update: Literal["sequential", "synchronous"] = "sequential"  # of the swarm's best
    first_inertia: float = probability(default=0.9)
    last_inertia: float = probability(default=0.4)
    local_pull: float = weight(default=2.0)
    global_pull: float = weight(default=2.0)
    max_velocity: float = weight(default=6.0)

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        bits, fitness = yield from fair_bits(problem, rng)
        best, memory = Best(bits, fitness), PersonalBests(bits, fitness)
        velocities, fitness = np.zeros(problem.shape), fitness.copy()
        masks = np.empty(problem.shape, dtype=np.bool_)
        for t in problem.steps:
            u = rng.random((2, *problem.shape))
            levels = draw_levels(self.transfer, problem.shape, rng)
            own = self.inertia(t, problem.iterations) * velocities
            own += self.local_pull * u[0] * (memory.positions - bits)
            done = 0
            # Everyone still to move heads for the present best, and sets out anew if it changes.
            while done < problem.agents:
                rest = slice(done, None)
                pulled = own[rest] + self.global_pull * u[1, rest] * (best.position - bits[rest])
                pulled.clip(-self.max_velocity, self.max_velocity, out=velocities[rest])
                planned = velocity_bits(self.transfer, velocities[rest], bits[rest], levels[rest])
                masks[rest] = planned
                if self.update == "synchronous":
                    fitness[:], done = (yield planned), problem.agents
                else:
                    for mask in planned[:, np.newaxis]:
                        fitness[done] = value = (yield mask)[0]
                        done += 1
                        if value < best.fitness:
                            break
                best.update(masks[:done].astype(np.float64), fitness[:done])
            bits = masks.astype(np.float64)
            memory.update(bits, fitness)

    def inertia(self, t: int, iterations: int) -> float:
        return self.first_inertia - (self.first_inertia - self.last_inertia) * t / iterations
