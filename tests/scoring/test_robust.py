"""Curves, outliers, rare classes and categories of many levels."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import RidgeCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from hbfs.data.dataset import Dataset
from hbfs.scoring import preprocess
from hbfs.scoring.folds import Fold
from hbfs.scoring.scorer import make_scorer
from hbfs.spec.settings import Settings

RNG = np.random.default_rng(0)
X, NOISE = RNG.uniform(-2, 2, size=(3000, 3)), RNG.normal(size=3000)
TABLE = Dataset("table", X, X[:, 0] > 0, list("abc"))
FOLD = Fold(np.arange(2000), np.arange(2000, 3000))
ROBUST = ["additive", "robust-linear", "robust-knn"]


def predictions(dataset, estimator, fold=FOLD, **settings):
    settings = Settings(estimator=estimator, **settings).for_dataset(dataset)
    return make_scorer(dataset, [fold], settings).predictions(np.ones(dataset.X.shape[1], bool))


@pytest.mark.parametrize("regression", [False, True])
def test_additive_follows_curves_that_a_line_misses(regression):
    curved = X[:, 0] ** 2 + np.sin(2 * X[:, 1])
    y = curved if regression else curved > np.median(curved)
    dataset = replace(TABLE, y=y, regression=regression)
    assert predictions(dataset, "additive").score > 0.93
    assert predictions(dataset, "linear").score < 0.65


@pytest.mark.parametrize("name", ROBUST)
def test_a_few_huge_values_hide_nothing(name):
    spoilt = X.copy()
    spoilt[::200, 0] = 1e9
    assert predictions(replace(TABLE, X=spoilt), name).score > 0.93


@pytest.mark.parametrize("name", ROBUST)
def test_a_rare_class_is_predicted_where_the_scoring_asks_for_it(name):
    dataset = replace(TABLE, y=0.6 * X[:, 0] + NOISE > 2.1)
    balanced, plain = (
        predictions(dataset, name, scoring=scoring).measures()["balanced_accuracy"]
        for scoring in ("balanced_accuracy", "accuracy")
    )
    assert balanced > 0.68
    assert plain < 0.52


@pytest.mark.parametrize("columns", [20, 90])
def test_the_robust_ridge_takes_the_penalty_that_leaving_one_out_does(columns):
    wide = RNG.uniform(size=(80, columns))
    dataset = Dataset("wide", wide, wide[:, :9].sum(1) + NOISE[:80], [""] * columns, (), True)
    scaled = StandardScaler().fit(wide[:60]).transform(wide)
    reference = RidgeCV(10.0 ** np.arange(-3, 5)).fit(scaled[:60], dataset.y[:60])
    found = predictions(dataset, "robust-linear", Fold(np.arange(60), np.arange(60, 80)))
    assert found.predicted == pytest.approx(reference.predict(scaled[60:]))


@pytest.mark.parametrize("name", ["knn", "ridge", "logistic"])
def test_hundreds_of_levels_all_count(name):
    stores = np.random.default_rng(1).integers(200, size=3000)
    dataset = Dataset("stores", stores[:, None] * 1.0, stores % 2, ["store"], (0,))
    assert predictions(dataset, name).score > 0.98
    assert predictions(dataset, name, max_levels=64).score < 0.75


def test_levels_beyond_the_commonest_need_a_second_row_and_room(monkeypatch):
    codes = np.arange(3000.0)[:, None] // [1, 10, 5]
    dataset = replace(TABLE, X=codes, categorical=(0, 1, 2))
    assert preprocess.feature_widths(dataset, 500).tolist() == [64, 300, 500]
    monkeypatch.setattr(preprocess, "_MOST_CELLS", 3000 * 200)
    assert preprocess.feature_widths(dataset, 500).tolist() == [64, 100, 100]


@pytest.mark.parametrize("name", [*ROBUST, "trees"])
def test_rare_classes_far_out_in_one_tail_are_told_apart(name):
    y = np.where(np.arange(3000) % 100 < 4, np.arange(3000) % 2 + 1, 0)
    dataset = replace(TABLE, X=X + np.outer(y, [30, 0, 0]), y=y)
    assert predictions(dataset, name, scoring="balanced_accuracy").score > 0.97


def neighbour_count(dataset):
    """The k with which scikit-learn gives the same probabilities."""
    found = predictions(dataset, "robust-knn").probabilities
    scaled = StandardScaler().fit(dataset.X[:2000]).transform(dataset.X)
    for k in (5, 11, 22):
        reference = KNeighborsClassifier(k).fit(scaled[:2000], dataset.y[:2000])
        if np.isclose(found, reference.predict_proba(scaled[2000:])).all(axis=1).mean() > 0.99:
            return k
    return None


def test_robust_knn_takes_few_neighbours_for_many_clean_classes_and_many_for_noise():
    cells = np.unique(np.floor(X), axis=0, return_inverse=True)[1].ravel()
    assert neighbour_count(replace(TABLE, y=cells)) == 5
    assert neighbour_count(replace(TABLE, y=X[:, 0] + 2 * NOISE > 0)) == 22


@pytest.mark.parametrize("relation", ["groups", "time"])
def test_related_rows_do_not_talk_robust_knn_into_few_neighbours(relation):
    subject = np.arange(3000) // 10
    dataset = replace(TABLE, X=X[subject] + X / 100, y=(X[:, 0] + 2 * NOISE > 0)[subject])
    assert neighbour_count(dataset) == 5
    assert neighbour_count(replace(dataset, **{relation: subject})) == 22
