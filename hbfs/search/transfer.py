"""Transfer functions: how real positions and velocities become bits.

A bit is set (S-shaped) or flipped (V-shaped) when T(v) > u for a uniform u, which is the same
as v > T⁻¹(u). Drawing those levels first leaves one comparison for each group that moves, and
cannot overflow however far an agent flies. NumPy's functions may differ in their last bit from
one CPU to another, but a level only meets a comparison and never enters a position.
"""

import math
from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np

from hbfs.arrays import Floats, Masks
from hbfs.search.moves import loops

Transfer: TypeAlias = Literal["s1", "s2", "s3", "s4", "v1", "v2", "v3", "v4", "threshold"]

# Positions lie in [0, 1], so P1 Eq. 11 reads x as v = 10(x − 0.5).
STEEPNESS = 10.0

S_SCALES = {"s1": 0.5, "s2": 1.0, "s3": 2.0, "s4": 3.0}  # T(v) = 1 / (1 + exp(−v / scale))
_V_INVERSES: dict[str, Callable[[Floats], Floats]] = {
    "v2": np.arctanh,  # T(v) = |tanh v|
    "v3": lambda u: u / np.sqrt(1 - u * u),  # T(v) = |v| / √(1 + v²)
    "v4": lambda u: 2 / math.pi * np.tan(math.pi / 2 * u),  # T(v) = |(2/π) arctan(πv/2)|
}


def draw_levels(transfer: Transfer, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
    """T⁻¹(u) for a fresh u in each cell."""
    if transfer == "threshold":
        return np.zeros(shape)
    if transfer == "v1":  # T(v) = |erf(√π v / 2)| is the distribution of a half-normal
        return math.sqrt(2 / math.pi) * np.abs(rng.standard_normal(shape))
    if transfer in _V_INVERSES:
        return _V_INVERSES[transfer](rng.random(shape))
    return _draw_logistic(S_SCALES[transfer], 0.0, shape, rng)


def draw_cuts(transfer: Transfer, start: Floats, rng: np.random.Generator) -> Floats:
    """For agents that move from `start`: a bit is 1 where the new position reaches its cut.

    "s2" is P1 Eq. 11 and "threshold" is P2 Eq. 14. A V-shaped function flips the bit nearest to
    `start` with probability T(the new position's distance from that bit, towards the other).
    """
    if transfer == "threshold":
        return np.full(start.shape, 0.5)
    if transfer in S_SCALES:
        return _draw_logistic(S_SCALES[transfer] / STEEPNESS, 0.5, start.shape, rng)
    levels = draw_levels(transfer, start.shape, rng)
    return np.where(start >= 0.5, 1 - levels, levels)


def _draw_logistic(
    scale: float, centre: float, shape: tuple[int, ...], rng: np.random.Generator
) -> Floats:
    levels = np.empty(shape)
    loops.swarm.draw_logistic(rng, scale, centre, levels.ravel())
    return levels


def velocity_bits(transfer: Transfer, velocities: Floats, bits: Floats, levels: Floats) -> Masks:
    """The next bits of particles that have no position but their bits."""
    if transfer.startswith("v"):
        return (np.abs(velocities) > levels) != bits
    return velocities >= levels


def steep_sigmoid(x: float) -> float:
    """P1 Eq. 11's probability, for a rule that adds to it."""
    return 1 / (1 + math.exp(-STEEPNESS * (x - 0.5)))
