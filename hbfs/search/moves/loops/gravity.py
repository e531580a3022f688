"""The pull of gravitational search."""

import math

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.scoring.jit import compiled
from hbfs.search.moves.loops.draws import COARSE_LEVELS, CoarseDraws


@compiled
def attract(
    positions: Floats,
    attractors: Indices,
    pulls: Floats,
    power: float,
    draws: CoarseDraws,
    velocities: Floats,
) -> None:
    """Add each attractor's pull, G·M·u·(x_j − x_i) / (distance^power + ε), to every velocity."""
    agents, features = positions.shape
    columns = np.empty((features, agents))  # so that the distances to all agents add up at once
    for i in range(agents):
        for d in range(features):
            columns[d, i] = positions[i, d]
    for turn, j in enumerate(attractors):
        squares = np.zeros(agents)
        for d in range(features):
            for i in range(agents):
                gap = positions[j, d] - columns[d, i]
                squares[i] += gap * gap
        for i in range(agents):
            if squares[i] > 0:
                distance = math.sqrt(squares[i])
                if power != 1:
                    distance **= power
                pull = pulls[turn] / (distance + 2.0**-52) / COARSE_LEVELS
                row = turn * agents + i
                for d in range(features):
                    gap = positions[j, d] - positions[i, d]
                    velocities[i, d] += pull * (draws[row, d] + 0.5) * gap
