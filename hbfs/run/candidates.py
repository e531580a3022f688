"""The features that a run chooses among: those that pass the prefilter, less those it must keep."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from hbfs.arrays import Indices, Masks
from hbfs.data.dataset import Dataset
from hbfs.errors import HbfsError
from hbfs.names import match_name
from hbfs.scoring.folds import Fold
from hbfs.search.filters import filter_scores
from hbfs.search.filters.ranks import best_first
from hbfs.search.optimizer import Optimizer, Problem
from hbfs.search.problem import make_problem
from hbfs.spec.settings import Settings, prefilter_parts


@dataclass(frozen=True)
class Candidates:
    dataset: Dataset  # of these features alone, kept ones included
    present: Masks  # which of the whole dataset's they are
    keep: Masks  # of these
    fewest: int  # in a subset, kept ones included
    most: int

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings, rows: Indices | None) -> "Candidates":
        """The prefilter ranks on `rows`. Without any, only the number of features is right."""
        keep = kept_features(dataset, settings)
        present = np.ones_like(keep)
        name, count = prefilter_parts(settings.prefilter) if settings.prefilter else ("", 0)
        if name and count < (~keep).sum():
            order = np.arange(len(keep))
            if rows is not None:
                order = best_first(filter_scores(name, dataset, rows, count + keep.sum()))
            present[order[~keep[order]][count:]] = False
            dataset = dataset.take_features(np.flatnonzero(present))
        features, kept = int(present.sum()), int(keep.sum())
        fewest, most = settings.min_features or 1, min(settings.max_features or features, features)
        if kept > most:
            raise HbfsError(f"{kept} features are to be kept, but at most {most} are allowed.")
        if fewest > most:
            raise HbfsError(f"min_features is {fewest}, but at most {most} can be selected.")
        return cls(dataset, present, keep[present], max(fewest, kept), most)

    @cached_property
    def kept(self) -> int:
        return int(self.keep.sum())

    @property
    def room(self) -> int:
        return self.most - self.kept

    def problem(self, entrant: Optimizer, folds: Sequence[Fold], settings: Settings) -> Problem:
        """An entrant meets no kept feature, in the data or in the limits on size."""
        kept = self.kept
        free = self.dataset.take_features(np.flatnonzero(~self.keep)) if kept else self.dataset
        limited = replace(settings, min_features=self.fewest - kept, max_features=self.room)
        return make_problem(entrant if self.room else Optimizer(), free, folds, limited)

    def with_kept(self, free: Masks) -> Masks:
        """For one mask or a matrix of them."""
        if not self.kept:
            return free
        masks = np.ones((*free.shape[:-1], len(self.keep)), np.bool_)
        masks[..., ~self.keep] = free
        return masks

    def in_whole(self, mask: Masks) -> Masks:
        if len(self.keep) == len(self.present):
            return mask
        whole = np.zeros_like(self.present)
        whole[self.present] = mask
        return whole


def kept_features(dataset: Dataset, settings: Settings) -> Masks:
    names = dataset.feature_names
    keep = np.zeros(dataset.X.shape[1], dtype=np.bool_)
    for item in settings.keep:
        keep[_position(item, names)] = True
    return keep


def _position(item: Any, names: list[str]) -> int:
    if isinstance(item, str):
        return names.index(match_name(item, names, "feature"))
    if isinstance(item, bool) or not isinstance(item, Integral) or not 0 <= int(item) < len(names):
        raise HbfsError(f"keep takes names, or positions from 0 to {len(names) - 1}: {item}")
    return int(item)
