"""Transfer functions: how real positions and velocities become bits.

A bit is set (S-shaped) or flipped (V-shaped) when T(v) > u for a uniform u, which is the same
as v > T⁻¹(u). Drawing those levels first leaves one comparison for each group that moves, and
cannot overflow however far an agent flies. NumPy's logarithm may differ in its last bit from
one CPU to another, but a level only meets a comparison and never enters a position.
"""

import math
from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np

from hbfs.arrays import Floats, Masks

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
    u = rng.random(shape)
    if transfer in _V_INVERSES:
        return _V_INVERSES[transfer](u)
    u /= 1 - u
    np.log(u, out=u)
    if transfer != "s2":
        u *= S_SCALES[transfer]
    return u


def draw_cuts(transfer: Transfer, start: Floats, rng: np.random.Generator) -> Floats:
    """For agents that move from `start`: a bit is 1 where the new position reaches its cut.

    "s2" is P1 Eq. 11 and "threshold" is P2 Eq. 14. A V-shaped function flips the bit nearest to
    `start` with probability T(the new position's distance from that bit, towards the other).
    """
    if transfer == "threshold":
        return np.full(start.shape, 0.5)
    cuts = draw_levels(transfer, start.shape, rng)
    if transfer.startswith("v"):
        return np.where(start >= 0.5, 1 - cuts, cuts)
    cuts *= 1 / STEEPNESS
    cuts += 0.5
    return cuts


def velocity_bits(transfer: Transfer, velocities: Floats, bits: Floats, levels: Floats) -> Masks:
    """The next bits of particles that have no position but their bits."""
    if transfer.startswith("v"):
        return (np.abs(velocities) > levels) != bits
    return velocities >= levels


def steep_sigmoid(x: float) -> float:
    """P1 Eq. 11's probability, for a rule that adds to it."""
    return 1 / (1 + math.exp(-STEEPNESS * (x - 0.5)))
