"""Chooses what scores a subset: a compiled model and measure where there is one."""

from collections.abc import Sequence
from typing import Protocol

from hbfs.arrays import Floats, Masks
from hbfs.data.dataset import Dataset
from hbfs.errors import HbfsError
from hbfs.scoring.folds import Fold
from hbfs.scoring.predictions import Predictions
from hbfs.scoring.targets import class_count
from hbfs.scoring.traits import built_in_model, is_measure, make_model
from hbfs.spec.scorings import scores_regression
from hbfs.spec.settings import Settings

_FOR_MANY_CLASSES = {"roc_auc": "roc_auc_ovr"} | {
    name: f"{name}_macro" for name in ("f1", "precision", "recall", "jaccard")
}


class Scorer(Protocol):
    """One dataset's folds, ready to score any subset that is not empty."""

    def errors(self, masks: Masks) -> Floats:
        """The fitness's error term for each row: 0 is perfect, and about 1 is useless."""

    def score(self, mask: Masks) -> float:
        """One subset's score in the measure's own units; higher is better."""

    def score_of(self, mask: Masks, error: float) -> float:
        """The same for a subset whose error is known, with no second fit."""

    def predictions(self, mask: Masks) -> Predictions: ...


def make_scorer(
    dataset: Dataset, folds: Sequence[Fold], settings: Settings, jobs: int = 1
) -> Scorer:
    """`settings` are `for_dataset`. A scikit-learn estimator fits a batch in `jobs` processes."""
    if isinstance(settings.scoring, str):
        check_suits(settings.scoring, dataset)
    name = built_in_model(dataset, settings)
    model = make_model(name, dataset, folds, settings) if name else None
    if model and is_measure(settings.scoring):
        from hbfs.scoring.compiled import CompiledScorer  # deferred, as planning needs no Numba

        return CompiledScorer(dataset, folds, settings.scoring, model)
    # Deferred, since scikit-learn takes longer to import than a small study takes to run.
    from hbfs.scoring.estimator.scorer import EstimatorScorer

    return EstimatorScorer(dataset, folds, settings, model, jobs)


def check_suits(scoring: str, dataset: Dataset) -> None:
    """A loss on the codes of classes would give a number, but one that means nothing."""
    if scores_regression(scoring) != dataset.regression:
        task = "a regression" if dataset.regression else "a classification"
        raise HbfsError(f"{scoring} cannot score {dataset.name}, which is {task}.")
    if scoring in _FOR_MANY_CLASSES and (classes := class_count(dataset)) > 2:
        raise HbfsError(
            f"{scoring} scores two classes, but {dataset.name} has {classes}. "
            f"Use {_FOR_MANY_CLASSES[scoring]}."
        )
