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
    """What a `Selector` is told.

    Attributes:
        dataset: The whole table, held-out rows included.
        rows: The only rows that it may look at.
        folds: Those on which the run scores subsets.
        settings: The run's, such as `seed` and `scoring`.
        keep: The features that are in every subset.
        min_features: The fewest to select, kept ones included.
        max_features: The most, likewise.
        divide: `divide(rows, rng)` gives five folds of any rows, which heed groups and time.
        deadline: When to stop, by `time.monotonic`.
        jobs: The processes that a scorer may use.
    """

    dataset: Dataset
    rows: Indices
    folds: Sequence[Fold]
    settings: Settings
    keep: Masks
    min_features: int
    max_features: int
    divide: Callable[[Indices, np.random.Generator], Sequence[Fold]]
    deadline: float = math.inf
    jobs: int = 1

    def columns(self, scaling: Any) -> tuple[Floats, Indices]:
        """Its rows imputed, scaled and one-hot encoded, and the feature of each column.

        `scaling` is "none", "minmax" or "standard".
        """
        table, _, feature = prepare(self.dataset, Fold(self.rows, self.rows[:0]), scaling)
        return table, feature


@dataclass(frozen=True)
class Choice:
    """A `Selector`'s answer.

    Attributes:
        mask: The chosen features. The run adds kept ones, and brings it within the limits on size.
        candidates: Other subsets that are worth a place on the front.
        estimator: The model that it chose, where the run's is `auto`.
        details: Anything else that it found.
    """

    mask: Masks
    candidates: Sequence[Masks] | Masks = ()
    estimator: str | None = None
    details: dict[str, Any] = field(default_factory=dict)


class Selector(Optimizer):
    """Subclass this and write `select`. Annotated attributes become the parameters."""

    def select(self, task: Task, rng: np.random.Generator) -> Choice:
        """Choose features from `task.rows` of `task.dataset`, drawing from `rng` alone."""
        raise NotImplementedError(f"{type(self).__name__} needs a select(task, rng) method.")
