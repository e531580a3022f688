"""Entrants that choose by a rule of their own, and not by the fitness."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hbfs.arrays import Floats, Indices, Masks
from hbfs.data.dataset import Dataset
from hbfs.scoring.folds import Fold
from hbfs.scoring.preprocess import prepare
from hbfs.search.optimizer import Optimizer
from hbfs.spec.settings import Settings


@dataclass(frozen=True)
class Task:
    dataset: Dataset
    rows: Indices  # the only ones that it may look at
    folds: Sequence[Fold]  # on which the run scores subsets
    settings: Settings
    keep: Masks  # the features that are in every subset
    min_features: int  # kept ones included, as in the next
    max_features: int
    # Five folds of any rows, which heed groups and time.
    divide: Callable[[Indices, np.random.Generator], Sequence[Fold]]
    deadline: float = math.inf  # on the monotonic clock
    jobs: int = 1  # for make_scorer

    def columns(self, scaling: Any) -> tuple[Floats, Indices]:
        """Its rows as a model sees them, and the feature of each column."""
        table, _, feature = prepare(self.dataset, Fold(self.rows, self.rows[:0]), scaling)
        return table, feature


@dataclass(frozen=True)
class Choice:
    mask: Masks  # the run adds kept features, and brings it within the limits on size
    candidates: Sequence[Masks] | Masks = ()  # others worth a place on the front
    estimator: str | None = None  # what `auto` became
    details: dict[str, Any] = field(default_factory=dict)


class Selector(Optimizer):
    """Subclass this and write `select`. Annotated attributes become the parameters."""

    def select(self, task: Task, rng: np.random.Generator) -> Choice:
        raise NotImplementedError(f"{type(self).__name__} needs a select(task, rng) method.")
