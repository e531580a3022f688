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
            total, winner, most = 0.0, 0.0, -1.0
            for place in range(at, at + k):
                other = neighbours[np.uintp(place)]
                total += weights[other]
                if regression:
                    winner += weights[other] * targets[other]
                else:
                    votes[np.uintp(targets[other])] += weights[other]
            at += k
            for label in range(0 if regression else len(votes)):
                if votes[label] > most:
                    winner, most = label, votes[label]
                if len(shares):
                    shares[subset, row, label] = votes[label] / total
                votes[label] = 0
            predictions[subset, row] = winner / total if regression else winner
