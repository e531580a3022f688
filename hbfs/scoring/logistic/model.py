"""scikit-learn's LogisticRegression with C = 1, fitted until it has converged."""

import numpy as np

from hbfs.arrays import Floats, Masks
from hbfs.scoring.elementary import logs
from hbfs.scoring.foldwise import Foldwise, centre_of
from hbfs.scoring.logistic.newton import Problem, fitted_scores
from hbfs.scoring.samples import Sample


class Logistic(Foldwise):
    def learn(self, sample: Sample) -> Problem:
        train, test, feature, targets, weights, classes, _ = sample
        centre = centre_of(train, weights)
        log_sizes = logs(np.bincount(targets.astype(np.intp), weights))
        intercepts = np.diff(log_sizes) if classes == 2 else log_sizes - log_sizes.mean()
        tables = _with_ones(train - centre), _with_ones(test - centre)
        return Problem(*tables, feature, sample.outputs, np.array([weights]), intercepts)

    def scores(self, learnt: Problem, masks: Masks) -> Floats:
        return fitted_scores(learnt, masks)


def _with_ones(table: Floats) -> Floats:
    """A row of ones, then a row for each column."""
    result = np.ones((table.shape[1] + 1, len(table)))
    result[1:] = table.T
    return result
