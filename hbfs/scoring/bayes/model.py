"""scikit-learn's GaussianNB."""

from typing import NamedTuple

import numpy as np

from hbfs.arrays import Floats, Indices, Masks
from hbfs.scoring.algebra import choose, fill
from hbfs.scoring.elementary import log, logs
from hbfs.scoring.foldwise import Foldwise, by_column, centre_of, class_centres
from hbfs.scoring.jit import compiled
from hbfs.scoring.measures import PROBABILITIES
from hbfs.scoring.samples import Sample

_SMOOTHING = 1e-9  # of the subset's largest variance, added to every variance


class Moments(NamedTuple):
    test: Floats  # columns by rows
    feature: Indices
    means: Floats  # classes by columns
    variances: Floats
    overall: Floats  # each column's variance over all classes
    log_priors: Floats


class NaiveBayes(Foldwise):
    class_methods = (PROBABILITIES,)

    def learn(self, sample: Sample) -> Moments:
        train, test, feature, targets, weights, *_ = sample
        codes, means = targets.astype(np.intp), class_centres(sample)
        variances = class_centres(sample._replace(train=np.square(train - means[codes])))
        overall = np.square(train - centre_of(train, np.ones(len(train)))).mean(axis=0)
        log_priors = logs(np.bincount(codes, weights) / weights.sum())
        return Moments(by_column(test), feature, means, variances, overall, log_priors)

    def scores(self, learnt: Moments, masks: Masks) -> Floats:
        scores = np.empty((len(masks), len(learnt.means), learnt.test.shape[1]))
        _log_likelihoods(*learnt, masks, scores)
        return scores[:, 1:] - scores[:, :1] if len(learnt.means) == 2 else scores


@compiled
def _log_likelihoods(
    test: Floats,
    feature: Indices,
    means: Floats,
    variances: Floats,
    overall: Floats,
    log_priors: Floats,
    masks: Masks,
    scores: Floats,
) -> None:
    rows, chosen = test.shape[1], np.empty(len(feature), np.intp)
    for subset in range(len(masks)):
        size, largest, out = choose(masks[subset], feature, chosen), 0.0, scores[subset]
        for i in range(size):
            largest = max(largest, overall[chosen[i]])
        for label in range(len(means)):
            fill(out, label, 0, rows)
            constant = log_priors[label]
            for i in range(size):
                column = np.uintp(chosen[i])
                # A constant column adds the same to each class, and would drown the others.
                if overall[column] > 0:
                    variance = variances[label, column] + _SMOOTHING * largest
                    constant -= 0.5 * log(variance)
                    mean, weight = means[label, column], 0.5 / variance
                    for row in range(rows):
                        gap = test[column, row] - mean
                        out[label, row] -= gap * gap * weight
            for row in range(rows):
                out[label, row] += constant
