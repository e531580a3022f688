"""Vectors of float32 for compiled code. LLVM lowers them to AVX-512, AVX2 or NEON.

Arrays are flat and nothing checks their bounds. Vectors and arrays of float32 also carry whole
numbers, such as those of rows, as raw bits: one type compiles sooner than two.
"""

from collections.abc import Callable, Iterator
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
ARRAY = types.float32[::1]


def as_ints(builder: Any, *vectors: Any) -> list[Any]:
    return [builder.bitcast(vector, INTS) for vector in vectors]


def as_floats(builder: Any, *vectors: Any) -> list[Any]:
    return [builder.bitcast(vector, FLOATS) for vector in vectors]


def some_lane_less(builder: Any, a: Any, b: Any) -> Any:
    lanes = builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(LANES))
    return builder.icmp_unsigned("!=", lanes, lanes.type(0))


def broadcast(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, LANES)(ir.Undefined), value, INT(0))
    return builder.shuffle_vector(first, first, INTS(None))


def broadcasts(builder: Any, array: Any, at: Any, count: int) -> Iterator[Any]:
    """array[at + i] in every lane. Lazily: loading them all first spills registers on AVX2."""
    start = builder.gep(array, [at])
    return (broadcast(builder, builder.load(builder.gep(start, [INT(i)]))) for i in range(count))


def vector_at(builder: Any, array: Any, at: Any) -> Any:
    # Code that handles vectors has laid out its own loops. This stops LLVM from unrolling and
    # vectorising them again, which would gain nothing and double the time to compile.
    builder.function.attributes.add("optsize")
    return builder.bitcast(builder.gep(array, [at]), FLOATS.as_pointer())


def vectors_at(builder: Any, array: Any, at: Any, count: int, kind: Any = FLOATS) -> list[Any]:
    start = builder.bitcast(builder.gep(array, [at]), kind.as_pointer())
    return [builder.gep(start, [INT(i)]) for i in range(count)]


@operation(VECTOR(types.float32))
def splat(builder: Any, value: Any) -> Any:
    return broadcast(builder, value)


@operation(VECTOR(types.int32))
def splat_bits(builder: Any, bits: Any) -> Any:
    return builder.bitcast(broadcast(builder, bits), FLOATS)


@operation(VECTOR(ARRAY, types.intp))
def load(builder: Any, array: Any, at: Any) -> Any:
    return builder.load(vector_at(builder, array, at), align=4)


@operation(types.none(ARRAY, types.intp, VECTOR))
def store(builder: Any, array: Any, at: Any, vector: Any) -> None:
    builder.store(vector, vector_at(builder, array, at), align=4)


@operation(VECTOR(ARRAY, types.intp, types.int32, VECTOR))
def take(builder: Any, array: Any, at: Any, depth: Any, rows: Any) -> Any:
    """Each lane's row of the column at `at`, in blocks that are `depth` vectors deep."""
    (rows,), start, taken = as_ints(builder, rows), builder.gep(array, [at]), FLOATS(ir.Undefined)
    blocks = builder.mul(builder.and_(rows, INTS(-LANES)), broadcast(builder, depth))
    places = builder.add(blocks, builder.and_(rows, INTS(LANES - 1)))
    for lane in map(INT, range(LANES)):
        value = builder.load(builder.gep(start, [builder.extract_element(places, lane)]))
        taken = builder.insert_element(taken, value, lane)
    return taken


def _lanewise(operands: int, emit: Callable[..., Any]) -> Any:
    return operation(VECTOR(*[VECTOR] * operands))(emit)


def _named(operands: int, name: str) -> Any:
    """One of LLVM's functions of floats."""
    return _lanewise(operands, lambda builder, *v: call(builder, f"llvm.{name}.v{LANES}f32", *v))


def _on_bits(emit: Callable[..., Any]) -> Any:
    """Of two vectors of 32-bit integers."""
    return _lanewise(2, lambda b, *v: b.bitcast(emit(b, *as_ints(b, *v)), FLOATS))


def select(builder: Any, order: str, a: Any, b: Any, *either: Any) -> Any:
    """The first of `either` where a and b are in that order, else the second; by default a or b."""
    return builder.select(builder.fcmp_ordered(order, a, b), *either or (a, b))


plus, minus = _lanewise(2, ir.IRBuilder.fadd), _lanewise(2, ir.IRBuilder.fsub)
times, over = _lanewise(2, ir.IRBuilder.fmul), _lanewise(2, ir.IRBuilder.fdiv)
fma = _named(3, "fma")  # a · b + c, rounded once
absolute, root, rounded = _named(1, "fabs"), _named(1, "sqrt"), _named(1, "rint")
lesser = _lanewise(2, lambda builder, *v: select(builder, "<", *v))
greater = _lanewise(2, lambda builder, *v: select(builder, ">", *v))
if_less = _lanewise(4, lambda builder, *v: select(builder, "<", *v))  # (a, b, then, otherwise)
if_equal = _lanewise(4, lambda builder, *v: select(builder, "==", *v))
bit_and, bit_or = _on_bits(ir.IRBuilder.and_), _on_bits(ir.IRBuilder.or_)
add_bits, subtract_bits = _on_bits(ir.IRBuilder.add), _on_bits(ir.IRBuilder.sub)
least_bits = _on_bits(lambda builder, *v: call(builder, f"llvm.smin.v{LANES}i32", *v))


@operation(VECTOR(VECTOR, VECTOR, VECTOR, VECTOR))
def if_same_bits(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.icmp_signed("==", *as_ints(builder, a, b)), then, otherwise)


@operation(types.boolean(VECTOR, VECTOR))
def any_less(builder: Any, a: Any, b: Any) -> Any:
    return some_lane_less(builder, a, b)


@operation(types.int32(VECTOR))
def bits_in_any_lane(builder: Any, vector: Any) -> Any:
    return call(builder, f"llvm.vector.reduce.or.v{LANES}i32", *as_ints(builder, vector), to=INT)


@operation(VECTOR(VECTOR, VECTOR))
def hashed(builder: Any, code: Any, values: Any) -> Any:
    """A hash with further values. Floats differ in their high bits, so those are folded down."""
    mixed = builder.xor(*as_ints(builder, code, values))
    mixed = builder.mul(builder.xor(mixed, builder.lshr(mixed, INTS(15))), INTS(0x61C88647))
    return builder.bitcast(builder.xor(mixed, builder.lshr(mixed, INTS(17))), FLOATS)


@operation(VECTOR(types.int32))
def count_from(builder: Any, first: Any) -> Any:
    """Consecutive integers, as raw bits."""
    return builder.bitcast(builder.add(broadcast(builder, first), INTS(list(range(LANES)))), FLOATS)


@operation(VECTOR(VECTOR))
def whole(builder: Any, vector: Any) -> Any:
    """As 32-bit integers, rounded towards zero."""
    return builder.bitcast(builder.fptosi(vector, INTS), FLOATS)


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


@operation(types.float32(types.int32))
def with_bits(builder: Any, bits: Any) -> Any:
    return builder.bitcast(bits, ir.FloatType())


@operation(types.intp(types.intp))
def bit_length(builder: Any, number: Any) -> Any:
    return builder.sub(number.type(64), builder.ctlz(number, ir.IntType(1)(0)))


@operation(VECTOR(VECTOR, types.int32, types.int32))
def field(builder: Any, vector: Any, start: Any, width: Any) -> Any:
    """The number in `width` bits from `start` up, as a float."""
    shifted = builder.lshr(*as_ints(builder, vector), broadcast(builder, start))
    ones = builder.not_(builder.shl(INT(-1), width))
    return builder.sitofp(builder.and_(shifted, broadcast(builder, ones)), FLOATS)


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
        vector = select(builder, order, vector, other)
    return builder.extract_element(vector, INT(0))


@operation(types.float32(VECTOR))
def least_lane(builder: Any, vector: Any) -> Any:
    return _across(builder, "<", vector)


@operation(types.float32(VECTOR))
def greatest_lane(builder: Any, vector: Any) -> Any:
    return _across(builder, ">", vector)
