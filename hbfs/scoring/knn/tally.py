"""From lists of neighbours to answers, where the scan's own plain vote will not do."""

import numpy as np

from hbfs.arrays import Floats
from hbfs.scoring.jit import compiled
from hbfs.scoring.knn.keys import Rows


@compiled
def tally(
    neighbours: Rows,
    k: int,
    targets: Floats,
    weights: Floats,
    regression: bool,
    predictions: Floats,
    shares: Floats,
) -> None:
    """Each neighbour counts by its weight. Fills `predictions`, and `shares` if it has room."""
    subsets, rows = predictions.shape
    votes, at = np.zeros(max(1, shares.shape[2])), 0
    for subset in range(subsets):
        for row in range(rows):
            total, winner, most = 0.0, 0.0, 0.0
            for place in range(at, at + k):
                other = neighbours[np.uintp(place)]
                target, weight = targets[other], weights[other]
                total += weight
                if regression:
                    winner += weight * target
                    continue
                count = votes[np.uintp(target)] = votes[np.uintp(target)] + weight
                leads = (count > most) | ((count == most) & (target < winner))
                winner, most = target if leads else winner, max(most, count)
            for label in range(len(votes) if len(shares) and not regression else 0):
                shares[subset, row, label] = votes[label] / total
            for place in range(at, at if regression else at + k):
                votes[np.uintp(targets[neighbours[np.uintp(place)]])] = 0
            predictions[subset, row], at = winner / total if regression else winner, at + k
