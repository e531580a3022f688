"""Linear algebra that rounds alike on every CPU, as BLAS does not.

A vector is the start of a row of a contiguous matrix, named by the matrix and the row's number.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from hbfs.arrays import Floats, Indices, Masks
from hbfs.scoring.intrinsics import call, operation
from hbfs.scoring.jit import compiled, compiled_apart

# A dot product keeps this many running sums, whatever the width of the CPU's vectors.
_SUMS = 16
_MATRIX, _INDEX = types.float64[:, ::1], types.intp


@operation(types.float64(_MATRIX, _INDEX, _MATRIX, _INDEX, _INDEX))
def _dot_of_blocks(builder: Any, a: Any, a_at: Any, b: Any, b_at: Any, blocks: Any) -> Any:
    vector = ir.VectorType(ir.DoubleType(), _SUMS)
    starts = [
        builder.bitcast(builder.gep(array, [at]), vector.as_pointer())
        for array, at in ((a, a_at), (b, b_at))
    ]
    sums = cgutils.alloca_once_value(builder, vector(None))
    with cgutils.for_range(builder, blocks) as loop:
        factors = [builder.load(builder.gep(start, [loop.index]), align=8) for start in starts]
        builder.store(call(builder, f"llvm.fma.v{_SUMS}f64", *factors, builder.load(sums)), sums)
    total = builder.load(sums)
    while (half := total.type.count // 2) > 0:
        places = ir.VectorType(ir.IntType(32), half)
        low, high = (
            builder.shuffle_vector(total, total, places(list(range(start, start + half))))
            for start in (0, half)
        )
        total = builder.fadd(low, high)
    return builder.extract_element(total, ir.IntType(32)(0))


@compiled
def dot(a: Floats, i: int, b: Floats, j: int, length: int) -> float:
    total = _dot_of_blocks(a, i * a.shape[1], b, j * b.shape[1], length // _SUMS)
    for at in range(np.uintp(length & -_SUMS), np.uintp(length)):
        total += a[np.uintp(i), at] * b[np.uintp(j), at]
    return total


@compiled
def add(a: Floats, i: int, factor: float, b: Floats, j: int, length: int) -> None:
    """a[i] += factor · b[j]."""
    for at in range(length):
        a[np.uintp(i), at] += factor * b[np.uintp(j), at]


@compiled
def fill(a: Floats, i: int, value: float, length: int) -> None:
    for at in range(length):
        a[np.uintp(i), at] = value


@compiled
def choose(mask: Masks, feature: Indices, chosen: Indices) -> int:
    """Lists the mask's columns in `chosen`, and counts them."""
    size = 0
    for column in range(len(feature)):
        chosen[np.uintp(size)] = column
        size += mask[np.uintp(feature[column])]
    return size


@compiled
def _product(table: Floats, length: int, known: Floats, i: int, j: int) -> float:
    if not len(known):
        return dot(table, i, table, j, length)
    if math.isnan(known[np.uintp(i), np.uintp(j)]):
        known[i, j] = known[j, i] = dot(table, i, table, j, length)
    return known[np.uintp(i), np.uintp(j)]


@compiled_apart
def factor(
    table: Floats,
    length: int,
    chosen: Indices,
    known: Floats,
    shift: Floats,
    tolerance: float,
    root: Floats,
    pivots: Indices,
) -> int:
    """The pivoted Cholesky factor of G + diag(shift), where G has the chosen rows' dot products.

    Fills `pivots` and `root`, so that rootᵀ · root is that matrix, and returns its rank. A row
    counts as dependent once less than `tolerance` of its square is left. The last two rows of
    `root` are scratch. `known` remembers products between calls, NaN until met, if it has room.
    """
    size, most = len(chosen), len(root) - 2
    left, least = most, most + 1
    for i in range(size):
        root[left, i] = _product(table, length, known, chosen[i], chosen[i]) + shift[i]
        root[least, i] = tolerance * root[left, i]
    for rank in range(min(size, most)):
        pivot, largest = -1, 0.0
        for i in range(size):
            if not root[left, i] > root[least, i]:
                root[left, i] = 0
            if root[left, i] > largest:
                pivot, largest = i, root[left, i]
        if pivot < 0:
            return rank
        pivots[rank], root[left, pivot], diagonal = pivot, 0, math.sqrt(largest)
        for i in range(size):
            wanted = root[left, i] > 0
            root[rank, i] = (
                _product(table, length, known, chosen[pivot], chosen[i]) if wanted else 0
            )
        for earlier in range(rank):
            add(root, rank, -root[earlier, pivot], root, earlier, size)
        for i in range(size):
            root[rank, i] = root[rank, i] * (1 / diagonal) if root[left, i] > 0 else 0
            root[left, i] -= root[rank, i] * root[rank, i]
        root[rank, pivot] = diagonal
    return min(size, most)


@compiled_apart
def solve(root: Floats, pivots: Indices, rank: int, size: int, x: Floats, row: int) -> None:
    """x[row] becomes (rootᵀ · root)⁻¹ · x[row], with 0 for what is no pivot."""
    halfway = len(root) - 1
    for step in range(rank):
        root[halfway, step] = x[row, pivots[step]] / root[step, pivots[step]]
        add(x, row, -root[halfway, step], root, step, size)
    fill(x, row, 0, size)
    for step in range(rank - 1, -1, -1):
        rest = root[halfway, step] - dot(root, step, x, row, size)
        x[row, pivots[step]] = rest / root[step, pivots[step]]
