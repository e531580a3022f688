"""Vectors of float32 for compiled code. LLVM lowers them to AVX-512, AVX2 or NEON.

Arrays are flat and nothing checks their bounds. A tile is LANES vectors.
"""

from collections.abc import Iterator
from typing import Any

from llvmlite import binding, ir
from numba import config, types
from numba.core.cgutils import unpack_tuple
from numba.extending import models, register_model

from hbfs.scoring.intrinsics import call, operation

_FORCED = getattr(config, "CPU_FEATURES", None)
FEATURES: str = binding.get_host_cpu_features().flatten() if _FORCED is None else _FORCED
# A tile must fit the registers: AVX-512 has 32 of 16 floats, AVX2 has 16 of 8.
LANES = 16 if "+avx512f" in FEATURES else 8
# AVX2 cannot count bits, but can look up the count of four in each byte.
_LOOKS_UP = LANES == 8 and "+avx2" in FEATURES
WORD = 16 if _LOOKS_UP else 32  # binary columns to a lane

INT = ir.IntType(32)
FLOATS, INTS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(INT, LANES)


class VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__(name=f"float32x{LANES}")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: VectorType) -> None:
        super().__init__(manager, numba_type, FLOATS)


VECTOR = VectorType()
TILE = types.UniTuple(VECTOR, LANES)
ARRAY, NUMBERS = types.float32[::1], types.int32[::1]


def _fma(builder: Any, a: Any, b: Any, c: Any) -> Any:
    return call(builder, f"llvm.fma.v{LANES}f32", a, b, c)


def as_ints(builder: Any, *vectors: Any) -> list[Any]:
    return [builder.bitcast(vector, INTS) for vector in vectors]


def _any_less(builder: Any, a: Any, b: Any) -> Any:
    lanes = builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(LANES))
    return builder.icmp_unsigned("!=", lanes, lanes.type(0))


def broadcast(builder: Any, value: Any) -> Any:
    first = builder.insert_element(FLOATS(ir.Undefined), value, INT(0))
    return builder.shuffle_vector(first, first, INTS(None))


def vector_at(builder: Any, array: Any, at: Any) -> Any:
    return builder.bitcast(builder.gep(array, [at]), FLOATS.as_pointer())


def vectors_at(builder: Any, array: Any, at: Any, count: int) -> list[Any]:
    return [builder.gep(vector_at(builder, array, at), [INT(i)]) for i in range(count)]


def _beside(builder: Any, tile: Any, array: Any, at: Any) -> Iterator[tuple[Any, Any]]:
    """tile[i] and array[at + i] in every lane. Lazily: loading them all first spills on AVX2."""
    start = builder.gep(array, [at])
    for i, total in enumerate(unpack_tuple(builder, tile)):
        yield total, broadcast(builder, builder.load(builder.gep(start, [INT(i)])))


@operation(VECTOR(types.float32))
def splat(builder: Any, value: Any) -> Any:
    return broadcast(builder, value)


@operation(VECTOR(types.int32))
def splat_bits(builder: Any, bits: Any) -> Any:
    return broadcast(builder, builder.bitcast(bits, ir.FloatType()))


@operation(VECTOR(ARRAY, types.intp))
def load(builder: Any, array: Any, at: Any) -> Any:
    return builder.load(vector_at(builder, array, at), align=4)


@operation(types.none(ARRAY, types.intp, VECTOR))
def store(builder: Any, array: Any, at: Any, vector: Any) -> None:
    builder.store(vector, vector_at(builder, array, at), align=4)


@operation(VECTOR(VECTOR, VECTOR, VECTOR))
def fma(builder: Any, a: Any, b: Any, c: Any) -> Any:
    """a · b + c, rounded once."""
    return _fma(builder, a, b, c)


@operation(VECTOR(VECTOR, VECTOR, VECTOR, VECTOR))
def if_less(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)


@operation(VECTOR(VECTOR, VECTOR, VECTOR, VECTOR))
def if_equal(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("==", a, b), then, otherwise)


@operation(types.boolean(VECTOR, VECTOR))
def any_less(builder: Any, a: Any, b: Any) -> Any:
    return _any_less(builder, a, b)


@operation(VECTOR(VECTOR, VECTOR))
def bit_and(builder: Any, a: Any, b: Any) -> Any:
    return builder.bitcast(builder.and_(*as_ints(builder, a, b)), FLOATS)


@operation(VECTOR(VECTOR, VECTOR, VECTOR, VECTOR))
def if_same_bits(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.icmp_signed("==", *as_ints(builder, a, b)), then, otherwise)


@operation(VECTOR(types.int32))
def count_from(builder: Any, first: Any) -> Any:
    """Consecutive integers, as raw bits."""
    (start,) = as_ints(builder, broadcast(builder, builder.bitcast(first, ir.FloatType())))
    return builder.bitcast(builder.add(start, INTS(list(range(LANES)))), FLOATS)


@operation(VECTOR(VECTOR, VECTOR))
def push_bit(builder: Any, word: Any, values: Any) -> Any:
    """Shifts each lane's 32 bits left, and sets the lowest where the value is not zero."""
    bit = builder.zext(builder.fcmp_ordered("!=", values, FLOATS(None)), INTS)
    bits = builder.bitcast(word, INTS)
    return builder.bitcast(builder.or_(builder.add(bits, bits), bit), FLOATS)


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
        sums.append(_fma(builder, gap, gap, total))
    return sums


add_squared_gaps = operation(TILE(TILE, VECTOR, ARRAY, types.intp))(squared_gaps)


@operation(TILE(TILE, VECTOR, ARRAY, types.intp))
def add_absolute_gaps(builder: Any, tile: Any, vector: Any, array: Any, at: Any) -> Any:
    """tile[i] + |vector − array[at + i]|."""
    return [
        builder.fadd(total, call(builder, f"llvm.fabs.v{LANES}f32", builder.fsub(vector, value)))
        for total, value in _beside(builder, tile, array, at)
    ]


@operation(TILE(TILE, VECTOR, ARRAY, types.intp))
def add_differing_bits(builder: Any, tile: Any, vector: Any, array: Any, at: Any) -> Any:
    """tile[i] + the number of bits in which vector and array[at + i] differ."""
    sums = []
    for total, word in _beside(builder, tile, array, at):
        differing = builder.xor(*as_ints(builder, vector, word))
        sums.append(builder.fadd(total, builder.sitofp(_count_bits(builder, differing), FLOATS)))
    return sums


@operation(VECTOR(TILE))
def least(builder: Any, tile: Any) -> Any:
    vectors = unpack_tuple(builder, tile)
    while len(vectors) > 1:
        pairs = zip(vectors[::2], vectors[1::2], strict=True)
        vectors = [builder.select(builder.fcmp_ordered("<", a, b), a, b) for a, b in pairs]
    return vectors[0]


@operation(types.intp(TILE, VECTOR, types.intp, ARRAY, NUMBERS, types.intp))
def append_less(
    builder: Any, tile: Any, bound: Any, first: Any, vectors: Any, numbers: Any, count: Any
) -> Any:
    """Appends each tile[i] that is under the bound in some lane, and its number, first + i.

    Returns the new count. All are written and only some kept, since a branch would mispredict.
    """
    vectors, first = builder.bitcast(vectors, FLOATS.as_pointer()), builder.trunc(first, INT)
    for i, vector in enumerate(unpack_tuple(builder, tile)):
        builder.store(vector, builder.gep(vectors, [count]), align=4)
        builder.store(builder.add(first, INT(i)), builder.gep(numbers, [count]))
        count = builder.add(count, builder.zext(_any_less(builder, vector, bound), count.type))
    return count


@operation(VECTOR(VECTOR, VECTOR))
def plus(builder: Any, a: Any, b: Any) -> Any:
    return builder.fadd(a, b)


@operation(VECTOR(VECTOR, VECTOR))
def minus(builder: Any, a: Any, b: Any) -> Any:
    return builder.fsub(a, b)


@operation(VECTOR(VECTOR, VECTOR))
def times(builder: Any, a: Any, b: Any) -> Any:
    return builder.fmul(a, b)


@operation(VECTOR(VECTOR, VECTOR))
def over(builder: Any, a: Any, b: Any) -> Any:
    return builder.fdiv(a, b)


@operation(VECTOR(VECTOR, VECTOR))
def lesser(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


@operation(VECTOR(VECTOR, VECTOR))
def greater(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@operation(VECTOR(VECTOR))
def absolute(builder: Any, vector: Any) -> Any:
    return call(builder, f"llvm.fabs.v{LANES}f32", vector)


@operation(VECTOR(VECTOR))
def root(builder: Any, vector: Any) -> Any:
    return call(builder, f"llvm.sqrt.v{LANES}f32", vector)


@operation(types.intp(VECTOR, VECTOR))
def lanes_within(builder: Any, vector: Any, limit: Any) -> Any:
    """A bit for each lane that is at most its limit."""
    lanes = builder.bitcast(builder.fcmp_ordered("<=", vector, limit), ir.IntType(LANES))
    return builder.zext(lanes, ir.IntType(64))


@operation(types.intp(types.intp))
def first_lane(builder: Any, lanes: Any) -> Any:
    """The lowest bit that is set, or the last lane if none is."""
    return builder.cttz(builder.or_(lanes, lanes.type(1 << LANES - 1)), ir.IntType(1)(1))


@operation(types.int32(types.float32))
def bits_of(builder: Any, value: Any) -> Any:
    return builder.bitcast(value, INT)


@operation(types.int32(VECTOR, types.intp))
def bits_in(builder: Any, vector: Any, lane: Any) -> Any:
    return builder.extract_element(*as_ints(builder, vector), lane)


@operation(VECTOR(VECTOR, types.intp, types.float32))
def with_lane(builder: Any, vector: Any, lane: Any, value: Any) -> Any:
    return builder.insert_element(vector, value, lane)


def _across(builder: Any, order: str, vector: Any) -> Any:
    """The lane that comes first in that order, by halves."""
    for step in (8, 4, 2, 1)[LANES == 8 :]:
        other = builder.shuffle_vector(vector, vector, INTS([i ^ step for i in range(LANES)]))
        vector = builder.select(builder.fcmp_ordered(order, vector, other), vector, other)
    return builder.extract_element(vector, INT(0))


@operation(types.float32(VECTOR))
def least_lane(builder: Any, vector: Any) -> Any:
    return _across(builder, "<", vector)


@operation(types.float32(VECTOR))
def greatest_lane(builder: Any, vector: Any) -> Any:
    return _across(builder, ">", vector)
