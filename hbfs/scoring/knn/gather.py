"""One subset's columns, copied from the packed table into the form that a search reads."""

from typing import NamedTuple

import numpy as np

from hbfs.arrays import Floats, Indices, Masks, Singles
from hbfs.scoring.jit import compiled, compiled_inner, compiled_step
from hbfs.scoring.knn import repeats, simd, tiles
from hbfs.scoring.knn.packing import GRAIN, REACH, UNIT, aligned
from hbfs.scoring.knn.simd import LANES, load, splat, store

EXACT = 2.0**24  # float32 holds every whole number up to this
_FEWEST_BITS = 2  # a lone binary column is quicker to subtract than to count


class Choice(NamedTuple):
    size: int  # columns
    bits: int  # the binary ones among them that are packed into words, and come first
    words: int
    depth: int  # vectors in a block of rows: the words, then the other columns
    reach: float  # no distance is greater
    grain: float  # every distance is an exact multiple of this power of two; 0 if none is known


@compiled_inner
def choose(
    masks: Masks,
    subset: int,
    feature: Indices,
    facts: Floats,
    for_scan: bool,
    chosen: Indices,
    scale: Singles,
) -> Choice:
    """Lists the subset's columns in `chosen`, with their factors in `scale`.

    Where no sum is rounded, neither their order nor their scale can change the answer. For the
    scan such columns then keep their own units, and the binary ones move to the front.
    """
    size, bits, reach, grain, top = 0, 0, 0.0, 1.0, 0.0
    for index in range(len(feature)):
        chosen[np.uintp(size)] = index
        size += masks[subset, np.uintp(feature[index])]
    for place in range(size):
        column = np.uintp(chosen[place])
        bits += (facts[REACH, column] == 1) & (facts[GRAIN, column] == 1)
        reach += facts[REACH, column]
        grain, top = min(grain, facts[GRAIN, column]), max(top, facts[UNIT, column])
    exact = for_scan & (reach < grain * EXACT)
    counting, bits = exact & (bits >= _FEWEST_BITS), 0
    for place in range(size if counting else 0):
        column = np.uintp(chosen[place])
        if (facts[REACH, column] == 1) & (facts[GRAIN, column] == 1):
            chosen[place], chosen[np.uintp(bits)] = chosen[np.uintp(bits)], column
            bits += 1
    factor = 1 if exact else 1 / top
    for place in range(bits, size):
        scale[np.uintp(place)] = facts[UNIT, np.uintp(chosen[np.uintp(place)])] * factor
    words = -(-bits // tiles.WORD)
    return Choice(size, bits, words, words + size - bits, reach, grain * exact)


@compiled_step
def gather(
    source: Singles, choice: Choice, chosen: Indices, scale: Singles, target: Singles
) -> None:
    """Each block of rows becomes its words of bits, then its other columns."""
    at, zero = 0, splat(0)
    for first in range(0, len(source), len(chosen) * LANES):
        for lowest in range(0, choice.bits, tiles.WORD):
            word = zero
            for place in range(lowest, min(lowest + tiles.WORD, choice.bits)):
                word = tiles.push_bit(word, load(source, first + chosen[np.uintp(place)] * LANES))
            store(target, at, tiles.as_word(word))
            at += LANES
        for place in range(choice.bits, choice.size):
            values = load(source, first + chosen[np.uintp(place)] * LANES)
            # Adding zero turns −0 into 0, so that equal rows have equal bits.
            store(target, at, simd.fma(values, splat(scale[np.uintp(place)]), zero))
            at += LANES


@compiled
def columns_of(
    table: Singles, facts: Floats, feature: Indices, masks: Masks, for_scan: bool
) -> tuple[Singles, int, int]:
    """The table with the first mask's columns alone, how many those are, and its depth."""
    chosen, scale = np.empty(len(feature), np.intp), aligned(len(feature))
    choice = choose(masks, 0, feature, facts, for_scan, chosen, scale)
    gathered = aligned(len(table) // len(feature) * choice.depth)
    gather(table, choice, chosen, scale, gathered)
    return gathered, choice.size, choice.depth


@compiled
def count_distinct(rows: Singles, depth: int, count: int) -> int:
    """Of gathered rows, which it overwrites."""
    scratch, places = aligned(repeats.scratch_size(count)), aligned(count + LANES)
    return repeats.drop_repeats(rows, depth, count, scratch, places)
