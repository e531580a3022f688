"""A scorer that is no metric. It is handed each fold's real model, and its scores are averaged."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

import numpy as np
from sklearn.utils import _safe_indexing

from hbfs.arrays import Indices
from hbfs.scoring.estimator.fitting import Fitted
from hbfs.scoring.estimator.replay import ReplayedMetric, explaining, labelled, weighted
from hbfs.scoring.metric import Rescore
from hbfs.scoring.predictions import Predictions
from hbfs.scoring.targets import Targets


def callable_rescore(metric: ReplayedMetric, targets: Targets, fitted: Sequence[Fitted]) -> Rescore:
    """It has no flawless predictions."""

    def rescore(rows: Indices, answers: Indices) -> float:
        answers = answers % len(targets.truth)
        scores, sizes, start = [], [], 0
        for model, test in fitted:
            here = (start <= answers) & (answers < start + len(test))
            if here.any():
                X = _safe_indexing(test, answers[here] - start)
                y = labelled(targets.truth[rows[here]], metric.classes)
                weights: dict[str, Any] = weighted(targets.weights, rows[here])
                with explaining(metric.parties):
                    scores.append(float(metric.scorer(model, X, y, **weights)))
                sizes.append(weights.get("sample_weight", here).sum())
            start += len(test)
        return float(np.average(scores, weights=sizes))

    return rescore


@dataclass(frozen=True, eq=False)
class CallablePredictions(Predictions):
    metric: ReplayedMetric
    fitted: list[Fitted]
    baseline: float

    @cached_property
    def rescore(self) -> Rescore:
        return callable_rescore(self.metric, self.targets, self.fitted)

    @cached_property
    def featureless(self) -> float:
        return self.baseline

    def joined(self, parts: Sequence[Predictions], targets: Targets) -> Predictions:
        weights = [part.targets.weight for part in parts]
        return replace(
            self,
            targets=targets,
            answers=super().joined(parts, targets).answers,
            fitted=[each for part in parts for each in cast(CallablePredictions, part).fitted],
            baseline=float(np.average([part.featureless for part in parts], weights=weights)),
        )
