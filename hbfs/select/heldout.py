"""Scores the subsets that the outer folds chose on the rows that each of them never saw."""

from collections.abc import Sequence

import numpy as np

from hbfs.arrays import Masks
from hbfs.data.dataset import Dataset
from hbfs.scoring.folds import Fold
from hbfs.scoring.judge import Judge, measure_judge
from hbfs.scoring.knn.scorer import KnnScorer
from hbfs.select.method import Method
from hbfs.spec.estimators import describe

_ONE_SIDED = ("f1", "precision", "recall", "jaccard", "average_precision")


def positive_class(dataset: Dataset, method: Method) -> str | None:
    """The label that a named scorer takes as positive, if its score depends on that."""
    name, labels = describe(method.model.scoring), np.unique(dataset.y)
    if len(labels) != 2 or not (name in _ONE_SIDED or name.endswith("_likelihood_ratio")):
        return None
    from hbfs.scoring.estimator.scorer import numbered_classes

    return str(labels[numbered_classes(dataset).argmax()])


def heldout_judges(
    dataset: Dataset, folds: Sequence[Fold], method: Method, choices: Masks
) -> tuple[list[Judge], float]:
    """A judge for each choice, which is a mask for each fold; and the featureless score."""
    model = method.model
    scaling = model.scaling or dataset.scaling
    if not method.on_kernel:
        from hbfs.scoring.estimator.scorer import EstimatorScorer

        scorer = EstimatorScorer(dataset, folds, scaling, model.scoring, model.k, model.estimator)
        return [scorer.judge(list(masks)) for masks in choices], scorer.featureless_score()

    # A fold at a time, since each holds a copy of the table.
    predictions = np.hstack(
        [
            KnnScorer(dataset, [fold], scaling, model.scoring, model.k).predict(choices[:, turn])
            for turn, fold in enumerate(folds)
        ]
    )
    truth = dataset.targets[np.concatenate([fold.test for fold in folds])]
    guess = truth.mean() if dataset.regression else np.bincount(truth.astype(np.intp)).argmax()
    constant = measure_judge(model.scoring, truth, np.full(len(truth), guess))
    rows = np.arange(len(truth))
    return [measure_judge(model.scoring, truth, row) for row in predictions], constant(rows, rows)
