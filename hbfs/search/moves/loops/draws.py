"""Random draws in compiled code, from the run's own generator and equal to NumPy's."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeAlias

import numpy as np
from numba import types
from numba.core.cgutils import create_struct_proxy
from numba.extending import intrinsic
from numba.np.random.distributions import random_standard_normal
from numba.np.random.generator_core import next_double
from numpy.typing import NDArray

from hbfs.scoring.jit import compiled, compiled_inner

Source: TypeAlias = int  # the address of a generator's `bitgen_t`, NumPy's interface for C

COARSE_LEVELS = 2**16
CoarseDraws: TypeAlias = NDArray[np.uint16]  # k stands for (k + 0.5) / COARSE_LEVELS

_BIT_GENERATOR = types.NumPyRandomBitGeneratorType("bit_generator")
_MEMBERS = "state", "fnptr_next_uint64", "fnptr_next_uint32", "fnptr_next_double"  # of `bitgen_t`


def drawing(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compiles a function whose first argument is a `Source`. Its callers pass a generator.

    Numba would take the generator itself, but needs longer to unpack one than most moves take.
    """
    loop = compiled(function)

    @wraps(function)
    def call(rng: np.random.Generator, *arguments: Any) -> Any:
        return loop(rng.bit_generator.ctypes.bit_generator.value, *arguments)

    return call


@intrinsic
def _bit_generator(_: Any, source: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        word = context.get_value_type(types.uintp)
        members = builder.inttoptr(values[0], word.as_pointer())
        unpacked = create_struct_proxy(_BIT_GENERATOR)(context, builder)
        for place, name in enumerate(_MEMBERS):
            setattr(unpacked, name, builder.load(builder.gep(members, [word(place)])))
        return unpacked._getvalue()

    return _BIT_GENERATOR(source), generate


@compiled_inner
def random(source: Source) -> float:
    return next_double(_bit_generator(source))


@compiled_inner
def standard_normal(source: Source) -> float:
    return random_standard_normal(_bit_generator(source))


def coarse_draws(rows: int, features: int, rng: np.random.Generator) -> CoarseDraws:
    """Uniform draws of 16 bits, four from each word: for moves that need several a coordinate."""
    words = rng.integers(2**64, size=(rows * features + 3) // 4, dtype=np.uint64)
    return words.view(np.uint16)[: rows * features].reshape(rows, features)


@compiled
def uniform(draw: int) -> float:
    """A coarse draw's value, which is never 0 or 1."""
    return (draw + 0.5) / COARSE_LEVELS
