"""P2: Khafaga et al. 2023, doi:10.32604/cmc.2023.033042.

Its section 3.3 breaks off before saying how the two methods combine, so `scheme` offers three.
"""

from typing import Literal

import numpy as np

from hbfs.search.moves.dipper import DipperSwarm, Flock, swim_range
from hbfs.search.moves.wolf import LEADERS, Pack, linear_decay
from hbfs.search.optimizer import Problem, Search


class BDTOGW(DipperSwarm):
    """Dipper-throated birds combined with grey wolves (Khafaga et al. 2023)."""

    title = "bDTO-GW"
    reconstruction = True
    min_agents = LEADERS

    scheme: Literal["alternate", "replace-swim", "split"] = "alternate"

    def search(self, problem: Problem, rng: np.random.Generator) -> Search:
        positions, fitness = yield from self.scatter(problem, rng)
        pack, flock = Pack(positions, fitness), Flock(self, positions, fitness)
        for t in problem.steps:
            a, c = linear_decay(t, problem.iterations), swim_range(t, problem.iterations)
            if self.scheme == "replace-swim":
                hunts = flock.choose_swimmers(problem.agents, rng)
                flown = flock.fly(positions, pack.alpha, ~hunts, rng.random(problem.shape))
                moved = np.where(hunts[:, np.newaxis], pack.hunt(positions, a, rng), flown)
            elif self.scheme == "split":
                birds = (problem.agents + 1) // 2
                flown = flock.move(positions[:birds], pack.alpha, c, rng)
                moved = np.concatenate((flown, pack.hunt(positions[birds:], a, rng)))
            elif t % 2:
                moved = flock.move(positions, pack.alpha, c, rng)  # Eqs. 1–3
            else:
                moved = pack.hunt(positions, a, rng)  # Eqs. 4–11
            positions, fitness = yield from self.arrive(moved, positions, rng)  # Eq. 14
            pack.update(positions, fitness)
            flock.update(positions, fitness)
