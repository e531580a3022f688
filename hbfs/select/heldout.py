"""The outer folds' test rows, and how they depend on each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hbfs.arrays import Floats, Indices, Masks
from hbfs.data.dataset import Dataset
from hbfs.scoring.folds import Fold, SeparateFolds, tested_rows

_FEWEST_STRETCHES = 4  # of a period


@dataclass(frozen=True)
class HeldOut:
    """Its arrays, like the folds' joined predictions, have an entry for each of `rows`."""

    dataset: Dataset
    folds: Sequence[Fold]

    @cached_property
    def rows(self) -> Indices:
        return tested_rows(self.folds)

    @property
    def in_time(self) -> bool:
        return isinstance(self.folds, SeparateFolds) or self.dataset.time is not None

    @property
    def mutual(self) -> bool:
        """Whether a tested row helps to predict the rows that predict it."""
        return len(self.folds) > 1 and not self.in_time

    @cached_property
    def unlearnt(self) -> Masks:
        """Whether a row's class is absent from the rows that trained its model."""
        if self.dataset.regression:
            return np.zeros(len(self.rows), np.bool_)
        classes = self.dataset.targets
        return np.concatenate([~np.isin(classes[test], classes[own]) for own, test in self.folds])

    @cached_property
    def places(self) -> list[Indices]:
        """Of each fold's rows among all, in the order of time."""
        ends = np.cumsum([len(fold.test) for fold in self.folds])
        each = np.split(np.arange(len(self.rows)), ends[:-1])
        time = self.rows if self.dataset.time is None else self.dataset.time[self.rows]
        return [part[np.lexsort((self.rows[part], time[part]))] for part in each]

    @cached_property
    def units(self) -> Indices:
        """Shared by rows that go together: groups or stretches of time, whichever are fewer."""
        groups = self.rows if self.dataset.groups is None else self.dataset.groups[self.rows]
        if not self.in_time:
            return groups
        stretches = np.empty_like(self.rows)
        for turn, part in enumerate(self.places):
            reach = _correlation_length(self.dataset.targets[self.rows[part]])
            length = max(1, min(round(reach), len(part) // _FEWEST_STRETCHES))
            stretches[part] = turn * len(self.rows) + np.arange(len(part)) // length
        return min(groups, stretches, key=lambda units: len(np.unique(units)))


def _correlation_length(values: Floats) -> float:
    """Twice the lag at which a series' autocorrelation has all but died out."""
    products = lagged_products(values[:, None] - values.mean())[:, 0]
    faded = np.flatnonzero(products <= 0.1 * products[0])
    return 2 * faded[0] - 1 if len(faded) else len(values)


def lagged_products(series: Floats) -> Floats:
    """For each lag from 0, and each column: the sum of the products of rows so far apart."""
    spectrum = np.fft.rfft(series, 2 * len(series), axis=0)
    return np.fft.irfft(np.square(np.abs(spectrum)), axis=0)[: len(series)]
