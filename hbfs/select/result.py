"""What a selection found, and what may be said of it."""

import json
import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from hbfs.arrays import Masks
from hbfs.data.dataset import Dataset
from hbfs.run.run import Result
from hbfs.run.stability import stability_index
from hbfs.scoring.measures import positive_class
from hbfs.select.assessment import Assessment, model_name
from hbfs.select.explanation import Explanation
from hbfs.select.inspection import Effect
from hbfs.select.interval import CONFIDENCE, Estimate
from hbfs.select.procedure import Procedure
from hbfs.select.stand_ins import StandIn
from hbfs.spec.description import describe
from hbfs.spec.protocol import Protocol

_ONE_SIDED = ("f1", "precision", "recall", "jaccard", "average_precision")


class FrontPoint(NamedTuple):
    """The best subset met of one size.

    Attributes:
        size: The number of features.
        features: Their names.
        search_score: On the rows that chose them, and so optimistic.
        heldout_score: Of the outer folds' own best subsets of this size.
    """

    size: int
    features: list[str]
    search_score: float
    heldout_score: float | None = None


class SelectedColumn(NamedTuple):
    """Of a very large subset only the leading columns are probed; the others' parts are None.

    Attributes:
        name: The column's.
        importance: The fall in cross-validated AUC or R² when it is shuffled.
        effect: How the prediction follows it.
        stand_ins: Columns left out that say much the same.
    """

    name: str
    importance: float | None
    effect: Effect | None
    stand_ins: list[StandIn]


@dataclass(frozen=True)
class Selection:
    """What `select_features` returns. Start with `features`, `heldout`, `signal` and `notes`."""

    procedure: Procedure
    protocol: Protocol
    result: Result  # of the search that gives the answer
    assessment: Assessment | None  # None where no rows were held out
    explanation: Explanation
    searched_rows: int
    copies: int  # rows that repeat another and stay on its side of every split
    groups: int | None  # the user's
    timed_out: bool

    @property
    def dataset(self) -> Dataset:
        """The table as it was read."""
        return self.procedure.dataset

    @property
    def mask(self) -> Masks:
        """True for each selected feature."""
        return self.result.mask

    @property
    def features(self) -> list[str]:
        """The selected features' names, in the table's order."""
        return self.dataset.names_of(self.mask)

    @property
    def notes(self) -> tuple[str, ...]:
        """What qualifies the score, such as a column that gives the target away."""
        return self.procedure.notes

    @property
    def heldout(self) -> Estimate | None:
        """The whole procedure's score on rows that it never saw; None if none were held out."""
        return self.assessment.heldout if self.assessment else None

    @property
    def signal(self) -> bool | None:
        """Whether held-out rows are ranked better than by chance."""
        return self.assessment.signal if self.assessment else None

    @property
    def scoring(self) -> str:
        """The name of the measure that every score is in."""
        return describe(self.result.settings.scoring)

    @property
    def model(self) -> str:
        """The name of the model that the features were selected for."""
        return model_name(self.result.settings)

    @property
    def keep_all(self) -> bool:
        """Whether there is a signal, and no subset that was tried keeps all features' score."""
        if not (assessed := self.assessment) or not (assessed.signal or assessed.signal_lost):
            return False
        if self.mask.all():
            return assessed.enough is None
        kept = assessed.effect != "worse" and assessed.keeps(assessed.heldout.score)
        beaten = assessed.rival is not None and assessed.rival.gain.high < 0
        return not kept and (beaten or assessed.enough is None)

    @property
    def ranking(self) -> list[str]:
        """All features: the selected ones by importance, then the others as the search has them."""
        return [self.dataset.feature_names[feature] for feature in self.explanation.ranking]

    @cached_property
    def columns(self) -> list[SelectedColumn]:
        """The selected features and what each does, the most important first."""
        about = self.explanation
        return [
            SelectedColumn(
                self.dataset.feature_names[feature],
                None if math.isnan(fall := float(about.importances[feature])) else fall,
                about.effects.get(feature),
                about.stand_ins.get(feature, []),
            )
            for feature in about.ranking[: self.mask.sum()].tolist()
        ]

    @property
    def stability(self) -> float | None:
        """Nogueira's index of the outer folds' selections: 1 if they agree, about 0 by chance."""
        return stability_index(self.fold_masks)

    @property
    def positive_class(self) -> str | None:
        """The label that the scoring takes as positive, if its score depends on that."""
        labels = np.unique(self.dataset.y)
        one_sided = self.scoring in _ONE_SIDED or self.scoring.endswith("_likelihood_ratio")
        return str(labels[positive_class(self.dataset)]) if len(labels) == 2 and one_sided else None

    @property
    def fold_masks(self) -> Masks:
        """A row for what each outer fold's search chose."""
        return self.assessment.fold_masks if self.assessment else self.mask[None][:0]

    @property
    def picks(self) -> dict[str, int]:
        """How many outer folds chose each feature that any search chose; the most first."""
        counts, names = self.fold_masks.sum(axis=0), self.dataset.feature_names
        order = np.lexsort((~self.mask, -counts))
        return {names[f]: int(counts[f]) for f in order if counts[f] or self.mask[f]}

    @property
    def front(self) -> list[FrontPoint]:
        """The best subset met of each size."""
        heldout = self.assessment.by_size if self.assessment else {}
        return [
            FrontPoint(size, self.dataset.names_of(subset.mask), subset.score, heldout.get(size))
            for size, subset in self.result.best.items()
        ]

    def to_json(self) -> dict[str, Any]:
        """The facts of `hbfs select --json`, less those about the file and the verdict's words."""
        settings, features = self.result.settings, len(self.mask)
        facts = {
            "features": self.features,
            "scoring": self.scoring,
            "positive_class": self.positive_class,
            **_heldout_facts(self.assessment),
            "keep_all": self.keep_all,
            "importances": {column.name: column.importance for column in self.columns},
            "effects": {c.name: c.effect and c.effect._asdict() for c in self.columns},
            "stand_ins": {column.name: dict(column.stand_ins) for column in self.columns},
            "ranking": self.ranking,
            "stability": self.stability,
            "picks": self.picks,
            "fold_features": [self.dataset.names_of(mask) for mask in self.fold_masks],
            "front": [point._asdict() for point in self.front],
            "task": "regression" if self.dataset.regression else "classification",
            "candidates": features,
            "rows": len(self.dataset.y),
            "searched_rows": self.searched_rows,
            "copies": self.copies,
            "groups": self.groups,
            "protocol": self.protocol.name,
            "algorithm": self.procedure.algorithm.label,
            "estimator": self.model,
            "scaling": settings.scaling,
            "max_features": min(settings.max_features or features, features),
            "class_weight": settings.class_weight,
            "min_features": settings.min_features or 1,
            "tolerance": settings.tolerance,
            "seed": settings.seed,
            "subsets": self.result.distinct,
            "timed_out": self.timed_out,
            "notes": self.notes,
        }
        # JSON has no NaN, which a scorer gives where it is undefined.
        return json.loads(json.dumps(facts), parse_constant=lambda _: None)


def _heldout_facts(assessment: Assessment | None) -> dict[str, Any]:
    """Each is null where no rows were held out."""
    a = assessment
    return {
        "heldout_score": a and a.heldout.score,
        "heldout_interval": a and [a.heldout.low, a.heldout.high],
        "all_features_score": a and a.all_features.score,
        "all_features_interval": a and [a.all_features.low, a.all_features.high],
        "gain": a and a.gain.score,
        "gain_interval": a and [a.gain.low, a.gain.high],
        "interval_level": CONFIDENCE,
        "heldout_measures": a and a.measures,
        "judges": a
        and {
            name: {"heldout_score": selected, "all_features_score": everything}
            for name, (selected, everything, _) in a.judged.items()
        },
        "featureless_score": a and a.featureless,
        "chance_score": a and a.chance,
        "signal": a and a.signal,
        "signal_test": a and a.test._asdict(),
        "fold_estimators": a and a.fold_models,
        "effect": a and a.effect,
        "unlearnt": a and a.unlearnt and a.unlearnt._asdict(),
        "assessed_rows": a and a.rows,
    }
