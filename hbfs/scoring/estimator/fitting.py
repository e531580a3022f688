"""Fits a scikit-learn estimator to each fold of a subset."""

import warnings
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.metrics import accuracy_score
from sklearn.pipeline import Pipeline
from sklearn.utils.multiclass import type_of_target

from hbfs.arrays import Floats, Indices, Masks
from hbfs.data.dataset import Dataset
from hbfs.scoring.estimator.frames import as_frame, forget_columns
from hbfs.scoring.estimator.replay import fitted_answers, labelled
from hbfs.scoring.folds import Fold, LeaveOneOut
from hbfs.scoring.measures import DECISIONS, PREDICT, PROBABILITIES
from hbfs.scoring.samples import fold_columns
from hbfs.spec.settings import Settings


class Fitted(NamedTuple):
    model: Any
    test: Any  # the fold's test rows, as the model takes them


class Fitter:
    def __init__(
        self, dataset: Dataset, folds: Sequence[Fold], settings: Settings, estimator: Any
    ) -> None:
        self.dataset, self.folds, self.estimator = dataset, folds, estimator
        self.columns = list(fold_columns(dataset, folds, settings))
        self.classes = user_classes(dataset)
        scores = () if dataset.regression else (PROBABILITIES, DECISIONS)
        self.methods = (PREDICT, *(method for method in scores if hasattr(estimator, method)))

    def fit(self, mask: Masks, estimator: Any = None) -> list[Fitted]:
        estimator = self.estimator if estimator is None else estimator
        return [self._fit(estimator, mask, *table) for table in self._tables(mask)]

    def answers(self, fitted: Sequence[Fitted], method: str) -> Floats:
        return np.concatenate([fitted_answers(*each, method, self.classes) for each in fitted])

    def _fit(
        self, estimator: Any, mask: Masks, fold: Fold, train: Floats, test: Floats, feature: Indices
    ) -> Fitted:
        """Estimators do not declare that they need named columns or classes 0 … n − 1.

        So one that refuses an array of columns and the user's labels is offered those in turn.
        """
        targets = self.dataset.targets[fold.train]
        # Many classifiers refuse a single class, which a fold of a tiny table can leave.
        if self.classes is not None and targets.min() == targets.max():
            estimator = DummyClassifier()
        y, weights, failures = labelled(targets, self.classes), self.dataset.weights, {}
        given = {} if weights is None else {_weight_keyword(estimator): weights[fold.train]}
        for coded, named in product([False, True], repeat=2):
            if coded and (self.classes is None or _names_classes(estimator)):
                break
            model, tables = clone(estimator), (train, test)
            if named:
                tables = as_frame(self.dataset, fold, tables, feature)
                forget_columns(model, set(np.array(self.dataset.feature_names)[~mask].tolist()))
            try:
                model = _Coded(model) if coded else model
                model.fit(tables[0], y, **given)
                return Fitted(model, tables[1])
            except (AttributeError, LookupError, TypeError, ValueError) as error:
                failures[str(error)] = error
        first, *others = failures.values()
        if others:
            raise ValueError(f"{first}\nWith named columns or numbered classes: {others[-1]}")
        raise first

    def _tables(self, mask: Masks) -> Iterator[tuple[Fold, Floats, Floats, Indices]]:
        if isinstance(self.folds, LeaveOneOut):
            ((_, (table, _, feature)),) = self.columns
            table, feature = table[:, mask[feature]], feature[mask[feature]]
            for turn, fold in enumerate(self.folds):
                yield fold, np.delete(table, turn, axis=0), table[[turn]], feature
            return
        for fold, (rows, (train, test, feature)) in zip(self.folds, self.columns, strict=True):
            chosen = mask[feature]
            yield Fold(rows, fold.test), train[:, chosen], test[:, chosen], feature[chosen]


class _Coded:
    """A classifier that is fitted on its classes' numbers, as XGBoost's must be."""

    def __init__(self, model: Any) -> None:
        self.model = model

    def fit(self, X: Any, y: NDArray[Any], **given: Any) -> None:
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.model.fit(X, codes, **given)

    def predict(self, X: Any) -> NDArray[Any]:
        return labelled(np.ravel(self.model.predict(X)), self.classes_)

    def score(self, X: Any, y: NDArray[Any], **given: Any) -> float:
        return float(accuracy_score(y, self.predict(X), **given))

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "model"), name)


def _weight_keyword(estimator: Any) -> str:
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        return f"{name}__{_weight_keyword(last)}"
    return "sample_weight"


def _names_classes(estimator: Any) -> bool:
    """Its weights would then go to other classes, if those were renumbered."""
    parameters = estimator.get_params().items()
    return any(name.endswith("class_weight") and isinstance(v, dict) for name, v in parameters)


def user_classes(dataset: Dataset) -> NDArray[Any] | None:
    """The user's own labels, which a class weight or a scorer may name, or else their codes."""
    if dataset.regression:
        return None
    labels = np.array(np.unique(dataset.y).tolist())
    with warnings.catch_warnings(action="ignore"):  # distinct labels look like a regression
        usable = type_of_target(labels) in ("binary", "multiclass")
    return labels if usable else np.arange(len(labels))
