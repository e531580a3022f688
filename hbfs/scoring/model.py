"""What scores a subset: the learner, the measure and the scaling."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from hbfs.arrays import Floats, Masks
from hbfs.data.dataset import Dataset
from hbfs.scoring.folds import Fold


class Scorer(Protocol):
    """One dataset's folds, ready to score any subset that is not empty."""

    def errors(self, masks: Masks) -> Floats:
        """The fitness's error term for each row: 0 is perfect, and about 1 is useless."""

    def score(self, mask: Masks) -> float:
        """One subset's score in the measure's own units; higher is better."""


@dataclass(frozen=True)
class Model:
    estimator: Any = None  # a scikit-learn estimator or its name; None is KNN
    scoring: Any = None  # a scikit-learn scorer or its name; None is accuracy, or R²
    k: int = 5
    scaling: str | None = None  # None is the dataset's default

    def scorer(self, dataset: Dataset, folds: Sequence[Fold]) -> Scorer:
        from hbfs.scoring.knn.scorer import KnnScorer
        from hbfs.scoring.measures import MEASURES

        scaling = self.scaling or dataset.scaling
        scoring = self.scoring or ("r2" if dataset.regression else "accuracy")
        if self.estimator is None and isinstance(scoring, str) and scoring in MEASURES:
            return KnnScorer(dataset, folds, scaling, scoring, self.k)
        # Deferred, since scikit-learn takes longer to import than a small study takes to run.
        from hbfs.scoring.estimator.scorer import EstimatorScorer

        return EstimatorScorer(dataset, folds, scaling, scoring, self.k, self.estimator)
