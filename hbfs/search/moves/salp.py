"""The salp leaders' stride and Lévy flights (P1 Eqs. 9, 14 and 15)."""

import math
from functools import cache
from typing import Literal, TypeAlias

import numpy as np

from hbfs.arrays import Floats
from hbfs.search.moves import loops

LEVY_EXPONENT = 1.5

Leaders: TypeAlias = Literal["half", "one"]
Steps: TypeAlias = Literal["both", "down"]


def stride(t: int, iterations: int) -> float:
    """c₁ of Eq. 9."""
    return 2 * math.exp(-((4 * t / iterations) ** 2))


@cache
def levy_sigma(exponent: float) -> float:
    """Eq. 15."""
    above = math.gamma(1 + exponent) * math.sin(math.pi * exponent / 2)
    below = math.gamma((1 + exponent) / 2) * exponent * 2 ** ((exponent - 1) / 2)
    return (above / below) ** (1 / exponent)


def levy(shape: tuple[int, int], scale: float, rng: np.random.Generator) -> Floats:
    """Eq. 14, with the usual exponent."""
    flights, deviation = np.empty(shape), scale * levy_sigma(LEVY_EXPONENT)
    loops.salp.fly(rng, flights, np.ones(shape[1]), deviation, LEVY_EXPONENT)
    return flights
