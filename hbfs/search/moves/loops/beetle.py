"""The moves of the dung beetles that do not roll (P1 Eqs. 3–7)."""

import numpy as np

from hbfs.arrays import Floats
from hbfs.scoring.jit import compiled


@compiled
def breed_forage_steal(
    memory: Floats,
    brood: int,
    foragers: int,
    local: Floats,
    best: Floats,
    reach: float,
    theft: float,
    per_coordinate: bool,
    u: Floats,
    z: Floats,
    moved: Floats,
) -> None:
    """Fill `moved` from `memory`, the beetles' best positions: brood, foragers, then thieves.

    `u` has a row for the brood and the foragers, then a second for the brood. `z` has a number
    for each coordinate of each thief, then one for each forager.
    """
    beetles, features = memory.shape
    first_thief = brood + foragers
    for i in range(brood):
        for d in range(features):
            p = memory[i, d]
            low, high = (1 - reach) * local[d], min((1 + reach) * local[d], 1.0)  # Eq. 3
            x = local[d] + u[i, d] * (p - low) + u[first_thief + i, d] * (p - high)  # Eq. 4
            moved[i, d] = min(max(x, low), high)
    for i in range(brood, first_thief):
        c1 = z[(beetles - first_thief) * features + i - brood]
        for d in range(features):
            p, c2 = memory[i, d], u[i, d] if per_coordinate else u[i, 0]
            low, high = (1 - reach) * best[d], min((1 + reach) * best[d], 1.0)  # Eq. 5
            moved[i, d] = p + c1 * (p - low) + c2 * (p - high)  # Eq. 6
    for i in range(first_thief, beetles):
        for d in range(features):
            p, g = memory[i, d], z[(i - first_thief) * features + d]
            moved[i, d] = best[d] + theft * g * (abs(p - local[d]) + abs(p - best[d]))  # Eq. 7


def warm() -> None:
    vector, matrix = np.empty(0), np.empty((0, 0))
    breed_forage_steal(matrix, 0, 0, vector, vector, 0.0, 0.0, True, matrix, vector, matrix)
