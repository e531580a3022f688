"""Neighbours among many rows: rough distances in whole numbers first, exact ones for few rows.

All columns are rounded to one grid, which moves each row by a known length. For every block of
training rows, dot products give the least distance on that grid. The k-th least of those, widened
by the moves, bounds the k-th neighbour, and only the blocks within that bound are measured.
"""

import numpy as np

from hbfs.arrays import Indices, Singles
from hbfs.scoring.jit import compiled, compiled_inner, compiled_step
from hbfs.scoring.knn import products, simd
from hbfs.scoring.knn.keys import NO_KEY, distance_of, distances_to, insert
from hbfs.scoring.knn.packing import aligned, start_of
from hbfs.scoring.knn.products import HALF
from hbfs.scoring.knn.simd import (
    LANES,
    fma,
    greater,
    lesser,
    load,
    minus,
    plus,
    root,
    splat,
    store,
    times,
)

_MOST_NORM = 2**28  # of a row on the grid, squared, so that no sum leaves 32 bits
_ROUNDING = 2.0**-22  # four times what one float32 operation can be off by
_CENTRING = 2.0**-8  # the most that subtracting the middle rounds two rows by, in grid steps
_ALL_LANES = (1 << LANES) - 1
_RUNS = 8  # of blocks, for each neighbour; the bound comes from each run's nearest row


@compiled
def sieve(
    train: Singles, test: Singles, size: int, rows: int, k: int, width: int, keys: Indices
) -> bool:
    """Fills k keys for each test row, or gives up where `width` bits rule out too few rows."""
    blocks, test_blocks = len(train) // (size * LANES), len(test) // (size * LANES)
    words, offset = -(-size * width // 32), 128 if width == 8 else 0
    codes, asked = aligned(blocks * (words + 1) * LANES), aligned(2 * words * LANES)
    minima, spare = aligned(2 * blocks * LANES), aligned(k * LANES)
    middle, work, zero = aligned(size), np.empty(blocks, np.intp), splat(0)
    top = min(2 ** (width - 1) - 1.0, np.sqrt(_MOST_NORM / size))
    gain = np.float32((top - 0.5) / max(_centre(train, test, middle), 1.0))
    moved = zero
    for block in range(blocks):
        at = block * (words + 1) * LANES
        norm, total, move = _encode(train, block, middle, gain, 0, width, codes, at + LANES)
        store(codes, at, simd.whole(fma(total, splat(-offset), times(norm, splat(0.5)))))
        moved = greater(moved, move)
    farthest = splat(np.sqrt(simd.greatest_lane(moved)) + _CENTRING)
    # What float32 can do to any distance, as a factor, and to a square on the grid, as a term.
    widen = splat(1 + (size + 8) * _ROUNDING)
    slack = splat(2 + 2 * (size + 8) * _ROUNDING * size * top * (top + offset))
    # Measuring a block costs about as much as `size + 25` columns, and the sieve must save some.
    allowance, visits = blocks * LANES * (0.02 + size / (6 * size + 150)), 0
    for pair in range(0, test_blocks, 2):
        last = min(pair + 1, test_blocks - 1)
        first = _encode(test, pair, middle, -gain, offset, width, asked, 0)
        second = _encode(test, last, middle, -gain, offset, width, asked, words * LANES)
        _least_by_block(codes, asked, words, width, blocks, minima)
        for block in range(pair, last + 1):
            norm, _, move = first if block == pair else second
            error, own = times(plus(root(move), farthest), widen), (block - pair) * blocks * LANES
            # The likeliest blocks come first, and their k-th neighbour says which others remain.
            done, limit = splat(-np.inf), _kth_least(minima, own, blocks, k, spare)
            radius = fma(root(plus(fma(limit, splat(2), norm), slack)), widen, error)
            radius = times(radius, times(widen, splat(1 / gain)))
            store(spare, 0, times(radius, radius))
            for _ in range(2):
                pending = _list_blocks(minima, own, done, limit, work)
                visits += _measure(train, test, size, rows, k, block, work, pending, spare, keys)
                reach = fma(root(load(spare, 0)), times(widen, splat(gain)), error)
                square = fma(times(reach, widen), reach, slack)
                done, limit = limit, times(minus(square, norm), splat(0.5))
            if visits > allowance * (block + 2):
                return False
    return True


@compiled_inner
def _centre(train: Singles, test: Singles, middle: Singles) -> float:
    """Notes each column's middle, and returns how far any value is from its own."""
    widest, size = 0.0, len(middle)
    for column in range(size):
        lows = highs = load(train, column * LANES)
        for table in (train, test):
            for at in range(column * LANES, len(table), size * LANES):
                lows, highs = lesser(lows, load(table, at)), greater(highs, load(table, at))
        low, high = simd.least_lane(lows), simd.greatest_lane(highs)
        middle[column] = (low + high) / 2
        widest = max(widest, (high - low) / 2)
    return widest


@compiled_step
def _encode(
    table: Singles,
    block: int,
    middle: Singles,
    gain: np.float32,
    offset: int,
    width: int,
    codes: Singles,
    at: int,
) -> tuple:
    """Writes a block's words. Returns its rows' squared norms, sums and squared moves."""
    norm = total = move = word = zero = splat(0)
    used, size = 0, len(middle)
    for column in range(size):
        values = minus(load(table, (block * size + column) * LANES), splat(middle[column]))
        point = simd.rounded(times(values, splat(gain)))
        gap = fma(values, splat(-gain), point)
        norm, total, move = fma(point, point, norm), plus(point, total), fma(gap, gap, move)
        word = products.push(word, plus(point, splat(offset)), width)
        used += width
        if used == 32 or column == size - 1:
            store(codes, at, word)
            word, used, at = zero, 0, at + LANES
    return norm, total, move


@compiled_step
def _least_by_block(
    codes: Singles, asked: Singles, words: int, width: int, blocks: int, minima: Singles
) -> None:
    """For two blocks of test rows q, the least |t|² / 2 − q · t in each block of rows t."""
    for block in range(blocks):
        first = second = splat(np.inf)
        for half in range(2):
            at = block * (words + 1) * LANES + half * HALF
            tile = products.start_tile(codes, at)
            if width == 8:
                for i in range(words):
                    a, b = load(asked, i * LANES), load(asked, (words + i) * LANES)
                    tile = products.add_bytes(tile, a, b, codes, at + (i + 1) * LANES)
            else:
                for i in range(words):
                    a, b = load(asked, i * LANES), load(asked, (words + i) * LANES)
                    tile = products.add_shorts(tile, a, b, codes, at + (i + 1) * LANES)
            a, b = products.least_of_each(tile)
            first, second = lesser(first, a), lesser(second, b)
        store(minima, block * LANES, first)
        store(minima, (blocks + block) * LANES, second)


@compiled_inner
def _kth_least(minima: Singles, at: int, blocks: int, k: int, levels: Singles) -> simd.VectorType:
    """At least k of each lane's minima are no greater than this."""
    for level in range(k):
        store(levels, level * LANES, splat(np.inf))
    runs = min(blocks, _RUNS * k)
    for run in range(runs):
        least = splat(np.inf)
        for block in range(run, blocks, runs):
            least = lesser(least, load(minima, at + block * LANES))
        for level in range(k):
            held = load(levels, level * LANES)
            store(levels, level * LANES, lesser(held, least))
            least = greater(held, least)
    return load(levels, (k - 1) * LANES)


@compiled_inner
def _list_blocks(
    minima: Singles, at: int, low: simd.VectorType, high: simd.VectorType, work: Indices
) -> int:
    """Those with a minimum above `low` and up to `high`, each above the bits of such lanes."""
    count = 0
    for block in range(len(work)):
        least = load(minima, at + block * LANES)
        lanes = simd.lanes_within(least, high) & ~simd.lanes_within(least, low)
        work[np.uintp(count)] = block << LANES | lanes
        count += lanes != 0
    return count


@compiled_step
def _measure(
    train: Singles,
    test: Singles,
    size: int,
    rows: int,
    k: int,
    block: int,
    work: Indices,
    pending: int,
    limits: Singles,
    keys: Indices,
) -> int:
    """Offers the listed blocks' rows within `limits`, which then shrink. Counts the visits.

    A round serves one lane of each, since a loop over the lanes would mispredict.
    """
    visits = 0
    while pending:
        visits, kept = visits + pending, 0
        for place in range(pending):
            entry = work[np.uintp(place)]
            other, lane = entry >> LANES, simd.first_lane(entry)
            work[np.uintp(kept)] = rest = entry & entry - 1
            kept += rest & _ALL_LANES != 0
            query = block * LANES + lane
            distances = distances_to(train, other, test, start_of(query, size), size, False)
            near = simd.lanes_within(distances, splat(limits[np.uintp(lane)]))
            while True:  # any real row may be offered, so the first turn needs no test
                found = simd.first_lane(near)
                row = other * LANES + found
                key = simd.bits_in(distances, found) << 32 | row
                insert(keys[np.uintp(query)], key if row < rows else NO_KEY)
                near &= near - 1
                if not near:
                    break
        pending = kept
    for lane in range(LANES):
        limits[lane] = distance_of(keys[np.uintp(block * LANES + lane), np.uintp(k - 1)])
    return visits
