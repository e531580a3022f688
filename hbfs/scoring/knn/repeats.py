"""Test rows that are equal in a subset's columns, and so need to be searched only once."""

import numpy as np

from hbfs.arrays import Singles
from hbfs.scoring.jit import compiled_inner
from hbfs.scoring.knn import simd
from hbfs.scoring.knn.simd import LANES, bits_of, load, splat, store, take, with_bits

# Looking for them pays where a scan is long and a row has few values.
FROM_ROWS, TO_DEPTH = 300, 8
_SLOTS = 8  # at least, in the table of hashes, for each test row


@compiled_inner
def scratch_size(count: int) -> int:
    return count + LANES + (_SLOTS << simd.bit_length(count))


@compiled_inner
def drop_repeats(rows: Singles, depth: int, count: int, scratch: Singles, places: Singles) -> int:
    """Moves the distinct rows to the front, notes where each row went, and counts them."""
    # The scratch has a number for each row, and then the slots.
    slots, used = count + LANES, simd.splat_bits((_SLOTS << simd.bit_length(count)) - 1)
    for first in range(0, count, LANES):
        code = splat(0)
        for at in range(first * depth, (first + LANES) * depth, LANES):
            code = simd.hashed(code, load(rows, at))
        store(scratch, first, simd.bit_and(code, used))
    # Backwards, so that each slot is left with its first row.
    for row in range((count - 1) | (LANES - 1), -1, -1):
        scratch[np.uintp(slots + bits_of(scratch[np.uintp(row)]))] = with_bits(row)
    # A row is a copy of its slot's row if all their values agree, and else of itself.
    for first in range(0, count, LANES):
        own, copy = simd.count_from(first), take(scratch, slots, 1, load(scratch, first))
        checked = copy
        for at in range(0, depth * LANES, LANES):
            value = load(rows, first * depth + at)
            checked = simd.if_same_bits(value, take(rows, at, depth, copy), checked, own)
        store(scratch, first, checked)
        store(places, first, splat(0))  # so that the last block's spare lanes have a place
    distinct = 0
    for row in range(count):
        original = bits_of(scratch[np.uintp(row)])
        scratch[np.uintp(distinct)] = with_bits(row)
        places[np.uintp(row)] = with_bits(distinct)
        places[np.uintp(row)] = places[np.uintp(original)]
        distinct += original == row
    for first in range(0, distinct, LANES):
        for at in range(0, depth * LANES, LANES):
            store(rows, first * depth + at, take(rows, at, depth, load(scratch, first)))
    return distinct
