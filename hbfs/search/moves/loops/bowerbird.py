"""The bowerbirds' move."""

import numpy as np

from hbfs.arrays import Floats
from hbfs.scoring.jit import compiled


@compiled
def build_bowers(positions: Floats, best: Floats, shares: Floats, step: float, u: Floats) -> None:
    """Turn each draw in `u` into a coordinate moved towards a bower picked by roulette."""
    agents, features = positions.shape
    edges = np.zeros(agents + 1)
    for j in range(agents):
        edges[j + 1] = edges[j] + shares[j]
    edges[agents] = 1
    for i in range(agents):
        for d in range(features):
            j = int(u[i, d] * agents)  # the shares are nearly equal, so this is seldom wrong
            while u[i, d] < edges[j]:
                j -= 1
            while u[i, d] >= edges[j + 1]:
                j += 1
            target = (positions[j, d] + best[d]) / 2
            u[i, d] = positions[i, d] + step / (1 + shares[j]) * (target - positions[i, d])
