"""The scan: every pair of rows, for a whole batch of subsets in one call, with no distance matrix.

A vector's lanes are a block of test rows. A tile of distances to LANES training rows is summed in
registers, and merged into each lane's k nearest.

Merging is far cheaper on keys, in which a row's number takes the place of its distance's lowest
bits. For whole numbers those bits are zero anyway. Otherwise the key is rounded, and a block is
scanned again with whole distances if the lost bits could have mattered.
"""

from typing import NamedTuple

import numpy as np

from hbfs.arrays import Floats, Indices, Masks, Singles
from hbfs.scoring.jit import compiled, compiled_inner, compiled_step
from hbfs.scoring.knn import repeats, simd, tiles
from hbfs.scoring.knn.gather import EXACT, Choice, choose, gather
from hbfs.scoring.knn.keys import Rows
from hbfs.scoring.knn.nearest import clear, is_tied, merge_distances, merge_keys, note_rows
from hbfs.scoring.knn.network import GROUP, keep_few
from hbfs.scoring.knn.packing import aligned
from hbfs.scoring.knn.simd import LANES, any_less, bits_of, load, splat, store
from hbfs.scoring.knn.votes import list_rows, vote

_MERGE_AT = 17  # queued rows
_QUEUE = _MERGE_AT + LANES + GROUP
_BUSY_ROWS = 2 * LANES**2  # for each neighbour; until then, most tiles hold a nearer row
_MOST_ROWS_TO_ROUND = 2048  # the numbers of more would leave a distance too few bits
_NO_ROW = 2**31 - 1  # as a key, beyond any distance
_CREDIT = 4  # blocks that rounding must serve for each that it leaves to a second scan


class _Job(NamedTuple):
    block: int  # its first test row
    rows: int
    k: int
    row_bits: int  # those of a key that hold its row; 0 for whole distances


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
    chosen, scale, numbers = np.empty(columns, np.intp), aligned(columns), aligned(rows + LANES)
    known, asked = aligned(len(train)), aligned(len(test))
    nearest, queue = aligned(2 * (sought + GROUP & -GROUP) * LANES), aligned(_QUEUE * (LANES + 1))
    found, places = aligned(lanes * (sought + 1)), aligned(lanes)
    spare = aligned(repeats.scratch_size(lanes))
    for row in range(0, rows, LANES):
        store(numbers, row, simd.count_from(row))
    store(numbers, rows, simd.splat_bits(_NO_ROW))  # those that only fill the last block
    credit = _CREDIT
    for subset in range(len(masks)):
        choice = choose(masks, subset, feature, facts, True, chosen, scale)
        gather(train, choice, chosen, scale, known)
        gather(test, choice, chosen, scale, asked)
        distinct = tested
        if (rows >= repeats.FROM_ROWS) & (choice.depth <= repeats.TO_DEPTH):
            distinct = repeats.drop_repeats(asked, choice.depth, tested, spare, places)
        lossless = choice.grain * EXACT / (row_bits + 1)  # keys keep all of a lesser distance
        whole = choice.reach < lossless
        credit += (lossless > 0) & (credit < 1) & (not whole)
        for block in range(0, distinct, LANES):
            rounds = (rows <= _MOST_ROWS_TO_ROUND) & (credit > 0) & (not whole)
            while True:
                bits = row_bits if whole | rounds else 0
                job = _Job(block, rows, sought + rounds, bits)
                clear(nearest)
                if bits and job.k <= GROUP:
                    _scan_few(asked, known, choice, manhattan, job, numbers, nearest)
                else:
                    _scan_queued(asked, known, choice, manhattan, job, queue, nearest)
                first_rank = 1 if ordered else sought
                if not rounds or not is_tied(nearest, first_rank, sought, bits, lossless):
                    break
                credit, rounds = max(0, credit - _CREDIT), False
            credit += rounds
            note_rows(nearest, bits, sought, block, found)
        moved = distinct < tested
        if len(neighbours):
            list_rows(found, places, moved, tested, k, leave_out, neighbours, subset)
        else:
            vote(found, places, distinct, tested, k, leave_out, ballots, classes, spare)
            for query in range(tested):
                votes[subset, np.uintp(first + query)] = spare[query]


@compiled_inner
def _scan_few(
    asked: Singles,
    known: Singles,
    choice: Choice,
    manhattan: bool | None,
    job: _Job,
    numbers: Singles,
    nearest: Singles,
) -> None:
    """So few keys are merged sooner than rows are picked out, so a tile goes in whole."""
    kept, busy = simd.splat_bits(~job.row_bits), _BUSY_ROWS * job.k
    for row in range(0, job.rows, LANES):
        bound = simd.bit_and(load(nearest, (job.k - 1) * LANES), kept)
        if not any_less(splat(0), bound):  # discrete data soon has k rows at no distance
            break
        tile = _distances(asked, job.block, known, row, choice, manhattan)
        if row < busy or any_less(tiles.least(tile), bound):
            keep_few(tile, kept, numbers, row, nearest, job.k)


@compiled_step
def _scan_queued(
    asked: Singles,
    known: Singles,
    choice: Choice,
    manhattan: bool | None,
    job: _Job,
    queue: Singles,
    nearest: Singles,
) -> None:
    """The rows that come nearer than some lane's k-th wait in a queue, and are merged together."""
    kept, busy = simd.splat_bits(~job.row_bits), _BUSY_ROWS * job.k
    rows, row = queue[_QUEUE * LANES :], 0
    while row < job.rows:
        bound, queued = simd.bit_and(load(nearest, (job.k - 1) * LANES), kept), 0
        if not any_less(splat(0), bound):
            break
        while row < job.rows and queued < _MERGE_AT:
            tile = _distances(asked, job.block, known, row, choice, manhattan)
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
def _distances(
    asked: Singles, block: int, known: Singles, row: int, choice: Choice, manhattan: bool | None
) -> tuple:
    """The tile from the block of test rows to the LANES training rows from `row` on."""
    query, at, words = block * choice.depth, row * choice.depth, choice.words * LANES
    tile = tiles.differing_bits(load(asked, query), known, at) if words else tiles.zero_tile()
    for i in range(LANES, words, LANES):
        tile = tiles.add_differing_bits(tile, load(asked, query + i), known, at + i)
    for i in range(words, choice.depth * LANES, LANES):
        if manhattan is None:
            tile = tiles.add_squared_gaps(tile, load(asked, query + i), known, at + i)
        else:
            tile = tiles.add_absolute_gaps(tile, load(asked, query + i), known, at + i)
    return tile
