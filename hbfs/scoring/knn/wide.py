"""Neighbours among few rows of very many columns, from the sums of a similar subset.

A search's subsets soon resemble each other. So all pairs' sums are kept for the latest ones, and a
new subset adds and removes only the columns in which it differs from the likest. Such sums round in
their own way, within a bound that is kept with them; rows that it cannot tell apart are measured.
"""

from typing import NamedTuple

import numpy as np

from hbfs.arrays import Indices, Masks, Singles
from hbfs.scoring.jit import compiled, compiled_inner
from hbfs.scoring.knn import packing, simd
from hbfs.scoring.knn.keys import NO_KEY, ROW, distance_of, empty_keys, insert
from hbfs.scoring.knn.packing import Packed, aligned
from hbfs.scoring.knn.pairs import TESTS, UNIT, Words, add_square, likest, list_columns, sum_pairs
from hbfs.scoring.knn.simd import LANES, fma, load, minus, plus, splat, store, times

_KEPT = 64  # subsets
_MOST_DOUBT = 2.0**-12  # the share that a kept sum may be off by; beyond it, it is summed anew
_LEAST_VALUE = 2.0**-39  # the square of a gap between larger ones cannot underflow
_CHAINS = 4  # rows that are measured together, since each sum waits for its last term


class _Memory(NamedTuple):
    bits: Words  # each kept subset's columns; the last stays the empty one
    sums: Singles  # by subset, training block, test row and lane
    doubt: Singles
    turn: Indices  # the place to overwrite next


class Wide:
    """All columns at the largest one's scale: a power of two changes no order, bar underflow."""

    def __init__(self, packed: Packed, feature: Indices, rows: int, tested: int) -> None:
        columns, self.feature = len(feature), feature
        known, self.padded = len(packed.train) // columns, -(-tested // TESTS) * TESTS
        self.rows, self.tested, self.pairs = rows, tested, known * self.padded
        length = known + -(-self.padded // LANES) * LANES
        table = aligned(columns * length).reshape(columns, -1, LANES)
        table.fill(0)
        for first, part in ((0, packed.train), (known // LANES, packed.test)):
            blocks = part.reshape(-1, columns, LANES).transpose(1, 0, 2)
            table[:, first : first + blocks.shape[1]] = blocks
        units = packed.facts[packing.UNIT]
        values = np.count_nonzero(table != 0)
        table *= (units / units.max()).astype(np.float32)[:, None, None]
        self.usable = np.count_nonzero(abs(table) >= _LEAST_VALUE) == values
        self.by_column = table.reshape(columns, length)
        self.by_row = self.by_column.T.copy()
        self._spans = not np.array_equal(feature, np.arange(columns))
        self._idle: list[_Memory] = []

    def keys(self, masks: Masks, k: int, ordered: bool) -> Indices:
        """For each mask and test row, k keys' rows: the neighbours, nearest first if `ordered`."""
        columns = len(self.feature)
        chosen = masks.take(self.feature, axis=1) if self._spans else masks[:, :columns]
        bits = np.zeros((len(masks), -(-columns // 64)), np.int64)
        bits.view(np.uint8)[:, : -(-columns // 8)] = np.packbits(chosen, axis=1, bitorder="little")
        try:
            memory = self._idle.pop()  # so that no two threads share one
        except IndexError:
            sums = aligned((_KEPT + 1) * self.pairs)
            sums.fill(0)
            kept = np.zeros((_KEPT + 1, bits.shape[1]), np.int64)
            memory = _Memory(kept, sums, np.zeros(_KEPT + 1, np.float32), np.zeros(1, np.intp))
        keys = empty_keys(len(masks), self.tested, k + 1)
        shape = self.rows, self.tested, self.padded, keys.shape[2], k, ordered
        _search(self.by_column.ravel(), self.by_row, *shape, bits, *memory, keys.ravel())
        self._idle.append(memory)
        return keys


@compiled
def _search(
    by_column: Singles,
    by_row: Singles,
    rows: int,
    tested: int,
    padded: int,
    room: int,
    k: int,
    ordered: bool,
    bits: Words,
    kept: Words,
    sums: Singles,
    doubt: Singles,
    turn: Indices,
    keys: Indices,
) -> None:
    (length, columns), blocks = by_row.shape, -(-rows // LANES)
    pairs, chosen = blocks * padded * LANES, np.empty(columns, np.intp)
    added, removed, doubtful = aligned(pairs), aligned(pairs), np.empty(rows + _CHAINS, np.intp)
    for subset in range(len(bits)):
        parent, place = likest(bits, subset, kept), turn[0]
        while True:
            count = list_columns(bits, subset, kept, parent, chosen)
            error = sum_pairs(by_column, length, blocks, padded, chosen, count, added)
            count = list_columns(kept, parent, bits, subset, chosen)
            error = max(error, sum_pairs(by_column, length, blocks, padded, chosen, count, removed))
            doubt[place] = _update(sums, parent, place, added, removed, doubt[parent], error)
            if doubt[place] <= _MOST_DOUBT or parent == _KEPT:
                break
            parent = _KEPT
        for word in range(bits.shape[1]):
            kept[place, word] = bits[subset, word]
        turn[0] = (place + 1) % _KEPT
        size = list_columns(bits, subset, kept, np.intp(_KEPT), chosen)
        # Of two sums this far apart, the distances as defined are in the same order.
        widen = np.float32(1 / max(1 - 2 * (doubt[place] + (size + 8) * UNIT), UNIT))
        for query in range(tested):
            own, at = subset * tested + query, place * pairs + query * LANES
            _rank(sums, at, padded, rows, k, keys, own, room)
            tied = False
            for level in range(own * room + (1 if ordered else k), own * room + k + 1):
                tied |= distance_of(keys[level]) <= distance_of(keys[level - 1]) * widen
            if not tied:
                continue
            top, beyond = distance_of(keys[own * room + k - 1]), distance_of(keys[own * room + k])
            for level in range(own * room, (own + 1) * room):
                keys[level] = NO_KEY
            count = np.intp(0)
            for row in range(rows):
                rough = sums[np.uintp(at + (row & -LANES) * padded + row % LANES)]
                if not ordered and rough * widen < beyond:
                    insert(keys, own, room, row)  # surely a neighbour
                elif rough <= top * widen:
                    doubtful[count], count = row, count + 1
            _measure(by_row, blocks * LANES + query, doubtful, count, chosen, size, keys, own, room)


@compiled_inner
def _update(
    sums: Singles,
    parent: int,
    place: int,
    added: Singles,
    removed: Singles,
    doubt: np.float32,
    error: float,
) -> np.float32:
    """Returns the greatest share that a new sum can be off by; `error` is that of the changes."""
    worst, pairs = splat(0), len(added)
    for at in range(0, pairs, LANES):
        old, more, less = load(sums, parent * pairs + at), load(added, at), load(removed, at)
        new = minus(plus(old, more), less)
        store(sums, place * pairs + at, new)
        off = fma(old, splat(doubt + 4 * UNIT), times(plus(more, less), splat(error + 4 * UNIT)))
        worst = simd.greater(worst, simd.over(off, simd.greater(new, splat(2.0**-126))))
    return simd.greatest_lane(worst)


@compiled_inner
def _rank(
    sums: Singles, at: int, padded: int, rows: int, k: int, keys: Indices, own: int, room: int
) -> None:
    """The k + 1 least of one test row's sums."""
    for first in range(0, rows, LANES):
        rough, worst = load(sums, at + first * padded), keys[np.uintp(own * room + k)]
        near = simd.lanes_within(rough, splat(distance_of(worst)))
        near &= ROW >> 32 - min(LANES, rows - first)  # not the last block's padding
        while near:
            lane = simd.first_lane(near)
            insert(keys, own, room, simd.bits_in(rough, lane) << 32 | first + lane)
            near &= near - 1


@compiled_inner
def _measure(
    table: Singles,
    query: int,
    rows: Indices,
    count: np.intp,
    chosen: Indices,
    size: int,
    keys: Indices,
    own: int,
    room: int,
) -> None:
    """Offers those rows at their distances as defined."""
    for spare in range(count, count + _CHAINS):
        rows[spare] = query
    for first in range(0, count, _CHAINS):
        p, q, r, s = rows[first], rows[first + 1], rows[first + 2], rows[first + 3]
        a = b = c = d = np.float32(0)
        for place in range(size):
            column = np.uintp(chosen[place])
            value = table[query, column]
            a, b = add_square(a, value - table[p, column]), add_square(b, value - table[q, column])
            c, d = add_square(c, value - table[r, column]), add_square(d, value - table[s, column])
        totals = a, b, c, d
        for i in range(min(_CHAINS, int(count) - first)):
            insert(keys, own, room, simd.bits_of(totals[i]) << 32 | rows[first + i])
