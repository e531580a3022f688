"""The right answers for the folds' test rows, and how other answers are scored against them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate, pairwise

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.data.dataset import Dataset
from hbfs.scoring.folds import Fold, blocks_of, tested_rows
from hbfs.scoring.measures import PREDICT, PROBABILITIES, Weights, positive_class
from hbfs.scoring.metric import Answers, Rescore, ScoringMetric, average_blocks


@dataclass(frozen=True, eq=False)
class Targets:
    truth: Floats
    weights: Weights
    classes: int  # 0 in a regression
    positive: int
    blocks: list[int]  # the sizes of the stretches of rows that are each scored alone

    @classmethod
    def of(cls, dataset: Dataset, folds: Sequence[Fold]) -> "Targets":
        rows = tested_rows(folds)
        weights = None if dataset.weights is None else np.asarray(dataset.weights[rows], float)
        positive, blocks = positive_class(dataset), blocks_of(folds)
        return cls(dataset.targets[rows], weights, class_count(dataset), positive, blocks)

    @property
    def weight(self) -> float:
        return len(self.truth) if self.weights is None else float(self.weights.sum())

    def each_block(self) -> list[tuple[slice, "Targets"]]:
        if len(self.blocks) == 1:
            return [(slice(None), self)]
        parts = [slice(*ends) for ends in pairwise(accumulate(self.blocks, initial=0))]
        return [(part, block) for part in parts if (block := self._take(part)).weight]

    def rescore(self, metric: ScoringMetric, answers: Answers, methods: Sequence[str]) -> Rescore:
        @cache
        def table(method: str) -> Floats:
            return np.concatenate([answers(method), self.flawless(method)])

        pooled = metric.rescore(self.truth, self.weights, table, methods)
        if len(self.blocks) == 1:
            return pooled
        block_of_row = np.repeat(np.arange(len(self.blocks)), self.blocks)

        def rescore(rows: Indices, answers: Indices) -> float:
            blocks = block_of_row[rows]
            weights = np.bincount(blocks, None if self.weights is None else self.weights[rows])
            met = np.flatnonzero(weights)
            scores = [pooled(rows[blocks == block], answers[blocks == block]) for block in met]
            return float(average_blocks(scores, weights[met].tolist()))

        return rescore

    def score(self, metric: ScoringMetric, answers: Answers, methods: Sequence[str]) -> float:
        rows = np.arange(len(self.truth))
        return self.rescore(metric, answers, methods)(rows, rows)

    def featureless(self, metric: ScoringMetric, methods: Sequence[str]) -> float:
        """The score of always answering the block's majority class, or its mean."""
        return self.score(metric, self._constant, methods)

    def flawless(self, method: str) -> Floats:
        return certain_answers(self.truth, method, self.classes)

    def _constant(self, method: str) -> Floats:
        answers = self.flawless(method).copy()
        for part, block in self.each_block():
            if not self.classes:
                answers[part] = np.average(block.truth, weights=block.weights)
                continue
            shares = np.bincount(block.truth.astype(np.intp), block.weights, self.classes)
            answers[part] = shares.argmax() if method == PREDICT else shares / block.weight
        return answers

    def _take(self, part: slice) -> "Targets":
        truth, weights = self.truth[part], None if self.weights is None else self.weights[part]
        return replace(self, truth=truth, weights=weights, blocks=[len(truth)])


def class_count(dataset: Dataset) -> int:
    return 0 if dataset.regression else int(dataset.targets.max()) + 1


def class_indicators(targets: Floats, classes: np.ndarray) -> Floats:
    """A row for each class, with 1 where a target is of it. Two classes need only the second."""
    return (targets == (classes[1:] if len(classes) == 2 else classes)[:, None]).astype(np.float64)


def certain_answers(targets: Floats, method: str, classes: int) -> Floats:
    """The answers of a model that is sure of `targets`."""
    if method == PREDICT:
        return targets
    chosen = targets[:, None] == np.arange(classes)
    return np.where(chosen, 1.0, 0.0 if method == PROBABILITIES else -1.0)
