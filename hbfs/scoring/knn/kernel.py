"""Nearest-neighbour predictions for many subsets of columns, with no distance matrix.

A vector's lanes are test rows. For each subset the chosen columns are gathered, and a tile of
distances from LANES test rows to LANES training rows is summed in registers. The few training rows
that come nearer than some lane's k-th neighbour wait in a queue, and are merged in batches.
docs/fitness.md defines the answer, which no shortcut here changes.

Merging is far cheaper if a row's number takes the place of its distance's lowest bits. For whole
numbers those are zero anyway. Otherwise a block is scanned again if they could have mattered.
"""

import numpy as np
from numpy.typing import NDArray

from hbfs.arrays import Floats, Indices, Masks, Singles
from hbfs.scoring.jit import compiled, compiled_inner
from hbfs.scoring.knn import simd, tiles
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
from hbfs.scoring.knn.nearest import clear, is_tied, list_rows, merge, merge_keys, unpack_rows
from hbfs.scoring.knn.network import GROUP, load_group, sorted_keys
from hbfs.scoring.knn.packing import aligned
from hbfs.scoring.knn.simd import LANES, any_less, load, splat, store
from hbfs.scoring.knn.votes import average, vote

_CHUNK = 48 * 1024  # floats of gathered training rows at a time, so that they stay in cache
_MERGE_AT = 17  # queued rows
_QUEUE = _MERGE_AT + LANES + GROUP
# Until this many rows for each neighbour have passed, many rows would queue; then, many tiles.
_CROWDED_ROWS, _BUSY_ROWS = 8 * LANES, 2 * LANES**2
_MOST_ROWS_TO_ROUND = 2048  # the numbers of more would leave a distance too few bits
_SECOND = LANES - GROUP  # where a tile's second group starts, if it has two
_NO_ROW = 2**31 - 1  # as a key, beyond any distance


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
    leave_out: bool,
    manhattan: bool | None,
    masks: Masks,
    predictions: Floats,
    neighbours: NDArray[np.uint32],
    first: int,
    count: int,
) -> None:
    """Fills `count` columns of `predictions` from `first` on, a row for each mask.

    If `neighbours` has room, it is filled instead: by mask, test row and rank, the training rows.
    With `leave_out`, test row i is training row i, and no neighbour of its own.
    `manhattan` is True or None: these are two types, so each distance is compiled when first used.
    """
    columns, rows, sought = len(feature), len(targets), k + leave_out
    test_blocks, train_blocks = -(-count // LANES), -(-rows // LANES)
    row_numbers, room = power_of_two(train_blocks * LANES), (sought + GROUP) & -GROUP
    chosen, scale = np.empty(columns, np.intp), aligned(columns)
    queries = aligned(len(test))
    chunk = aligned(min(len(train), max(_CHUNK, columns * LANES)))
    nearest, lists = aligned(test_blocks * 2 * room * LANES), aligned(test_blocks * k * LANES)
    queue, numbers = aligned(_QUEUE * LANES), np.empty(_QUEUE + train_blocks * LANES, np.int32)
    for row in range(train_blocks * LANES):
        numbers[_QUEUE + row] = row if row < rows else _NO_ROW
    seen, place_of = np.zeros(power_of_two(4 * count), np.uint32), np.empty(count, np.uint32)
    # A vote needs only the last neighbour told from the next; a sum needs them all in order.
    ranked = 1 if regression or len(neighbours) else sought
    credit = 4  # rounding is tried while few blocks have needed a second scan
    for subset in range(len(masks)):
        choice = choose(masks[subset], feature, unit, reach, grain, chosen, scale)
        gather(test, np.intp(0), test_blocks, choice, chosen, scale, queries)
        moved = rows >= REPEATS_FROM_ROWS and choice.depth <= REPEATS_TO_DEPTH
        distinct = drop_repeats(queries, choice.depth, seen, place_of) if moved else count
        step = max(1, len(chunk) // (max(1, choice.depth) * LANES))
        whole = choice.steps * row_numbers < EXACT
        small = step >= train_blocks and rows <= _MOST_ROWS_TO_ROUND
        for start in range(0, train_blocks, step):
            stop = min(start + step, train_blocks)
            gather(train, start, stop, choice, chosen, scale, chunk)
            span = start * LANES, min(rows, stop * LANES)
            for block in range(-(-distinct // LANES)):
                levels, rounds = block * 2 * room * LANES, small and credit > 0 and not whole
                while True:
                    row_bits = row_numbers - 1 if whole or rounds else 0
                    if start == 0:
                        clear(nearest, levels, room)
                    places = block * choice.depth * LANES, levels, sought + rounds, room, row_bits
                    _scan(queries, chunk, choice, manhattan, span, places, nearest, queue, numbers)
                    if not rounds or not is_tied(nearest, levels, ranked, sought, row_bits):
                        break
                    credit, rounds = credit - 4, False
                credit += rounds
                if row_bits:
                    unpack_rows(nearest, levels, sought, room, row_bits)
        spread = moved and (leave_out or len(neighbours) > 0)
        listed = count if spread else distinct
        list_rows(nearest, room, k, listed, place_of, spread, leave_out, lists)
        if len(neighbours):
            for query in range(count):
                at = (query & -LANES) * k + (query & LANES - 1)
                for level in range(k):
                    row = simd.bits_of(lists[np.uintp(at + level * LANES)])
                    neighbours[np.uintp((subset * count + query) * k + level)] = row
        elif regression:
            for query in range(count):
                place = np.intp(place_of[query]) if moved and not spread else query
                predictions[subset, np.uintp(first + query)] = average(lists, place, k, targets)
        else:
            vote(lists, listed, k, targets)
            for query in range(count):
                place = np.intp(place_of[query]) if moved and not spread else query
                predictions[subset, np.uintp(first + query)] = lists[np.uintp(place)]


@compiled_inner
def _scan(
    queries: Singles,
    chunk: Singles,
    choice: Choice,
    manhattan: bool | None,
    span: tuple[int, int],
    places: tuple[int, int, int, int, int],
    nearest: Singles,
    queue: Singles,
    numbers: NDArray[np.int32],
) -> None:
    """Offers the chunk's span of rows to one test block.

    `numbers` has those of the queued rows, then of all rows. `row_bits` masks where a key has one.
    """
    (first_row, end_row), words, depth = span, choice.words, choice.depth
    query, levels, k, room, row_bits = places
    kept, row = simd.splat_bits(~row_bits), first_row
    crowded = _CROWDED_ROWS * k if row_bits else 0
    while row < end_row:
        bound = simd.bit_and(load(nearest, levels + (k - 1) * LANES), kept)
        if not any_less(splat(0), bound):  # discrete data soon has k rows at no distance
            break
        queued, stop = 0, min(end_row, row + 64) if row < crowded else end_row
        direct = row < crowded
        while row < stop and queued < _MERGE_AT:
            tile, at = tiles.zero_tile(), (row - first_row) * depth
            for i in range(words):
                vector = load(queries, query + i * LANES)
                tile = tiles.add_differing_bits(tile, vector, chunk, at + i * LANES)
            for i in range(words, depth):
                vector = load(queries, query + i * LANES)
                if manhattan is None:
                    tile = tiles.add_squared_gaps(tile, vector, chunk, at + i * LANES)
                else:
                    tile = tiles.add_absolute_gaps(tile, vector, chunk, at + i * LANES)
            if direct:
                keys = sorted_keys(tile[:GROUP], kept, numbers, _QUEUE + row)
                merge_keys(keys, nearest, levels, k)
                if _SECOND:
                    keys = sorted_keys(tile[_SECOND:], kept, numbers, _QUEUE + row + _SECOND)
                    merge_keys(keys, nearest, levels, k)
            elif row < _BUSY_ROWS * k or any_less(tiles.least(tile), bound):
                queued = tiles.append_less(tile, bound, row, queue, numbers, queued)
            row += LANES
        while queued and numbers[queued - 1] >= end_row:  # the last block's padding
            queued -= 1
        if not queued:
            continue
        for spare in range(queued, queued + GROUP - 1):
            store(queue, spare * LANES, splat(np.inf))
            numbers[np.uintp(spare)] = 0
        if row_bits:
            for i in range(0, queued, GROUP):
                keys = sorted_keys(load_group(queue, i * LANES), kept, numbers, i)
                merge_keys(keys, nearest, levels, k)
        else:
            merge(queue, numbers, queued, nearest, levels, k, room)
