"""One test row's neighbours, for searches that meet the training rows in any order.

A key is a distance's bits above a row's number, so keys sort as neighbours do.
"""

from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numpy.typing import NDArray

from hbfs.arrays import Indices, Singles
from hbfs.scoring.intrinsics import call, operation
from hbfs.scoring.jit import compiled, compiled_inner
from hbfs.scoring.knn import simd
from hbfs.scoring.knn.packing import aligned
from hbfs.scoring.knn.simd import LANES, load, splat

Rows: TypeAlias = NDArray[np.uint32]  # neighbours, flat: by mask, test row and rank
NO_KEY = 0x7F800000 << 32  # infinitely far
ROW = 2**32 - 1  # a key's bits that hold the row
GROUP = 8  # keys that move together; each test row has room for whole groups


def empty_keys(subsets: int, rows: int, k: int) -> Indices:
    room = -(-k // GROUP) * GROUP
    keys = aligned(2 * subsets * rows * room).view(np.int64).reshape(subsets, rows, room)
    keys.fill(NO_KEY)
    return keys


@compiled
def rows_of(keys: Indices, k: int, leave_out: bool) -> Rows:
    """The first k for each mask and test row, flat. With `leave_out`, a row skips itself."""
    subsets, tested, _ = keys.shape
    rows = np.empty(subsets * tested * k, np.uint32)
    for subset in range(subsets):
        for query in range(tested):
            skip, first = 0, (subset * tested + query) * k
            for level in range(k):
                skip |= leave_out & (keys[subset, query, level] & ROW == query)
                rows[np.uintp(first + level)] = keys[subset, query, np.uintp(level + skip)] & ROW
    return rows


@operation(types.float32(types.intp))
def distance_of(builder: Any, key: Any) -> Any:
    return builder.bitcast(builder.trunc(builder.lshr(key, key.type(32)), simd.INT), ir.FloatType())


@compiled_inner
def add_term(total: simd.VectorType, gap: simd.VectorType, manhattan: bool) -> simd.VectorType:
    if manhattan:
        return simd.plus(total, simd.absolute(gap))
    return simd.fma(gap, gap, total)


@compiled_inner
def distances_to(
    train: Singles, block: int, test: Singles, start: int, size: int, manhattan: bool
) -> simd.VectorType:
    """From the test row at `start` to a block of training rows."""
    total = splat(0)
    for at in range(0, size * LANES, LANES):
        value = splat(test[np.uintp(start + at)])
        gap = simd.minus(value, load(train, block * size * LANES + at))
        total = add_term(total, gap, manhattan)
    return total


@operation(types.intp(types.intp[::1], types.intp, types.intp, types.intp))
def _insert_into_group(builder: Any, keys: Any, at: Any, before: Any, key: Any) -> Any:
    """Each key becomes the median of itself, the one before it and `key`. Returns the old last."""
    group = ir.VectorType(key.type, GROUP)
    lanes, place = ir.VectorType(simd.INT, GROUP), builder.gep(keys, [at])
    place = builder.bitcast(place, group.as_pointer())
    held = builder.load(place, align=8)
    both = builder.insert_element(group(ir.Undefined), before, simd.INT(0))
    earlier = builder.shuffle_vector(held, both, lanes([GROUP, *range(GROUP - 1)]))
    both = builder.insert_element(both, key, simd.INT(1))
    entrant = builder.shuffle_vector(both, both, lanes([1] * GROUP))
    pushed = call(builder, f"llvm.smax.v{GROUP}i64", earlier, entrant)
    builder.store(call(builder, f"llvm.smin.v{GROUP}i64", held, pushed), place, align=8)
    return builder.extract_element(held, simd.INT(GROUP - 1))


@compiled_inner
def insert(keys: Indices, key: int) -> None:
    """Into one test row's ascending keys, with no branch to mispredict."""
    before = np.intp(0)
    for at in range(0, len(keys), GROUP):
        before = _insert_into_group(keys, at, before, key)
