"""Cheap draws, for the moves that need several for each agent and coordinate."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from hbfs.scoring.jit import compiled
from hbfs.search.moves.loops.stream import drawing
from hbfs.search.moves.loops.tape import Tape, next_word

COARSE_LEVELS = 2**16
CoarseDraws: TypeAlias = NDArray[np.uint16]  # k stands for (k + 0.5) / COARSE_LEVELS


def coarse_draws(rows: int, features: int, rng: np.random.Generator) -> CoarseDraws:
    """Uniform draws of 16 bits, four from each word of the generator."""
    words = np.empty((rows * features + 3) // 4, np.uint64)
    _fill_words(rng, words)
    return words.view(np.uint16)[: rows * features].reshape(rows, features)


@drawing
def _fill_words(tape: Tape, words: NDArray[np.uint64]) -> None:
    for at in range(len(words)):
        words[at] = next_word(tape)


@compiled
def uniform(draw: int) -> float:
    """Never 0 or 1."""
    return (draw + 0.5) / COARSE_LEVELS
