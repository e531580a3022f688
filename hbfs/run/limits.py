"""Limits on a run's work and time, beside its budget, and word of its progress."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from hbfs.arrays import Floats, Masks
from hbfs.scoring.folds import Fold, LeaveOneOut
from hbfs.scoring.traits import Traits

_PIECE = 0.05  # nominal seconds between looks at the clock


@dataclass(frozen=True)
class Limits:
    work: float = math.inf  # nominal seconds, which are the same on any machine
    deadline: float = math.inf  # on the monotonic clock
    report: Callable[[float], None] = lambda share: None  # hears the share that is done
    smaller_sizes: bool = False  # to go on, past the budget, through the sizes below the result
    brief: bool = False  # to score nothing that the choice of a subset does not need
    jobs: int = 1  # processes that fit a scikit-learn estimator


def subset_seconds(traits: Traits, folds: Sequence[Fold], width: float) -> float:
    """Nominal, of scoring one subset of so many columns."""
    if isinstance(folds, LeaveOneOut):
        rows = len(folds)
        return (
            rows * traits.seconds(rows, 1, width)
            if traits.members
            else traits.seconds(rows, rows, width)
        )
    return sum(traits.seconds(len(train), len(test), width) for train, test in folds)


class Meter:
    """Scores in pieces, so that a slow batch overruns no limit; what is left over cannot win."""

    def __init__(
        self,
        errors: Callable[[Masks], Floats],
        traits: Traits,
        folds: Sequence[Fold],
        budget: int,
        limits: Limits,
    ) -> None:
        self.score, self.widths, self.budget, self.limits = errors, traits.widths, budget, limits
        self.per_subset = subset_seconds(traits, folds, 0)
        self.per_column = subset_seconds(traits, folds, 1) - self.per_subset
        self.together = 4 * limits.jobs if traits.members and limits.jobs > 1 else 1
        self.started = time.monotonic()
        self.subsets, self.work, self.most_work, self.timed_out = 0, 0.0, limits.work, False

    def errors(self, masks: Masks) -> Floats:
        costs = self.per_subset + self.per_column * np.einsum("ij,j->i", masks, self.widths)
        step = max(1, int(_PIECE / costs.max()))
        errors = np.full(len(masks), np.inf)
        # Several pieces go at once where there are processes for them, but never one that a
        # single process would leave undone.
        spent = self.work + np.concatenate([[0], costs.cumsum()[:-1]])
        end = step * max(1, int((spent[::step] <= self.most_work).sum()))
        for start in range(0, min(end, len(masks)), step * self.together):
            if start and self.should_stop():
                break
            piece = slice(start, min(end, start + step * self.together))
            errors[piece] = self.score(masks[piece])
            self.subsets += len(costs[piece])
            self.work += float(costs[piece].sum())
            of_time = (time.monotonic() - self.started) / max(
                self.limits.deadline - self.started, 1e-9
            )
            share = max(of_time, self.subsets / self.budget, self.work / self.most_work)
            self.limits.report(min(1, share))
        return errors

    def should_stop(self) -> bool:
        self.timed_out = time.monotonic() > self.limits.deadline
        return self.timed_out or self.work > self.most_work
