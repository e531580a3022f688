"""scikit-learn's LogisticRegression with C = 1, fitted until it has converged."""

from typing import NamedTuple

import numpy as np

from hbfs.arrays import Floats, Indices, Masks
from hbfs.scoring.elementary import logs
from hbfs.scoring.foldwise import Foldwise, centre_of
from hbfs.scoring.logistic import newton
from hbfs.scoring.samples import Sample


class Learnt(NamedTuple):
    train: Floats
    test: Floats
    feature: Indices
    truth: Floats
    weights: Floats
    intercepts: Floats


class Logistic(Foldwise):
    def learn(self, sample: Sample) -> Learnt:
        train, test, feature, targets, weights, classes, _ = sample
        centre = centre_of(train, weights)
        truth = (targets == np.arange(int(classes == 2), classes)[:, None]).astype(np.float64)
        log_sizes = logs(np.bincount(targets.astype(np.intp), weights))
        intercepts = np.diff(log_sizes) if classes == 2 else log_sizes - log_sizes.mean()
        tables = _with_ones(train - centre), _with_ones(test - centre)
        return Learnt(*tables, feature, truth, np.array([weights]), intercepts)

    def scores(self, learnt: Learnt, masks: Masks) -> Floats:
        scores = np.empty((len(masks), len(learnt.truth), learnt.test.shape[1]))
        newton.score(*learnt, masks, scores)
        return scores


def _with_ones(table: Floats) -> Floats:
    """A row of ones, then a row for each column."""
    result = np.ones((table.shape[1] + 1, len(table)))
    result[1:] = table.T
    return result
