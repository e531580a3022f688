"""Fronts of (error, size / features): how near they come to the best one, and their median."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from hbfs.arrays import Floats, Indices
from hbfs.run.front import front_sizes
from hbfs.spec.protocol import LOO, Protocol

Front = Sequence[tuple[Any, ...]]  # each point starts with its size and its error


def with_fronts(runs: pd.DataFrame) -> pd.DataFrame:
    """With three more columns, for the runs that have a front.

    `reference_front` is the non-dominated part of all fronts on the run's objective, which is the
    true front where `front_proven`. `igd` is the mean distance from its points to the run's front.
    """
    fronts = [front if isinstance(front, list) else [] for front in runs["front"]]
    rivals: dict[str, list[Front]] = {}
    for objective, front in zip(runs["objective"], fronts, strict=True):
        rivals.setdefault(objective, []).extend([front] if front else [])
    # A front that met no other would be its own reference.
    best = {objective: merged(found) for objective, found in rivals.items() if len(found) > 1}
    references = [best.get(objective) for objective in runs["objective"]]
    distances = [
        igd(front, reference, features) if front and reference else math.nan
        for front, reference, features in zip(fronts, references, runs["n_features"], strict=True)
    ]
    proofs = runs["objective"][runs["proves_optimum"] & (runs["objectives"] == 2)]
    # On a single held-out row, some subset of any front is nearly always right.
    one_row = [name for name in runs["protocol"].unique() if Protocol.named(name).outer == LOO]
    return runs.assign(
        reference_front=pd.Series(references, runs.index, object),
        front_proven=runs["objective"].isin(proofs),
        igd=distances,
        heldout_hypervolume=runs["heldout_hypervolume"].mask(runs["protocol"].isin(one_row)),
    )


def merged(fronts: Iterable[Front]) -> list[tuple[int, float]]:
    least: dict[int, float] = {}
    for front in fronts:
        for size, error, *_ in front:
            least[size] = min(error, least.get(size, math.inf))
    return [(size, least[size]) for size in front_sizes(least)]


def igd(front: Front, reference: Front, features: int) -> float:
    """The inverted generational distance (Coello Coello and Reyes Sierra 2004)."""
    found = [(point[0] / features, point[1]) for point in front]
    targets = [(point[0] / features, point[1]) for point in reference]
    return math.fsum(min(math.dist(a, b) for b in found) for a in targets) / len(targets)


def median_attainment(fronts: Sequence[Front]) -> tuple[Indices, Floats]:
    """For each size, the median error of the fronts' largest subsets of at most that size.

    Sizes that half of the fronts or more do not reach down to are left out.
    """
    sizes = np.unique([point[0] for front in fronts for point in front])
    errors = np.empty((len(fronts), len(sizes)))
    for row, front in enumerate(fronts):
        steps = np.array([(0, np.inf), *(point[:2] for point in front)])
        errors[row] = steps[steps[:, 0].searchsorted(sizes, "right") - 1, 1]
    median = np.median(errors, axis=0)
    return sizes[np.isfinite(median)], median[np.isfinite(median)]
