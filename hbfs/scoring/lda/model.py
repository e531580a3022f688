"""scikit-learn's LinearDiscriminantAnalysis: all classes share one covariance."""

import numpy as np

from hbfs.arrays import Floats, Masks
from hbfs.scoring.elementary import logs
from hbfs.scoring.foldwise import Foldwise, by_column, centre_of, class_centres
from hbfs.scoring.normal_equations import Equations
from hbfs.scoring.samples import Sample

_TOLERANCE = 1e-8  # the square of scikit-learn's, which is for singular values


class Lda(Foldwise):
    def learn(self, sample: Sample) -> Equations:
        train, test, feature, targets, weights, classes, _ = sample
        codes, shares = targets.astype(np.intp), weights / weights.sum()
        means, centre = class_centres(sample), centre_of(train, weights)
        within = by_column(train - means[codes]) * np.sqrt(shares)
        spread = np.sqrt(np.square(within).sum(axis=1))
        spread[spread == 0] = 1
        means, log_priors = (means - centre) / spread, logs(np.bincount(codes, shares))
        outputs = means, means / 2, log_priors
        if classes == 2:
            outputs = means[1:] - means[:1], (means[1:] + means[:1]) / 2, np.diff(log_priors)
        tables = within / spread[:, None], by_column((test - centre) / spread)
        return Equations.of(*tables, feature, *outputs)

    def scores(self, learnt: Equations, masks: Masks) -> Floats:
        return learnt.scores(masks, 0.0, _TOLERANCE)
