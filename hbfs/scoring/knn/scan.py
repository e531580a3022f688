"""The scan: every pair of rows, for a whole batch of subsets in one call.

A vector's lanes are a block of test rows. A tile of distances to LANES training rows is summed in
registers, and merged into each lane's k nearest.

Merging is far cheaper on keys, in which a row's number takes the place of its distance's lowest
bits. For small whole numbers those bits are zero anyway. Otherwise the key is rounded, and a block
is scanned again with full distances if the lost bits could have mattered.

When one row is left out at a time, the test rows are the training rows and each tile has a mirror
image. That is stored for its own block to read, so each pair is measured once. Folds cannot share
tiles so, since each shifts and scales the columns by its own training rows.
"""

from typing import NamedTuple

import numpy as np

from hbfs.arrays import Floats, Indices, Masks, Singles
from hbfs.scoring.jit import compiled, compiled_inner, compiled_step
from hbfs.scoring.knn import repeats, simd, tiles
from hbfs.scoring.knn.gather import EXACT, choose, gather
from hbfs.scoring.knn.keys import Rows
from hbfs.scoring.knn.nearest import clear, is_tied, merge_distances, merge_keys, note_rows
from hbfs.scoring.knn.network import GROUP, keep_few
from hbfs.scoring.knn.packing import aligned
from hbfs.scoring.knn.simd import LANES, any_less, bits_of, load, splat, store
from hbfs.scoring.knn.votes import list_rows, vote

_MERGE_AT = 17  # queued rows
_QUEUE = _MERGE_AT + LANES + GROUP
_BUSY_ROWS = 2 * LANES**2  # for each neighbour; until then, most tiles hold a nearer row
# The numbers of more rows would leave a distance too few bits, unless k is so small that the
# neighbours' distances lie far apart.
_ROUND_TO_ROWS, _ROUND_TO_ROWS_TIMES_K = 2048, 2**14
_CREDIT = 4  # blocks that rounding must serve for each that it leaves to a second scan
# A shallower tile is summed sooner than it is stored and read, and more rows outgrow the cache.
_MIRROR_FROM_DEPTH, _MIRROR_TO_ROWS = 16, 2048
_NO_ROW = 2**31 - 1  # as a key, beyond any distance


class _Tables(NamedTuple):
    test: Singles  # both with one subset's columns
    train: Singles
    mirror: Singles  # for each block of test rows, its tiles to the earlier blocks


class _Job(NamedTuple):
    """The search for one block of test rows."""

    block: int  # its first row
    rows: int
    words: int
    depth: int
    k: int
    row_bits: int  # those of a key that hold its row; 0 for full distances
    mirrored: bool


@compiled
def scan(
    train: Singles,
    test: Singles,
    facts: Floats,
    feature: Indices,
    ballots: Singles,
    rows: int,
    tested: int,
    k: int,
    leave_out: bool,
    manhattan: bool | None,
    classes: int,
    masks: Masks,
    votes: Floats,
    first: int,
    neighbours: Rows,
    ordered: bool,
) -> None:
    """Fills the columns of `votes` from `first` on, a row for each mask, or else `neighbours`.

    `manhattan` is True or None: these are two types, so each distance is compiled when first used.
    """
    columns, sought = len(feature), k + leave_out
    lanes, row_bits = tested + LANES - 1 & -LANES, (1 << simd.bit_length(rows)) - 1
    mirrors = leave_out & (rows <= _MIRROR_TO_ROWS) & (columns >= _MIRROR_FROM_DEPTH)
    tables = _Tables(aligned(len(test)), aligned(len(train)), aligned(mirrors * lanes * lanes >> 1))
    chosen, scale, numbers = np.empty(columns, np.intp), aligned(columns), aligned(rows + LANES)
    nearest, queue = aligned(2 * (sought + GROUP & -GROUP) * LANES), aligned(_QUEUE * (LANES + 1))
    found, places = aligned(lanes * (sought + 1)), aligned(lanes)
    scratch = aligned(repeats.scratch_size(lanes))
    for row in range(0, rows, LANES):
        store(numbers, row, simd.count_from(row))
    store(numbers, rows, simd.splat_bits(_NO_ROW))  # those that only fill the last block
    # A vote needs only the last neighbour told from the next; a list needs them all in order.
    first_rank, credit = 1 if ordered else sought, _CREDIT
    may_round = (rows <= _ROUND_TO_ROWS) | (rows * sought <= _ROUND_TO_ROWS_TIMES_K)
    for subset in range(len(masks)):
        choice = choose(masks, subset, feature, facts, True, chosen, scale)
        gather(train, choice, chosen, scale, tables.train)
        gather(test, choice, chosen, scale, tables.test)
        distinct, mirrored = tested, mirrors & (choice.depth >= _MIRROR_FROM_DEPTH)
        if (rows >= repeats.FROM_ROWS) & (choice.depth <= repeats.TO_DEPTH):
            distinct = repeats.drop_repeats(tables.test, choice.depth, tested, scratch, places)
        lossless = choice.grain * EXACT / (row_bits + 1)  # a key keeps all of a lesser distance
        whole = choice.reach < lossless
        credit += (lossless > 0) & (credit < 1) & (not whole)  # its near rows may still be whole
        for block in range(0, distinct, LANES):
            rounds = may_round & (credit > 0) & (not whole)
            while True:
                bits = row_bits if whole | rounds else 0
                job = _Job(block, rows, choice.words, choice.depth, sought + rounds, bits, mirrored)
                clear(nearest)
                if bits and job.k <= GROUP:
                    _scan_few(tables, job, manhattan, numbers, nearest)
                else:
                    _scan_queued(tables, job, manhattan, queue, nearest)
                if not rounds or not is_tied(nearest, first_rank, sought, bits, lossless):
                    break
                credit, rounds = max(0, credit - _CREDIT), False
            credit += rounds
            note_rows(nearest, bits, sought, block, found)
        moved = distinct < tested
        if len(neighbours):
            list_rows(found, places, moved, tested, k, leave_out, neighbours, subset)
        else:
            vote(found, places, distinct, tested, k, leave_out, ballots, classes, scratch)
            for query in range(tested):
                votes[subset, np.uintp(first + query)] = scratch[query]


@compiled_inner
def _scan_few(
    tables: _Tables, job: _Job, manhattan: bool | None, numbers: Singles, nearest: Singles
) -> None:
    """So few keys are merged sooner than rows are picked out, so a tile goes in whole."""
    kept, busy = simd.splat_bits(~job.row_bits), _BUSY_ROWS * job.k
    for row in range(0, job.rows, LANES):
        bound = simd.bit_and(load(nearest, (job.k - 1) * LANES), kept)
        # Discrete data soon has k rows at no distance. The mirror needs its tiles all the same.
        if not (job.mirrored | any_less(splat(0), bound)):
            break
        tile = _distances(tables, job, manhattan, row)
        if row < busy or any_less(tiles.least(tile), bound):
            keep_few(tile, kept, numbers, row, nearest, job.k)


@compiled_step
def _scan_queued(
    tables: _Tables, job: _Job, manhattan: bool | None, queue: Singles, nearest: Singles
) -> None:
    """The rows that come nearer than some lane's k-th wait in a queue, and are merged together."""
    kept, busy = simd.splat_bits(~job.row_bits), _BUSY_ROWS * job.k
    rows, row = queue[_QUEUE * LANES :], 0
    while row < job.rows:
        bound, queued = simd.bit_and(load(nearest, (job.k - 1) * LANES), kept), 0
        if not (job.mirrored | any_less(splat(0), bound)):
            break
        while row < job.rows and queued < _MERGE_AT:
            tile = _distances(tables, job, manhattan, row)
            if row < busy or any_less(tiles.least(tile), bound):
                queued = tiles.append_less(tile, bound, row, queue, rows, queued)
            row += LANES
        while queued and bits_of(rows[np.uintp(queued - 1)]) >= job.rows:
            queued -= 1  # it only fills the last block
        for spare in range(GROUP - 1):
            store(queue, (queued + spare) * LANES, splat(np.inf))
            rows[np.uintp(queued + spare)] = 0
        if job.row_bits:
            merge_keys(queue, rows, queued, kept, nearest, job.k)
        else:
            merge_distances(queue, rows, queued, nearest, job.k)


@compiled_inner
def _distances(tables: _Tables, job: _Job, manhattan: bool | None, row: int) -> tuple:
    """The tile from the job's test rows to the LANES training rows from `row` on."""
    (test, train, mirror), block = tables, job.block
    if job.mirrored & (row < block):
        return tiles.load_tile(mirror, (block * (block - LANES) >> 1) + row * LANES)
    query, at, words = block * job.depth, row * job.depth, job.words * LANES
    tile = tiles.differing_bits(load(test, query), train, at) if words else tiles.zero_tile()
    for i in range(LANES, words, LANES):
        tile = tiles.add_differing_bits(tile, load(test, query + i), train, at + i)
    for i in range(words, job.depth * LANES, LANES):
        if manhattan is None:
            tile = tiles.add_squared_gaps(tile, load(test, query + i), train, at + i)
        else:
            tile = tiles.add_absolute_gaps(tile, load(test, query + i), train, at + i)
    if job.mirrored & (row > block):
        tiles.store_transposed(mirror, (row * (row - LANES) >> 1) + block * LANES, tile)
    return tile
