"""Vectors of float32 for compiled code. LLVM lowers them to AVX-512, AVX2 or NEON.

Arrays are flat and nothing checks their bounds.
"""

from typing import Any

from llvmlite import binding, ir
from numba import config, types
from numba.extending import models, register_model

from hbfs.scoring.intrinsics import call, operation

_FORCED = getattr(config, "CPU_FEATURES", None)
FEATURES: str = binding.get_host_cpu_features().flatten() if _FORCED is None else _FORCED
# A tile must fit the registers: AVX-512 has 32 of 16 floats, AVX2 has 16 of 8.
LANES = 16 if "+avx512f" in FEATURES else 8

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


def as_ints(builder: Any, *vectors: Any) -> list[Any]:
    return [builder.bitcast(vector, INTS) for vector in vectors]


def some_lane_less(builder: Any, a: Any, b: Any) -> Any:
    lanes = builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(LANES))
    return builder.icmp_unsigned("!=", lanes, lanes.type(0))


def broadcast(builder: Any, value: Any) -> Any:
    first = builder.insert_element(FLOATS(ir.Undefined), value, INT(0))
    return builder.shuffle_vector(first, first, INTS(None))


def vector_at(builder: Any, array: Any, at: Any) -> Any:
    return builder.bitcast(builder.gep(array, [at]), FLOATS.as_pointer())


def vectors_at(builder: Any, array: Any, at: Any, count: int) -> list[Any]:
    return [builder.gep(vector_at(builder, array, at), [INT(i)]) for i in range(count)]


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
    return call(builder, f"llvm.fma.v{LANES}f32", a, b, c)


@operation(VECTOR(VECTOR, VECTOR, VECTOR, VECTOR))
def if_less(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)


@operation(VECTOR(VECTOR, VECTOR, VECTOR, VECTOR))
def if_equal(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("==", a, b), then, otherwise)


@operation(types.boolean(VECTOR, VECTOR))
def any_less(builder: Any, a: Any, b: Any) -> Any:
    return some_lane_less(builder, a, b)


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
