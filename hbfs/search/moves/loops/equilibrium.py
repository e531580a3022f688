"""The equilibrium optimizer's move."""

import math

import numpy as np

from hbfs.arrays import Floats
from hbfs.scoring.jit import compiled
from hbfs.search.moves.loops.draws import CoarseDraws, uniform


@compiled
def settle(
    x: Floats, pool: Floats, time: float, a1: float, GP: float, u: Floats, draws: CoarseDraws
) -> None:
    """Each particle moves about one of the four in `pool`, or about their mean. In place."""
    agents, features = x.shape
    mean = np.empty(features)
    for d in range(features):
        mean[d] = (pool[0, d] + pool[1, d] + pool[2, d] + pool[3, d]) / 4
    for i in range(agents):
        pick = int(5 * u[i, 0])
        target = pool[pick] if pick < 4 else mean
        control = 0.5 * u[i, 1] * (u[i, 2] >= GP)  # Eq. 15
        for d in range(features):
            turnover, sign = uniform(draws[2 * i, d]), uniform(draws[2 * i + 1, d]) - 0.5
            F = math.copysign(a1, sign) * (math.exp(-turnover * time) - 1)  # Eq. 11
            G = control * (target[d] - turnover * x[i, d]) * F  # Eqs. 13 and 14
            x[i, d] = target[d] + (x[i, d] - target[d]) * F + G / turnover * (1 - F)  # Eq. 16
