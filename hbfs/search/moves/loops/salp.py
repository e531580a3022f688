"""The salp followers' move (P1 Eq. 10)."""

import numpy as np

from hbfs.arrays import Floats
from hbfs.scoring.jit import compiled


@compiled
def follow_chain(positions: Floats, leaders: int, cuts: Floats, to_bits: bool) -> None:
    """In place. With `to_bits`, each salp follows the bits that `cuts` give the one ahead."""
    for i in range(leaders, len(positions)):
        for d in range(positions.shape[1]):
            ahead = positions[i - 1, d]
            if to_bits:
                ahead = 1.0 if ahead >= cuts[i - 1, d] else 0.0
            positions[i, d] = (positions[i, d] + ahead) / 2


def warm() -> None:
    matrix = np.empty((0, 0))
    follow_chain(matrix, 0, matrix, False)
