"""Predictions that are made once and scored on many choices of rows."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Protocol, TypeAlias

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.errors import HbfsError
from hbfs.scoring.measures import SCORINGS, Weights

# rescore(rows, answers) scores the targets of `rows` against the predictions made for `answers`.
# Both number the folds' n test rows, concatenated; n + i is a flawless prediction for row i.
Rescore: TypeAlias = Callable[[Indices, Indices], float]
# By a method's name, such as `predict`, a table with a row for each answer.
Answers: TypeAlias = Callable[[str], Floats]


class ScoringMetric(Protocol):
    def rescore(
        self, truth: Floats, weights: Weights, answers: Answers, methods: Sequence[str]
    ) -> Rescore:
        """`methods` are those that can be answered."""


class MeasureMetric:
    """One of hbfs's own measures."""

    def __init__(self, name: str, positive: int) -> None:
        self.name, (function, self.reads, one_sided) = name, SCORINGS[name]
        self.function = partial(function, positive=positive) if one_sided else function

    def method(self, offered: Sequence[str]) -> str:
        for method in self.reads:
            if method in offered:
                return method
        raise HbfsError(
            f"{self.name} needs probabilities (predict_proba), which this estimator does not "
            "give. Use logistic, lda or knn."
        )

    def rescore(
        self, truth: Floats, weights: Weights, answers: Answers, methods: Sequence[str]
    ) -> Rescore:
        table = answers(self.method(methods))

        def rescore(rows: Indices, answers: Indices) -> float:
            counted = None if weights is None else weights[rows]
            return float(self.function(truth[rows], table[answers][None], counted)[0])

        return rescore


def average_blocks(scores: Sequence[Floats | float], weights: Sequence[float]) -> Floats:
    """A block that leaves the score undefined, as one class does AUC, does not count."""
    total: Any = 0.0
    counted: Any = 0.0
    for score, weight in zip(scores, weights, strict=True):
        defined = ~np.isnan(score)
        total, counted = total + np.where(defined, score, 0) * weight, counted + defined * weight
    return total / np.where(counted > 0, counted, np.nan)
