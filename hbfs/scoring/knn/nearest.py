"""Each lane's k nearest rows so far, and merging a queue of further rows into them.

`nearest` has a vector for each rank. Its first half holds keys, or else full distances, whose rows
are then in its second half. The queue has a vector of distances for each of `rows`.
"""

import numpy as np

from hbfs.arrays import Singles
from hbfs.scoring.jit import compiled_inner
from hbfs.scoring.knn import simd
from hbfs.scoring.knn.network import GROUP, keep_group, sorted_group
from hbfs.scoring.knn.simd import LANES, bit_and, if_less, load, splat, store

_PASS = 4  # queued rows that go down the ranks together; it divides GROUP


@compiled_inner
def clear(nearest: Singles) -> None:
    for at in range(0, len(nearest) >> 1, LANES):
        store(nearest, at, splat(np.inf))


@compiled_inner
def merge_keys(
    queue: Singles, rows: Singles, queued: int, kept: simd.VectorType, nearest: Singles, k: int
) -> None:
    """Each group is sorted, and sinks through the groups that are held."""
    last = ((k - 1) & -GROUP) * LANES
    for first in range(0, queued, GROUP):
        keys = sorted_group(queue, kept, rows, first)
        for at in range(0, last, GROUP * LANES):
            keys = keep_group(keys, nearest, at)
        keep_group(keys, nearest, last)  # apart, since its greater half need not be sorted


@compiled_inner
def merge_distances(queue: Singles, rows: Singles, queued: int, nearest: Singles, k: int) -> None:
    """Insertion sort in every lane. Rows come in order, so strict comparison is the tie rule."""
    half = len(nearest) >> 1
    for i in range(0, queued, _PASS):
        a, b = _entrant(queue, rows, i), _entrant(queue, rows, i + 1)
        c, d = _entrant(queue, rows, i + 2), _entrant(queue, rows, i + 3)
        for at in range(0, k * LANES, LANES):
            held = load(nearest, at), load(nearest, half + at)
            held, a = _contest(held, a)
            held, b = _contest(held, b)
            held, c = _contest(held, c)
            held, d = _contest(held, d)
            store(nearest, at, held[0])
            store(nearest, half + at, held[1])


@compiled_inner
def _entrant(queue: Singles, rows: Singles, place: int) -> tuple:
    """Its own distance, then the distance and row that it carries down the ranks."""
    distance = load(queue, place * LANES)
    return distance, distance, splat(rows[np.uintp(place)])


@compiled_inner
def _contest(held: tuple, entrant: tuple) -> tuple:
    """Once an entrant has won a rank, each later one moves down, even among equal distances."""
    (distance, row), (own, carried, carried_row) = held, entrant
    stays = simd.lesser(carried, distance), if_less(own, distance, carried_row, row)
    return stays, (own, simd.greater(carried, distance), if_less(own, distance, row, carried_row))


@compiled_inner
def is_tied(nearest: Singles, first: int, last: int, row_bits: int, lossless: float) -> bool:
    """Whether in any lane a key of those ranks has the rounded distance of the one before it.

    A distance below `lossless` has lost no bits, so its ties are true ones and rightly ordered.
    """
    kept, tied = simd.splat_bits(~row_bits), 0
    for at in range(first * LANES, (last + 1) * LANES, LANES):
        own, before = bit_and(load(nearest, at), kept), bit_and(load(nearest, at - LANES), kept)
        tied |= simd.lanes_within(simd.greater(own, splat(lossless)), before)
    return tied != 0


@compiled_inner
def note_rows(nearest: Singles, row_bits: int, k: int, block: int, found: Singles) -> None:
    """Each block of `found` has k vectors of rows, then the k-th row's distance."""
    start, bits = (0, row_bits) if row_bits else (len(nearest) >> 1, -1)
    first, last = block * (k + 1), (k - 1) * LANES
    for at in range(0, k * LANES, LANES):
        store(found, first + at, bit_and(load(nearest, start + at), simd.splat_bits(bits)))
    store(found, first + k * LANES, bit_and(load(nearest, last), simd.splat_bits(~row_bits)))
