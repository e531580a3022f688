"""How to select: the user's options, checked and resolved against a dataset."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from hbfs.arrays import Masks
from hbfs.data.dataset import Dataset
from hbfs.errors import HbfsError
from hbfs.names import match_name
from hbfs.scoring.measures import MEASURES
from hbfs.scoring.model import Model
from hbfs.scoring.preprocess import SCALINGS
from hbfs.search.registry import Algorithm, resolve_algorithms
from hbfs.spec.estimators import checked_estimator, checked_scoring, describe


@dataclass(frozen=True)
class Method:
    algorithm: Algorithm
    model: Model
    keep: Masks  # the features that are in every subset
    max_features: int  # kept ones included
    alpha: float
    agents: int
    max_evaluations: int | None  # of each search; None suits it to the table and the model
    time_limit: float | None  # seconds, for all searches together
    seed: int

    @property
    def on_kernel(self) -> bool:
        """Whether scikit-learn has no part in scoring."""
        scoring = self.model.scoring
        return self.model.estimator is None and isinstance(scoring, str) and scoring in MEASURES

    @property
    def learner(self) -> str:
        estimator = self.model.estimator
        return f"{self.model.k}-NN" if estimator is None else describe(estimator)


def choose_method(
    dataset: Dataset,
    *,
    algorithm: Any = "auto",
    estimator: Any = None,
    scoring: Any = None,
    max_features: int | None = None,
    keep: str | Sequence[str] = (),
    k: int = 5,
    scaling: str | None = None,
    alpha: float = 0.99,
    agents: int = 30,
    max_evaluations: int | None = None,
    time_limit: float | None = None,
    seed: int = 0,
) -> Method:
    algorithms = resolve_algorithms(algorithm)
    if len(algorithms) > 1:
        labels = ", ".join(each.label for each in algorithms)
        raise HbfsError(f"A selection takes one algorithm, not {labels}; `hbfs run` compares them.")
    overrides = dict(algorithms[0].overrides)
    k, alpha = overrides.get("k", k), overrides.get("alpha", alpha)
    _check_numbers(k, agents, max_features, max_evaluations, alpha, time_limit)
    if not dataset.regression and dataset.targets.max() == 0:
        raise HbfsError("The target has only one class, so there is nothing to predict.")

    features = dataset.X.shape[1]
    kept = np.zeros(features, dtype=np.bool_)
    for name in [keep] if isinstance(keep, str) else keep:
        kept[dataset.feature_names.index(match_name(name, dataset.feature_names, "feature"))] = True
    cap = int(min(max_features or features, features))
    if kept.sum() > cap:
        raise HbfsError(f"{kept.sum()} features are to be kept, but at most {cap} are allowed.")

    # Plain accuracy would reward a subset that ignores a rare class.
    scoring = checked_scoring(scoring) or ("r2" if dataset.regression else "balanced_accuracy")
    scaling = match_name(scaling or dataset.scaling, SCALINGS, "scaling")
    model = Model(checked_estimator(estimator), scoring, int(k), scaling)
    return Method(algorithms[0], model, kept, cap, alpha, agents, max_evaluations, time_limit, seed)


def _check_numbers(
    k: Any, agents: Any, max_features: Any, max_evaluations: Any, alpha: Any, time_limit: Any
) -> None:
    limits = {"max_features": max_features, "max_evaluations": max_evaluations}
    counts = {"k": k, "agents": agents} | {n: v for n, v in limits.items() if v is not None}
    for name, count in counts.items():
        if not isinstance(count, Integral) or int(count) < 1:
            raise HbfsError(f"{name} must be a whole number, 1 or more, not {count!r}.")
    if not isinstance(alpha, Real) or not 0 < float(alpha) <= 1:
        raise HbfsError(f"alpha must be above 0 and at most 1, not {alpha!r}.")
    if time_limit is not None and not (isinstance(time_limit, Real) and float(time_limit) > 0):
        raise HbfsError(f"time_limit must be a positive number of seconds, not {time_limit!r}.")
