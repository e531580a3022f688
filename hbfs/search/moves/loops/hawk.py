"""The Harris hawks' moves."""

import numpy as np

from hbfs.arrays import Floats, Masks
from hbfs.scoring.jit import compiled


@compiled
def chase_rabbit(hawks: Floats, rabbit: Floats, stamina: float, u: Floats, moved: Floats) -> Masks:
    """Fill `moved`, and say which hawks dived: those keep their place unless they do better."""
    agents, features = hawks.shape
    mean, dived = np.zeros(features), np.zeros(agents, dtype=np.bool_)
    for i in range(agents):
        for d in range(features):
            mean[d] += hawks[i, d] / agents
    for i in range(agents):
        energy, tails, r1, r2 = stamina * (2 * u[i, 0] - 1), u[i, 1] < 0.5, u[i, 2], u[i, 3]
        x, mate, jump = hawks[i], hawks[int(u[i, 4] * agents)], 2 * (1 - r1)
        perches, soft = abs(energy) >= 1, abs(energy) >= 0.5
        dived[i] = tails and not perches
        for d in range(features):
            if perches and tails:  # beside another hawk
                moved[i, d] = mate[d] - r1 * abs(mate[d] - 2 * r2 * x[d])
            elif perches:  # on a tall tree
                moved[i, d] = rabbit[d] - mean[d] - r1 * r2
            elif tails:  # the first dive
                origin = x[d] if soft else mean[d]
                moved[i, d] = rabbit[d] - energy * abs(jump * rabbit[d] - origin)
            elif soft:  # the soft besiege
                moved[i, d] = rabbit[d] - x[d] - energy * abs(jump * rabbit[d] - x[d])
            else:  # the hard one
                moved[i, d] = rabbit[d] - energy * abs(rabbit[d] - x[d])
    return dived
