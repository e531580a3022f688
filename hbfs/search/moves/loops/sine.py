"""The sine cosine algorithm's move."""

import math

from hbfs.arrays import Floats
from hbfs.scoring.jit import compiled_entry
from hbfs.search.moves.loops.draws import CoarseDraws, uniform


@compiled_entry
def swing(x: Floats, best: Floats, r1: float, draws: CoarseDraws) -> None:
    """Eq. 3.3, in place.

    Over a whole turn the sine and the cosine have one distribution, which is also the sine's
    between its trough and its crest. So that one stands for both.
    """
    for i in range(len(x)):
        for d in range(x.shape[1]):
            wave = math.sin(math.pi * (uniform(draws[2 * i, d]) - 0.5))
            x[i, d] += r1 * wave * abs(2 * uniform(draws[2 * i + 1, d]) * best[d] - x[i, d])
