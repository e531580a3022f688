"""The dipper-throated birds' moves (P2 Eqs. 1–3)."""

from typing import Literal

import numpy as np

from hbfs.arrays import Floats, Masks
from hbfs.search.moves import loops
from hbfs.search.moves.bests import PersonalBests
from hbfs.search.moves.swarm import RealSwarm, probability, weight


def swim_range(t: int, iterations: int) -> float:
    """c, the limit of Eq. 1's C1."""
    return 2 * (1 - (t / iterations) ** 2)


class DipperSwarm(RealSwarm):
    """P2 gives no value for any of these; they are the usual ones for particle swarms."""

    best_location: Literal["population", "personal"] = "population"
    swim_rate: float = probability(default=0.5)
    inertia: float = probability(default=0.7)  # C3
    local_pull: float = weight(default=1.5)  # C4
    global_pull: float = weight(default=1.5)  # C5


class Flock:
    """Velocities, and the "best location" that each bird heads for: its own, or one for all."""

    def __init__(self, swarm: DipperSwarm, positions: Floats, fitness: Floats) -> None:
        self.swarm = swarm
        self.weights = float(swarm.inertia), float(swarm.local_pull), float(swarm.global_pull)
        self.velocities = np.zeros(positions.shape)
        self.memory = PersonalBests(positions, fitness)
        self.update(positions, fitness)

    def update(self, positions: Floats, fitness: Floats) -> None:
        if self.swarm.best_location == "personal":
            self.memory.update(positions, fitness)
            self.homes = self.memory.positions
        else:
            self.homes = positions[fitness.argmin(), np.newaxis]

    def move(self, positions: Floats, best: Floats, c: float, rng: np.random.Generator) -> Floats:
        """The first len(positions) birds each swim or fly."""
        swims = self.choose_swimmers(len(positions), rng)
        u = rng.random((2, *positions.shape))
        # No bird does both, so flying can have the draws that swimming would have used.
        moved = self.fly(positions, best, ~swims, u[0])
        loops.dipper.swim(swims, positions, self.homes, c, u, moved)
        return moved

    def choose_swimmers(self, birds: int, rng: np.random.Generator) -> Masks:
        return rng.random(birds) < self.swarm.swim_rate

    def fly(self, positions: Floats, best: Floats, flies: Masks, r: Floats) -> Floats:
        """The new positions of the birds that fly; the caller fills in the other rows."""
        moved = np.empty(positions.shape)
        loops.dipper.fly(
            flies, positions, self.homes, best, self.weights, r, self.velocities, moved
        )
        return moved
