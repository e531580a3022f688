"""Dot products of small whole numbers, two or four of which share a lane's 32 bits."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import unpack_tuple

from hbfs.scoring.intrinsics import call, operation
from hbfs.scoring.knn.simd import (
    ARRAY,
    FEATURES,
    FLOATS,
    INTS,
    LANES,
    TILE,
    VECTOR,
    as_ints,
    broadcast,
    broadcasts,
)

_FUSED = ("+avx512vnni" if LANES == 16 else "+avxvnni") in FEATURES
_PAIRED = ("+avx512bw" if LANES == 16 else "+avx2") in FEATURES
# The numbers' widths in bits that this CPU multiplies faster than floats, the fastest first.
WIDTHS = (8, 16) if _FUSED else (16,) if _PAIRED else ()
# A tile is two vectors of test rows by HALF training rows, so that each load serves twice.
HALF = LANES // 2


def _add_products(builder: Any, width: int, total: Any, a: Any, b: Any) -> Any:
    if not _FUSED:
        name = "llvm.x86.avx512.pmaddw.d.512" if LANES == 16 else "llvm.x86.avx2.pmadd.wd"
        pairs = ir.VectorType(ir.IntType(16), 2 * LANES)
        operands = builder.bitcast(a, pairs), builder.bitcast(b, pairs)
        return builder.add(total, call(builder, name, *operands, to=INTS))
    # LLVM reads this older spelling, with whole lanes as operands, in every version.
    name = f"llvm.x86.avx512.{'vpdpbusd' if width == 8 else 'vpdpwssd'}.{32 * LANES}"
    return call(builder, name, total, a, b)


def _adder(width: int) -> Any:
    def add_products(builder: Any, tile: Any, a: Any, b: Any, array: Any, at: Any) -> Any:
        """tile[2i] + a · array[at + i], and tile[2i + 1] + b · array[at + i]."""
        totals, sums = iter(as_ints(builder, *unpack_tuple(builder, tile))), []
        for row in broadcasts(builder, array, at, HALF):
            for vector in (a, b):
                total = _add_products(builder, width, next(totals), *as_ints(builder, vector, row))
                sums.append(builder.bitcast(total, FLOATS))
        return sums

    return operation(TILE(TILE, VECTOR, VECTOR, ARRAY, types.intp))(add_products)


# Of bytes, the vectors' are unsigned and the array's signed.
add_bytes, add_shorts = _adder(8), _adder(16)


@operation(TILE(ARRAY, types.intp))
def start_tile(builder: Any, array: Any, at: Any) -> Any:
    return [row for row in broadcasts(builder, array, at, HALF) for _ in range(2)]


@operation(types.UniTuple(VECTOR, 2)(TILE))
def least_of_each(builder: Any, tile: Any) -> Any:
    """The least whole number for each of the two vectors of test rows, as floats."""
    vectors = as_ints(builder, *unpack_tuple(builder, tile))
    while (half := len(vectors) // 2) > 1:
        pairs = zip(vectors[:half], vectors[half:], strict=True)
        vectors = [call(builder, f"llvm.smin.v{LANES}i32", a, b) for a, b in pairs]
    return [builder.sitofp(vector, FLOATS) for vector in vectors]


@operation(VECTOR(VECTOR, VECTOR, types.int32))
def push(builder: Any, word: Any, numbers: Any, width: Any) -> Any:
    """Shifts each lane left by `width` bits, and puts the number's lowest bits there."""
    shift = broadcast(builder, width)
    low = builder.and_(builder.fptosi(numbers, INTS), builder.not_(builder.shl(INTS(-1), shift)))
    return builder.bitcast(builder.or_(builder.shl(*as_ints(builder, word), shift), low), FLOATS)
