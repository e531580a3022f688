"""What a scorer says of itself, without being built.

Costs are in nominal seconds: formulas, never a clock, so that results are the same on any machine.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np

from hbfs.arrays import Floats
from hbfs.data.dataset import Dataset
from hbfs.errors import HbfsError
from hbfs.scoring.folds import Fold
from hbfs.scoring.measures import SCORINGS
from hbfs.scoring.preprocess import MOST_LEVELS, feature_widths
from hbfs.scoring.targets import class_count
from hbfs.spec.settings import Settings

# Marks the revision on tables where levels beyond the commonest count; format 1 never let them.
MANY_LEVELS = " with many levels"
_KERNEL_RATE = 80e9  # pairs of rows times columns, a second
_ALGEBRA_RATE = 8e9  # multiplications a second
_CALL, _METRIC_CALL = 2e-6, 5e-4  # a fold's overhead, without and with a scikit-learn metric


@dataclass(frozen=True)
class Traits:
    revision: str  # changes whenever a result could
    compiled: bool  # scikit-learn has no part in it
    frees_gil: bool
    widths: Floats  # each feature's columns
    members: int  # models in scikit-learn's ensemble; 0 where compiled code predicts
    cost: Callable[[float, float, float], float]
    overhead: float = 0.0

    def seconds(self, train: float, test: float, width: float) -> float:
        """Of one subset on one fold."""
        return self.overhead + self.cost(train, test, width)


class BuiltIn(NamedTuple):
    classifier: str | None  # module:class under hbfs.scoring, imported when first used
    regressor: str | None
    revision: int  # raise it when the model's results change
    cost: Callable[[float, float, float], float]
    robust: bool = False  # see `samples`
    regressor_cost: Callable[[float, float, float], float] | None = None  # where it differs


def _kernel_cost(train: float, test: float, width: float) -> float:
    return test * (1e-7 + train * (width + 4) / _KERNEL_RATE)


def _sum_cost(train: float, test: float, width: float) -> float:
    return (test + 50) * (width + 10) / _ALGEBRA_RATE


def _solving_cost(train: float, test: float, width: float) -> float:
    rank = min(train, width)
    return _sum_cost(train, test, width) + rank * width * (rank + 50) / _ALGEBRA_RATE


def _newton_cost(train: float, test: float, width: float) -> float:
    return 5 * (train + 100) * (width * (min(width, 100) + 6) + 100) / _ALGEBRA_RATE


def _additive_cost(train: float, test: float, width: float) -> float:
    return _newton_cost(train, test, 4 * width)


def _tree_cost(train: float, test: float, width: float) -> float:
    return 5e-4 + 1e-7 * (train + test + 200) * (min(width, 512) + 10)


def _repeated_cost(times: int, cost: Callable[..., float], *fold: float) -> float:
    return times * cost(*fold)


def _estimator_cost(members: int, train: float, test: float, width: float) -> float:
    return members * (0.001 + 1e-7 * train * (width + 5))


_KNN, _RIDGE, _LOGISTIC = "knn.model:Knn", "ridge.model:Ridge", "logistic.model:Logistic"
_TREES, _ROBUST_KNN = "trees.model:Trees", "robust_knn.model:RobustKnn"
_ADDITIVE = "additive.model:AdditiveClassifier", "additive.model:AdditiveRegressor"
MODELS = {
    "knn": BuiltIn(_KNN, _KNN, 1, _kernel_cost),
    "linear": BuiltIn(
        _LOGISTIC, "ridge.model:LeastSquares", 1, _newton_cost, regressor_cost=_solving_cost
    ),
    "ridge": BuiltIn(_RIDGE, _RIDGE, 1, _solving_cost),
    "lda": BuiltIn("lda.model:Lda", None, 1, _solving_cost),
    "naive-bayes": BuiltIn("bayes.model:NaiveBayes", None, 1, _sum_cost),
    "logistic": BuiltIn(_LOGISTIC, None, 1, _newton_cost),
    "additive": BuiltIn(*_ADDITIVE, 2, _additive_cost, robust=True),
    "robust-linear": BuiltIn(_LOGISTIC, _RIDGE, 2, _newton_cost, robust=True),
    "robust-knn": BuiltIn(_ROBUST_KNN, _ROBUST_KNN, 2, _kernel_cost, robust=True),
    "trees": BuiltIn(_TREES, _TREES, 2, _tree_cost, robust=True),
}


def make_model(name: str, dataset: Dataset, folds: Sequence[Fold], settings: Settings) -> Any:
    built_in = MODELS[name]
    place = built_in.regressor if dataset.regression else built_in.classifier
    if place is None:
        raise HbfsError(f"{name} predicts classes, but the target is read as numbers.")
    return resolve_name(f"hbfs.scoring.{place}")(dataset, folds, settings, built_in.robust)


def built_in_model(dataset: Dataset, settings: Settings) -> str | None:
    """The compiled model that predicts, if any. A scorer that is no metric needs a real one."""
    name = settings.estimator
    if not isinstance(name, str) or name not in MODELS:
        return None
    if is_measure(settings.scoring):
        return name
    from hbfs.scoring.estimator.replay import is_metric

    return name if is_metric(settings.scoring) else None


def is_measure(scoring: object) -> bool:
    return isinstance(scoring, str) and scoring in SCORINGS


def scorer_traits(dataset: Dataset, settings: Settings) -> Traits:
    name, widths = built_in_model(dataset, settings), feature_widths(dataset, settings.max_levels)
    counts = (len(np.unique(dataset.X[:, feature])) for feature in dataset.categorical)
    levels = MANY_LEVELS if any(count > MOST_LEVELS for count in counts) else ""
    if name:
        model = MODELS[name]
        revision = f"{name} {model.revision}{levels}"
        cost = (dataset.regression and model.regressor_cost) or model.cost
        if cost in (_newton_cost, _additive_cost) and (classes := class_count(dataset)) > 2:
            cost = partial(_repeated_cost, 2 * classes, cost)
        if is_measure(settings.scoring):
            return Traits(revision, True, True, widths, 0, cost, _CALL)
    from hbfs.scoring.estimator.building import estimator_of, libraries, members_of

    if name:
        return Traits(f"{revision}, {libraries()}", False, False, widths, 0, cost, _METRIC_CALL)
    estimator = estimator_of(settings, dataset.regression, settings.k)
    members = members_of(estimator)
    cost = partial(_estimator_cost, members)
    return Traits(libraries(estimator) + levels, False, False, widths, members, cost)
