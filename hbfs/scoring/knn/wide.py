"""Neighbours among few rows of very many columns, from the sums of a similar subset.

A search's subsets soon resemble each other. So all pairs' sums are kept for the latest ones, and a
new subset adds and removes only the columns in which it differs from the likest. Such sums round in
their own way, within a bound that is kept with them; rows that it cannot tell apart are measured.
"""

from typing import NamedTuple

import numpy as np

from hbfs.arrays import Floats, Indices, Masks, Singles
from hbfs.scoring.jit import compiled, compiled_inner
from hbfs.scoring.knn import packing, simd
from hbfs.scoring.knn.keys import NO_KEY, ROW, distance_of, empty_keys, insert
from hbfs.scoring.knn.packing import Packed, aligned
from hbfs.scoring.knn.pairs import (
    STRETCH,
    TESTS,
    UNIT,
    Words,
    add_square,
    likest,
    list_columns,
    sum_pairs,
)
from hbfs.scoring.knn.simd import LANES, fma, load, minus, plus, splat, store, times

_KEPT = 48  # subsets
_MOST_DOUBT = 2.0**-14  # the share that a kept sum may be off by; beyond it, it is summed anew
_LEAST_VALUE = 2.0**-39  # the square of a gap between larger ones cannot underflow
_CHAINS = 4  # pairs that are measured together, since each sum waits for its last term


class _Memory(NamedTuple):
    bits: Words  # each kept subset's columns; the last stays the empty one
    sums: Singles  # by subset, training block, test row and lane
    doubt: Singles
    turn: Indices  # the place to overwrite next


class Wide:
    """All columns at the largest one's scale: a power of two changes no order, bar underflow."""

    def __init__(self, packed: Packed, feature: Indices, labels: Floats, tested: int) -> None:
        self.labels, rows = labels, len(labels)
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
        """For each mask and test row, k keys whose rows are as in `Search.neighbours`."""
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
        shape = self.rows, self.tested, self.padded, keys.shape[2], k, ordered, self.labels
        _search(
            self.by_column.ravel(),
            self.by_row,
            *shape,
            bits,
            *memory,
            keys.reshape(-1, keys.shape[1] * keys.shape[2]),
        )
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
    labels: Floats,
    bits: Words,
    kept: Words,
    sums: Singles,
    doubt: Singles,
    turn: Indices,
    keys: Indices,
) -> None:
    (length, columns), blocks = by_row.shape, -(-rows // LANES)
    pairs, chosen = blocks * padded * LANES, np.empty(columns + STRETCH, np.intp)
    added, removed, rough = aligned(pairs), aligned(pairs), aligned(blocks * LANES)
    doubtful = np.empty(rows * tested + _CHAINS, np.intp)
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
        size = list_columns(bits, subset, kept, _KEPT, chosen)
        # Of two sums this far apart, the distances as defined are in the same order.
        widen = np.float32(1 / max(1 - 2 * (doubt[place] + (size + 8) * UNIT), UNIT))
        own, count = keys[subset], 0
        for query in range(tested):
            at = place * pairs + query * LANES
            for first in range(0, rows, LANES):
                store(rough, first, load(sums, at + first * padded))
            _rank(rough, rows, k, own, query, room)
            if _is_tied(own, query * room, 1 if ordered else k, k, widen):
                count = _list_doubtful(
                    rough, rows, k, ordered, labels, widen, own, query, room, doubtful, count
                )
        _measure(by_row, blocks * LANES, doubtful, count, chosen, size, own, room)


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
def _rank(rough: Singles, rows: int, k: int, keys: Indices, query: int, room: int) -> None:
    """The k + 1 least of one test row's sums."""
    for first in range(0, rows, LANES):
        sums, worst = load(rough, first), keys[np.uintp(query * room + k)]
        near = simd.lanes_within(sums, splat(distance_of(worst)))
        near &= ROW >> 32 - min(LANES, rows - first)  # not the last block's padding
        while near:
            lane = simd.first_lane(near)
            insert(keys, query, room, simd.bits_in(sums, lane) << 32 | first + lane)
            near &= near - 1


@compiled_inner
def _is_tied(keys: Indices, start: int, first: int, last: int, widen: np.float32) -> bool:
    """Whether a key of those ranks may belong before the one that it follows."""
    tied = False
    for at in range(start + first, start + last + 1):
        tied |= distance_of(keys[np.uintp(at)]) <= distance_of(keys[np.uintp(at - 1)]) * widen
    return tied


@compiled_inner
def _list_doubtful(
    rough: Singles,
    rows: int,
    k: int,
    ordered: bool,
    labels: Floats,
    widen: np.float32,
    keys: Indices,
    query: int,
    room: int,
    doubtful: Indices,
    start: int,
) -> int:
    """Leaves the test row its sure neighbours, and lists from `start` on the pairs to measure."""
    last, beyond = keys[query * room + k - 1], distance_of(keys[query * room + k])
    for at in range(query * room, (query + 1) * room):
        keys[np.uintp(at)] = NO_KEY
    end, matters = start, ordered
    for row in range(rows):
        if not ordered and rough[row] * widen < beyond:
            insert(keys, query, room, row)
        elif rough[row] <= distance_of(last) * widen:
            doubtful[end], end = query << 32 | row, end + 1
            matters |= labels[row] != labels[last & ROW]
    if matters:
        return end
    for place in range(start, end):  # any of them will do, as they vote alike
        insert(keys, query, room, 1 << 32 | doubtful[place] & ROW)
    return start


@compiled_inner
def _measure(
    table: Singles,
    first_test: int,
    pairs: Indices,
    count: int,
    chosen: Indices,
    size: int,
    keys: Indices,
    room: int,
) -> None:
    """Offers each pair's row to its test row, at the distance as defined."""
    for spare in range(_CHAINS):
        pairs[count + spare] = 0
    for first in range(0, count, _CHAINS):
        p, q, r, s = pairs[first], pairs[first + 1], pairs[first + 2], pairs[first + 3]
        a = b = c = d = np.float32(0)
        for place in range(size):
            at = table, first_test, chosen[place]
            a, b = _add_term(a, p, *at), _add_term(b, q, *at)
            c, d = _add_term(c, r, *at), _add_term(d, s, *at)
        for i in range(min(_CHAINS, count - first)):
            pair, bits = pairs[first + i], simd.bits_of((a, b, c, d)[i])
            insert(keys, pair >> 32, room, bits << 32 | pair & ROW)


@compiled_inner
def _add_term(
    total: np.float32, pair: int, table: Singles, first_test: int, column: int
) -> np.float32:
    test, train, at = np.uintp(first_test + (pair >> 32)), np.uintp(pair & ROW), np.uintp(column)
    return add_square(total, table[test, at] - table[train, at])
