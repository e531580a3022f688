"""Two ways to bring a position back into [0, 1]."""

from typing import Literal, TypeAlias

import numpy as np

from hbfs.arrays import Floats

Bounds: TypeAlias = Literal["clip", "redraw"]


def clip(positions: Floats) -> Floats:
    """Each coordinate outside [0, 1] becomes the nearer bound. In place."""
    return positions.clip(0.0, 1.0, out=positions)


def redraw(positions: Floats, rng: np.random.Generator) -> Floats:
    """Each coordinate outside the bounds becomes uniform. In place."""
    inside = (positions >= 0) & (positions <= 1)
    # Exact, and quicker than np.where, whose branch a random condition defeats.
    positions *= inside
    positions += rng.random(positions.shape) * ~inside
    return positions
