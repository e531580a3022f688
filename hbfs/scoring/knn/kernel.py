"""Nearest-neighbour predictions for many subsets of columns, with no distance matrix.

A vector's lanes are test rows. For each subset the chosen columns are gathered, and a tile of
distances from LANES test rows to LANES training rows is summed in registers. The few training rows
that come nearer than some lane's k-th neighbour wait in a queue, and are merged in batches.
docs/fitness.md defines the answer, which no shortcut here changes.
"""

import numpy as np
from numpy.typing import NDArray

from hbfs.arrays import Floats, Indices, Masks, Singles
from hbfs.scoring.jit import compiled, compiled_inner
from hbfs.scoring.knn import simd
from hbfs.scoring.knn.gather import (
    EXACT,
    REPEATS_FROM_ROWS,
    REPEATS_TO_DEPTH,
    Choice,
    choose,
    drop_repeats,
    gather,
    power_of_two,
)
from hbfs.scoring.knn.nearest import PASS, average, merge, merge_keys, unpack_rows, vote
from hbfs.scoring.knn.packing import aligned, start_of
from hbfs.scoring.knn.simd import LANES, any_less, load, splat, store

_CHUNK = 48 * 1024  # floats of gathered training rows at a time, so that they stay in cache
_MERGE_AT = 20  # queued rows
_QUEUE = _MERGE_AT + LANES + PASS
# Until this many rows for each neighbour have passed, most tiles hold a row for the queue.
_BUSY_ROWS = 2 * LANES**2


@compiled
def predict(
    train: Singles,
    test: Singles,
    unit: Floats,
    reach: Floats,
    grain: Floats,
    feature: Indices,
    targets: Floats,
    k: int,
    regression: bool,
    manhattan: bool | None,
    masks: Masks,
    predictions: Floats,
    neighbours: NDArray[np.uint32],
    first: int,
    count: int,
) -> None:
    """Fills `count` columns of `predictions` from `first` on, a row for each mask.

    If `neighbours` has room, it is filled instead: by mask, test row and rank, the training rows.
    `manhattan` is True or None: these are two types, so each distance is compiled when first used.
    """
    columns, rows = len(feature), len(targets)
    test_blocks, train_blocks = -(-count // LANES), -(-rows // LANES)
    row_numbers = power_of_two(train_blocks * LANES)
    chosen, scale = np.empty(columns, np.intp), np.empty(columns, np.float32)
    queries = aligned(len(test))
    chunk = aligned(min(len(train), max(_CHUNK, columns * LANES)))
    space, answers = aligned(test_blocks * 2 * k * LANES), np.empty(test_blocks * LANES)
    queue, numbers = aligned(_QUEUE * LANES), np.zeros(_QUEUE, np.int32)
    seen, place_of = np.zeros(power_of_two(4 * count), np.uint32), np.empty(count, np.uint32)
    for subset in range(len(masks)):
        choice = choose(masks[subset], feature, unit, reach, grain, chosen, scale)
        gather(test, np.intp(0), test_blocks, choice, chosen, scale, queries)
        moved = rows >= REPEATS_FROM_ROWS and choice.depth <= REPEATS_TO_DEPTH
        distinct = drop_repeats(queries, choice.depth, seen, place_of) if moved else count
        nearest = space[: -(-distinct // LANES) * 2 * k * LANES]
        for at in range(0, len(nearest), LANES):
            store(nearest, at, splat(np.inf))
        row_bits = row_numbers - 1 if choice.steps * row_numbers < EXACT else 0
        step = max(1, len(chunk) // (max(1, choice.depth) * LANES))
        for start in range(0, train_blocks, step):
            stop = min(start + step, train_blocks)
            gather(train, start, stop, choice, chosen, scale, chunk)
            span = start * LANES, min(rows, stop * LANES)
            _scan(queries, chunk, choice, manhattan, span, row_bits, k, nearest, queue, numbers)
        if row_bits:
            unpack_rows(nearest, k, row_bits)
        if len(neighbours):
            found, at = nearest.view(np.uint32), subset * count * k
            for query in range(count):
                levels = start_of(np.intp(place_of[query]) if moved else query, 2 * k) + k * LANES
                for level in range(k):
                    neighbours[np.uintp(at)] = found[np.uintp(levels + level * LANES)]
                    at += 1
            continue
        if regression:
            average(nearest, k, targets, answers)
        else:
            vote(nearest, k, targets, answers)
        for query in range(count):
            place = place_of[query] if moved else np.uint32(query)
            predictions[subset, np.uintp(first + query)] = answers[place]


@compiled_inner
def _scan(
    queries: Singles,
    chunk: Singles,
    choice: Choice,
    manhattan: bool | None,
    span: tuple[int, int],
    row_bits: int,
    k: int,
    nearest: Singles,
    queue: Singles,
    numbers: NDArray[np.int32],
) -> None:
    """Offers the chunk's span of rows to every test block.

    `row_bits` masks the low bits that are zero in every distance and can hold a row's number.
    """
    (first_row, end_row), words, depth = span, choice.words, choice.depth
    distance_bits = simd.splat_bits(~row_bits)
    for block in range(len(nearest) // (2 * k * LANES)):
        levels, query, row = block * 2 * k * LANES, block * depth * LANES, first_row
        while row < end_row:
            bound = simd.bit_and(load(nearest, levels + (k - 1) * LANES), distance_bits)
            if not any_less(splat(0), bound):  # discrete data soon has k rows at no distance
                break
            queued = 0
            while row < end_row and queued < _MERGE_AT:
                tile, at = simd.zero_tile(), (row - first_row) * depth
                for i in range(words):
                    vector = load(queries, query + i * LANES)
                    tile = simd.add_differing_bits(tile, vector, chunk, at + i * LANES)
                for i in range(words, depth):
                    vector = load(queries, query + i * LANES)
                    if manhattan is None:
                        tile = simd.add_squared_gaps(tile, vector, chunk, at + i * LANES)
                    else:
                        tile = simd.add_absolute_gaps(tile, vector, chunk, at + i * LANES)
                if row < _BUSY_ROWS * k or any_less(simd.least(tile), bound):
                    queued = simd.append_less(tile, bound, row, queue, numbers, queued)
                row += LANES
            while queued and numbers[queued - 1] >= end_row:  # the last block's padding
                queued -= 1
            for spare in range(PASS - 1):
                store(queue, (queued + spare) * LANES, splat(np.inf))
            if row_bits:
                merge_keys(queue, numbers, queued, nearest, levels, k)
            else:
                merge(queue, numbers, queued, nearest, levels, k)
