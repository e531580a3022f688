"""SparseEA's crossover and mutation."""

import numpy as np

from hbfs.arrays import Floats, Masks
from hbfs.scoring.jit import compiled


@compiled
def cross_and_mutate(children: Masks, mates: Masks, scores: Floats, u: Floats) -> None:
    """Each child flips a bit in which its mate differs, and then any bit. In place.

    A coin decides between dropping and adding. Of two candidates drawn at random, the one with
    the higher score is dropped, or the one with the lower added.
    """
    candidates = np.empty(len(scores), np.intp)
    for i in range(len(children)):
        for step in range(2):
            drops, count = u[i, step, 0] < 0.5, 0
            for d in range(len(scores)):
                candidates[count] = d
                count += (children[i, d] == drops) & ((step == 1) | (mates[i, d] != drops))
            if count:
                a, b = (
                    candidates[int(u[i, step, 1] * count)],
                    candidates[int(u[i, step, 2] * count)],
                )
                second_wins = scores[b] > scores[a] if drops else scores[b] < scores[a]
                children[i, b if second_wins else a] = not drops
