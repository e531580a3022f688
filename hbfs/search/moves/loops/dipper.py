"""The dipper-throated birds' moves (P2 Eqs. 1–3). Each changes only the rows of its birds."""

from hbfs.arrays import Floats, Masks
from hbfs.scoring.jit import compiled_entry


@compiled_entry
def swim(birds: Masks, x: Floats, homes: Floats, c: float, u: Floats, moved: Floats) -> None:
    """Eq. 1, with C1 from `u[0]` and C2 from `u[1]`."""
    for i in range(len(x)):
        home = homes[i % len(homes)]
        for d in range(x.shape[1] if birds[i] else 0):
            gap = abs(u[1, i, d] * (2 * home[d]) - x[i, d])
            moved[i, d] = home[d] - (u[0, i, d] - 0.5) * (2 * c) * gap


@compiled_entry
def fly(
    birds: Masks,
    x: Floats,
    homes: Floats,
    best: Floats,
    weights: tuple[float, float, float],
    r: Floats,
    velocities: Floats,
    moved: Floats,
) -> None:
    """Eqs. 2 and 3."""
    C3, C4, C5 = weights
    for i in range(len(x)):
        home = homes[i % len(homes)]
        for d in range(x.shape[1] if birds[i] else 0):
            pull = C4 * (home[d] - x[i, d]) + C5 * (best[d] - x[i, d])
            velocities[i, d] = C3 * velocities[i, d] + r[i, d] * pull
            moved[i, d] = x[i, d] + velocities[i, d]
