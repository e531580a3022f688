"""What a scorer says of itself, without being built.

Costs are in nominal seconds: formulas, never a clock, so that results are the same on any machine.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from hbfs.arrays import Floats
from hbfs.data.dataset import Dataset
from hbfs.scoring.measures import SCORINGS
from hbfs.scoring.preprocess import feature_widths

if TYPE_CHECKING:
    from hbfs.spec.settings import Settings

_KERNEL_RATE = 80e9  # pairs of rows times columns, a second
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
    place: str  # module:class, imported when first used
    revision: int  # raise it when the model's results change
    cost: Callable[[float, float, float], float]


def _kernel_cost(train: float, test: float, width: float) -> float:
    return test * (1e-7 + train * (width + 4) / _KERNEL_RATE)


def _estimator_cost(members: int, train: float, test: float, width: float) -> float:
    return members * (0.001 + 1e-7 * train * (width + 5))


MODELS = {"knn": BuiltIn("hbfs.scoring.knn.model:Knn", 1, _kernel_cost)}


def built_in_model(dataset: Dataset, settings: "Settings") -> str | None:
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


def scorer_traits(dataset: Dataset, settings: "Settings") -> Traits:
    name, widths = built_in_model(dataset, settings), feature_widths(dataset)
    if name and is_measure(settings.scoring):
        _, revision, cost = MODELS[name]
        return Traits(f"{name} {revision}", True, True, widths, 0, cost, _CALL)
    from hbfs.scoring.estimator.traits import libraries, members_of

    if name:
        _, revision, cost = MODELS[name]
        return Traits(
            f"{name} {revision}, {libraries()}", False, False, widths, 0, cost, _METRIC_CALL
        )
    from hbfs.spec.estimators import build_estimator

    estimator = build_estimator(settings.estimator, dataset.regression, settings.k)
    members = members_of(estimator)
    cost = partial(_estimator_cost, members)
    return Traits(libraries(estimator), False, False, widths, members, cost)
