"""Lets a scikit-learn scorer judge the predictions of several folds as one.

A scorer asks an estimator to predict `X`. A replay's `X` is a vector of row numbers, and it
answers from predictions already made. Pooled so, a class that one fold lacks does no harm.
"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.metrics import get_scorer
from sklearn.utils import ClassifierTags, RegressorTags, Tags
from sklearn.utils.metaestimators import available_if

from hbfs.arrays import Floats, Indices
from hbfs.errors import HbfsError
from hbfs.scoring.measures import Weights
from hbfs.scoring.metric import Answers, Rescore
from hbfs.scoring.targets import certain_answers


def _offered(method: str) -> Callable[[Any], Any]:
    return available_if(lambda replay: method in replay.methods)


class Replay(BaseEstimator):
    """`answers(method)` has a row for each row: a target's code, or a column for each class.

    Metrics refuse a column for a class that no scored row has, so only `present` ones show.
    """

    def __init__(
        self,
        answers: Callable[[str], Floats],
        methods: Sequence[str],
        classes: NDArray[Any] | None,
        present: Indices,
    ) -> None:
        self.answers, self.methods, self.classes = answers, methods, classes
        # Metrics expect the columns in the order of the sorted labels.
        self.present = present if classes is None else present[np.argsort(classes[present])]

    @property
    def classes_(self) -> NDArray[Any] | None:
        return None if self.classes is None else self.classes[self.present]

    def predict(self, rows: Indices) -> NDArray[Any]:
        values = self.answers("predict")[rows]
        return values if self.classes is None else self.classes[values.astype(np.intp)]

    @_offered("predict_proba")
    def predict_proba(self, rows: Indices) -> Floats:
        of_all_classes = self.answers("predict_proba")
        values = of_all_classes[rows][:, self.present]
        if len(self.present) == of_all_classes.shape[1]:
            return values
        values += np.finfo(float).eps
        return values / values.sum(axis=1, keepdims=True)

    @_offered("decision_function")
    def decision_function(self, rows: Indices) -> Floats:
        values = self.answers("decision_function")[rows][:, self.present]
        return values[:, 1] if values.shape[1] == 2 else values

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if self.classes is None:
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        else:
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        return tags


def fitted_answers(model: Any, X: Floats, method: str, classes: NDArray[Any] | None) -> Floats:
    """A fitted model's answers, in terms of all the classes although it may have met fewer."""
    if method == "predict":
        predicted = np.ravel(model.predict(X))
        return (predicted if classes is None else np.searchsorted(classes, predicted)).astype(float)
    assert classes is not None
    if len(model.classes_) == 1:
        return certain_answers(fitted_answers(model, X, "predict", classes), method, len(classes))
    values = getattr(model, method)(X)
    if values.ndim == 1:
        values = np.column_stack([-values, values])
    answers = np.full((len(X), len(classes)), 0.0 if method == "predict_proba" else values.min())
    answers[:, np.searchsorted(classes, model.classes_)] = values
    return answers


def is_metric(scoring: Any) -> bool:
    """Whether it only compares answers with targets, as all that make_scorer returns do."""
    return isinstance(get_scorer(scoring), type(get_scorer("accuracy")))


class ReplayedMetric:
    """`classes` are the labels that the scorer is shown, by code."""

    def __init__(self, scorer: Any, classes: NDArray[Any] | None, parties: str) -> None:
        self.scorer, self.classes, self.parties = scorer, classes, parties

    def rescore(
        self, truth: Floats, weights: Weights, answers: Answers, methods: Sequence[str]
    ) -> Rescore:
        codes = np.arange(0 if self.classes is None else len(self.classes))
        present = np.flatnonzero(np.isin(codes, truth))
        replay = Replay(answers, methods, self.classes, present if len(present) > 1 else codes)
        targets = labelled(truth, self.classes)

        def rescore(rows: Indices, answers: Indices) -> float:
            with explaining(self.parties):
                return float(self.scorer(replay, answers, targets[rows], **weighted(weights, rows)))

        return rescore


def labelled(targets: Floats, classes: NDArray[Any] | None) -> NDArray[Any]:
    return targets if classes is None else classes[targets.astype(np.intp)]


def weighted(weights: Weights, rows: Indices) -> dict[str, Floats]:
    return {} if weights is None else {"sample_weight": weights[rows]}


@contextmanager
def explaining(parties: str) -> Iterator[None]:
    """Thousands of fits would repeat each warning, and a failure should name its parties."""
    with warnings.catch_warnings(action="ignore"):
        try:
            yield
        except (MemoryError, HbfsError):
            raise
        except Exception as error:
            raise HbfsError(f"Cannot score {parties}: {error}") from error
