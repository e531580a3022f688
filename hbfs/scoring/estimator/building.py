"""The estimator that the settings name, and what can be told of it without fitting it."""

import sys
from typing import Any

import numpy as np
import sklearn
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from hbfs.arrays import Floats
from hbfs.data.dataset import Dataset
from hbfs.scoring.folds import Fold
from hbfs.scoring.measures import PREDICT, PROBABILITIES
from hbfs.scoring.traits import make_model
from hbfs.spec.estimators import OWN_MODELS, build_estimator
from hbfs.spec.settings import Settings


def estimator_of(settings: Settings, regression: bool, k: int) -> Any:
    name = settings.estimator if isinstance(settings.estimator, str) else ""
    if name in OWN_MODELS:
        return (OwnRegressor if regression else OwnClassifier)(settings)
    estimator = build_estimator(settings.estimator, regression, k)
    if name.partition("(")[0] == "knn" and settings.distance == "manhattan":
        estimator.set_params(metric="manhattan")
    # An object is the user's own, as is a class weight in the brackets.
    wanted = settings.class_weight == "balanced" and name and "class_weight" not in name
    if wanted and "class_weight" in estimator.get_params():
        estimator.set_params(class_weight="balanced")
    return estimator


class _Own(BaseEstimator):
    """A model that only hbfs has, for a scorer that must be handed an estimator."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def fit(self, X: Floats, y: Any, sample_weight: Floats | None = None) -> "_Own":
        self.X_, self.y_, self.weights_, self.classes_ = X, y, sample_weight, np.unique(y)
        return self

    def _answers(self, X: Floats, method: str) -> Floats:
        known, columns = self.X_.shape
        rows = np.arange(known + len(X))
        padded = np.minimum(rows, known - 1)  # the new rows' targets are never read
        dataset = Dataset(
            "rows",
            np.vstack([self.X_, X]),
            self.y_[padded],
            [""] * columns,
            regression=isinstance(self, RegressorMixin),
            weights=None if self.weights_ is None else self.weights_[padded],
        )
        folds = [Fold(rows[:known], rows[known:])]
        model = make_model(self.settings.estimator, dataset, folds, self.settings)
        return model.answers(np.ones((1, columns), np.bool_), method)[0]


class OwnRegressor(RegressorMixin, _Own):
    def predict(self, X: Floats) -> Floats:
        return self._answers(X, PREDICT)


class OwnClassifier(ClassifierMixin, _Own):
    def predict(self, X: Floats) -> Any:
        return self.classes_[self._answers(X, PREDICT).astype(np.intp)]

    def predict_proba(self, X: Floats) -> Floats:
        return self._answers(X, PROBABILITIES)


def members_of(estimator: Any) -> int:
    parameters = {name.rpartition("__")[2]: value for name, value in estimator.get_params().items()}
    # Boosting and neural networks, which have a learning rate, tend to use all their iterations.
    rounds = parameters.get("max_iter") if "learning_rate" in parameters else None
    count = parameters.get("n_estimators") or rounds or 0
    return max(4, min(count, 1000))


def libraries(estimator: Any = None) -> str:
    """scikit-learn's version, and that of each other library that has a part in the estimator."""
    parts = [] if estimator is None else [estimator, *estimator.get_params().values()]
    packages = {type(part).__module__.partition(".")[0] for part in parts if hasattr(part, "fit")}
    others = [
        f"{name} {sys.modules[name].__version__}"
        for name in sorted(packages - {"sklearn", "hbfs"})
        if hasattr(sys.modules.get(name), "__version__")
    ]
    return ", ".join([f"scikit-learn {sklearn.__version__}", *others])
