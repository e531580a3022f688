"""Neighbours among many rows of few columns, from a k-d tree whose nodes are blocks of boxes.

The rows are ordered so that each block, each LANES blocks, and so on, lie close together. A box's
distance is summed like a row's, and rounding keeps order, so no row inside a box is nearer.
"""

import numpy as np

from hbfs.arrays import Indices, Singles
from hbfs.scoring.jit import compiled, compiled_inner
from hbfs.scoring.knn import simd
from hbfs.scoring.knn.keys import NO_KEY, ROW, add_term, distance_of, distances_to, insert
from hbfs.scoring.knn.packing import aligned, start_of
from hbfs.scoring.knn.simd import LANES, greater, load, minus, splat, store

_SAMPLE = 32  # rows of a node that say which column is widest
_MOST_LEVELS = 12


def search_tree(
    train: Singles,
    test: Singles,
    size: int,
    rows: int,
    k: int,
    manhattan: bool,
    keys: Indices,
) -> None:
    """Fills k keys for each test row. Those are ordered too, so that the cache serves the next."""
    order = _ordered(train, size, rows, LANES)
    asked = _ordered(test, size, len(test) // size, LANES**2)
    _search(train, order, test, asked, size, k, manhattan, keys)


def _ordered(table: Singles, size: int, rows: int, leaf: int) -> Indices:
    """Sorts each node by its widest column, and cuts it in four, or in two among many columns."""
    order, parts, node = np.arange(rows), 4 if size <= 4 else 2, leaf
    while node < rows:
        node *= parts
    while node > leaf:
        _mark(table, size, node, order)
        whole = rows - rows % node
        order[:whole].reshape(-1, node).sort()
        order[whole:].sort()
        node = leaf if size == 1 else node // parts
    return order & ROW


@compiled
def _mark(table: Singles, size: int, node: int, order: Indices) -> None:
    """Puts each row's value in its node's widest column above its number, as an integer."""
    for first in range(0, len(order), node):
        end, widest, width = min(first + node, len(order)), 0, np.float32(-1)
        for column in range(size):
            low, high = np.float32(np.inf), np.float32(-np.inf)
            for place in range(first, end, 1 + (end - first) // _SAMPLE):
                row = order[np.uintp(place)] & ROW
                value = table[np.uintp(start_of(row, size) + column * LANES)]
                low, high = min(low, value), max(high, value)
            if high - low > width:
                widest, width = column, high - low
        for place in range(first, end):
            row = order[np.uintp(place)] & ROW
            bits = simd.bits_of(table[np.uintp(start_of(row, size) + widest * LANES)])
            order[np.uintp(place)] = (bits ^ (bits >> 31 & 0x7FFFFFFF)) << 32 | row


@compiled
def _search(
    train: Singles,
    order: Indices,
    test: Singles,
    asked: Indices,
    size: int,
    k: int,
    manhattan: bool,
    keys: Indices,
) -> None:
    """Level 0 is the rows. Each level above has a box for each block of the one below."""
    starts, levels, count = np.empty(_MOST_LEVELS, np.intp), 1, -(-len(order) // LANES)
    starts[0], starts[1] = 0, count  # in blocks
    while count > 1 or levels == 1:
        count, levels = -(-count // LANES), levels + 1
        starts[levels] = starts[levels - 1] + count
    entries = starts[levels] * LANES
    low, high, first_row = (
        aligned(entries * size),
        aligned(entries * size),
        np.empty(entries, np.intp),
    )
    _build(train, order, size, starts, levels, low, high, first_row)
    away, nodes = aligned(levels * LANES), np.empty(levels, np.intp)
    for query in asked:
        start, level, worst = start_of(query, size), levels - 1, NO_KEY
        nodes[level] = 0
        store(
            away, level * LANES, _to_boxes(low, high, starts[level], test, start, size, manhattan)
        )
        while level < levels:
            boxes = load(away, level * LANES)
            least = splat(simd.least_lane(boxes))
            lane, key = (
                simd.first_lane(simd.lanes_within(boxes, least)),
                simd.bits_in(least, 0) << 32,
            )
            if key >= worst:
                level += 1
                continue
            store(away, level * LANES, simd.with_lane(boxes, lane, np.inf))
            child = nodes[np.uintp(level)] * LANES + lane
            # Among equal distances, only an earlier row can win.
            if key | first_row[np.uintp(starts[np.uintp(level)] * LANES + child)] > worst:
                continue
            if level > 1:
                level -= 1
                nodes[np.uintp(level)], block = child, starts[np.uintp(level)] + child
                store(
                    away, level * LANES, _to_boxes(low, high, block, test, start, size, manhattan)
                )
                continue
            distances = distances_to(low, child, test, start, size, manhattan)
            # A lone neighbour can only be the block's nearest, which spares most insertions.
            limit = simd.least_lane(distances) if k == 1 else distance_of(worst)
            near = simd.lanes_within(distances, splat(limit))
            while near:
                lane = simd.first_lane(near)
                row = first_row[np.uintp(child * LANES + lane)]
                insert(keys[np.uintp(query)], simd.bits_in(distances, lane) << 32 | row)
                near &= near - 1
            worst = keys[np.uintp(query), np.uintp(k - 1)]


@compiled_inner
def _build(
    train: Singles,
    order: Indices,
    size: int,
    starts: Indices,
    levels: int,
    low: Singles,
    high: Singles,
    first_row: Indices,
) -> None:
    """Each entry's box and least row. Those that only fill a block are infinitely far."""
    for at in range(len(low)):
        low[at], high[at] = np.inf, -np.inf
    for entry in range(len(first_row)):
        first_row[entry] = order[entry] if entry < len(order) else ROW
    for entry in range(len(order)):
        source, target = start_of(order[entry], size), start_of(entry, size)
        for at in range(0, size * LANES, LANES):
            low[np.uintp(target + at)] = high[np.uintp(target + at)] = train[np.uintp(source + at)]
    for level in range(1, levels):
        for block in range(starts[level - 1], starts[level]):
            entry = starts[level] * LANES + block - starts[level - 1]
            least_row = ROW
            for child in range(block * LANES, (block + 1) * LANES):
                least_row = min(least_row, first_row[np.uintp(child)])
            first_row[entry] = least_row
            for column in range(size):
                source, target = (
                    (block * size + column) * LANES,
                    start_of(entry, size) + column * LANES,
                )
                low[target] = simd.least_lane(load(low, source))
                high[target] = simd.greatest_lane(load(high, source))


@compiled_inner
def _to_boxes(
    low: Singles, high: Singles, block: int, test: Singles, start: int, size: int, manhattan: bool
) -> simd.VectorType:
    total = zero = splat(0)
    for at in range(0, size * LANES, LANES):
        value, box = splat(test[np.uintp(start + at)]), block * size * LANES + at
        gap = greater(minus(load(low, box), value), minus(value, load(high, box)))
        total = add_term(total, greater(gap, zero), manhattan)
    return total
