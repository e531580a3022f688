"""What a fitted selector can tell of its selection, worked out when first asked for."""

import math
import time
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hbfs.arrays import Floats, Indices
from hbfs.errors import HbfsError
from hbfs.run.limits import Limits
from hbfs.run.run import Result
from hbfs.run.splits import Split, at_most_folds, divide
from hbfs.run.stability import stability_index
from hbfs.run.streams import stream
from hbfs.scoring.folds import SeparateFolds
from hbfs.select.budget import SEARCH_SECONDS
from hbfs.select.explanation import Explanation
from hbfs.select.inspection import Effect
from hbfs.select.procedure import Procedure
from hbfs.spec.protocol import FOLDS, Splitting

_PARTS = ("ranking", "importances", "directions", "effects", "stand_ins", "front", "stability")


class Findings:
    """It holds the training rows, but a pickle of it holds only what was found in them."""

    def __init__(self, procedure: Procedure, result: Result, split: Split, jobs: int) -> None:
        self._about = Explanation(procedure.dataset, result, split)
        self._procedure, self._jobs = procedure, jobs

    @cached_property
    def ranking(self) -> Indices:
        return np.maximum(1, np.argsort(self._about.order) + 2 - self._about.result.mask.sum())

    @cached_property
    def importances(self) -> Floats:
        return self._about.importances

    @cached_property
    def directions(self) -> Indices:
        directions = np.zeros(len(self._about.result.mask), np.intp)
        for feature, effect in self._about.effects.items():
            directions[feature] = {"up": 1, "down": -1}.get(effect.direction, 0)
        return directions

    @cached_property
    def effects(self) -> dict[str, Effect]:
        names = self._about.dataset.feature_names
        return {names[feature]: effect for feature, effect in self._about.effects.items()}

    @cached_property
    def stand_ins(self) -> dict[str, dict[str, float]]:
        names = self._about.dataset.feature_names
        return {names[feature]: dict(others) for feature, others in self._about.stand_ins.items()}

    @cached_property
    def front(self) -> pd.DataFrame:
        about = self._about
        best = self._procedure.with_front(
            about.result, about.split, self._jobs, SEARCH_SECONDS
        ).best
        scores = pd.Series([subset.score for subset in best.values()])
        return pd.DataFrame(
            {
                "size": list(best),
                "search_score": scores,
                "features": [about.dataset.names_of(subset.mask) for subset in best.values()],
                "pareto": scores > scores.cummax().shift(fill_value=-np.inf),
            }
        )

    @cached_property
    def stability(self) -> float:
        if not hasattr(self, "_about"):
            raise AttributeError(
                "stability_ takes five more searches, and a pickle holds no training rows. "
                "Read it before pickling."
            )
        result = self._about.result
        if "fold_rankings" in result.details:
            masks = np.zeros((len(result.details["fold_rankings"]), len(result.mask)), np.bool_)
            for mask, order in zip(masks, result.details["fold_rankings"], strict=True):
                mask[result.candidates[order[: result.mask.sum()]]] = True
        else:
            masks = np.array(self._fold_masks())
        index = stability_index(masks)
        return math.nan if index is None else index

    def _fold_masks(self) -> list[Any]:
        procedure, split = self._procedure, self._about.split
        dataset, forward = procedure.dataset, isinstance(split.inner, SeparateFolds)
        rows, rng = np.arange(len(dataset.y)), stream("assessment", procedure.settings.seed)
        folds = divide(dataset, rows, Splitting(at_most_folds(dataset, rows, FOLDS), forward), rng)
        procedure = replace(procedure, inner=Splitting(FOLDS, forward) if forward else None)
        masks = []
        for turn, fold in enumerate(folds):
            deadline = time.monotonic() + (procedure.settings.time_limit or math.inf)
            limits = Limits(deadline=deadline, jobs=self._jobs)
            masks.append(procedure.search(procedure.split(fold, turn), turn, limits).mask)
        return masks

    def __getstate__(self) -> dict[str, Any]:
        if hasattr(self, "_about"):
            for name in _PARTS:
                if name != "stability" or "fold_rankings" in self._about.result.details:
                    with suppress(HbfsError):
                        getattr(self, name)
        return {name: found for name, found in vars(self).items() if name in _PARTS}
