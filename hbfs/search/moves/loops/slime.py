"""The slime mould's move."""

import math

from hbfs.arrays import Floats, Indices, Masks
from hbfs.scoring.jit import compiled
from hbfs.search.moves.loops.draws import CoarseDraws, uniform


@compiled
def oscillate(
    x: Floats,
    best: Floats,
    places: Indices,
    gaps: Floats,
    b: float,
    restarts: Masks,
    per_coordinate: bool,
    draws: CoarseDraws,
) -> None:
    """Each agent in turn, in place. `gaps` is how far each one's fitness is above the best."""
    agents, features = x.shape
    a, least, most = math.atanh(b), gaps.min(), gaps.max()  # Eq. 2.4
    for i in range(agents):
        sign = 1 if places[i] < agents // 2 else -1
        smell = sign * math.log10(1 + (gaps[i] - least) / (most - least or 1.0))
        chance, u = math.tanh(gaps[i]), draws[5 * i : 5 * i + 5]  # Eq. 2.2
        for d in range(features):
            if restarts[i]:  # Eq. 2.7
                x[i, d] = uniform(u[0, d if per_coordinate else 0])
            elif uniform(u[0, d]) < chance:  # Eq. 2.1
                weight = 1 + uniform(u[2, d]) * smell  # Eq. 2.5
                A, B = int(uniform(u[3, d]) * agents), int(uniform(u[4, d]) * agents)
                x[i, d] = best[d] + a * (2 * uniform(u[1, d]) - 1) * (weight * x[A, d] - x[B, d])
            else:
                x[i, d] *= b * (2 * uniform(u[1, d]) - 1)
