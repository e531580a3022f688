"""How the outer folds' selections do on the rows that they never saw."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from hbfs.arrays import Masks
from hbfs.data.dataset import Dataset
from hbfs.errors import HbfsError
from hbfs.run.limits import subset_seconds
from hbfs.run.narrowed import NarrowedScorer
from hbfs.run.run import Result
from hbfs.scoring.folds import Fold, SeparateFolds
from hbfs.scoring.predictions import Predictions, join
from hbfs.scoring.traits import scorer_traits
from hbfs.select.budget import SEARCH_SECONDS, affordable_sizes
from hbfs.select.heldout import HeldOut
from hbfs.select.interval import Estimate, chance_score, compare, gain_of
from hbfs.select.procedure import Procedure, subsets_by_size
from hbfs.select.sampling import stratified_sample
from hbfs.select.signal import SignalTest, signal_test
from hbfs.spec.description import describe
from hbfs.spec.settings import Settings

USUAL_JUDGES = {"robust-linear": "a linear model", "trees": "trees", "robust-knn": "neighbours"}
_JUDGE_SECONDS = 2.0  # nominal seconds for each usual judge on all features
_FEWEST_TRAINED = 1000  # rows that a usual judge keeps, however costly
_MOST_SIZES = 16  # that get a held-out score
_MOST_ADDITIVE_CELLS = 1_000_000  # cells
_SLIGHT = 0.03  # of what all features gain over chance


class Judged(NamedTuple):
    selection: float
    all_features: float
    rows: int | None = None  # that it trained on, if it could not afford them all


class Rival(NamedTuple):
    """The best model for the selection, against the best for all features."""

    model: str  # the latter
    selection: float
    all_features: float
    gain: Estimate


class Unlearnt(NamedTuple):
    """Held-out rows that no model could get right, since it trained on none of their class."""

    classes: list[str]
    rows: int
    score_without: float  # the selection's, on the other rows


@dataclass(frozen=True)
class Assessment:
    """Of the whole procedure, on the outer folds' test rows."""

    folds: Sequence[Fold]
    fold_masks: Masks  # what each fold's search chose
    fold_models: list[str]
    heldout: Estimate
    all_features: Estimate
    gain: Estimate  # the first less the second, on the same rows
    test: SignalTest
    measures: dict[str, float]  # all that suit the task
    featureless: float  # the score of the majority class, or of the mean
    chance: float
    by_size: dict[int, float | None]
    judged: dict[str, Judged]
    linear_baseline: bool  # all features got a linear model in place of the additive one
    rival: Rival | None  # where a judge does better with all features than the search's model
    unlearnt: Unlearnt | None

    @property
    def rows(self) -> int:
        return len(np.union1d(*self.folds[-1]))

    @property
    def signal(self) -> bool:
        return self.test.found

    @property
    def signal_lost(self) -> bool:
        """Whether all features show a signal and the selection none, as limits on it can cause."""
        return not self.signal and self.all_features.low > self.chance and self.gain.high < 0

    @property
    def effect(self) -> Literal["better", "worse", "unclear"]:
        """Of selecting, against using all features, which another model may suit better."""
        gain = self.rival.gain if self.rival else self.gain
        if min(gain.high, self.gain.high) < 0:
            return "worse"
        return "better" if self.gain.low > 0 and gain.score >= 0 else "unclear"

    @property
    def enough(self) -> int | None:
        """The smallest size, short of all features, that about keeps their score."""
        sizes = (size for size, score in self.by_size.items() if self.keeps(score))
        return next((size for size in sizes if size < self.fold_masks.shape[1]), None)

    def keeps(self, score: float | None) -> bool:
        best = self.all_features.score
        return score is not None and score >= best - _SLIGHT * max(0, best - self.chance)


def assess(
    procedure: Procedure,
    folds: Sequence[Fold],
    by_fold: Sequence[Result],
    final: Result,
    judges: Sequence[Any],
    seconds: float,
    spread: Callable[..., Any],
    rng: np.random.Generator,
) -> Assessment:
    """`seconds` are nominal, for each kind of score. `spread` maps a function over the folds."""
    dataset = procedure.dataset
    heldout, separate = HeldOut(dataset, folds), isinstance(folds, SeparateFolds)
    masks, own = [result.mask for result in by_fold], [result.settings for result in by_fold]
    everything = [np.ones_like(final.mask)] * len(folds)
    known: dict[tuple[int, int, str, bytes], Predictions] = {}

    def predict(turn: int, fold: Fold, settings: Settings, mask: Masks) -> Predictions:
        key = turn, len(fold.train), describe(settings.estimator), mask.tobytes()
        if key not in known:
            fold = Fold(procedure.without_lone(fold.train, np.arange(len(dataset.y))), fold.test)
            known[key] = NarrowedScorer(dataset, [fold], settings, [mask]).predictions(mask)
        return known[key]

    def parts(folds: Sequence[Fold], settings: list[Settings], masks: list[Masks]) -> list[Any]:
        return list(spread(predict, range(len(folds)), folds, settings, masks))

    def score_of_size(size: int) -> float | None:
        """An estimator may fail on some small subset, which is no reason to lose the selection."""
        subsets = [each[max(met for met in each if met <= size)] for each in fronts]
        with suppress(HbfsError):
            return join(parts(folds, own, subsets), separate).score
        return None

    baseline = [_for_all_features(procedure, settings) for settings in own]
    selected = join(parts(folds, own, masks), separate)
    unselected = join(parts(folds, baseline, everything), separate)
    if not math.isfinite(selected.score):
        raise HbfsError("The held-out score is not a finite number; choose another scoring.")
    estimates = compare(selected.rescore, unselected.rescore, heldout, rng)
    chance = chance_score(selected.rescore, len(heldout.rows), selected.featureless, rng)

    fronts = [subsets_by_size(result) for result in by_fold]
    sizes = [size for size in subsets_by_size(final) if size >= max(map(min, fronts))]
    allowance, chosen = min(SEARCH_SECONDS / 2, seconds), int(final.mask.sum())
    sizes = affordable_sizes(sizes, dataset, final.settings, folds, allowance, _MOST_SIZES, chosen)

    pairs, judged, seconds = {}, {}, min(_JUDGE_SECONDS, seconds)
    for judge in [*(name for name in USUAL_JUDGES if name not in judges), *judges]:
        settings, name = replace(final.settings, estimator=judge), describe(judge)
        asked = judge in judges
        thinned = folds if asked else _thinned(dataset, folds, settings, seconds)
        try:
            sides = (parts(thinned, [settings] * len(folds), each) for each in (masks, everything))
            pairs[name] = [join(side, separate) for side in sides]
        except HbfsError:  # a scorer of the user's may need the user's model
            if asked:
                raise
            continue
        rows = None if thinned is folds else len(thinned[-1].train)
        judged[name] = Judged(pairs[name][0].score, pairs[name][1].score, rows)

    return Assessment(
        folds,
        np.array(masks),
        [model_name(settings) for settings in own],
        *estimates,
        test=signal_test(parts(folds, own, masks), selected, heldout),
        measures=selected.measures(),
        featureless=selected.featureless,
        chance=chance,
        by_size={size: score_of_size(size) for size in sizes},
        judged=judged,
        linear_baseline=any(a is not b for a, b in zip(baseline, own, strict=True)),
        rival=_rival(selected, unselected, pairs, heldout, rng),
        unlearnt=_unlearnt(selected, heldout),
    )


def model_name(settings: Settings) -> str:
    return f"{settings.k}-NN" if settings.estimator == "knn" else describe(settings.estimator)


def _for_all_features(procedure: Procedure, settings: Settings) -> Settings:
    """Bends in far more columns than rows would take much memory, and could not be learnt."""
    rows, features = procedure.dataset.X.shape
    chosen = procedure.settings.estimator == "auto" and settings.estimator == "additive"
    too_wide = features > rows and rows * features > _MOST_ADDITIVE_CELLS
    return replace(settings, estimator="robust-linear") if chosen and too_wide else settings


def _thinned(
    dataset: Dataset, folds: Sequence[Fold], settings: Settings, seconds: float
) -> Sequence[Fold]:
    """With fewer training rows, where all features would take longer than `seconds`."""
    traits, thinned = scorer_traits(dataset, settings), folds
    rows = max(len(fold.train) for fold in folds)
    while rows > _FEWEST_TRAINED and subset_seconds(traits, thinned, traits.widths.sum()) > seconds:
        rows, rng = max(_FEWEST_TRAINED, rows // 2), np.random.default_rng(settings.seed)
        thinned = [Fold(stratified_sample(dataset, one, rows, rng), test) for one, test in folds]
    return thinned


def _unlearnt(selected: Predictions, heldout: HeldOut) -> Unlearnt | None:
    rows, others = heldout.rows[heldout.unlearnt], np.flatnonzero(~heldout.unlearnt)
    if not len(rows):
        return None
    told_apart = len(np.unique(selected.truth[others])) > 1
    score = selected.rescore(others, others) if told_apart else math.nan
    return Unlearnt([str(label) for label in np.unique(heldout.dataset.y[rows])], len(rows), score)


def _rival(
    selected: Predictions,
    unselected: Predictions,
    pairs: dict[str, list[Predictions]],
    heldout: HeldOut,
    rng: np.random.Generator,
) -> Rival | None:
    better = [name for name, pair in pairs.items() if pair[1].score > unselected.score]
    if not better:
        return None
    name = max(better, key=lambda name: pairs[name][1].score)
    few = max([selected, *(pair[0] for pair in pairs.values())], key=lambda side: side.score)
    many = pairs[name][1]
    return Rival(name, few.score, many.score, gain_of(few.rescore, many.rescore, heldout, rng))
