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
from hbfs.scoring.jit import compiled_inner, compiled_step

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


@compiled_inner
def dot(a: Floats, i: int, b: Floats, j: int, length: int) -> float:
    total = 0.0
    if length >= _SUMS:
        total = _dot_of_blocks(a, i * a.shape[1], b, j * b.shape[1], length // _SUMS)
    for at in range(np.uintp(length & -_SUMS), np.uintp(length)):
        total += a[np.uintp(i), at] * b[np.uintp(j), at]
    return total


@compiled_inner
def add(a: Floats, i: int, factor: float, b: Floats, j: int, length: int) -> None:
    """a[i] += factor · b[j]."""
    for at in range(length):
        a[np.uintp(i), at] += factor * b[np.uintp(j), at]


@compiled_inner
def fill(a: Floats, i: int, value: float, length: int) -> None:
    for at in range(length):
        a[np.uintp(i), at] = value


@compiled_step
def combine(a: Floats, i: int, start: float, factors: Floats, b: Floats, chosen: Indices) -> None:
    """a[i] = start + Σ factors[n] · b[chosen[n]], four terms to a pass."""
    length, whole, row = b.shape[1], len(chosen) & -4, np.uintp(i)
    fill(a, i, start, length)
    for n in range(0, whole, 4):
        p, q, r, s = factors[n], factors[n + 1], factors[n + 2], factors[n + 3]
        w, x = np.uintp(chosen[n]), np.uintp(chosen[n + 1])
        y, z = np.uintp(chosen[n + 2]), np.uintp(chosen[n + 3])
        for at in range(length):
            a[row, at] += (p * b[w, at] + q * b[x, at]) + (r * b[y, at] + s * b[z, at])
    for n in range(whole, len(chosen)):
        add(a, i, factors[n], b, chosen[n], length)


@compiled_inner
def choose(mask: Masks, feature: Indices, chosen: Indices) -> int:
    """Lists the mask's columns in `chosen`, and counts them."""
    size = 0
    for column in range(len(feature)):
        chosen[np.uintp(size)] = column
        size += mask[np.uintp(feature[column])]
    return size


@compiled_step
def factor(
    table: Floats,
    length: int,
    chosen: Indices,
    known: Floats,
    shift: Floats,
    tolerance: float,
    root: Floats,
    order: Indices,
) -> int:
    """The pivoted Cholesky factor of G + diag(shift), where G has the chosen rows' dot products.

    Returns the rank. The first so many columns of `root`, times their transpose, are that matrix,
    and `order` starts with the pivots. A row counts as dependent once less than `tolerance` of its
    square is left. `root` needs a spare row and two spare columns. If `known` has room, it
    remembers products between calls, and holds NaN for those not yet met.
    """
    size, most = len(chosen), root.shape[1] - 2
    left, least, remembers = np.uintp(most), np.uintp(most + 1), len(known) > 0
    for place in range(size):
        order[place] = place
    running, pivot, scale, rank = size, np.uintp(0), 0.0, -1
    while True:  # the first pass finds the diagonal, and each later one a column of the factor
        place, best, largest = rank + 1, -1, 0.0
        while place < running:
            i = np.uintp(order[np.uintp(place)])
            a, b = np.uintp(chosen[i if rank < 0 else pivot]), np.uintp(chosen[i])
            product = known[a, b] if remembers else np.nan
            if math.isnan(product):
                product = dot(table, np.intp(a), table, np.intp(b), length)
                if remembers:
                    known[a, b] = known[b, a] = product
            if rank < 0:
                rest = product + shift[i]
                root[i, least] = tolerance * rest
            else:
                entry = (product - dot(root, np.intp(i), root, np.intp(pivot), rank)) * scale
                root[i, np.uintp(rank)], rest = entry, root[i, left] - entry * entry
            if rest > root[i, least]:
                root[i, left], best = rest, place if rest > largest else best
                largest = max(largest, rest)
                place += 1
            else:
                for later in range(rank + 1, most):
                    root[i, later] = 0
                running -= 1
                order[place], order[running] = order[running], order[place]
        rank += 1
        if best < 0 or rank == most:
            return rank
        order[rank], order[best] = order[best], order[rank]
        pivot = np.uintp(order[rank])
        root[pivot, rank] = math.sqrt(largest)
        scale = root[pivot, left] = 1 / root[pivot, rank]


@compiled_step
def solve(root: Floats, order: Indices, rank: int, size: int, x: Floats, row: int) -> None:
    """x[row] becomes the factored matrix's inverse times x[row], with 0 for what is no pivot."""
    spare, scale = len(root) - 1, np.uintp(root.shape[1] - 2)
    for step in range(rank):
        i = np.uintp(order[step])
        rest = x[row, i] - dot(root, np.intp(i), root, spare, step)
        root[spare, step] = rest * root[i, scale]
    for step in range(rank, size):
        x[row, order[step]] = 0
    for step in range(rank - 1, -1, -1):
        i = np.uintp(order[step])
        x[row, i] = value = root[spare, step] * root[i, scale]
        add(root, spare, -value, root, np.intp(i), step)
