"""Scores a search's subsets, keeping its limits on work and time and its best of each size."""

import time
from collections.abc import Callable, Sequence

import numpy as np

from hbfs.arrays import Floats, Masks
from hbfs.data.dataset import Dataset
from hbfs.scoring.folds import Fold
from hbfs.select.budget import Budget
from hbfs.select.method import Method

_LOOK_UP_EVERY = 0.05  # nominal seconds between looks at the clock


class Tally:
    """Stands between the driver, which knows the free features only, and the scorer."""

    def __init__(
        self,
        dataset: Dataset,
        folds: Sequence[Fold],
        method: Method,
        budget: Budget,
        deadline: float,
        report: Callable[[float], None],
    ) -> None:
        self.method, self.budget, self.deadline, self.report = method, budget, deadline, report
        self.started = time.monotonic()
        self.scorer = method.model.scorer(dataset, folds)
        self.cost_of_subset = budget.costs.of_folds(folds, 0)
        self.cost_of_column = budget.costs.of_folds(folds, 1) - self.cost_of_subset
        self.best: dict[int, tuple[Masks, float]] = {}
        self.subsets, self.work, self.most_work, self.timed_out = 0, 0.0, budget.work, False

    def whole(self, free: Masks) -> Masks:
        keep = self.method.keep
        if not keep.any():
            return free
        masks = np.tile(keep, (len(free), 1))
        masks[:, ~keep] = free
        return masks

    def errors(self, free: Masks) -> Floats:
        """In pieces, so that a slow batch overruns no limit; what is left over cannot win."""
        masks = self.whole(free)
        columns = np.einsum("ij,j->i", masks, self.budget.costs.widths)
        costs = self.cost_of_subset + self.cost_of_column * columns
        step = max(1, int(_LOOK_UP_EVERY / costs.max()))
        errors = np.full(len(masks), np.inf)
        for start in range(0, len(masks), step):
            if self.subsets > self.method.keep.any() and self.should_stop():
                break
            piece = slice(start, start + step)
            errors[piece] = self.scorer.errors(masks[piece])
            self._record(masks[piece], errors[piece], float(costs[piece].sum()))
        return errors

    def should_stop(self) -> bool:
        self.timed_out = time.monotonic() > self.deadline
        return self.timed_out or self.work > self.most_work

    def front(self) -> dict[int, tuple[Masks, float]]:
        return {
            size: (mask, 1 - error if self.method.on_kernel else self.scorer.score(mask))
            for size, (mask, error) in sorted(self.best.items())
        }

    def _record(self, masks: Masks, errors: Floats, work: float) -> None:
        sizes = masks.sum(axis=1).tolist()
        for row, (size, error) in enumerate(zip(sizes, errors.tolist(), strict=True)):
            if size not in self.best or error < self.best[size][1]:
                self.best[size] = masks[row].copy(), error
        self.subsets += len(masks)
        self.work += work
        of_time = (time.monotonic() - self.started) / max(self.deadline - self.started, 1e-9)
        of_budget = max(self.subsets / self.budget.evaluations, self.work / self.most_work)
        self.report(min(1, max(of_time, of_budget)))
