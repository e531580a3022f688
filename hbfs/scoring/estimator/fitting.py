"""Fits a scikit-learn estimator to each fold of a subset."""

import warnings
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.utils.multiclass import type_of_target

from hbfs.arrays import Floats, Indices, Masks
from hbfs.data.dataset import Dataset
from hbfs.scoring.estimator.replay import fitted_answers, labelled, weighted
from hbfs.scoring.folds import Fold, LeaveOneOut
from hbfs.scoring.measures import DECISIONS, PREDICT, PROBABILITIES
from hbfs.scoring.preprocess import Columns, prepare, prepare_rows


class Fitted(NamedTuple):
    model: Any
    test: Any  # the fold's test rows, as the model takes them


class Fitter:
    def __init__(
        self, dataset: Dataset, folds: Sequence[Fold], scaling: str, estimator: Any
    ) -> None:
        self.dataset, self.folds, self.scaling, self.estimator = dataset, folds, scaling, estimator
        self.classes = user_classes(dataset)
        scores = () if dataset.regression else (PROBABILITIES, DECISIONS)
        self.methods = (PREDICT, *(method for method in scores if hasattr(estimator, method)))

    def fit(self, mask: Masks, estimator: Any = None) -> list[Fitted]:
        fitted = []
        for rows, train, test in self._tables(mask):
            targets = self.dataset.targets[rows]
            model = clone(self.estimator if estimator is None else estimator)
            # Many classifiers refuse a single class, which a fold of a tiny table can leave.
            if self.classes is not None and targets.min() == targets.max():
                model = DummyClassifier()
            model.fit(
                train, labelled(targets, self.classes), **weighted(self.dataset.weights, rows)
            )
            fitted.append(Fitted(model, test))
        return fitted

    def answers(self, fitted: Sequence[Fitted], method: str) -> Floats:
        return np.concatenate([fitted_answers(*each, method, self.classes) for each in fitted])

    def _tables(self, mask: Masks) -> Iterator[tuple[Indices, Floats, Floats]]:
        if isinstance(self.folds, LeaveOneOut):
            (columns,) = self._columns
            table = columns.train[:, mask[columns.feature]]
            for turn, fold in enumerate(self.folds):
                yield fold.train, np.delete(table, turn, axis=0), table[[turn]]
            return
        for fold, (train, test, feature) in zip(self.folds, self._columns, strict=True):
            yield fold.train, train[:, mask[feature]], test[:, mask[feature]]

    @cached_property
    def _columns(self) -> list[Columns]:
        if isinstance(self.folds, LeaveOneOut):
            return [prepare_rows(self.dataset, self.folds.rows, self.scaling)]
        return [prepare(self.dataset, fold, self.scaling) for fold in self.folds]


def user_classes(dataset: Dataset) -> NDArray[Any] | None:
    """The user's own labels, which a class weight or a scorer may name, or else their codes."""
    if dataset.regression:
        return None
    labels = np.array(np.unique(dataset.y).tolist())
    with warnings.catch_warnings(action="ignore"):  # distinct labels look like a regression
        usable = type_of_target(labels) in ("binary", "multiclass")
    return labels if usable else np.arange(len(labels))
