"""The loss of a path's prefixes on a fold's test rows: 0 is perfect, and about 1 is useless."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.scoring.compiled import UNSCORABLE_ERROR
from hbfs.scoring.folds import Fold
from hbfs.scoring.scorer import make_scorer
from hbfs.search.portfolio.path import Path, TableFold, merge
from hbfs.spec.settings import Settings

# A count of hits jumps by chance among close subsets, and is blind where no rare row is hit.
SMOOTH = {"accuracy": "neg_brier_score", "balanced_accuracy": "roc_auc_ovr"}
# The models that weigh the classes as the settings ask.
WEIGHING = ("linear", "logistic", "lda", "additive", "robust-linear")


class Losses(NamedTuple):
    totals: Floats  # by variant of the model, and size
    unit: float  # what they are shares of, once both are summed over the folds


LossFunction: TypeAlias = Callable[[TableFold, Path, Indices], Losses]


def own_model_loss(fold: TableFold, path: Path, sizes: Indices) -> Losses:
    """Squared error of the path's own model, on values or class indicators."""
    table, test = fold.table, fold.test
    errors, truth, weights = path.predict(sizes), table.targets[:, test], table.weights[test]
    if not table.regression:
        errors.clip(0, 1, out=errors)  # in place, since many classes make this array large
    errors -= truth
    errors *= errors
    errors *= weights
    useless = (np.square(fold.mean - truth) * weights).sum()
    return Losses(errors.sum(axis=3).sum(axis=2), useless)


def named_model_loss(settings: Settings, smooth: bool, jobs: int) -> LossFunction:
    """The error of the user's estimator; if `smooth`, in a measure that is no count of hits."""
    # Any noise column breaks a category's ties, which moves the AUC by chance; so where the model
    # weighs the classes as the table does, its squared error is the better guide.
    weighed = smooth and settings.class_weight == "balanced" and settings.estimator in WEIGHING
    if weighed and settings.scoring == "balanced_accuracy":
        settings = replace(settings, scoring="neg_brier_score")
    elif smooth and settings.estimator == "ridge" and settings.scoring in SMOOTH:
        settings = replace(settings, scoring="roc_auc_ovr")  # it gives no probabilities
    elif smooth:
        settings = replace(settings, scoring=SMOOTH.get(settings.scoring, settings.scoring))

    def loss(fold: TableFold, path: Path, sizes: Indices) -> Losses:
        order = path.order if len(path.order) >= sizes[-1] else merge(path.order, fold.ranking())
        places = np.argsort(order[: sizes[-1]])
        dataset = fold.table.dataset.take_features(order[places])
        dataset = replace(dataset, weights=fold.table.weights) if weighed else dataset
        scorer = make_scorer(dataset, [Fold(fold.train, fold.test)], settings, jobs)
        errors = scorer.errors(places < sizes[:, None])
        # A fold without a rare class has no AUC, and counts for nothing.
        rows = len(fold.test) * (errors.min() < UNSCORABLE_ERROR)
        return Losses(errors[None] * rows, rows)

    return loss
