"""The base of the models that are fitted to each fold, and give a value or class scores."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from hbfs.arrays import Floats, Indices, Masks
from hbfs.data.dataset import Dataset
from hbfs.scoring.elementary import softmax
from hbfs.scoring.folds import Fold, LeaveOneOut
from hbfs.scoring.jit import compiled_entry
from hbfs.scoring.measures import DECISIONS, PREDICT, PROBABILITIES
from hbfs.scoring.samples import Sample, samples
from hbfs.scoring.targets import class_count
from hbfs.spec.settings import Settings

_MOST_KEPT = 2**22  # cells of the training sets that leaving one out keeps between batches


class _Part(NamedTuple):
    learnt: Any  # None if the fold trains on one class
    present: Indices  # the classes that it trains on
    rows: int  # tested


class Foldwise(ABC):
    """A subclass meets only samples that hold all their classes, and at least two."""

    class_methods: tuple[str, ...] = (PROBABILITIES, DECISIONS)

    def __init__(
        self, dataset: Dataset, folds: Sequence[Fold], settings: Settings, robust: bool = False
    ) -> None:
        self.classes, self.robust = class_count(dataset), robust
        self.methods = (PREDICT, *self.class_methods) if self.classes else (PREDICT,)
        self.leave_out = isinstance(folds, LeaveOneOut)
        each = map(self.expand, samples(dataset, folds, settings, robust))
        self._parts: list[_Part] | None = None
        if not self.leave_out or self.leaves_out_itself():
            self._parts = [self._part(sample) for sample in each]
            return
        (self._whole,) = each
        if len(folds) * self._whole.train.size <= _MOST_KEPT:
            self._parts = list(self._each_left_out())

    @abstractmethod
    def learn(self, sample: Sample) -> Any:
        """All that can be computed before a subset is known."""

    @abstractmethod
    def scores(self, learnt: Any, masks: Masks) -> Floats:
        """(masks, outputs, test rows). One output is a value, or the second class's log-odds."""

    def expand(self, sample: Sample) -> Sample:
        """The columns that the model works on."""
        return sample

    def leaves_out_itself(self) -> bool:
        """Whether, under `leave_out`, it scores each row as if that row had not trained."""
        return False

    def answers(self, masks: Masks, method: str) -> Floats:
        return self.all_answers(masks, [method])[0]

    def all_answers(self, masks: Masks, methods: Sequence[str]) -> list[Floats]:
        found = []
        for learnt, present, rows in self._parts or self._each_left_out():
            alone = learnt is None
            scores = np.zeros((len(masks), 1, rows)) if alone else self.scores(learnt, masks)
            found.append([self._answer(scores, present, method) for method in methods])
        if len(found) == 1:
            return found[0]
        return [np.concatenate(each, axis=1) for each in zip(*found, strict=True)]

    def _answer(self, scores: Floats, present: Indices, method: str) -> Floats:
        if not self.classes:
            return scores[:, 0]
        if method == PREDICT:
            best = np.empty((len(scores), scores.shape[2]))
            _find_best(scores, present, best, np.empty(scores.shape[2]))
            return best
        if len(present) == 2:  # the log-odds are the gap between the two classes' scores
            share = 0.5 if method == PROBABILITIES else 1.0
            scores = scores * np.array([[-share], [share]])
        values = np.ascontiguousarray(scores.transpose(0, 2, 1))
        values = softmax(values) if method == PROBABILITIES else values
        if len(present) == self.classes:
            return values
        least = np.finfo(np.float64).min
        answers = np.full((*values.shape[:2], self.classes), least * (method == DECISIONS))
        answers[:, :, present] = values if len(present) > 1 or method != DECISIONS else -least
        return answers

    def _part(self, sample: Sample) -> _Part:
        if not self.classes:
            return _Part(self.learn(sample), np.empty(0, np.intp), len(sample.test))
        if not (self.leave_out and self.leaves_out_itself()) and not sample.weights.all():
            sample = sample.training(np.flatnonzero(sample.weights))
        present, codes = np.unique(sample.targets.astype(np.intp), return_inverse=True)
        sample = sample._replace(targets=codes.astype(np.float64), classes=len(present))
        return _Part(self.learn(sample) if len(present) > 1 else None, present, len(sample.test))

    def _each_left_out(self) -> Iterator[_Part]:
        rows = np.arange(len(self._whole.train))
        for row in rows:
            others = self._whole.training(np.delete(rows, row))
            yield self._part(others._replace(test=self._whole.test[[row]]))


def by_column(table: Floats) -> Floats:
    return np.array(table.T, order="C")


def centre_of(table: Floats, weights: Floats) -> Floats:
    """Each column's weighted mean, which for a constant column is exactly its value."""
    return table[0] + ((table - table[0]) * weights[:, None]).sum(axis=0) / weights.sum()


def class_centres(sample: Sample) -> Floats:
    """Classes by columns."""
    members = (sample.targets == label for label in range(sample.classes))
    return np.array([centre_of(sample.train[rows], sample.weights[rows]) for rows in members])


@compiled_entry
def _find_best(scores: Floats, present: Indices, best: Floats, top: Floats) -> None:
    """The class with the highest score, and the first among equals. `top` is scratch."""
    subsets, outputs, rows = scores.shape
    implied = len(present) - outputs  # of two classes, the first scores 0
    for subset in range(subsets):
        for row in range(rows):
            best[subset, row], top[row] = present[0], 0.0 if implied else -np.inf
        for output in range(outputs):
            label = float(present[output + implied])
            for row in range(rows):
                score = scores[subset, output, row]
                best[subset, row] = label if score > top[row] else best[subset, row]
                top[row] = score if score > top[row] else top[row]
