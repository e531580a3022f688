"""A fold's columns in the kernel's form: shifted, rescaled, float32, in blocks of rows."""

import math
from typing import NamedTuple

import numpy as np

from hbfs.arrays import Floats, Singles
from hbfs.errors import HbfsError
from hbfs.scoring.jit import compiled, compiled_apart, compiled_entry, compiled_inner
from hbfs.scoring.knn import simd
from hbfs.scoring.knn.simd import LANES, load, splat, times

# The largest value is brought just under 2⁴⁸: no sum of squares overflows, and few underflow.
_TOP_EXPONENT = 48
_SHIFT_SAMPLE = 16
_GRID = 2.0**24  # in packed units; a column that needs a finer grid never gives whole distances
_FINEST_GRAIN = 2.0**-32  # in its own units, in which neither it nor its square may underflow

# The rows of `Packed.facts`.
UNIT = 0  # the power of two that turns a column's packed values into its shifted ones
REACH = 1  # the most that a column adds to a distance
GRAIN = 2  # all that it adds is a multiple of this power of two, at most 1; 0 if none is known


class Packed(NamedTuple):
    """`train` and `test` are flat, and run by block of LANES rows, then column, then row."""

    train: Singles
    test: Singles
    facts: Floats  # by kind and column


def pack(train: Floats, test: Floats, manhattan: bool) -> Packed:
    """Each column is shifted by the lower median of some evenly spaced training rows."""
    sample = train[:: -(-len(train) // _SHIFT_SAMPLE)].copy()
    sample.sort(axis=0)
    shift, facts = sample[(len(sample) - 1) // 2], np.zeros((3, train.shape[1]))
    _find_units(train, test, shift, facts)
    packed = Packed(_blocks(train, shift, facts), _blocks(test, shift, facts), facts)
    if not _describe(*packed, manhattan):
        raise HbfsError("Distances need finite values, but the data holds NaN or infinity.")
    return packed


@compiled_apart
def aligned(size: int) -> Singles:
    """Uninitialised floats that start on a cache line."""
    spare = np.empty(size + 16, np.float32)
    start = -np.intp(spare.ctypes.data) % 64 // 4
    return spare[start : start + size]


@compiled_inner
def start_of(row: int, depth: int) -> int:
    """Where a row's first value is, in blocks that are `depth` vectors deep."""
    return (row & -LANES) * depth + (row & LANES - 1)


@compiled_entry
def _find_units(train: Floats, test: Floats, shift: Floats, facts: Floats) -> None:
    """Gaps are halved here and below, so that even the largest floats are a finite way apart."""
    for table in (train, test):
        for row in range(len(table)):
            for column in range(len(shift)):
                half = abs(0.5 * table[row, column] - 0.5 * shift[column])
                facts[UNIT, column] = max(facts[UNIT, column], half)
    for column in range(len(shift)):
        exponent = math.frexp(max(facts[UNIT, column], 2.0**-960))[1]
        facts[UNIT, column] = math.ldexp(2.0, exponent - _TOP_EXPONENT)


@compiled
def _blocks(table: Floats, shift: Floats, facts: Floats) -> Singles:
    """The last row repeats to fill its block."""
    rows, columns = table.shape
    packed, at = aligned((rows + LANES - 1 & -LANES) * columns), 0
    for first in range(0, rows, LANES):
        for column in range(columns):
            middle, scale = 0.5 * shift[column], 2 / facts[UNIT, column]
            for row in range(first, first + LANES):
                value = table[np.uintp(min(row, rows - 1)), column]
                packed[np.uintp(at)], at = (0.5 * value - middle) * scale, at + 1
    return packed


@compiled_entry
def _describe(train: Singles, test: Singles, facts: Floats, manhattan: bool) -> bool:
    """Notes each column's reach and grain. Returns whether all values are finite."""
    columns, poison = facts.shape[1], splat(0)
    for column in range(columns):
        low = high = used = off_grid = zero = splat(0)
        for table in (train, test):
            for at in range(column * LANES, len(table), columns * LANES):
                values = load(table, at)
                low, high = simd.lesser(low, values), simd.greater(high, values)
                steps = simd.rounded(times(values, splat(1 / _GRID)))
                used = simd.bit_or(used, simd.whole(steps))
                off_grid = simd.if_equal(times(steps, splat(_GRID)), values, off_grid, splat(1))
                poison = simd.plus(poison, times(values, zero))  # NaN unless they are finite
        unit, bits = facts[UNIT, column], simd.bits_in_any_lane(used)
        reach = (np.float64(simd.greatest_lane(high)) - simd.least_lane(low)) * unit
        grain = min((bits & -bits) * _GRID * unit, 1.0) if bits else 1.0
        if simd.any_less(zero, off_grid) or grain < _FINEST_GRAIN:
            grain = 0.0
        facts[REACH, column] = reach if manhattan else reach * reach
        facts[GRAIN, column] = grain if manhattan else grain * grain
    return not simd.any_less(simd.if_equal(poison, poison, splat(1), splat(0)), splat(1))
