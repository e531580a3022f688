"""Scores subsets where the estimator or the scorer is scikit-learn's."""

import math
from collections.abc import Callable, Sequence
from copy import copy
from functools import cached_property, partial

import numpy as np
from joblib import Parallel, delayed, parallel_config
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.metrics import get_scorer

from hbfs.arrays import Floats, Masks
from hbfs.data.dataset import Dataset
from hbfs.errors import HbfsError
from hbfs.scoring.compiled import UNSCORABLE_ERROR, Model, checked_masks
from hbfs.scoring.estimator.building import estimator_of
from hbfs.scoring.estimator.callable_scorer import CallablePredictions, callable_rescore
from hbfs.scoring.estimator.fitting import Fitted, Fitter, user_classes
from hbfs.scoring.estimator.replay import ReplayedMetric, explaining, is_metric
from hbfs.scoring.folds import Fold, LeaveOneOut
from hbfs.scoring.metric import Answers
from hbfs.scoring.predictions import Predictions
from hbfs.scoring.targets import Targets
from hbfs.spec.description import describe
from hbfs.spec.settings import Settings


class EstimatorScorer:
    """A metric is pooled over the folds, as a measure is; any other callable is averaged."""

    def __init__(
        self,
        dataset: Dataset,
        folds: Sequence[Fold],
        settings: Settings,
        model: Model | None,
        jobs: int,
    ) -> None:
        self.targets, self.model, self.jobs = Targets.of(dataset, folds), model, jobs
        self.features, self.pooled = dataset.X.shape[1], is_metric(settings.scoring)
        if model:
            learner, self.methods = settings.estimator, model.methods
        else:
            sized = [folds[0]] if isinstance(folds, LeaveOneOut) else folds
            k = min(settings.k, *(len(fold.train) for fold in sized))
            estimator = estimator_of(settings, dataset.regression, k)
            self.fitter = Fitter(dataset, folds, settings, estimator)
            learner, self.methods = type(estimator).__name__, self.fitter.methods
        classes = user_classes(dataset)
        if classes is not None and isinstance(settings.scoring, str):
            # Named scorers take class 1 as positive.
            classes = np.arange(len(classes))[:: 1 if self.targets.positive else -1]
        parties = f"{learner} by {describe(settings.scoring)} on {dataset.name}"
        self.metric = ReplayedMetric(get_scorer(settings.scoring), classes, parties)
        self._rows = np.arange(len(self.targets.truth))
        self._scores: dict[bytes, float] = {}

    def errors(self, masks: Masks) -> Floats:
        to_error = self._to_error
        if self.jobs != 1 and not self.model:
            self._score_in_parallel(masks)
        scores = [self.score(mask) for mask in masks]
        return np.array([to_error(s) if math.isfinite(s) else UNSCORABLE_ERROR for s in scores])

    def score(self, mask: Masks) -> float:
        """NaN for a subset that defeats an estimator that works on others, as a constant can."""
        key = _key(mask)
        if key not in self._scores:
            try:
                self._scores[key] = self._score(mask)
            except HbfsError:
                if not self._scores:
                    if mask.all():
                        raise
                    self.score(np.ones_like(mask))
                self._scores[key] = math.nan
        return self._scores[key]

    def score_of(self, mask: Masks, error: float) -> float:
        return self.score(mask)

    def predictions(self, mask: Masks) -> Predictions:
        fitted, answer = self._fit(mask)
        with explaining(self.metric.parties):
            answers = {method: answer(method) for method in self.methods}
        if self.pooled:
            return Predictions(self.targets, answers, self.metric)
        return CallablePredictions(self.targets, answers, self.metric, fitted, self._featureless)

    def _score_in_parallel(self, masks: Masks) -> None:
        """A subset that fails is left for `score`, which knows what to make of that."""
        fresh = {key: mask for mask in masks if (key := _key(mask)) not in self._scores}
        if len(fresh) < 2:
            return
        worker = copy(self)
        worker._scores = {}
        with parallel_config("loky", inner_max_num_threads=1):
            scores = Parallel(self.jobs)(delayed(worker._attempt)(mask) for mask in fresh.values())
        self._scores |= {key: s for key, s in zip(fresh, scores, strict=True) if s is not None}

    def _attempt(self, mask: Masks) -> float | None:
        try:
            return self._score(mask)
        except HbfsError:
            return None

    def _score(self, mask: Masks) -> float:
        fitted, answer = self._fit(mask)
        if self.pooled:
            return self.targets.score(self.metric, answer, self.methods)
        return callable_rescore(self.metric, self.targets, fitted)(self._rows, self._rows)

    def _fit(self, mask: Masks) -> tuple[list[Fitted], Answers]:
        masks, model = checked_masks(mask[None], self.features), self.model
        if model:
            return [], lambda method: model.answers(masks, method)[0]
        with explaining(self.metric.parties):
            fitted = self.fitter.fit(masks[0])
        return fitted, partial(self.fitter.answers, fitted)

    @cached_property
    def _featureless(self) -> float:
        if self.pooled:
            return self.targets.featureless(self.metric, self.methods)
        first = np.arange(self.features) == 0
        fitted = self.fitter.fit(
            first, DummyClassifier() if self.targets.classes else DummyRegressor()
        )
        try:
            return callable_rescore(self.metric, self.targets, fitted)(self._rows, self._rows)
        except HbfsError:  # the callable looks inside the model, so it needs a real one
            others = np.random.default_rng(0).permutation(self._rows)
            return callable_rescore(self.metric, self.targets, self._fit(first)[0])(
                self._rows, others
            )

    @cached_property
    def _to_error(self) -> Callable[[float], float]:
        """Maps scores to errors that do not depend on the units of the target or the score."""
        useless, perfect = self._featureless, math.nan
        if self.pooled:
            perfect = self.targets.score(self.metric, self.targets.flawless, self.methods)
        if math.isclose(perfect, 1) and perfect > useless:
            return lambda score: 1 - score
        if perfect > useless:  # a negated loss: the share of the featureless loss that remains
            return lambda score: (perfect - score) / (perfect - useless)
        # No best score is known, so gains over the featureless one bring the error towards 0.
        everything = self.score(np.ones(self.features, dtype=np.bool_))
        useless, everything = np.nan_to_num([useless, everything]).tolist()
        unit = max(abs(useless), abs(everything - useless)) or 1.0
        return lambda score: (
            unit / (unit + score - useless) if score > useless else 1 + (useless - score) / unit
        )


def _key(mask: Masks) -> bytes:
    return np.packbits(mask).tobytes()
