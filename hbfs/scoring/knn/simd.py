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

_FEATURES = getattr(config, "CPU_FEATURES", None)
if _FEATURES is None:
    _FEATURES = binding.get_host_cpu_features().flatten()
# A tile must fit the registers: AVX-512 has 32 of 16 floats, AVX2 has 16 of 8.
LANES = 16 if "+avx512f" in _FEATURES else 8

_INT = ir.IntType(32)
_FLOATS, _INTS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(_INT, LANES)


class VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__(name=f"float32x{LANES}")


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: VectorType) -> None:
        super().__init__(manager, numba_type, _FLOATS)


_VECTOR = VectorType()
_TILE = types.UniTuple(_VECTOR, LANES)
_ARRAY, _NUMBERS = types.float32[::1], types.int32[::1]


def _fma(builder: Any, a: Any, b: Any, c: Any) -> Any:
    return call(builder, f"llvm.fma.v{LANES}f32", a, b, c)


def _bits(builder: Any, *vectors: Any) -> list[Any]:
    return [builder.bitcast(vector, _INTS) for vector in vectors]


def _any_less(builder: Any, a: Any, b: Any) -> Any:
    lanes = builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(LANES))
    return builder.icmp_unsigned("!=", lanes, lanes.type(0))


def _splat(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_FLOATS(ir.Undefined), value, _INT(0))
    return builder.shuffle_vector(first, first, _INTS(None))


def _vector_at(builder: Any, array: Any, at: Any) -> Any:
    return builder.bitcast(builder.gep(array, [at]), _FLOATS.as_pointer())


def _beside(builder: Any, tile: Any, array: Any, at: Any) -> Iterator[tuple[Any, Any]]:
    """tile[i] and array[at + i] in every lane. Lazily: loading them all first spills on AVX2."""
    start = builder.gep(array, [at])
    for i, total in enumerate(unpack_tuple(builder, tile)):
        yield total, _splat(builder, builder.load(builder.gep(start, [_INT(i)])))


@operation(_VECTOR(types.float32))
def splat(builder: Any, value: Any) -> Any:
    return _splat(builder, value)


@operation(_VECTOR(types.int32))
def splat_bits(builder: Any, bits: Any) -> Any:
    return _splat(builder, builder.bitcast(bits, ir.FloatType()))


@operation(_VECTOR(_ARRAY, types.intp))
def load(builder: Any, array: Any, at: Any) -> Any:
    return builder.load(_vector_at(builder, array, at), align=4)


@operation(types.none(_ARRAY, types.intp, _VECTOR))
def store(builder: Any, array: Any, at: Any, vector: Any) -> None:
    builder.store(vector, _vector_at(builder, array, at), align=4)


@operation(_VECTOR(_VECTOR, _VECTOR, _VECTOR))
def fma(builder: Any, a: Any, b: Any, c: Any) -> Any:
    """a · b + c, rounded once."""
    return _fma(builder, a, b, c)


@operation(_VECTOR(_VECTOR, _VECTOR, _VECTOR, _VECTOR))
def if_less(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)


@operation(_VECTOR(_VECTOR, _VECTOR, _VECTOR, _VECTOR))
def if_equal(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("==", a, b), then, otherwise)


@operation(types.boolean(_VECTOR, _VECTOR))
def any_less(builder: Any, a: Any, b: Any) -> Any:
    return _any_less(builder, a, b)


@operation(_VECTOR(_VECTOR, _VECTOR))
def bit_or(builder: Any, a: Any, b: Any) -> Any:
    return builder.bitcast(builder.or_(*_bits(builder, a, b)), _FLOATS)


@operation(_VECTOR(_VECTOR, _VECTOR))
def bit_and(builder: Any, a: Any, b: Any) -> Any:
    return builder.bitcast(builder.and_(*_bits(builder, a, b)), _FLOATS)


@operation(types.UniTuple(_VECTOR, 2)(_VECTOR, _VECTOR))
def order_bits(builder: Any, a: Any, b: Any) -> Any:
    """Each lane's lesser and greater as integers, which is how floats from zero up compare."""
    names = f"llvm.smin.v{LANES}i32", f"llvm.smax.v{LANES}i32"
    return [builder.bitcast(call(builder, name, *_bits(builder, a, b)), _FLOATS) for name in names]


@operation(_VECTOR(_VECTOR, _VECTOR))
def push_bit(builder: Any, word: Any, values: Any) -> Any:
    """Shifts each lane's 32 bits left, and sets the lowest where the value is not zero."""
    bit = builder.zext(builder.fcmp_ordered("!=", values, _FLOATS(None)), _INTS)
    bits = builder.bitcast(word, _INTS)
    return builder.bitcast(builder.or_(builder.add(bits, bits), bit), _FLOATS)


@operation(_TILE())
def zero_tile(builder: Any) -> Any:
    return [_FLOATS(None)] * LANES


@operation(_TILE(_TILE, _VECTOR, _ARRAY, types.intp))
def add_squared_gaps(builder: Any, tile: Any, vector: Any, array: Any, at: Any) -> Any:
    """tile[i] + (vector − array[at + i])²."""
    sums = []
    for total, value in _beside(builder, tile, array, at):
        gap = builder.fsub(vector, value)
        sums.append(_fma(builder, gap, gap, total))
    return sums


@operation(_TILE(_TILE, _VECTOR, _ARRAY, types.intp))
def add_absolute_gaps(builder: Any, tile: Any, vector: Any, array: Any, at: Any) -> Any:
    """tile[i] + |vector − array[at + i]|."""
    return [
        builder.fadd(total, call(builder, f"llvm.fabs.v{LANES}f32", builder.fsub(vector, value)))
        for total, value in _beside(builder, tile, array, at)
    ]


@operation(_TILE(_TILE, _VECTOR, _ARRAY, types.intp))
def add_differing_bits(builder: Any, tile: Any, vector: Any, array: Any, at: Any) -> Any:
    """tile[i] + the number of bits in which vector and array[at + i] differ."""
    sums = []
    for total, word in _beside(builder, tile, array, at):
        differing = builder.xor(*_bits(builder, vector, word))
        count = call(builder, f"llvm.ctpop.v{LANES}i32", differing)
        sums.append(builder.fadd(total, builder.sitofp(count, _FLOATS)))
    return sums


@operation(_VECTOR(_TILE))
def least(builder: Any, tile: Any) -> Any:
    vectors = unpack_tuple(builder, tile)
    while len(vectors) > 1:
        pairs = zip(vectors[::2], vectors[1::2], strict=True)
        vectors = [builder.select(builder.fcmp_ordered("<", a, b), a, b) for a, b in pairs]
    return vectors[0]


@operation(types.intp(_TILE, _VECTOR, types.intp, _ARRAY, _NUMBERS, types.intp))
def append_less(
    builder: Any, tile: Any, bound: Any, first: Any, vectors: Any, numbers: Any, count: Any
) -> Any:
    """Appends each tile[i] that is under the bound in some lane, and its number, first + i.

    Returns the new count. All are written and only some kept, since a branch would mispredict.
    """
    vectors, first = builder.bitcast(vectors, _FLOATS.as_pointer()), builder.trunc(first, _INT)
    for i, vector in enumerate(unpack_tuple(builder, tile)):
        builder.store(vector, builder.gep(vectors, [count]), align=4)
        builder.store(builder.add(first, _INT(i)), builder.gep(numbers, [count]))
        count = builder.add(count, builder.zext(_any_less(builder, vector, bound), count.type))
    return count
