"""The fireflies' move."""

import math

from hbfs.arrays import Floats, Indices
from hbfs.scoring.jit import compiled_entry
from hbfs.search.moves.loops.draws import CoarseDraws, uniform


@compiled_entry
def chase_brighter(
    snapshot: Floats,
    brighter: Indices,
    floor: float,
    absorption: float,
    step: float,
    draws: CoarseDraws,
    moved: Floats,
) -> None:
    """Firefly i, in turn, moves towards each of the first `brighter[i]`. Changes `moved`."""
    row, features = 0, snapshot.shape[1]
    for i in range(len(snapshot)):
        for j in range(brighter[i]):
            square = 0.0
            for d in range(features):
                gap = moved[i, d] - moved[j, d]
                square += gap * gap
            beta = floor + (1 - floor) * math.exp(-absorption * square)
            for d in range(features):
                jitter = uniform(draws[row, d]) - 0.5
                moved[i, d] += beta * (snapshot[j, d] - moved[i, d]) + step * jitter
            row += 1
