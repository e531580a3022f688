"""From lists of neighbours to answers, where the kernel's own plain vote will not do."""

import numpy as np
from numpy.typing import NDArray

from hbfs.arrays import Floats
from hbfs.scoring.jit import compiled


@compiled
def tally(
    neighbours: NDArray[np.uint32],
    k: int,
    leave_out: bool,
    targets: Floats,
    weights: Floats,
    regression: bool,
    predictions: Floats,
    shares: Floats,
) -> None:
    """Each neighbour counts by its weight. Fills `predictions`, and `shares` if it has room.

    With `leave_out`, test row i is training row i, and each list has a spare neighbour. The row
    skips itself by number, since among its copies it need not come first, or be listed at all.
    """
    subsets, rows = predictions.shape
    votes, at = np.zeros(max(1, shares.shape[2])), 0
    for subset in range(subsets):
        for row in range(rows):
            total, place, winner, most = 0.0, at, 0.0, -1.0
            for _ in range(k):
                place += leave_out and neighbours[np.uintp(place)] == row
                other = neighbours[np.uintp(place)]
                place += 1
                total += weights[other]
                if regression:
                    winner += weights[other] * targets[other]
                else:
                    votes[np.uintp(targets[other])] += weights[other]
            at += k + leave_out
            for label in range(0 if regression else len(votes)):
                if votes[label] > most:
                    winner, most = label, votes[label]
                if len(shares):
                    shares[subset, row, label] = votes[label] / total
                votes[label] = 0
            predictions[subset, row] = winner / total if regression else winner
