"""A fold's columns in the kernel's form: shifted, rescaled, float32, in blocks of rows."""

import math
from typing import Any, NamedTuple

import numpy as np

from hbfs.arrays import Floats, Singles
from hbfs.errors import HbfsError
from hbfs.scoring.jit import compiled, compiled_inner
from hbfs.scoring.knn.simd import LANES

# The largest value is brought just under 2⁴⁸: no sum of squares overflows, and few underflow.
_TOP_EXPONENT = 48
_GRID = 16  # scaled columns of a few levels are often whole sixteenths
_SHIFT_SAMPLE = 16


class Packed(NamedTuple):
    """`train` and `test` are flat, and run by block of LANES rows, then column, then row."""

    train: Singles
    test: Singles
    unit: Floats  # the power of two that turns a column's packed values into its shifted ones
    reach: Floats  # the most that a column adds to a distance
    grain: Floats  # all that it adds is a multiple of this power of two; 0 if none is known


def pack(train: Floats, test: Floats, manhattan: bool) -> Packed:
    """Each column is shifted by the lower median of some evenly spaced training rows."""
    sample = np.sort(train[:: -(-len(train) // _SHIFT_SAMPLE)], axis=0)
    *packed, finite = _pack(train, test, sample[(len(sample) - 1) // 2], manhattan)
    if not finite:
        raise HbfsError("Distances need finite values, but the data holds NaN or infinity.")
    return Packed(*packed)


@compiled
def aligned(size: int) -> Singles:
    """Uninitialised floats that start on a cache line."""
    spare = np.empty(size + 16, np.float32)
    start = -np.intp(spare.ctypes.data) % 64 // 4
    return spare[start : start + size]


@compiled_inner
def start_of(row: int, depth: int) -> int:
    """Where a row's first value is, in blocks that are `depth` vectors deep."""
    return (row & -LANES) * depth + (row & LANES - 1)


@compiled
def _pack(train: Floats, test: Floats, shift: Floats, manhattan: bool) -> tuple[Any, ...]:
    columns = len(shift)
    low, high = np.zeros(columns), np.zeros(columns)
    coarse, fine = np.zeros(columns), np.zeros(columns)
    for table in (train, test):
        for row in range(len(table)):
            for column in range(columns):
                half = _half_gap(table[row, column], shift[column])
                low[column] = min(low[column], half)
                high[column] = max(high[column], half)
                # Both stay zero for values on their grid; the second turns NaN with its input.
                coarse[column] += abs(2 * half - np.rint(2 * half))
                fine[column] += (2 * _GRID * half != np.rint(2 * _GRID * half)) + 0 * half
    unit, reach = np.empty(columns), np.empty(columns)
    grain, scale, finite = np.empty(columns), np.empty(columns), True
    for column in range(columns):
        largest = max(high[column], -low[column], 2.0**-960)
        power = math.frexp(largest)[1] - _TOP_EXPONENT
        scale[column] = math.ldexp(1.0, -power)
        unit[column] = 2 / scale[column]
        reach[column] = 2 * (high[column] - low[column])
        grain[column] = 1 if coarse[column] == 0 else (fine[column] == 0) / _GRID
        if not manhattan:
            reach[column], grain[column] = reach[column] ** 2, grain[column] ** 2
        finite &= not np.isnan(fine[column])
    return _blocks(train, shift, scale), _blocks(test, shift, scale), unit, reach, grain, finite


@compiled_inner
def _half_gap(value: float, shift: float) -> float:
    """Halved, so that even the largest floats are a finite way apart."""
    return 0.5 * value - 0.5 * shift


@compiled
def _blocks(table: Floats, shift: Floats, scale: Floats) -> Singles:
    """The last row repeats to fill its block."""
    rows, columns = table.shape
    blocks = -(-rows // LANES)
    packed = aligned(blocks * columns * LANES)
    for block in range(blocks):
        for column in range(columns):
            at = (block * columns + column) * LANES
            for lane in range(LANES):
                value = table[min(block * LANES + lane, rows - 1), column]
                packed[np.uintp(at + lane)] = _half_gap(value, shift[column]) * scale[column]
    return packed
