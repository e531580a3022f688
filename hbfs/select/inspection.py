"""Permutation importance and partial dependence: what a model predicts when a column changes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.data.dataset import Dataset
from hbfs.run.splits import at_most_folds, divide
from hbfs.scoring.folds import Fold
from hbfs.scoring.measures import auc_macro, positive_class, r2
from hbfs.scoring.preprocess import feature_widths
from hbfs.scoring.scorer import make_scorer
from hbfs.select.sampling import stratified_sample
from hbfs.spec.protocol import FOLDS, Splitting
from hbfs.spec.settings import Settings

_CELLS = 2_000_000  # of the changed rows that one fit predicts
_SHUFFLED_ROWS = 600  # in each fold, for each column; fewer rows are shuffled several times
_POINTS = 11  # of an effect
_BACKGROUND = 100  # rows over which an effect is averaged
_FEWEST = 16


class Effect(NamedTuple):
    """The mean prediction with a column set to each of some values: its partial dependence.

    Attributes:
        values: Quantiles, or the commonest levels.
        predicted: Each class's probability at those values. A regression's key is "".
        direction: "up", "down", "mixed", "none", or for a category "levels".
        towards: The class that the direction speaks of.
    """

    values: list[float] | list[str]
    predicted: dict[str, list[float]]
    direction: str
    towards: str


class Inspector:
    """`dataset` has the selected features alone, and those at `places` are probed."""

    def __init__(self, dataset: Dataset, settings: Settings, places: Indices) -> None:
        # Under balanced accuracy some models weigh the classes, which would distort probabilities.
        scoring = "r2" if dataset.regression else "accuracy"
        self.settings = replace(settings, scoring=scoring, class_weight=None)
        self.dataset, self.places = dataset, places
        self.width = int(feature_widths(dataset, settings.max_levels).sum())
        self.affordable = max(_FEWEST, _CELLS // (self.width * len(places)))  # rows for a column

    def importances(self, forward: bool, rng: np.random.Generator) -> Floats:
        """The cross-validated fall in AUC or R² when each column is shuffled."""
        dataset, rows = self.dataset, np.arange(len(self.dataset.y))
        splitting = Splitting(at_most_folds(dataset, rows, FOLDS), forward)
        wanted, tested, answers = min(_SHUFFLED_ROWS, self.affordable), [], []
        for train, test in divide(dataset, rows, splitting, rng):
            test = stratified_sample(dataset, test, wanted, rng)
            repeats = min(20, max(1, wanted // len(test)))
            donors = np.concatenate([rng.permutation(test) for _ in range(repeats)])
            tested.append(np.tile(test, repeats))
            changes = [(0, dataset.X[tested[-1], 0])]
            changes += [(place, dataset.X[donors, place]) for place in self.places.tolist()]
            answers.append(self._answers(train, tested[-1], changes))
        rows, predicted = np.concatenate(tested), np.concatenate(answers, axis=1)
        weights = None if dataset.weights is None else dataset.weights[rows]
        if dataset.regression:
            scores = r2(dataset.targets[rows], predicted[:, :, 0], weights)
        else:
            scores = auc_macro(dataset.targets[rows], predicted, weights)
        return np.nan_to_num(scores[0] - scores[1:])

    def effects(self, rng: np.random.Generator) -> list[Effect]:
        dataset, rows = self.dataset, np.arange(len(self.dataset.y))
        count = min(_BACKGROUND, max(_FEWEST, self.affordable // _POINTS))
        shares = None if dataset.weights is None else dataset.weights / dataset.weights.sum()
        background = rng.choice(rows, count, p=shares)
        grids = {place: self._grid(place) for place in self.places.tolist()}
        changes = [(place, value) for place, grid in grids.items() for value in grid]
        answers = self._answers(rng.permutation(rows), background, changes)
        each = np.split(answers, np.cumsum([len(grid) for grid in grids.values()])[:-1])
        return [self._effect(*item, own) for item, own in zip(grids.items(), each, strict=True)]

    def _grid(self, place: int) -> Floats:
        column = self.dataset.X[:, place]
        values, counts = np.unique(column, return_counts=True)
        if place in self.dataset.categorical:
            return values[np.sort(np.argsort(-counts, kind="stable")[:_POINTS])]
        if len(present := values[~np.isnan(values)]) <= _POINTS:
            return present if len(present) else values
        shares = np.linspace(0.025, 0.975, _POINTS)
        grid = np.unique(np.nanquantile(column, shares, method="nearest"))
        # A column that is nearly always zero has its effect among the other values.
        return grid if len(grid) > 1 else np.quantile(present, shares, method="nearest")

    def _effect(self, place: int, grid: Floats, answers: Floats) -> Effect:
        dataset, means = self.dataset, answers.mean(axis=1)
        labels = [""] if dataset.regression else list(map(str, np.unique(dataset.y)))
        lead = int((means[-1] - means[0]).argmax())
        if place in dataset.categorical:
            lead = int(np.ptp(means, axis=0).argmax())
        lead = positive_class(dataset) if len(labels) == 2 else lead
        shown = [lead] if len(labels) == 2 else range(len(labels))
        predicted = {labels[output]: means[:, output].tolist() for output in shown}
        if place in dataset.categorical:
            names = dataset.levels.get(dataset.feature_names[place])
            levels = [
                "(missing)" if np.isnan(code) else _label(names[int(code)] if names else code)
                for code in grid.tolist()
            ]
            return Effect(levels, predicted, "levels", labels[lead])
        return Effect(grid.tolist(), predicted, _direction(answers[:, :, lead]), labels[lead])

    def _answers(
        self, train: Indices, rows: Indices, changes: Sequence[tuple[int, Floats]]
    ) -> Floats:
        """By change, row and class. A scorer fits as it predicts, so changes go in together."""
        known, answers = len(self.dataset.y), []
        step = max(1, _CELLS // (len(rows) * self.width)) + 1
        for start in range(0, len(changes), step):
            some = changes[start : start + step]
            stacked = self.dataset.take(np.concatenate([np.arange(known), *[rows] * len(some)]))
            for turn, (place, values) in enumerate(some):
                stacked.X[known + turn * len(rows) :][: len(rows), place] = values
            fold = Fold(train, np.arange(known, len(stacked.y)))
            everything = np.ones(stacked.X.shape[1], np.bool_)
            found = make_scorer(stacked, [fold], self.settings).predictions(everything)
            table = found.predicted if stacked.regression else found.probabilities
            answers.append(table.reshape(len(some), len(rows), -1))
        return np.concatenate(answers)


def _direction(curves: Floats) -> str:
    """Mixed where the mean curve turns back, or rows disagree, as they do in an interaction."""
    if np.ptp(curves, axis=0).max() <= 1e-12 * np.abs(curves).max():
        return "none"
    rises = curves[-1] - curves[0]
    if abs(rises.mean()) <= 0.6 * max(np.ptp(curves.mean(axis=1)), np.abs(rises).mean()):
        return "mixed"
    return "up" if rises.mean() > 0 else "down"


def _label(level: object) -> str:
    return f"{level:.10g}" if isinstance(level, float) else str(level)
