"""Plain votes and means. For each block of test rows, `lists` holds k vectors of rows' numbers."""

import numpy as np

from hbfs.arrays import Floats, Singles
from hbfs.scoring.jit import compiled_inner
from hbfs.scoring.knn.packing import start_of
from hbfs.scoring.knn.simd import LANES, bits_of, if_equal, if_less, load, plus, splat, store


@compiled_inner
def vote(lists: Singles, count: int, k: int, labels: Floats) -> None:
    """The commonest label, and the smallest among equals. They replace the first lists."""
    blocks, zero, one = -(-count // LANES), splat(0), splat(1)
    for at in range(blocks * k * LANES):
        lists[np.uintp(at)] = labels[np.uintp(bits_of(lists[np.uintp(at)]))]
    for block in range(blocks):
        levels, winner, most = block * k * LANES, zero, zero
        for level in range(k):
            label, votes = load(lists, levels + level * LANES), zero
            for other in range(level, k):
                votes = plus(votes, if_equal(label, load(lists, levels + other * LANES), one, zero))
            winner = if_equal(votes, most, if_less(label, winner, label, winner), winner)
            winner, most = if_less(most, votes, label, winner), if_less(most, votes, votes, most)
        store(lists, block * LANES, winner)


@compiled_inner
def average(lists: Singles, query: int, k: int, targets: Floats) -> float:
    total = 0.0
    for level in range(k):
        total += targets[np.uintp(bits_of(lists[np.uintp(start_of(query, k) + level * LANES)]))]
    return total / k
