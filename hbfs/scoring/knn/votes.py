"""From the rows that a scan found to each test row's plain vote, or its list of neighbours.

Only the distinct test rows were searched, and `places` says which of them each row is. Under
`leave_out` one more neighbour was sought, so that a row can skip itself. It does so by number,
since among its copies it need not come first, or be listed at all.
"""

import numpy as np

from hbfs.arrays import Floats, Singles
from hbfs.scoring.jit import compiled_inner
from hbfs.scoring.knn import simd
from hbfs.scoring.knn.keys import Rows
from hbfs.scoring.knn.packing import start_of
from hbfs.scoring.knn.simd import LANES, add_bits, bits_of, if_less, load, splat, store, take


def ballots_of(labels: Floats, classes: int, k: int) -> Singles | None:
    """32 bits for each row: a counter for each class, and a one in its own. None if they don't fit.

    The sum of the neighbours' ballots then holds all the counts.
    """
    width = k.bit_length()
    if not 0 < classes * width <= 32:
        return None
    return (1 << width * labels.astype(np.uint32)).view(np.float32)


@compiled_inner
def vote(
    found: Singles,
    places: Singles,
    distinct: int,
    tested: int,
    k: int,
    leave_out: bool,
    ballots: Singles,
    classes: int,
    winners: Singles,
) -> None:
    """Each test row's commonest class, and the smallest among equals."""
    depth, width, zero = k + leave_out + 1, simd.bit_length(k), splat(0)
    # A block's first vector becomes the sum of its ballots. A row is among its own neighbours
    # unless earlier copies fill the list, and then it skips the last one, noted in the last vector.
    for first in range(0, distinct * depth, LANES * depth):
        counters, last = zero, first + (depth - 1) * LANES
        for at in range(first, last, LANES):
            counters = add_bits(counters, take(ballots, 0, 1, load(found, at)))
        last_row = simd.splat_bits(tested - 1)
        store(found, last, if_less(zero, load(found, last), last_row, load(found, last - LANES)))
        store(found, first, counters)
    for block in range(0, tested, LANES):
        own, moved = simd.count_from(block), distinct < tested
        place = load(places, block)
        counters = take(found, 0, depth, place) if moved else load(found, block * depth)
        if leave_out:
            skipped = take(found, (depth - 1) * LANES, depth, place if moved else own)
            skipped = simd.least_bits(own, skipped)
            counters = simd.subtract_bits(counters, take(ballots, 0, 1, skipped))
        winner = most = zero
        for label in range(classes):
            count = simd.field(counters, label * width, width)
            winner, most = if_less(most, count, splat(label), winner), simd.greater(most, count)
        store(winners, block, winner)


@compiled_inner
def list_rows(
    found: Singles,
    places: Singles,
    moved: bool,
    tested: int,
    k: int,
    leave_out: bool,
    neighbours: Rows,
    subset: int,
) -> None:
    for query in range(tested):
        at = start_of(np.intp(bits_of(places[query])) if moved else query, k + leave_out + 1)
        itself, first = query if leave_out else -1, (subset * tested + query) * k
        skip = 0
        for rank in range(k):
            skip |= LANES * (bits_of(found[np.uintp(at + rank * LANES)]) == itself)
            neighbours[np.uintp(first + rank)] = bits_of(found[np.uintp(at + rank * LANES + skip)])
