"""What the compiled models share: a model answers for the test rows, and a measure scores that."""

from collections.abc import Sequence
from functools import cached_property
from typing import Protocol

import numpy as np

from hbfs.arrays import Floats, Masks
from hbfs.data.dataset import Dataset
from hbfs.errors import HbfsError
from hbfs.scoring.folds import Fold
from hbfs.scoring.jit import compiled_entry
from hbfs.scoring.metric import MeasureMetric, average_blocks
from hbfs.scoring.predictions import Predictions
from hbfs.scoring.targets import Targets
from hbfs.spec.scorings import is_loss

UNSCORABLE_ERROR = 1e9  # a loss can be many times that of a useless model
MOST_ANSWERS = 2**17  # test rows times subsets at a time, however many masks come


class Model(Protocol):
    """A learner on one dataset's folds."""

    methods: tuple[str, ...]  # what it can answer, under scikit-learn's names

    def answers(self, masks: Masks, method: str) -> Floats:
        """For each mask and each of the folds' test rows: a target, or each class's score."""

    def all_answers(self, masks: Masks, methods: Sequence[str]) -> list[Floats]:
        """The same for several methods, from one fit."""


class CompiledScorer:
    def __init__(self, dataset: Dataset, folds: Sequence[Fold], scoring: str, model: Model) -> None:
        self.model, self.targets = model, Targets.of(dataset, folds)
        self.metric = MeasureMetric(scoring, self.targets.positive)
        self._method = self.metric.method(model.methods)
        self._features = dataset.X.shape[1]
        self._is_loss = is_loss(scoring)
        self._blocks = self.targets.each_block()
        self._counts_hits = (
            scoring == "accuracy" and self.targets.weights is None and len(self._blocks) == 1
        )
        self._most_masks = max(1, MOST_ANSWERS // len(self.targets.truth))
        self._answers(np.empty((0, self._features), np.bool_), self._method)  # compiles

    def errors(self, masks: Masks) -> Floats:
        if len(masks) > (step := self._most_masks):
            batches = (masks[start : start + step] for start in range(0, len(masks), step))
            return np.concatenate([self.errors(batch) for batch in batches])
        if self._counts_hits:
            errors = np.empty(len(masks))
            _miss_rates(self.targets.truth, self._answers(masks, self._method), errors)
            return errors
        scores = self._scores(masks)
        return np.fmin(scores / self._unit if self._is_loss else 1 - scores, UNSCORABLE_ERROR)

    def score(self, mask: Masks) -> float:
        return float(self._scores(mask[None])[0])

    def score_of(self, mask: Masks, error: float) -> float:
        if error >= UNSCORABLE_ERROR:
            return self.score(mask)
        return error * self._unit if self._is_loss else 1 - error

    def predictions(self, mask: Masks) -> Predictions:
        methods = self.model.methods
        each = self.model.all_answers(checked_masks(mask[None], self._features), methods)
        answers = {method: found[0] for method, found in zip(methods, each, strict=True)}
        return Predictions(self.targets, answers, self.metric)

    @cached_property
    def _unit(self) -> float:
        """A loss becomes the share of the featureless loss that remains."""
        useless = self.targets.featureless(self.metric, self.model.methods)
        return useless if useless < 0 else -1.0

    def _scores(self, masks: Masks) -> Floats:
        answers, measure = self._answers(masks, self._method), self.metric.function
        if len(self._blocks) == 1:
            return measure(self.targets.truth, answers, self.targets.weights)
        scores = [
            measure(each.truth, answers[:, part], each.weights) for part, each in self._blocks
        ]
        return average_blocks(scores, [each.weight for _, each in self._blocks])

    def _answers(self, masks: Masks, method: str) -> Floats:
        return self.model.answers(checked_masks(masks, self._features), method)


@compiled_entry
def _miss_rates(truth: Floats, predictions: Floats, errors: Floats) -> None:
    """1 − accuracy. On a small table, NumPy's calls for it would cost as much as the model."""
    for subset in range(len(errors)):
        hits = 0
        for row in range(len(truth)):
            hits += predictions[subset, row] == truth[row]
        errors[subset] = 1 - hits / len(truth)


def checked_masks(masks: Masks, features: int) -> Masks:
    """Compiled code checks no bounds, and Numba would compile again for a read-only array."""
    masks = np.ascontiguousarray(masks, dtype=np.bool_)
    if masks.shape[1:] != (features,):
        raise HbfsError(f"Masks need {features} columns; their shape is {masks.shape}.")
    return masks if masks.flags.writeable else masks.copy()
