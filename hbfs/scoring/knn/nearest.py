"""The k nearest rows of each lane: merging queued rows into them, and predicting from them.

For each block of test rows, `nearest` holds k vectors of distances, nearest first, then k vectors
of their training rows' numbers as raw bits.
"""

import numpy as np
from numpy.typing import NDArray

from hbfs.arrays import Floats, Singles
from hbfs.scoring.jit import compiled_inner
from hbfs.scoring.knn import simd
from hbfs.scoring.knn.packing import start_of
from hbfs.scoring.knn.simd import LANES, if_equal, if_less, load, splat, splat_bits, store

PASS = 4  # queued rows that go down the levels together; the queue is padded to a multiple


@compiled_inner
def merge(
    queue: Singles, rows: NDArray[np.int32], queued: int, nearest: Singles, levels: int, k: int
) -> None:
    """Insertion sort in every lane. Rows come in order, so strict comparison is the tie rule."""
    for i in range(0, queued, PASS):
        a, b = _entrant(queue, rows, i), _entrant(queue, rows, i + 1)
        c, d = _entrant(queue, rows, i + 2), _entrant(queue, rows, i + 3)
        for level in range(k):
            at = levels + level * LANES
            held = load(nearest, at), load(nearest, at + k * LANES)
            held, a = _contest(held, a)
            held, b = _contest(held, b)
            held, c = _contest(held, c)
            held, d = _contest(held, d)
            store(nearest, at, held[0])
            store(nearest, at + k * LANES, held[1])


@compiled_inner
def _entrant(queue: Singles, rows: NDArray[np.int32], place: int) -> tuple:
    """Its own distance, then the distance and row that it carries down the levels."""
    distance = load(queue, place * LANES)
    return distance, distance, splat_bits(rows[np.uintp(place)])


@compiled_inner
def _contest(held: tuple, entrant: tuple) -> tuple:
    """Once an entrant has won a level, each later one moves down, even among equal distances."""
    (distance, row), (own, carried, carried_row) = held, entrant
    stays = if_less(carried, distance, carried, distance), if_less(own, distance, carried_row, row)
    moves = if_less(carried, distance, distance, carried), if_less(own, distance, row, carried_row)
    return stays, (own, moves[0], moves[1])


@compiled_inner
def merge_keys(
    queue: Singles, rows: NDArray[np.int32], queued: int, nearest: Singles, levels: int, k: int
) -> None:
    """`merge` at under half the cost, for distances whose low bits are free to hold their row."""
    for i in range(0, queued, PASS):
        a, b = _key(queue, rows, i), _key(queue, rows, i + 1)
        c, d = _key(queue, rows, i + 2), _key(queue, rows, i + 3)
        for level in range(k):
            held = load(nearest, levels + level * LANES)
            held, a = simd.order_bits(held, a)
            held, b = simd.order_bits(held, b)
            held, c = simd.order_bits(held, c)
            held, d = simd.order_bits(held, d)
            store(nearest, levels + level * LANES, held)


@compiled_inner
def _key(queue: Singles, rows: NDArray[np.int32], place: int) -> simd.VectorType:
    return simd.bit_or(load(queue, place * LANES), splat_bits(rows[np.uintp(place)]))


@compiled_inner
def unpack_rows(nearest: Singles, k: int, row_bits: int) -> None:
    """Leaves `nearest` after `merge_keys` with the rows where `merge` puts them."""
    for levels in range(0, len(nearest), 2 * k * LANES):
        for at in range(levels, levels + k * LANES, LANES):
            store(nearest, at + k * LANES, simd.bit_and(load(nearest, at), splat_bits(row_bits)))


@compiled_inner
def vote(nearest: Singles, k: int, labels: Floats, predictions: Floats) -> None:
    """The commonest label, and the smallest among equals. Overwrites the distances."""
    zero, one = splat(0), splat(1)
    for block in range(len(nearest) // (2 * k * LANES)):
        levels = block * 2 * k * LANES
        for at in range(levels, levels + k * LANES):
            nearest[np.uintp(at)] = labels[
                np.uintp(simd.bits_of(nearest[np.uintp(at + k * LANES)]))
            ]
        winner = most = zero
        for level in range(k):
            label, votes = load(nearest, levels + level * LANES), zero
            for other in range(level, k):
                agrees = if_equal(label, load(nearest, levels + other * LANES), one, zero)
                votes = simd.fma(agrees, one, votes)
            winner = if_equal(votes, most, if_less(label, winner, label, winner), winner)
            winner, most = if_less(most, votes, label, winner), if_less(most, votes, votes, most)
        store(nearest, levels, winner)
        for lane in range(LANES):
            predictions[np.uintp(block * LANES + lane)] = nearest[np.uintp(levels + lane)]


@compiled_inner
def average(nearest: Singles, k: int, targets: Floats, predictions: Floats) -> None:
    for query in range(len(nearest) // (2 * k)):
        total = 0.0
        for level in range(k, 2 * k):
            total += targets[simd.bits_of(nearest[start_of(query, 2 * k) + level * LANES])]
        predictions[query] = total / k
