"""The built-in swarms' transfer functions and bounds, for plug-ins."""

import math
from collections.abc import Callable
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import erf, expit

from hbfs.arrays import Floats, Masks
from hbfs.names import match_name
from hbfs.search.moves.bounds import clip, redraw
from hbfs.search.transfer import S_SCALES, Transfer, draw_cuts

__all__ = ["binarise", "clip", "probability", "redraw"]

_V_SHAPED: dict[str, Callable[[Floats], Floats]] = {
    "v1": lambda v: erf(math.sqrt(math.pi) / 2 * v),
    "v2": np.tanh,
    "v3": lambda v: v / np.hypot(1, v),
    "v4": lambda v: 2 / math.pi * np.arctan(math.pi / 2 * v),
}


def probability(transfer: Transfer, velocities: ArrayLike) -> Floats:
    """T(v): the chance that a bit is set (`s1` to `s4`) or flipped (`v1` to `v4`)."""
    name = match_name(transfer, [*S_SCALES, *_V_SHAPED], "transfer function")
    values = np.asarray(velocities, dtype=np.float64)
    return expit(values / S_SCALES[name]) if name in S_SCALES else np.abs(_V_SHAPED[name](values))


def binarise(transfer: Transfer, moved: Floats, start: Floats, rng: np.random.Generator) -> Masks:
    """The masks of agents that moved, within [0, 1], from `start` to `moved`.

    `transfer` is "s1" to "s4", "v1" to "v4", or "threshold".
    """
    names: dict[str, Transfer] = {name: name for name in get_args(Transfer)}
    return moved >= draw_cuts(names[match_name(transfer, names, "transfer function")], start, rng)
