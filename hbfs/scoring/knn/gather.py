"""One subset's columns, copied from the packed table into the form that a scan reads."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hbfs.arrays import Floats, Indices, Masks, Singles
from hbfs.scoring.jit import compiled, compiled_inner
from hbfs.scoring.knn import simd, tiles
from hbfs.scoring.knn.packing import aligned, start_of
from hbfs.scoring.knn.simd import LANES, load, splat, store

EXACT = 2.0**24  # float32 holds every whole number up to this
_FEWEST_BITS = 4  # fewer binary columns are quicker to subtract than to count
# Looking for repeated test rows pays where a scan is long and a row has few values.
REPEATS_FROM_ROWS, REPEATS_TO_DEPTH = 300, 8
_HASH_FACTOR = 0x61C8864680B583EB


class Choice(NamedTuple):
    size: int  # columns
    bits: int  # of which this many lead, packed into
    words: int
    depth: int  # vectors in a block of rows: the words, then the other columns
    steps: float  # every distance is a whole number, at most this, of one power of two


@compiled_inner
def choose(
    mask: Masks,
    feature: Indices,
    unit: Floats,
    reach: Floats,
    grain: Floats,
    chosen: Indices,
    scale: Singles,
) -> Choice:
    """Lists the mask's columns in `chosen`, with their factors in `scale`.

    Binary columns jump the column order only where no sum is rounded, so the answer is the same.
    """
    size, bits, total, finest, top = 0, 0, 0.0, 1.0, 0.0
    for column in range(len(feature)):
        chosen[np.uintp(size)] = column
        size += mask[np.uintp(feature[column])]
    for place in range(size):
        column = chosen[place]
        bits += reach[column] == grain[column] == 1
        total += reach[column]
        finest, top = min(finest, grain[column]), max(top, unit[column])
    steps = total / finest if finest else np.inf
    counting, bits = bits >= _FEWEST_BITS and steps < EXACT, 0
    for place in range(size if counting else 0):
        if reach[chosen[place]] == grain[chosen[place]] == 1:
            chosen[bits], chosen[place] = chosen[place], chosen[bits]
            bits += 1
    for place in range(bits, size):
        scale[place] = unit[chosen[place]] / (1 if counting else top)
    words = -(-bits // tiles.WORD)
    return Choice(size, bits, words, words + size - bits, steps)


@compiled_inner
def gather(
    source: Singles,
    start: int,
    stop: int,
    choice: Choice,
    chosen: Indices,
    scale: Singles,
    target: Singles,
) -> None:
    """Each block from `start` to `stop` becomes its words of bits, then its other columns."""
    at, zero = 0, splat(0)
    for block in range(start, stop):
        first = block * len(chosen)
        for lowest in range(0, choice.bits, tiles.WORD):
            word = zero
            for place in range(lowest, min(lowest + tiles.WORD, choice.bits)):
                word = tiles.push_bit(word, load(source, (first + chosen[np.uintp(place)]) * LANES))
            store(target, at, tiles.as_word(word))
            at += LANES
        for place in range(choice.bits, choice.size):
            values = load(source, (first + chosen[np.uintp(place)]) * LANES)
            store(target, at, simd.fma(values, splat(scale[np.uintp(place)]), zero))
            at += LANES


@compiled_inner
def drop_repeats(
    gathered: Singles, depth: int, seen: NDArray[np.uint32], place_of: NDArray[np.uint32]
) -> int:
    """Moves the distinct rows to the front, notes where each row went, and counts them.

    `seen` maps hashes to rows. A match is checked in full, so stale entries do no harm.
    """
    for row in range(len(place_of)):
        source, code = start_of(row, depth), 0
        for at in range(source, source + depth * LANES, LANES):
            code = (code + simd.bits_of(gathered[np.uintp(at)])) * _HASH_FACTOR
        slot = np.uintp((code >> 40) & (len(seen) - 1))
        earlier, seen[slot] = min(int(np.intp(seen[slot])), row), row
        other, differing = start_of(earlier, depth), 0
        for at in range(0, depth * LANES, LANES):
            a, b = gathered[np.uintp(source + at)], gathered[np.uintp(other + at)]
            differing |= simd.bits_of(a) ^ simd.bits_of(b)
        place_of[row] = earlier + (differing != 0) * (row - earlier)
    # Apart, so that no row's look-up waits for the one before it.
    distinct = np.intp(0)
    for row in range(len(place_of)):
        source, target, copy = start_of(row, depth), start_of(distinct, depth), place_of[row]
        for at in range(0, depth * LANES, LANES):
            gathered[np.uintp(target + at)] = gathered[np.uintp(source + at)]
        place_of[row] = distinct
        place_of[row] = place_of[copy]
        distinct += copy == row
    return int(distinct)


@compiled
def columns_of(
    train: Singles, test: Singles, unit: Floats, feature: Indices, mask: Masks
) -> tuple[Singles, Singles, int]:
    """Both tables with the mask's columns alone, none as bits, and how many those are."""
    columns = len(feature)
    chosen, scale = np.empty(columns, np.intp), aligned(columns)
    # As if no column were known to be whole.
    choice = choose(mask, feature, unit, unit, np.zeros(columns), chosen, scale)
    known, asked = (
        aligned(len(train) // columns * choice.size),
        aligned(len(test) // columns * choice.size),
    )
    gather(train, np.intp(0), len(train) // (columns * LANES), choice, chosen, scale, known)
    gather(test, np.intp(0), len(test) // (columns * LANES), choice, chosen, scale, asked)
    return known, asked, choice.size


@compiled
def survey(
    test: Singles,
    unit: Floats,
    reach: Floats,
    grain: Floats,
    feature: Indices,
    masks: Masks,
    count: int,
) -> Indices:
    """For each mask, what a scan would meet: its size, its depth, and the distinct test rows."""
    shapes, queries = np.empty((len(masks), 3), np.intp), aligned(len(test))
    chosen, scale = np.empty(len(feature), np.intp), aligned(len(feature))
    seen, place_of = np.zeros(power_of_two(4 * count), np.uint32), np.empty(count, np.uint32)
    for subset in range(len(masks)):
        choice, distinct = choose(masks[subset], feature, unit, reach, grain, chosen, scale), count
        if choice.depth <= REPEATS_TO_DEPTH:
            gather(test, np.intp(0), -(-count // LANES), choice, chosen, scale, queries)
            distinct = drop_repeats(queries, choice.depth, seen, place_of)
        shapes[subset, 0], shapes[subset, 1], shapes[subset, 2] = (
            choice.size,
            choice.depth,
            distinct,
        )
    return shapes


@compiled_inner
def power_of_two(at_least: int) -> int:
    power = 1
    while power < at_least:
        power *= 2
    return power
