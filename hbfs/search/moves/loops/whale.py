"""The whales' moves."""

import math

from hbfs.arrays import Floats
from hbfs.scoring.jit import compiled_entry


@compiled_entry
def swim_whales(
    positions: Floats, best: Floats, a: float, turns: float, draws: Floats, partners: Floats
) -> None:
    """Each whale in turn encircles the best, or a random whale, or spirals. In place."""
    agents, features = positions.shape
    for i in range(agents):
        A, C, along = a * (2 * draws[i, 0] - 1), 2 * draws[i, 1], 1 - turns * draws[i, 3]
        if draws[i, 2] >= 0.5:
            spiral = math.exp(along) * math.cos(2 * math.pi * along)
            for d in range(features):
                positions[i, d] = best[d] + abs(best[d] - positions[i, d]) * spiral
        else:
            for d in range(features):
                prey = best[d] if abs(A) < 1 else positions[int(partners[i, d] * agents), d]
                positions[i, d] = prey - A * abs(C * prey - positions[i, d])
