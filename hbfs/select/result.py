"""What a selection found, and what may be said of it."""

import json
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from hbfs.arrays import Masks
from hbfs.select.interval import LEVEL, Estimate
from hbfs.select.method import Method
from hbfs.spec.estimators import describe


class FrontPoint(NamedTuple):
    size: int
    features: list[str]
    search_score: float  # on the rows that chose these features, so optimistic
    heldout_score: float | None = None  # of the outer folds' own best subsets of this size


@dataclass(frozen=True)
class Selection:
    name: str  # of the dataset
    method: Method
    regression: bool
    feature_names: list[str]
    mask: Masks  # from the search on all rows
    fold_masks: Masks  # a row for each outer fold
    heldout: Estimate
    all_features: Estimate
    gain: Estimate  # the first less the second, on the same rows
    featureless: float  # the score of the majority class, or of the mean
    chance: float
    front: list[FrontPoint]
    rows: int
    assessed_rows: int
    searched_rows: int
    copies: int  # rows that repeat another and stay on its side of every split
    groups: int | None  # the user's
    subsets: int  # scored by the search on all rows
    timed_out: bool
    rationed: bool  # a slow model got too few evaluations to try every subset
    positive_class: str | None  # if the scoring has one

    @property
    def features(self) -> list[str]:
        return names_of(self.mask, self.feature_names)

    @property
    def scoring(self) -> str:
        return describe(self.method.model.scoring)

    @property
    def signal(self) -> bool:
        return self.heldout.low > self.chance + 1e-9 * abs(self.chance)

    @property
    def effect(self) -> Literal["better", "worse", "unclear"]:
        """Of selecting, against using all features."""
        return "better" if self.gain.low > 0 else "worse" if self.gain.high < 0 else "unclear"

    @property
    def picks(self) -> dict[str, int]:
        """How many outer folds chose each feature that any search chose; the most first."""
        counts = self.fold_masks.sum(axis=0)
        order = np.lexsort((~self.mask, -counts))
        return {self.feature_names[f]: int(counts[f]) for f in order if counts[f] or self.mask[f]}

    def to_json(self) -> dict[str, Any]:
        facts = {
            "features": self.features,
            "scoring": self.scoring,
            "positive_class": self.positive_class,
            "heldout_score": self.heldout.score,
            "heldout_interval": [self.heldout.low, self.heldout.high],
            "all_features_score": self.all_features.score,
            "all_features_interval": [self.all_features.low, self.all_features.high],
            "gain": self.gain.score,
            "gain_interval": [self.gain.low, self.gain.high],
            "interval_level": LEVEL,
            "featureless_score": self.featureless,
            "chance_score": self.chance,
            "signal": self.signal,
            "effect": self.effect,
            "picks": self.picks,
            "fold_features": [names_of(mask, self.feature_names) for mask in self.fold_masks],
            "front": [point._asdict() for point in self.front],
            "task": "regression" if self.regression else "classification",
            "candidates": len(self.feature_names),
            "rows": self.rows,
            "assessed_rows": self.assessed_rows,
            "searched_rows": self.searched_rows,
            "copies": self.copies,
            "groups": self.groups,
            "algorithm": self.method.algorithm.label,
            "estimator": self.method.learner,
            "scaling": self.method.model.scaling,
            "max_features": self.method.max_features,
            "seed": self.method.seed,
            "subsets": self.subsets,
            "timed_out": self.timed_out,
        }
        # JSON has no NaN, which a scorer gives where it is undefined.
        return json.loads(json.dumps(facts), parse_constant=lambda _: None)


def names_of(mask: Masks, names: list[str]) -> list[str]:
    return [names[feature] for feature in np.flatnonzero(mask)]
