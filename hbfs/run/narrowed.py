"""A scorer for subsets that are known beforehand, which spares preparing a wide table."""

from collections.abc import Sequence

import numpy as np

from hbfs.arrays import Floats, Masks
from hbfs.data.dataset import Dataset
from hbfs.scoring.folds import Fold
from hbfs.scoring.predictions import Predictions
from hbfs.scoring.scorer import make_scorer
from hbfs.spec.settings import Settings


class NarrowedScorer:
    """It takes masks of the whole dataset, with no feature that `masks` do not use."""

    def __init__(
        self,
        dataset: Dataset,
        folds: Sequence[Fold],
        settings: Settings,
        masks: Sequence[Masks] | Masks,
        jobs: int = 1,
    ) -> None:
        self.used = np.flatnonzero(np.any(masks, axis=0))
        if len(self.used) < dataset.X.shape[1]:
            dataset = dataset.take_features(self.used)
        self.scorer = make_scorer(dataset, folds, settings, jobs)

    def errors(self, masks: Masks) -> Floats:
        return self.scorer.errors(masks.take(self.used, axis=1))

    def score(self, mask: Masks) -> float:
        return self.scorer.score(mask[self.used])

    def score_of(self, mask: Masks, error: float) -> float:
        return self.scorer.score_of(mask[self.used], error)

    def predictions(self, mask: Masks) -> Predictions:
        return self.scorer.predictions(mask[self.used])
