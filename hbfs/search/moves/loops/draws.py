"""Cheap draws, for the moves that need several for each agent and coordinate."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from hbfs.scoring.jit import compiled

COARSE_LEVELS = 2**16
CoarseDraws: TypeAlias = NDArray[np.uint16]  # k stands for (k + 0.5) / COARSE_LEVELS


def coarse_draws(rows: int, features: int, rng: np.random.Generator) -> CoarseDraws:
    """Uniform draws of 16 bits, four from each word of the generator."""
    words = rng.integers(2**64, size=(rows * features + 3) // 4, dtype=np.uint64)
    return words.view(np.uint16)[: rows * features].reshape(rows, features)


@compiled
def uniform(draw: int) -> float:
    """Never 0 or 1."""
    return (draw + 0.5) / COARSE_LEVELS
