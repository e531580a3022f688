"""Very many neighbours: NumPy picks them from all the distances sooner than they are inserted."""

import numpy as np

from hbfs.arrays import Indices, Singles
from hbfs.scoring.jit import compiled
from hbfs.scoring.knn import simd
from hbfs.scoring.knn.keys import distances_to
from hbfs.scoring.knn.packing import start_of
from hbfs.scoring.knn.simd import LANES

_KEYS_AT_ONCE = 2**15


def rank_all(
    train: Singles, test: Singles, size: int, rows: int, k: int, manhattan: bool, keys: Indices
) -> None:
    """Fills k keys for each test row."""
    step = max(1, _KEYS_AT_ONCE // rows)
    every = np.empty((step, len(train) // size), np.intp)
    for first in range(0, len(keys), step):
        some = every[: len(keys) - first]
        _fill(train, test, size, first, manhattan, some)
        some[:, :rows].partition(k - 1)
        keys[first : first + step, :k] = np.sort(some[:, :k])


@compiled
def _fill(
    train: Singles, test: Singles, size: int, first: int, manhattan: bool, keys: Indices
) -> None:
    for query in range(len(keys)):
        start = start_of(first + query, size)
        for block in range(keys.shape[1] // LANES):
            distances = distances_to(train, block, test, start, size, manhattan)
            for lane in range(LANES):
                row = block * LANES + lane
                keys[query, np.uintp(row)] = simd.bits_in(distances, lane) << 32 | row
