"""Ridge or logistic regression on each column and its hinges, which let its line bend."""

import numpy as np

from hbfs.scoring.logistic.model import Logistic
from hbfs.scoring.ridge.model import Ridge
from hbfs.scoring.samples import Sample

KNOTS = 4
_BEND = 0.5  # a hinge's scale beside its column's, so that a bend is penalised more than a slope


def with_hinges(sample: Sample) -> Sample:
    """Knots are at the training rows' quantiles. Those at a column's ends, or repeated, are out."""
    ordered = np.sort(sample.train, axis=0)
    knots = ordered[np.arange(1, KNOTS + 1) * len(ordered) // (KNOTS + 1)].T
    useful = (np.diff(knots, axis=1, prepend=ordered[:1].T) > 0) & (knots < ordered[-1:].T)
    source, place = np.nonzero(np.column_stack([np.ones(len(knots), np.bool_), useful]))
    bent = place > 0
    knot = knots[source[bent], place[bent] - 1]
    # A hinge rises towards the nearer end, so that it says what its column does not.
    outwards = np.where(place[bent] > KNOTS / 2, _BEND, -_BEND)
    train, test = (table.take(source, axis=1) for table in (sample.train, sample.test))
    for table in (train, test):
        table[:, bent] = np.maximum((table[:, bent] - knot) * outwards, 0)
    return sample._replace(train=train, test=test, feature=sample.feature[source])


class AdditiveRegressor(Ridge):
    expand = staticmethod(with_hinges)


class AdditiveClassifier(Logistic):
    expand = staticmethod(with_hinges)
