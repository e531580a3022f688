from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, TimeSeriesSplit, cross_val_predict, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from hbfs.data.dataset import Dataset
from hbfs.scoring.folds import Fold, LeaveOneOut, SeparateFolds
from hbfs.scoring.measures import task_measures
from hbfs.scoring.predictions import join
from hbfs.scoring.scorer import make_scorer
from hbfs.spec.settings import Settings

RNG = np.random.default_rng(0)
X = RNG.normal(size=(120, 4))
SIGNAL = X[:, 0] + X[:, 2] + RNG.normal(size=120)
THREE = Dataset("three", X, np.digitize(SIGNAL, [-1, 0.5]), list("abcd"), scaling="none")
WEIGHTS = RNG.uniform(0.1, 3, 120)
MASK = np.array([True, False, True, False])
FOLDS = [Fold(*fold) for fold in KFold(4).split(X)]


def scorer(dataset, folds, **settings):
    return make_scorer(dataset, folds, Settings(**settings).for_dataset(dataset))


@pytest.mark.parametrize("weights", [None, WEIGHTS])
@pytest.mark.parametrize("classes", [2, 3])
def test_task_measures_equal_scikit_learn(classes, weights):
    truth = np.minimum(THREE.y, classes - 1)
    chances = cross_val_predict(KNeighborsClassifier(), X, truth, cv=FOLDS, method="predict_proba")
    predicted, w = chances.argmax(axis=1), {"sample_weight": weights}
    average = {"average": "macro", "labels": [0] if classes == 2 else [0, 1, 2], **w}
    counts = metrics.multilabel_confusion_matrix(truth, predicted, labels=average["labels"], **w)
    ranked = chances[:, 1] if classes == 2 else chances
    assert task_measures(truth * 1.0, predicted * 1.0, chances, 0, weights) == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(truth, predicted, **w),
            "balanced_accuracy": metrics.balanced_accuracy_score(truth, predicted, **w),
            "f1": metrics.f1_score(truth, predicted, **average),
            "auc": metrics.roc_auc_score(truth, ranked, multi_class="ovr", **w),
            "mcc": metrics.matthews_corrcoef(truth, predicted, **w),
            "sensitivity": metrics.recall_score(truth, predicted, **average),
            "specificity": np.mean(counts[:, 0, 0] / counts[:, 0].sum(axis=1)),
        }
    )


def test_one_class_leaves_some_measures_undefined():
    found = task_measures(np.zeros(3), np.zeros(3), np.full((3, 2), 0.5), 1)
    assert {name for name, value in found.items() if np.isnan(value)} == {
        *("f1", "auc", "mcc", "sensitivity")
    }


def test_knn_votes_equal_scikit_learn():
    model = KNeighborsClassifier()
    chances = cross_val_predict(model, X[:, MASK], THREE.y, cv=FOLDS, method="predict_proba")
    found = scorer(THREE, FOLDS).predictions(MASK)
    assert found.class_scores == pytest.approx(chances)
    assert found.predicted.tolist() == chances.argmax(axis=1).tolist()
    assert found.featureless == np.bincount(THREE.y).max() / 120


@pytest.mark.parametrize("regression", [False, True])
@pytest.mark.parametrize("rows", [4, 70, 400])
def test_leaving_one_out_skips_the_row_and_not_its_copies(rows, regression):
    rng = np.random.default_rng(rows)
    table, y = rng.integers(3, size=(rows, 4)) * 1.0, rng.integers(3, size=rows)
    dataset = replace(THREE, X=table, y=y, regression=regression)
    folds = LeaveOneOut(rng.permutation(rows))
    one_by_one = scorer(dataset, list(folds)).predictions(MASK)
    found = scorer(dataset, folds).predictions(MASK)
    assert found.predicted.tolist() == one_by_one.predicted.tolist()


@pytest.mark.parametrize(
    ("name", "model"), [("knn", KNeighborsRegressor()), ("LinearRegression", LinearRegression())]
)
def test_separate_folds_earn_nothing_for_telling_periods_apart(name, model):
    walks = np.random.default_rng(3).normal(size=(120, 5)).cumsum(axis=0)
    dataset = replace(THREE, X=walks[:, :4], y=walks[:, 4], regression=True)
    folds = SeparateFolds(Fold(*fold) for fold in TimeSeriesSplit().split(X))
    expected = cross_val_score(model, dataset.X[:, MASK], dataset.y, cv=folds).mean()
    whole = scorer(dataset, folds, estimator=name)
    parts = [scorer(dataset, [fold], estimator=name).predictions(MASK) for fold in folds]
    assert whole.errors(MASK[None]) == pytest.approx([1 - expected])
    for found in (whole.predictions(MASK), join(parts, separate=True)):
        assert (found.score, found.measures()["r2"]) == pytest.approx((expected, expected))
        assert found.featureless == pytest.approx(0)
    pooled = join(parts, separate=False)
    assert pooled.score == pytest.approx(metrics.r2_score(pooled.truth, pooled.predicted))
    assert pooled.score > expected


def test_joined_folds_keep_a_callables_average():
    def scoring(model, X, y):
        return model.score(X, y)

    parts = [scorer(THREE, [fold], scoring=scoring).predictions(MASK) for fold in FOLDS]
    expected = cross_val_score(KNeighborsClassifier(), X[:, MASK], THREE.y, cv=FOLDS).mean()
    assert join(parts, separate=False).score == pytest.approx(expected)


def test_folds_of_different_models_are_joined_by_their_probabilities():
    two = replace(THREE, y=THREE.y // 2)
    models = zip(["ridge", "knn", "logistic", "svm"], FOLDS, strict=True)
    parts = [
        scorer(two, [f], estimator=name, scoring="roc_auc").predictions(MASK) for name, f in models
    ]
    chances = np.concatenate([part.probabilities[:, 1] for part in parts])
    assert join(parts, separate=False).score == pytest.approx(metrics.roc_auc_score(two.y, chances))
    assert join(parts, separate=True).score == pytest.approx(
        np.mean([part.score for part in parts])
    )
