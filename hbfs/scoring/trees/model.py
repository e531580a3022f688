"""The estimator `trees`: boosted trees, for classes or numbers."""

from typing import NamedTuple

import numpy as np

from hbfs.arrays import Floats, Indices, Masks
from hbfs.scoring.elementary import logs
from hbfs.scoring.foldwise import Foldwise, by_column
from hbfs.scoring.samples import Sample, by_weight
from hbfs.scoring.trees.boost import BINS, bin_columns, boost

RATE = 0.2
MOST_COLUMNS = 512  # of a wider subset, the trees get those that correlate best with the target
LEAST_CHANCE = 0.005
LEVEL_PRIOR = 5  # a level's mean target is shrunk as if it had this many more average rows


class _Learnt(NamedTuple):
    columns: Floats  # a row for each, of the training rows and then the test rows
    feature: Indices
    targets: Floats
    weights: Floats


class Trees(Foldwise):
    def learn(self, sample: Sample) -> _Learnt:
        targets, weights = sample.outputs, sample.weights
        centred = (targets - np.average(targets, axis=1, weights=weights, keepdims=True)) * weights
        columns, feature = _encoded(sample, centred)
        if len(columns) > MOST_COLUMNS:
            known = columns[:, : len(weights)]
            strength = sum(np.square((known * target).sum(axis=1)) for target in centred)
            order = np.argsort(-strength / (known.var(axis=1) + 1e-9), kind="stable")
            columns, feature = columns[order], feature[order]
        return _Learnt(columns, feature, targets, weights)

    def scores(self, learnt: _Learnt, masks: Masks) -> Floats:
        columns, feature, targets, weights = learnt
        # More rows bear more trees, before they fit the noise.
        rounds = int(np.clip(np.sqrt(weights.sum() ** 2 / np.square(weights).sum()) * 1.5, 20, 80))
        scores = np.empty((len(masks), len(targets), columns.shape[1] - len(weights)))
        typical = by_weight(weights, len(weights))  # so that a rare class gets bins of its own
        for place, mask in enumerate(masks):
            chosen = columns[np.flatnonzero(mask[feature])[:MOST_COLUMNS]]
            bins = bin_columns(chosen[:, typical], chosen)
            data = bins, np.zeros(len(bins), np.bool_), targets, weights
            fitted = boost(*data, probabilities=bool(self.classes), rate=RATE, rounds=rounds)
            scores[place] = fitted.predictions[0]
        if not self.classes:
            return scores
        odds = logs(scores + LEAST_CHANCE)
        return odds - logs(1 + LEAST_CHANCE - scores) if len(targets) == 1 else odds


def level_means(codes: Indices, levels: int, centred: Floats, weights: Floats) -> Floats:
    """By target and level. `centred` has each target less its mean, times the weights."""
    sums = np.array([np.bincount(codes, target, levels) for target in centred])
    return sums / (np.bincount(codes, weights, levels) + LEVEL_PRIOR)


def _encoded(sample: Sample, centred: Floats) -> tuple[Floats, Indices]:
    """Small trees cannot visit hundreds of levels, so those become their mean targets."""
    columns, known = by_column(np.vstack([sample.train, sample.test])), len(sample.train)
    widths = np.bincount(sample.feature)
    few = widths[sample.feature] <= BINS
    if few.all():
        return columns, sample.feature
    parts, features = [columns[few]], [sample.feature[few]]
    for feature in np.flatnonzero(widths > BINS):
        own = columns[sample.feature == feature]
        codes = np.where(own.max(axis=0) > 0, own.argmax(axis=0), len(own))
        parts.append(level_means(codes[:known], len(own) + 1, centred, sample.weights)[:, codes])
        features.append(np.full(len(centred), feature))
    return np.vstack(parts), np.concatenate(features)
