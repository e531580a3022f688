"""How subsets are ranked when error and size are two objectives."""

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.search.moves import loops


def crowded_order(points: Floats, rng: np.random.Generator) -> Indices:
    """Rows of (error, size) by their front, then the least crowded first; lots settle ties."""
    lots = rng.random(len(points))
    ranks, crowding = loops.pareto.rank_and_crowd(points, np.lexsort((lots, *points.T)))
    return np.lexsort((lots, -crowding, ranks))


def tournaments(members: int, count: int, rng: np.random.Generator) -> Indices:
    """The winners of `count` contests between random members of a population sorted best first."""
    return (np.minimum(*rng.random((2, count))) * members).astype(np.intp)


def gaps(points: Floats) -> Floats:
    """How far each row of (error, size) lies above the least error at its size or below."""
    errors, sizes = points[:, 0], points[:, 1].astype(np.intp)
    least = np.full(sizes.max() + 1, np.inf)
    np.minimum.at(least, sizes, errors)
    return errors - np.minimum.accumulate(least)[sizes]
