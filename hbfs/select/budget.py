"""How many rows and subsets a selection can afford.

Costs are in nominal seconds: formulas, never a clock, so that results are the same on any machine.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hbfs.arrays import Floats
from hbfs.data.dataset import Dataset
from hbfs.run.splits import FOLDS
from hbfs.scoring.folds import Fold
from hbfs.scoring.preprocess import MOST_LEVELS
from hbfs.search.subsets import count_subsets
from hbfs.select.method import Method
from hbfs.spec.estimators import build_estimator

ALLOWANCE = 10.0  # for one search; also for scoring all features on the held-out rows
_KERNEL_RATE = 80e9  # pairs of rows times columns, a second
_SPARSE_ALGORITHMS = ("auto", "forward")  # the others hover around half of the features
_SPARSE_SIZE = 25
_NARROW = 50  # columns, below which auto on the kernel gets only a share of the allowance
_FEWEST_ASSESSED = 2000  # rows, however short the time limit


@dataclass(frozen=True)
class Costs:
    """What one model costs on one table."""

    widths: Floats  # each feature's columns
    members: int  # models in the ensemble; 0 for the kernel
    overhead: float  # of a fold on the kernel

    @classmethod
    def of(cls, dataset: Dataset, method: Method) -> "Costs":
        widths = np.ones(dataset.X.shape[1])
        for feature in dataset.categorical:
            levels = len(np.unique(dataset.X[:, feature]))
            widths[feature] = 1 if levels <= 2 else min(levels, MOST_LEVELS)
        if method.on_kernel:
            return cls(widths, 0, 2e-6)
        return cls(widths, _members(dataset, method), 5e-4)

    def of_fold(self, train: float, test: float, width: float) -> float:
        if self.members:
            return self.members * (0.001 + 1e-7 * train * (width + 5))
        return self.overhead + test * (1e-7 + train * (width + 4) / _KERNEL_RATE)

    def of_folds(self, folds: Sequence[Fold], width: float) -> float:
        return sum(self.of_fold(len(fold.train), len(fold.test), width) for fold in folds)

    def of_table(self, rows: int, width: float, folds: int = FOLDS) -> float:
        return folds * self.of_fold(rows - rows / folds, rows / folds, width)

    def affordable_rows(self, seconds: float, width: float) -> int:
        return bisect_left(range(10**8), seconds, key=lambda rows: self.of_table(rows, width))


@dataclass(frozen=True)
class Budget:
    """Of each search."""

    costs: Costs
    rows: int
    folds: int
    evaluations: int
    work: float  # a search that tries larger subsets than expected stops here
    rationed: bool = False  # an estimator's cost holds the evaluations below what could be tried


def plan_search(dataset: Dataset, method: Method, folds: int | None = None) -> Budget:
    costs = Costs.of(dataset, method)
    features = len(costs.widths)
    free = features - int(method.keep.sum())
    size = free / 2
    if method.algorithm.name in _SPARSE_ALGORITHMS:
        size = min(size, _SPARSE_SIZE)
    width = min(size + features - free, method.max_features) * float(costs.widths.mean())

    # Rows give way before subsets do, but only down to what still shows weak effects.
    most = min(max(3000, 20 * min(free, len(dataset.y))), 20_000)
    fewest, fewest_rows = (40, 1000) if costs.members else (300, 3000)
    wanted = min(most, 2 ** min(free, 30))
    allowance = ALLOWANCE
    if method.algorithm.name == "auto" and not costs.members and costs.widths.sum() < _NARROW:
        # Among few features it meets its best subset early, and the rest would only confirm it.
        allowance *= float(costs.widths.sum()) / _NARROW
        wanted = min(wanted, max(1, 4 * free**2))
    rows = min(len(dataset.y), max(fewest_rows, costs.affordable_rows(allowance / wanted, width)))
    if folds is None:
        folds = 3 if costs.of_table(rows, width) * fewest > ALLOWANCE else FOLDS
    if method.max_evaluations is not None:
        return Budget(costs, rows, folds, method.max_evaluations, np.inf)
    each = costs.of_table(rows, width, folds)
    evaluations = min(most, max(fewest, round(allowance / each)))
    work = 1.5 * max(ALLOWANCE, evaluations * each)
    possible = count_subsets(free, min(method.max_features - (features - free), 30))
    rationed = costs.members > 0 and evaluations < min(most, possible)
    return Budget(costs, rows, folds, evaluations, work, rationed)


def assessed_rows(costs: Costs, seconds: float) -> int:
    """The most rows that the outer folds hold, if scoring all features may take `seconds`."""
    width = float(costs.widths.sum())
    if costs.members:  # some estimators take quadratic time
        most = int(10_000 * min(1, seconds / ALLOWANCE) ** 0.5)
    else:
        most = max(20_000, costs.affordable_rows(ALLOWANCE, width))
    return max(_FEWEST_ASSESSED, min(most, costs.affordable_rows(seconds, width)))


def _members(dataset: Dataset, method: Method) -> int:
    from sklearn.metrics import get_scorer

    # The kernel still predicts for a scorer that needs no probabilities.
    labels_only = "response_method='predict'" in repr(get_scorer(method.model.scoring))
    if method.model.estimator is None and labels_only:
        return 0
    estimator = build_estimator(method.model.estimator, dataset.regression, method.model.k)
    parameters = {name.rpartition("__")[2]: value for name, value in estimator.get_params().items()}
    # Boosting and neural networks, which have a learning rate, tend to use all their iterations.
    rounds = parameters.get("max_iter") if "learning_rate" in parameters else None
    count = parameters.get("n_estimators") or rounds or 0
    return max(4, min(count, 1000))
