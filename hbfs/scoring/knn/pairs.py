"""For wide tables: subsets as bits, and some columns' squared gaps between all pairs of rows."""

from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import unpack_tuple
from numpy.typing import NDArray

from hbfs.arrays import Indices, Singles
from hbfs.scoring.intrinsics import call, operation
from hbfs.scoring.jit import compiled_inner
from hbfs.scoring.knn import simd, tiles
from hbfs.scoring.knn.keys import ROW, insert
from hbfs.scoring.knn.simd import ARRAY, INT, LANES, VECTOR, load, splat, store

Words: TypeAlias = NDArray[np.int64]  # a row of bits for each subset
ROUNDING = 2.0**-24 * 1.01  # what one float32 operation can be off by, with room for compounding
TESTS = 10  # rows to a tile: enough sums to keep two units busy, few enough for AVX2's registers
_TILE = types.UniTuple(VECTOR, TESTS)
CHAINS = 4  # pairs that are measured together, since each sum waits for its last term
STRETCH = 32  # columns at a time, so that they stay in cache and round little


@compiled_inner
def likest(bits: Words, subset: int, kept: Words) -> int:
    """The kept subset that differs in the fewest columns, and the last of equals."""
    best, fewest = 0, 64 * bits.shape[1]
    for other in range(len(kept)):
        differing = 0
        for word in range(bits.shape[1]):
            differing += _count(bits[subset, word] ^ kept[other, word])
        if differing <= fewest:
            best, fewest = other, differing
    return best


@compiled_inner
def list_columns(bits: Words, subset: int, others: Words, other: int, chosen: Indices) -> int:
    """Those that the one subset has and the other lacks. Returns how many."""
    count = 0
    for word in range(bits.shape[1]):
        left = bits[subset, word] & ~others[other, word]
        while left:
            chosen[np.uintp(count)] = 64 * word + _count(~left & left - 1)
            count, left = count + 1, left & left - 1
    return count


@compiled_inner
def sum_pairs(
    table: Singles, length: int, blocks: int, tests: int, chosen: Indices, count: int, sums: Singles
) -> float:
    """Each column has `length` values: the training blocks, then the test rows.

    Overwrites `chosen`, which has STRETCH places to spare.
    Returns the share that a sum can be off by. A vector's lanes are training rows, since the test
    rows are too few to fill them.
    """
    for at in range(0, len(sums), LANES):
        store(sums, at, splat(0))
    for place in range(count):
        chosen[place] *= length
    for place in range(count, count + STRETCH):
        chosen[np.uintp(place)] = 0
    for start in range(0, count, STRETCH):
        line = 0
        for block in range(0, blocks * LANES, LANES):
            for first in range(0, tests, TESTS):
                tile = _zero_tile()
                for place in range(start, min(start + STRETCH, count)):
                    # Each turn fetches one more line of the next stretch's columns.
                    _fetch(table, chosen[np.uintp(place + STRETCH)] + line)
                    at = chosen[np.uintp(place)]
                    vector = load(table, at + block)
                    tile = _add_squared_gaps(tile, vector, table, at + blocks * LANES + first)
                _add_to(sums, block * tests + first * LANES, tile)
                line = min(line + 16, length - 1)
    return (min(count, STRETCH) + count // STRETCH + 1) * ROUNDING


@compiled_inner
def measure(
    table: Singles,
    tests: int,
    pairs: Indices,
    count: int,
    chosen: Indices,
    size: int,
    keys: Indices,
) -> None:
    """Offers each pair's row to its test row, at the distance as defined.

    A pair is a test row's number above a training row's. The table has test rows from `tests` on.
    """
    for spare in range(CHAINS):
        pairs[count + spare] = 0
    for first in range(0, count, CHAINS):
        p, q, r, s = pairs[first], pairs[first + 1], pairs[first + 2], pairs[first + 3]
        a = b = c = d = np.float32(0)
        for place in range(size):
            at = table, tests, np.uintp(chosen[place])
            a, b = _add_square(a, _gap(p, *at)), _add_square(b, _gap(q, *at))
            c, d = _add_square(c, _gap(r, *at)), _add_square(d, _gap(s, *at))
        for i in range(min(CHAINS, count - first)):
            pair = pairs[first + i]
            insert(keys[pair >> 32], simd.bits_of((a, b, c, d)[i]) << 32 | pair & ROW)


@compiled_inner
def _gap(pair: int, table: Singles, tests: int, column: int) -> np.float32:
    return table[np.uintp(tests + (pair >> 32)), column] - table[np.uintp(pair & ROW), column]


@operation(types.float32(types.float32, types.float32))
def _add_square(builder: Any, total: Any, gap: Any) -> Any:
    return call(builder, "llvm.fma.f32", gap, gap, total)


@operation(types.int64(types.int64))
def _count(builder: Any, word: Any) -> Any:
    return builder.ctpop(word)


@operation(types.none(ARRAY, types.intp))
def _fetch(builder: Any, array: Any, at: Any) -> None:
    """Into the nearest cache, for reading."""
    place = builder.bitcast(builder.gep(array, [at]), ir.IntType(8).as_pointer())
    call(builder, "llvm.prefetch.p0", place, INT(0), INT(3), INT(1), to=ir.VoidType())


@operation(_TILE())
def _zero_tile(builder: Any) -> Any:
    return [simd.FLOATS(None)] * TESTS


_add_squared_gaps = operation(_TILE(_TILE, VECTOR, ARRAY, types.intp))(tiles.squared_gaps)


@operation(types.none(ARRAY, types.intp, _TILE))
def _add_to(builder: Any, array: Any, at: Any, tile: Any) -> None:
    places = simd.vectors_at(builder, array, at, TESTS)
    for vector, place in zip(unpack_tuple(builder, tile), places, strict=True):
        builder.store(builder.fadd(builder.load(place, align=4), vector), place, align=4)
