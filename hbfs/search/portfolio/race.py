"""Routes are cross-validated side by side, and those that fall behind drop out."""

import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.scoring.elementary import logs
from hbfs.search.portfolio.losses import LossFunction
from hbfs.search.portfolio.path import Path, TableFold
from hbfs.search.portfolio.routes import Route

LN_2 = 0.6931471805599453
DOUBLING = 0.004  # the fall in the loss that is worth twice as many features
MARGIN = 0.75  # in units of noise: a route so far behind drops out


@dataclass
class Entry:
    """A route, and how it has done on the folds so far."""

    route: Route
    sizes: Indices
    totals: Floats = field(default_factory=lambda: np.zeros((1, 1)))
    unit: float = 0.0
    orders: list[Indices] = field(default_factory=list)
    paths: list[tuple[TableFold, Path]] = field(default_factory=list)  # of a slow route

    @property
    def losses(self) -> Floats:
        """Of each size, under the model's best variant."""
        return self.totals.min(axis=0) / (self.unit or 1)

    @property
    def costs(self) -> Floats:
        return self.losses + DOUBLING * logs(self.sizes) / LN_2

    def best_size(self, noise: float) -> int:
        return int(self.sizes[(self.costs + self.route.averaging * noise / self.sizes).argmin()])


class Race:
    def __init__(
        self, routes: Sequence[Route], sizes: Indices, loss: LossFunction, deadline: float
    ) -> None:
        self.sizes, self.loss, self.deadline = sizes, loss, deadline
        power_of_two = sizes & sizes - 1 == 0
        few = sizes[(power_of_two & (sizes >= 4)) | (sizes == sizes[-1])]
        self.entries = [Entry(route, sizes if route.quick else few) for route in routes]
        self.rows = 0.0  # effective ones, that have been tested

    @property
    def noise(self) -> float:
        """Roughly, the standard error of the difference between two unlike models' losses."""
        least = min(entry.losses.min() for entry in self.entries)
        rows = max(self.rows, 1)
        # By the rule of three, a loss of 0 on these rows may truly be 3 / rows.
        return math.sqrt((max(least, 0) + 3 / rows) / rows)

    @property
    def leader(self) -> Entry:
        return self.entries[int(self._standings(self.noise).argmin())]

    def run(self, folds: Iterable[TableFold], fresh: bool) -> None:
        """More folds. Only `fresh` test rows, which no earlier fold had, lessen the noise."""
        for fold in folds:
            for place, entry in enumerate(self.entries):
                if self.entries[0].orders and time.monotonic() > self.deadline:
                    # Only those that met the same folds can be compared.
                    self.entries = self.entries[:place] or self.entries
                    return
                path = entry.route.path(fold)
                entry.orders.append(path.order)
                if not entry.route.quick:
                    entry.paths.append((fold, path))
                self._add(entry, fold, path)
            share = len(fold.test) / fold.table.rows
            self.rows += fresh * share * fold.table.effective_rows
            if self.entries[0].unit:  # or else no fold could be scored yet
                standings = self._standings(self.noise)
                near = standings <= standings.min() + MARGIN * self.noise
                self.entries = list(compress(self.entries, near))

    def narrow(self) -> None:
        """A slow route goes on only if it leads, and then alone, with more sizes near its best."""
        leader = self.leader
        if leader.route.quick:
            self.entries = [entry for entry in self.entries if entry.route.quick]
        elif time.monotonic() < self.deadline:
            best = leader.best_size(self.noise)
            near = (best < 2 * self.sizes) & (self.sizes < 2 * best)
            sizes = self.sizes[near | np.isin(self.sizes, [self.sizes[0], 2, *leader.sizes])]
            self.entries = [Entry(leader.route, sizes, orders=leader.orders)]
            for fold, path in leader.paths:
                self._add(self.entries[0], fold, path)

    def _add(self, entry: Entry, fold: TableFold, path: Path) -> None:
        totals, unit = self.loss(fold, path, entry.sizes)
        entry.totals, entry.unit = entry.totals + totals, entry.unit + unit

    def _standings(self, noise: float) -> Floats:
        return np.array([each.costs.min() + each.route.handicap * noise for each in self.entries])
