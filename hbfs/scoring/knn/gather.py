"""One subset's columns, copied from the packed table into the form that a scan reads."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hbfs.arrays import Floats, Indices, Masks, Singles
from hbfs.scoring.jit import compiled
from hbfs.scoring.knn import simd
from hbfs.scoring.knn.packing import start_of
from hbfs.scoring.knn.simd import LANES, load, splat, store

EXACT = 2.0**24  # float32 holds every whole number up to this
_WORD = 32  # bits
_FEWEST_BITS = 4  # fewer binary columns are quicker to subtract than to count
_HASH_FACTOR = 0x61C8864680B583EB


class Choice(NamedTuple):
    size: int  # columns
    bits: int  # of which this many lead, packed into
    words: int
    depth: int  # vectors in a block of rows: the words, then the other columns
    steps: float  # every distance is a whole number, at most this, of one power of two


@compiled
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
    words = -(-bits // _WORD)
    return Choice(size, bits, words, words + size - bits, steps)


@compiled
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
        for lowest in range(0, choice.bits, _WORD):
            word = zero
            for place in range(lowest, min(lowest + _WORD, choice.bits)):
                word = simd.push_bit(word, load(source, (first + chosen[np.uintp(place)]) * LANES))
            store(target, at, word)
            at += LANES
        for place in range(choice.bits, choice.size):
            values = load(source, (first + chosen[np.uintp(place)]) * LANES)
            store(target, at, simd.fma(values, splat(scale[np.uintp(place)]), zero))
            at += LANES


@compiled
def drop_repeats(
    gathered: Singles, depth: int, seen: NDArray[np.uint32], place_of: NDArray[np.uint32]
) -> int:
    """Moves the distinct rows to the front, notes where each row went, and counts them.

    `seen` maps hashes to places. A match is checked in full, so stale entries do no harm.
    """
    values, distinct = gathered.view(np.uint32), np.intp(0)
    for row in range(len(place_of)):
        source, target, code = start_of(row, depth), start_of(distinct, depth), 0
        for at in range(0, depth * LANES, LANES):
            values[np.uintp(target + at)] = value = values[np.uintp(source + at)]
            code = (code + value) * _HASH_FACTOR
        slot = np.uintp((code >> 40) & (len(seen) - 1))
        earlier = np.intp(seen[slot])
        source, differing = start_of(earlier, depth), 0
        for at in range(0, depth * LANES, LANES):
            differing |= values[np.uintp(source + at)] ^ values[np.uintp(target + at)]
        fresh = (differing != 0) | (earlier >= distinct)
        seen[slot] = place_of[row] = earlier + fresh * (distinct - earlier)
        distinct += fresh
    return int(distinct)
