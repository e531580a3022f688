"""Scores subsets with any scikit-learn estimator and scorer."""

import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.metrics import get_scorer
from sklearn.utils.multiclass import type_of_target

from hbfs.arrays import Floats, Indices, Masks
from hbfs.data.dataset import Dataset
from hbfs.errors import HbfsError
from hbfs.scoring.estimator.replay import Replay, certain_answers, constant_answers, fitted_answers
from hbfs.scoring.folds import Fold
from hbfs.scoring.judge import Judge
from hbfs.scoring.knn.scorer import KnnScorer
from hbfs.scoring.preprocess import Columns, prepare
from hbfs.spec.estimators import (
    build_estimator,
    checked_estimator,
    checked_scoring,
    describe,
    scores_regression,
)

_MetricScorer = type(get_scorer("accuracy"))  # what make_scorer returns
_UNSCORABLE_ERROR = 1e9  # a loss can be many times that of a useless model
_FOR_MANY_CLASSES = {"roc_auc": "roc_auc_ovr"} | {
    name: f"{name}_macro" for name in ("f1", "precision", "recall", "jaccard")
}


class EstimatorScorer:
    """A metric is pooled over the folds, as on the kernel; any other callable is averaged."""

    def __init__(
        self,
        dataset: Dataset,
        folds: Sequence[Fold],
        scaling: str,
        scoring: Any,
        k: int,
        estimator: Any,
    ) -> None:
        self.dataset, self.folds, self.scaling = dataset, folds, scaling
        self.scoring, estimator = checked_scoring(scoring), checked_estimator(estimator)
        if isinstance(self.scoring, str):
            _check_suits(self.scoring, dataset)
        self.scorer = get_scorer(self.scoring)
        self.pooled = isinstance(self.scorer, _MetricScorer)
        self.k = min(k, *(len(fold.train) for fold in folds))
        self.is_knn = estimator is None
        self.estimator = build_estimator(estimator, dataset.regression, self.k)
        self.truth = dataset.targets[np.concatenate([fold.test for fold in folds])]
        self.rows = np.arange(len(self.truth))
        self.classes = self.scored_classes = None
        if not dataset.regression:
            self.classes = _classes_to_fit(dataset)
            by_name = isinstance(self.scoring, str)
            self.scored_classes = numbered_classes(dataset) if by_name else self.classes
        self.class_count = 0 if self.classes is None else len(self.classes)
        self._scores: dict[bytes, float] = {}
        self._to_error = self._error_scale()

    def errors(self, masks: Masks) -> Floats:
        scores = [self.score(mask) for mask in masks]
        return np.array(
            [self._to_error(s) if math.isfinite(s) else _UNSCORABLE_ERROR for s in scores]
        )

    def score(self, mask: Masks) -> float:
        """NaN for a subset that defeats an estimator that works on others, as a constant can."""
        key = np.packbits(mask).tobytes()
        if key not in self._scores:
            try:
                self._scores[key] = self.judge([mask] * len(self.folds))(self.rows, self.rows)
            except HbfsError:
                if not self._scores:
                    if mask.all():
                        raise
                    self.score(np.ones_like(mask))
                self._scores[key] = math.nan
        return self._scores[key]

    def judge(self, masks: Sequence[Masks]) -> Judge:
        """Fits a subset for each fold once, so that any choice of rows can then be scored."""
        models = cache(partial(self._fit, masks, self.estimator))
        if not self.pooled:
            return partial(self._average, models)

        def answers(method: str) -> Floats:
            if self.is_knn and method == "predict":
                pairs = zip(self._kernels, masks, strict=True)
                return np.concatenate([kernel.predict(mask[None])[0] for kernel, mask in pairs])
            return np.concatenate(
                [fitted_answers(model, test, method, self.classes) for model, test in models()]
            )

        return self._replaying(answers)

    def featureless_score(self) -> float:
        """Of always predicting the majority class, or the mean."""
        if self.pooled:
            answers = partial(constant_answers, self.truth, classes=self.class_count)
            return self._replaying(answers)(self.rows, self.rows)
        first = [np.arange(self.dataset.X.shape[1]) == 0] * len(self.folds)
        dummy = DummyRegressor() if self.dataset.regression else DummyClassifier()
        try:
            return self._average(partial(self._fit, first, dummy), self.rows, self.rows)
        except HbfsError:  # the callable looks inside the model, so it needs a real one
            others = np.random.default_rng(0).permutation(self.rows)
            return self.judge(first)(self.rows, others)

    def _error_scale(self) -> Callable[[float], float]:
        """Maps scores to errors that do not depend on the units of the target or the score."""
        useless = self.featureless_score()
        perfect = math.nan
        if self.pooled:
            answers = partial(certain_answers, self.truth, classes=self.class_count)
            perfect = self._replaying(answers)(self.rows, self.rows)
        if math.isclose(perfect, 1) and perfect > useless:
            return lambda score: 1 - score
        if perfect > useless:  # a negated loss: the share of the featureless loss that remains
            return lambda score: (perfect - score) / (perfect - useless)
        # No best score is known, so gains over the featureless one bring the error towards 0.
        everything = self.score(np.ones(self.dataset.X.shape[1], dtype=np.bool_))
        useless, everything = np.nan_to_num([useless, everything]).tolist()
        unit = max(abs(useless), abs(everything - useless)) or 1.0
        return lambda score: (
            unit / (unit + score - useless) if score > useless else 1 + (useless - score) / unit
        )

    def _replaying(self, answers: Callable[[str], Floats]) -> Judge:
        @cache
        def table(method: str) -> Floats:
            flawless = certain_answers(self.truth, method, self.class_count)
            return np.concatenate([answers(method), flawless])

        present = np.flatnonzero(np.isin(np.arange(self.class_count), self.truth))
        present = present if len(present) > 1 else np.arange(self.class_count)
        replay = Replay(table, self.estimator, self.scored_classes, present)
        targets = _labelled(self.truth, self.scored_classes)

        def judge(rows: Indices, answers: Indices) -> float:
            with self._explaining():
                return float(self.scorer(replay, answers, targets[rows]))

        return judge

    def _average(
        self, models: Callable[[], list[tuple[Any, Floats]]], rows: Indices, answers: Indices
    ) -> float:
        """A callable gets the real model and columns, so it has no flawless predictions."""
        answers = answers % len(self.rows)
        scores, weights, start = [], [], 0
        with self._explaining():
            for model, test in models():
                here = (start <= answers) & (answers < start + len(test))
                if here.any():
                    targets = _labelled(self.truth[rows[here]], self.classes)
                    scores.append(float(self.scorer(model, test[answers[here] - start], targets)))
                    weights.append(here.sum())
                start += len(test)
        return float(np.average(scores, weights=weights))

    def _fit(self, masks: Sequence[Masks], estimator: Any) -> list[tuple[Any, Floats]]:
        """For each fold, a model and its test rows."""
        fitted = []
        for fold, columns, mask in zip(self.folds, self._columns, masks, strict=True):
            chosen, targets = mask[columns.feature], self.dataset.targets[fold.train]
            # Many classifiers refuse a single class, which a fold of a tiny table can leave.
            lone = self.classes is not None and targets.min() == targets.max()
            model = DummyClassifier() if lone else clone(estimator)
            model.fit(columns.train[:, chosen], _labelled(targets, self.classes))
            fitted.append((model, columns.test[:, chosen]))
        return fitted

    @cached_property
    def _columns(self) -> list[Columns]:
        return [prepare(self.dataset, fold, self.scaling) for fold in self.folds]

    @cached_property
    def _kernels(self) -> list[KnnScorer]:
        measure = "r2" if self.dataset.regression else "accuracy"
        return [KnnScorer(self.dataset, [f], self.scaling, measure, self.k) for f in self.folds]

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        """Thousands of fits would repeat each warning, and a failure should name its parties."""
        with warnings.catch_warnings(action="ignore"):
            try:
                yield
            except MemoryError:
                raise
            except Exception as error:
                learner = type(self.estimator).__name__
                raise HbfsError(
                    f"Cannot score {learner} by {describe(self.scoring)} on "
                    f"{self.dataset.name}: {error}"
                ) from error


def _check_suits(scoring: str, dataset: Dataset) -> None:
    """A loss on the codes of classes would give a number, but one that means nothing."""
    if scores_regression(scoring) != dataset.regression:
        task = "a regression" if dataset.regression else "a classification"
        raise HbfsError(f"{scoring} cannot score {dataset.name}, which is {task}.")
    if scoring in _FOR_MANY_CLASSES and (classes := int(dataset.targets.max()) + 1) > 2:
        raise HbfsError(
            f"{scoring} scores two classes, but {dataset.name} has {classes}. "
            f"Use {_FOR_MANY_CLASSES[scoring]}."
        )


def _classes_to_fit(dataset: Dataset) -> NDArray[Any]:
    """The user's own labels, which a class weight or a scorer may name, or else their codes."""
    labels = np.array(np.unique(dataset.y).tolist())
    with warnings.catch_warnings(action="ignore"):  # distinct labels look like a regression
        usable = type_of_target(labels) in ("binary", "multiclass")
    return labels if usable else np.arange(len(labels))


def numbered_classes(dataset: Dataset) -> Indices:
    """Named scorers take class 1 as positive: of two, the one labelled 1, or else the rarer."""
    labels, counts = np.unique(dataset.y, return_counts=True)
    numbers = np.arange(len(labels))
    if len(labels) != 2:
        return numbers
    ones = [label in (1, "1") for label in labels.tolist()]
    first_is_positive = ones[0] if any(ones) else counts[0] < counts[1]
    return numbers[::-1] if first_is_positive else numbers


def _labelled(targets: Floats, classes: NDArray[Any] | None) -> NDArray[Any]:
    return targets if classes is None else classes[targets.astype(np.intp)]
