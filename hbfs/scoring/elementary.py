"""exp and log from sums and products alone, since a library's last bit varies with the CPU."""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numpy.typing import ArrayLike

from hbfs.arrays import Floats
from hbfs.scoring.intrinsics import operation
from hbfs.scoring.jit import compiled, compiled_entry

# ln 2 in two parts, the first so short that its multiples are exact.
_LN2_HEAD = 2977044472 / 2**32
_LN2_TAIL = -4.2009150726810846e-11
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(13, -1, -1))
_LOG_SERIES = tuple(2 / odd for odd in range(21, 0, -2))
_ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))


@operation(types.int64(types.float64))
def _bits_of(builder: Any, value: Any) -> Any:
    return builder.bitcast(value, ir.IntType(64))


@operation(types.float64(types.int64))
def _from_bits(builder: Any, bits: Any) -> Any:
    return builder.bitcast(bits, ir.DoubleType())


@compiled
def exp(x: float) -> float:
    """For x up to 709. Below −708 it stays at about 10⁻³⁰⁸."""
    x = max(x, -708.0)
    twos = np.rint(x * 1.4426950408889634)
    rest, total = x - twos * _LN2_HEAD - twos * _LN2_TAIL, 0.0
    for term in _EXP_SERIES:
        total = total * rest + term
    return total * _from_bits((np.int64(np.int32(twos)) + 1023) << 52)


@compiled
def log(x: float) -> float:
    """For finite x from 10⁻³⁰⁷ up."""
    twos = (_bits_of(x) - _ROOT_HALF_BITS) >> 52
    near_one = _from_bits(_bits_of(x) - (twos << 52))
    ratio, total = (near_one - 1) / (near_one + 1), 0.0
    for term in _LOG_SERIES:
        total = total * (ratio * ratio) + term
    return twos * _LN2_HEAD + (total * ratio + twos * _LN2_TAIL)


def logs(values: ArrayLike) -> Floats:
    result = np.array(values, np.float64, order="C")
    _take_logs(result.ravel())
    return result


def softmax(scores: Floats) -> Floats:
    """Along the last axis."""
    result = np.array(scores, np.float64, order="C")
    _take_softmax(result.reshape(-1, scores.shape[-1]), result.ravel())
    return result


@compiled_entry
def _take_logs(values: Floats) -> None:
    for at in range(len(values)):
        values[at] = log(values[at])


@compiled_entry
def _take_softmax(table: Floats, flat: Floats) -> None:
    """`flat` is the same memory, so that one long loop takes all the exponentials."""
    rows, classes = table.shape
    for row in range(rows):
        top = table[row, 0]
        for label in range(1, classes):
            top = max(top, table[row, label])
        for label in range(classes):
            table[row, label] -= top
    for at in range(len(flat)):
        flat[at] = exp(flat[at]) * (flat[at] > -708)
    for row in range(rows):
        total = 0.0
        for label in range(classes):
            total += table[row, label]
        for label in range(classes):
            table[row, label] /= total
