"""Neighbours among few rows of very many columns, from the sums of a similar subset.

A search's subsets soon resemble each other. So all pairs' sums are kept for the latest ones, and a
new subset adds and removes only the columns in which it differs from the likest. Such sums round in
their own way, within a bound that is kept with them; rows that it cannot tell apart are measured.
"""

from typing import NamedTuple

import numpy as np

from hbfs.arrays import Floats, Indices, Masks, Singles
from hbfs.scoring.jit import compiled, compiled_inner
from hbfs.scoring.knn import simd
from hbfs.scoring.knn.keys import NO_KEY, ROW, distance_of, empty_keys, insert
from hbfs.scoring.knn.packing import UNIT, Packed, aligned
from hbfs.scoring.knn.pairs import (
    CHAINS,
    ROUNDING,
    STRETCH,
    TESTS,
    Words,
    likest,
    list_columns,
    measure,
    sum_pairs,
)
from hbfs.scoring.knn.simd import LANES, fma, load, minus, plus, splat, store, times

_KEPT = 48  # subsets
_MOST_DOUBT = 2.0**-14  # the share that a kept sum may be off by; beyond it, it is summed anew
_LEAST_VALUE = 2.0**-39  # the square of a gap between larger ones cannot underflow


class _Memory(NamedTuple):
    bits: Words  # each kept subset's columns; the last stays the empty one
    sums: Singles  # by subset, training block, test row and lane
    doubt: Singles
    turn: Indices  # the place to overwrite next


class Wide:
    """All columns at the largest one's scale: a power of two changes no order, bar underflow."""

    def __init__(self, packed: Packed, feature: Indices, labels: Floats, tested: int) -> None:
        columns, self.feature, self.labels = len(feature), feature, labels
        known, self.padded = len(packed.train) // columns, -(-tested // TESTS) * TESTS
        self.tested, self.pairs = tested, known * self.padded
        length = known + -(-self.padded // LANES) * LANES
        table = aligned(columns * length).reshape(columns, -1, LANES)
        table.fill(0)
        for first, part in ((0, packed.train), (known // LANES, packed.test)):
            blocks = part.reshape(-1, columns, LANES).transpose(1, 0, 2)
            table[:, first : first + blocks.shape[1]] = blocks
        units = packed.facts[UNIT]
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
        tables = self.by_column.ravel(), self.by_row, self.labels
        _search(*tables, self.padded, k, ordered, bits, *memory, keys)
        self._idle.append(memory)
        return keys


@compiled
def _search(
    by_column: Singles,
    by_row: Singles,
    labels: Floats,
    padded: int,
    k: int,
    ordered: bool,
    bits: Words,
    kept: Words,
    sums: Singles,
    doubt: Singles,
    turn: Indices,
    keys: Indices,
) -> None:
    (length, columns), rows, tested = by_row.shape, len(labels), keys.shape[1]
    blocks = -(-rows // LANES)
    pairs, chosen = blocks * padded * LANES, np.empty(columns + STRETCH, np.intp)
    added, removed, rough = aligned(pairs), aligned(pairs), aligned(blocks * LANES)
    doubtful = np.empty(rows * tested + CHAINS, np.intp)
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
        widen = np.float32(1 / max(1 - 2 * (doubt[place] + (size + 8) * ROUNDING), ROUNDING))
        count = 0
        for query in range(tested):
            at, own = place * pairs + query * LANES, keys[subset, query]
            for first in range(0, rows, LANES):
                store(rough, first, load(sums, at + first * padded))
            if _rank(rough, rows, k, ordered, widen, own):
                count = _list_doubtful(
                    rough, labels, k, ordered, widen, own, query, doubtful, count
                )
        measure(by_row, blocks * LANES, doubtful, count, chosen, size, keys[subset])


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
        off = fma(
            old, splat(doubt + 4 * ROUNDING), times(plus(more, less), splat(error + 4 * ROUNDING))
        )
        worst = simd.greater(worst, simd.over(off, simd.greater(new, splat(2.0**-126))))
    return simd.greatest_lane(worst)


@compiled_inner
def _rank(rough: Singles, rows: int, k: int, ordered: bool, widen: float, keys: Indices) -> bool:
    """Keeps the k + 1 least of one test row's sums. Returns whether their order is in doubt."""
    for first in range(0, rows, LANES):
        sums = load(rough, first)
        near = simd.lanes_within(sums, splat(distance_of(keys[np.uintp(k)])))
        near &= ROW >> 32 - min(LANES, rows - first)  # not the last block's padding
        while near:
            lane = simd.first_lane(near)
            insert(keys, simd.bits_in(sums, lane) << 32 | first + lane)
            near &= near - 1
    tied = False
    for rank in range(0 if ordered else k - 1, k):
        tied |= distance_of(keys[rank + 1]) <= distance_of(keys[rank]) * widen
    return tied


@compiled_inner
def _list_doubtful(
    rough: Singles,
    labels: Floats,
    k: int,
    ordered: bool,
    widen: float,
    keys: Indices,
    query: int,
    doubtful: Indices,
    start: int,
) -> int:
    """Leaves the test row its sure neighbours, and lists from `start` on the pairs to measure."""
    last, beyond, end, matters = keys[k - 1], distance_of(keys[k]), start, ordered
    for rank in range(len(keys)):
        keys[rank] = NO_KEY
    for row in range(len(labels)):
        if not ordered and rough[row] * widen < beyond:
            insert(keys, row)
        elif rough[row] <= distance_of(last) * widen:
            doubtful[end], end = query << 32 | row, end + 1
            matters |= labels[row] != labels[last & ROW]
    if matters:
        return end
    for place in range(start, end):  # any will do after the sure ones, since they vote alike
        insert(keys, 1 << 32 | doubtful[place] & ROW)
    return start
