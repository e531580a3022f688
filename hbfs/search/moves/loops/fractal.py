"""The three stages of stochastic fractal search.

Each stage is handed uniform `spares`, one for each coordinate, and overwrites them with its
proposals. A coordinate out of bounds keeps its spare, and so is redrawn, unless `clip` is set.
"""

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.scoring.jit import compiled


@compiled
def _bounded(value: float, spare: float, clip: bool) -> float:
    nearest = min(max(value, 0.0), 1.0)
    return nearest if clip | (nearest == value) else spare


@compiled
def diffuse(
    parents: Floats,
    best: Floats,
    spread: float,
    walks: Floats,
    walk_rate: float,
    z: Floats,
    clip: bool,
    spares: Floats,
) -> None:
    """Gaussian walks around the best, or around the parent. `z` has two columns more."""
    features = parents.shape[1]
    for i in range(len(parents)):
        around_best, z1, z2 = walks[i] < walk_rate, z[i, features], z[i, features + 1]
        for d in range(features):
            x, g = parents[i, d], best[d]
            centre = g + z1 * g - z2 * x if around_best else x
            value = centre + spread * abs(x - g) * z[i, d]
            spares[i, d] = _bounded(value, spares[i, d], clip)


@compiled
def update_coordinates(
    positions: Floats, order: Indices, partners: Indices, u: Floats, clip: bool, spares: Floats
) -> None:
    """The worse a point's rank, the more of its coordinates come from two others.

    A spare under the chance picks its coordinate, and divided by that chance is uniform again.
    """
    agents, features = positions.shape
    for rank, i in enumerate(order):
        j, k, chance = partners[0, i], partners[1, i], rank / agents
        for d in range(features):
            x, spare = positions[i, d], spares[i, d]
            value = positions[j, d] - u[i, d] * (positions[k, d] - x)
            spares[i, d] = _bounded(value, spare / chance, clip) if spare < chance else x


@compiled
def update_points(
    positions: Floats, best: Floats, movers: Indices, u: Floats, clip: bool, spares: Floats
) -> int:
    """Propose for `movers` in turn, and say how many did.

    It stops at the first that needs a point whose own proposal still awaits its fitness. Each
    batch is therefore exactly what one evaluation at a time would have given.
    """
    agents, features = positions.shape
    pending = np.zeros(agents, dtype=np.bool_)
    for turn, i in enumerate(movers):
        k = int(u[turn, 0] * agents)
        j = (k + 1 + int(u[turn, 1] * (agents - 1))) % agents
        from_best, step = u[turn, 2] < 0.5, u[turn, 3]
        if pending[k] or (pending[j] and not from_best):
            return turn
        for d in range(features):
            towards = best[d] - positions[k, d] if from_best else positions[k, d] - positions[j, d]
            value = positions[i, d] + step * towards
            spares[turn, d] = _bounded(value, spares[turn, d], clip)
        pending[i] = True
    return len(movers)
