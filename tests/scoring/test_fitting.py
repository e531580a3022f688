"""Estimators with needs of their own."""

import os
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from hbfs.data.dataset import Dataset
from hbfs.errors import HbfsError
from hbfs.scoring.folds import Fold
from hbfs.scoring.scorer import make_scorer
from hbfs.spec.settings import Settings

RNG = np.random.default_rng(0)
X = np.column_stack([RNG.normal(size=(90, 3)), RNG.integers(4, size=90)])
Y = np.where(X[:, 0] + (X[:, 3] == 2) + RNG.normal(size=90) > 0.5, "ill", "well")
TABLE = Dataset("table", X, Y, ["age", "dose", "pulse", "ward"], scaling="none")
FOLDS = [Fold(*fold) for fold in KFold(3).split(X)]
MASKS = np.array([[1, 0, 1, 1], [1, 1, 0, 0], [0, 0, 1, 0], [0, 1, 1, 1]], dtype=bool)


def scorer(dataset, estimator, scoring=None, jobs=1):
    settings = Settings(estimator=estimator, scoring=scoring).for_dataset(dataset)
    return make_scorer(dataset, FOLDS, settings, jobs)


def own_score(model, X, y):
    return model.score(X, y)


class NeedsCodes(LogisticRegression):
    def fit(self, X, y):
        if np.unique(y).tolist() != list(range(len(np.unique(y)))):
            raise ValueError("The classes must be 0 … n − 1.")
        return super().fit(X, y)


@pytest.mark.parametrize("scoring", ["accuracy", "neg_log_loss", own_score])
@pytest.mark.parametrize("y", [Y, np.array([1, *np.where(Y[1:] == "ill", 0, 2)])])
def test_a_classifier_that_needs_numbered_classes_gets_them(y, scoring):
    found, expected = (
        scorer(replace(TABLE, y=y), model, scoring).score(MASKS[0])
        for model in (NeedsCodes(), LogisticRegression())
    )
    assert found == pytest.approx(expected)


def by_name(numbers, categories):
    steps = (StandardScaler(), numbers), (OneHotEncoder(), categories)
    columns = make_column_transformer(*steps, remainder="passthrough")
    return make_pipeline(columns, LogisticRegression())


def test_a_pipeline_picks_the_chosen_columns_by_name():
    frame = pd.DataFrame(X, columns=TABLE.feature_names)
    ours = scorer(replace(TABLE, categorical=(3,)), by_name(["age", "dose"], ["ward"]))
    for mask, named in zip(MASKS, [(["age"], ["ward"]), (["age", "dose"], [])], strict=False):
        chosen = frame.loc[:, mask]
        expected = cross_val_predict(by_name(*named), chosen, Y, cv=FOLDS, method="predict_proba")
        assert ours.predictions(mask).probabilities == pytest.approx(expected)
    with pytest.raises(HbfsError, match="column"):
        scorer(TABLE, by_name(["aeg"], [])).score(MASKS[0])


def test_weights_reach_a_pipelines_last_step_or_are_refused():
    weighted = replace(TABLE, weights=np.where(Y == "ill", 9.0, 1.0))
    piped, bare = (
        scorer(weighted, model).predictions(MASKS[0]).probabilities
        for model in (make_pipeline("passthrough", LogisticRegression()), LogisticRegression())
    )
    assert piped == pytest.approx(bare)
    with pytest.raises(HbfsError, match="sample_weight"):
        scorer(weighted, "KNeighborsClassifier").score(MASKS[0])


def test_a_callable_is_handed_an_additive_estimator():
    expected = scorer(TABLE, "additive").score(MASKS[0])
    assert scorer(TABLE, "additive", own_score).score(MASKS[0]) == pytest.approx(expected)


def test_jobs_change_where_subsets_are_fitted_and_nothing_else():
    alone, shared = (scorer(TABLE, "tree", "f1", jobs).errors(MASKS) for jobs in (1, 2))
    assert shared.tolist() == alone.tolist()
    located = scorer(TABLE, "tree", lambda *_: os.getpid(), jobs=2)
    located.errors(MASKS)
    assert os.getpid() not in [round(located.score(mask)) for mask in MASKS]
