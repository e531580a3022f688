"""The k nearest rows of each lane, and merging further rows into them.

For each block of test rows, `nearest` has `room` vectors for distances or keys, nearest first, then
as many for their training rows' numbers as raw bits.
"""

import numpy as np
from numpy.typing import NDArray

from hbfs.arrays import Singles
from hbfs.scoring.jit import compiled_inner
from hbfs.scoring.knn import simd
from hbfs.scoring.knn.network import GROUP, keep_least, load_group
from hbfs.scoring.knn.packing import start_of
from hbfs.scoring.knn.simd import LANES, if_less, load, splat, splat_bits, store

_PASS = 4  # queued rows that go down the levels together; the queue is padded to a multiple


@compiled_inner
def merge(
    queue: Singles,
    rows: NDArray[np.int32],
    queued: int,
    nearest: Singles,
    levels: int,
    k: int,
    room: int,
) -> None:
    """Insertion sort in every lane. Rows come in order, so strict comparison is the tie rule."""
    for i in range(0, queued, _PASS):
        a, b = _entrant(queue, rows, i), _entrant(queue, rows, i + 1)
        c, d = _entrant(queue, rows, i + 2), _entrant(queue, rows, i + 3)
        for level in range(k):
            at = levels + level * LANES
            held = load(nearest, at), load(nearest, at + room * LANES)
            held, a = _contest(held, a)
            held, b = _contest(held, b)
            held, c = _contest(held, c)
            held, d = _contest(held, d)
            store(nearest, at, held[0])
            store(nearest, at + room * LANES, held[1])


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
def merge_keys(keys: tuple, nearest: Singles, levels: int, k: int) -> None:
    """A sorted group sinks through the groups that are held."""
    last = levels + ((k - 1) & -GROUP) * LANES
    for at in range(levels, last, GROUP * LANES):
        keys = keep_least(load_group(nearest, at), keys, nearest, at)
    keep_least(load_group(nearest, last), keys, nearest, last)


@compiled_inner
def clear(nearest: Singles, levels: int, room: int) -> None:
    for level in range(room):
        store(nearest, levels + level * LANES, splat(np.inf))


@compiled_inner
def is_tied(nearest: Singles, levels: int, first: int, last: int, row_bits: int) -> bool:
    """Whether in any lane a key at those levels has the distance of the one before it."""
    kept, tied = splat_bits(~row_bits), 0
    for at in range(levels + first * LANES, levels + (last + 1) * LANES, LANES):
        own, before = load(nearest, at), load(nearest, at - LANES)
        tied |= simd.lanes_within(simd.bit_and(own, kept), simd.bit_and(before, kept))
    return tied != 0


@compiled_inner
def unpack_rows(nearest: Singles, levels: int, k: int, room: int, row_bits: int) -> None:
    """Leaves `nearest` after `merge_keys` with the rows where `merge` puts them."""
    for at in range(levels, levels + k * LANES, LANES):
        store(nearest, at + room * LANES, simd.bit_and(load(nearest, at), splat_bits(row_bits)))


@compiled_inner
def list_rows(
    nearest: Singles,
    room: int,
    k: int,
    count: int,
    place_of: NDArray[np.uint32],
    spread: bool,
    leave_out: bool,
    lists: Singles,
) -> None:
    """k vectors of rows for each block. `spread` gives each repeated test row a list of its own.

    A row that is left out skips itself by number, since among its copies it need not come first,
    or be listed at all.
    """
    for block in range(-(-count // LANES)):
        source, target = (2 * block + 1) * room * LANES, block * k * LANES
        if spread:
            for lane in range(LANES):
                query = min(block * LANES + lane, count - 1)
                at = start_of(np.intp(place_of[np.uintp(query)]), 2 * room) + room * LANES
                skip, itself = 0, query if leave_out else -1
                for level in range(0, k * LANES, LANES):
                    skip |= LANES * (simd.bits_of(nearest[np.uintp(at + level)]) == itself)
                    lists[np.uintp(target + level + lane)] = nearest[np.uintp(at + level + skip)]
            continue
        own, passed = simd.count_from(block * LANES if leave_out else -LANES), splat(0)
        for at in range(0, k * LANES, LANES):
            row, next_row = load(nearest, source + at), load(nearest, source + at + LANES)
            passed = simd.if_same_bits(row, own, splat(1), passed)
            store(lists, target + at, if_less(splat(0), passed, next_row, row))
