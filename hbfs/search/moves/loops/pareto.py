"""NSGA-II's ranks and crowding distances, for two objectives."""

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.scoring.jit import compiled


@compiled
def rank_and_crowd(points: Floats, order: Indices) -> tuple[Indices, Floats]:
    """Each point's front, counted from 0, and its crowding distance there.

    `order` sorts the points by one objective and then the other, so a point is dominated by a
    front just when that front's latest member dominates it.
    """
    count = len(points)
    ranks, crowding = np.empty(count, np.intp), np.full(count, np.inf)
    first, latest = np.full(count, -1), np.full(count, -1)  # of each front
    before, after = np.full(count, -1), np.full(count, -1)  # each point's neighbours in its front
    for i in order:
        rank = 0
        while latest[rank] >= 0 and _dominates(points[latest[rank]], points[i]):
            rank += 1
        if latest[rank] < 0:
            first[rank] = i
        else:
            before[i], after[latest[rank]] = latest[rank], i
        ranks[i], latest[rank] = rank, i
    for i in range(count):
        if before[i] >= 0 and after[i] >= 0:
            crowding[i] = 0
            for m in range(2):
                span = points[latest[ranks[i]], m] - points[first[ranks[i]], m]
                crowding[i] += (points[after[i], m] - points[before[i], m]) / (span or 1.0)
    return ranks, crowding


@compiled
def _dominates(a: Floats, b: Floats) -> bool:
    return a[0] <= b[0] and a[1] <= b[1] and (a[0] < b[0] or a[1] < b[1])
