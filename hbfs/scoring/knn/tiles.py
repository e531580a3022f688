"""Tiles: LANES vectors of distances, summed in registers from floats or from words of bits."""

from collections.abc import Iterator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import unpack_tuple

from hbfs.scoring.intrinsics import call, operation
from hbfs.scoring.knn.simd import (
    ARRAY,
    FEATURES,
    FLOATS,
    INT,
    INTS,
    LANES,
    TILE,
    VECTOR,
    as_ints,
    broadcasts,
    select,
    some_lane_less,
    vectors_at,
)

# AVX2 cannot count bits, but can look up the count of four in each byte.
_LOOKS_UP = LANES == 8 and "+avx2" in FEATURES
WORD = 16 if _LOOKS_UP else 32  # binary columns to a lane


def _beside(builder: Any, tile: Any, array: Any, at: Any) -> Iterator[tuple[Any, Any]]:
    """tile[i], and array[at + i] in every lane."""
    totals = unpack_tuple(builder, tile)
    return zip(totals, broadcasts(builder, array, at, len(totals)), strict=True)


@operation(VECTOR(VECTOR, VECTOR))
def push_bit(builder: Any, word: Any, values: Any) -> Any:
    """Shifts each lane's 32 bits left, and sets the lowest where the value is not zero."""
    minus_one = builder.sext(builder.fcmp_ordered("!=", values, FLOATS(None)), INTS)
    bits = builder.bitcast(word, INTS)
    return builder.bitcast(builder.sub(builder.add(bits, bits), minus_one), FLOATS)


@operation(VECTOR(VECTOR))
def as_word(builder: Any, pushed: Any) -> Any:
    """WORD bits, where `_count_bits` looks for them."""
    if not _LOOKS_UP:
        return pushed
    (bits,) = as_ints(builder, pushed)
    low, high = (builder.and_(bits, INTS(nibbles)) for nibbles in (0x0F0F, 0xF0F0))
    return builder.bitcast(builder.or_(low, builder.shl(high, INTS(12))), FLOATS)


def _count_bits(builder: Any, words: Any) -> Any:
    if not _LOOKS_UP:
        return call(builder, f"llvm.ctpop.v{LANES}i32", words)
    octets, shorts = ir.VectorType(ir.IntType(8), 32), ir.VectorType(ir.IntType(16), 16)
    table = octets([i.bit_count() for i in range(16)] * 2)
    counts = call(builder, "llvm.x86.avx2.pshuf.b", table, builder.bitcast(words, octets))
    pairs = call(builder, "llvm.x86.avx2.pmadd.ub.sw", counts, octets(1), to=shorts)
    return call(builder, "llvm.x86.avx2.pmadd.wd", pairs, shorts(1), to=INTS)


@operation(TILE())
def zero_tile(builder: Any) -> Any:
    return [FLOATS(None)] * LANES


def squared_gaps(builder: Any, tile: Any, vector: Any, array: Any, at: Any) -> Any:
    """tile[i] + (vector − array[at + i])²."""
    sums = []
    for total, value in _beside(builder, tile, array, at):
        gap = builder.fsub(vector, value)
        sums.append(call(builder, f"llvm.fma.v{LANES}f32", gap, gap, total))
    return sums


add_squared_gaps = operation(TILE(TILE, VECTOR, ARRAY, types.intp))(squared_gaps)


@operation(TILE(TILE, VECTOR, ARRAY, types.intp))
def add_absolute_gaps(builder: Any, tile: Any, vector: Any, array: Any, at: Any) -> Any:
    """tile[i] + |vector − array[at + i]|."""
    return [
        builder.fadd(total, call(builder, f"llvm.fabs.v{LANES}f32", builder.fsub(vector, value)))
        for total, value in _beside(builder, tile, array, at)
    ]


def _differing(builder: Any, a: Any, b: Any) -> Any:
    return builder.sitofp(_count_bits(builder, builder.xor(*as_ints(builder, a, b))), FLOATS)


@operation(TILE(VECTOR, ARRAY, types.intp))
def differing_bits(builder: Any, vector: Any, array: Any, at: Any) -> Any:
    """For each i, the number of bits in which vector and array[at + i] differ."""
    return [_differing(builder, vector, word) for word in broadcasts(builder, array, at, LANES)]


@operation(TILE(TILE, VECTOR, ARRAY, types.intp))
def add_differing_bits(builder: Any, tile: Any, vector: Any, array: Any, at: Any) -> Any:
    pairs = _beside(builder, tile, array, at)
    return [builder.fadd(total, _differing(builder, vector, word)) for total, word in pairs]


@operation(TILE(ARRAY, types.intp))
def load_tile(builder: Any, array: Any, at: Any) -> Any:
    return [builder.load(place, align=4) for place in vectors_at(builder, array, at, LANES)]


@operation(types.none(ARRAY, types.intp, TILE))
def store_transposed(builder: Any, array: Any, at: Any, tile: Any) -> None:
    """By interleaving the first half's vectors with the second half's, log₂ LANES times."""
    vectors, half = unpack_tuple(builder, tile), LANES // 2
    zips = [INTS([start + i // 2 + i % 2 * LANES for i in range(LANES)]) for start in (0, half)]
    for _ in range(half.bit_length()):
        pairs = zip(vectors[:half], vectors[half:], strict=True)
        vectors = [builder.shuffle_vector(a, b, lanes) for a, b in pairs for lanes in zips]
    for vector, place in zip(vectors, vectors_at(builder, array, at, LANES), strict=True):
        builder.store(vector, place, align=4)


@operation(VECTOR(TILE))
def least(builder: Any, tile: Any) -> Any:
    vectors = unpack_tuple(builder, tile)
    while len(vectors) > 1:
        pairs = zip(vectors[::2], vectors[1::2], strict=True)
        vectors = [select(builder, "<", a, b) for a, b in pairs]
    return vectors[0]


@operation(types.intp(TILE, VECTOR, types.intp, ARRAY, ARRAY, types.intp))
def append_less(
    builder: Any, tile: Any, bound: Any, first: Any, vectors: Any, numbers: Any, count: Any
) -> Any:
    """Appends each tile[i] that is under the bound in some lane, and its number, first + i.

    Returns the new count. All are written and only some kept, since a branch would mispredict.
    """
    vectors, first = builder.bitcast(vectors, FLOATS.as_pointer()), builder.trunc(first, INT)
    numbers = builder.bitcast(numbers, INT.as_pointer())
    for i, vector in enumerate(unpack_tuple(builder, tile)):
        builder.store(vector, builder.gep(vectors, [count]), align=4)
        builder.store(builder.add(first, INT(i)), builder.gep(numbers, [count]))
        count = builder.add(count, builder.zext(some_lane_less(builder, vector, bound), count.type))
    return count
