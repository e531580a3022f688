"""Each way of splitting, against scikit-learn on the same rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import LeaveOneOut, TimeSeriesSplit, cross_val_predict, cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVR

from hbfs import select_features


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(60, 6)), columns=list("abcdef"))
    return frame.assign(y=frame.a - 0.4 * frame.c + rng.normal(0, 0.7, 60))


def heldout(frame, selection, model, masks=None):
    X, y = frame.drop(columns="y").to_numpy(), frame.y.to_numpy()
    folds, masks = selection.assessment.folds, selection.fold_masks if masks is None else masks
    predicted = [
        model.fit(X[train][:, mask], y[train]).predict(X[test][:, mask])
        for (train, test), mask in zip(folds, masks, strict=True)
    ]
    return r2_score(np.concatenate([y[test] for _, test in folds]), np.concatenate(predicted))


@pytest.mark.parametrize(
    ("outer", "inner", "sizes"),
    [(0.3, 5, [18]), (10, "loo", [6] * 10), ("loo", 0.25, [1] * 60)],
)
def test_outer_splits(frame, outer, inner, sizes):
    algorithm = "forward" if outer == "loo" else None
    selection = select_features(
        frame, target="y", outer=outer, inner=inner, estimator="linear", algorithm=algorithm
    )
    assert [len(test) for _, test in selection.assessment.folds] == sizes
    assert selection.heldout.score == pytest.approx(heldout(frame, selection, LinearRegression()))
    assert selection.signal


def test_without_an_outer_split_there_is_only_the_search_score(frame):
    facts = select_features(frame, target="y", outer="none", inner="loo", estimator="linear")
    predicted = cross_val_predict(
        LinearRegression(), frame[facts.features], frame.y, cv=LeaveOneOut()
    )
    assert facts.result.search_score == pytest.approx(r2_score(frame.y, predicted))
    assert (facts.to_json()["heldout_score"], facts.signal) == (None, None)


def test_a_test_file_scores_the_answer_and_does_not_choose_it(frame):
    train, test = frame[:40], frame[40:]
    first, second = (
        select_features(train, target="y", test=rows[rows.columns[::-1]], estimator="linear")
        for rows in (test, test.assign(y=test.f))
    )
    model = LinearRegression().fit(train[first.features], train.y)
    assert first.heldout.score == pytest.approx(model.score(test[first.features], test.y))
    assert first.columns == second.columns


def test_time_gives_the_periods_of_a_time_series_split(frame):
    dated = frame.assign(day=np.arange(60)).sample(frac=1, random_state=0)
    selection = select_features(dated, target="y", time="day", estimator="linear")
    X, y = frame.drop(columns="y"), frame.y
    expected = cross_val_score(LinearRegression(), X, y, cv=TimeSeriesSplit()).mean()
    assert selection.assessment.all_features.score == pytest.approx(expected)
    assert "day" not in selection.ranking


def test_judges_score_the_folds_subsets_beside_the_usual_three(frame):
    selection = select_features(frame, target="y", judge="svm,knn")
    judges = selection.to_json()["judges"]
    assert list(judges) == ["robust-linear", "trees", "robust-knn", "svm", "knn"]
    for name, model in ("svm", SVR()), ("knn", KNeighborsRegressor()):
        model = make_pipeline(MinMaxScaler(), model)
        expected = [heldout(frame, selection, model, m) for m in (None, np.ones((5, 6), bool))]
        assert list(judges[name].values()) == pytest.approx(expected)


def test_a_prefilter_ranks_on_each_folds_training_rows(frame):
    selection = select_features(frame, target="y", prefilter="anova:3", algorithm="all")
    X = frame.drop(columns="y")
    expected = [
        SelectKBest(f_regression, k=3)
        .fit(X.iloc[train], frame.y.iloc[train])
        .get_support()
        .tolist()
        for train, _ in selection.assessment.folds
    ]
    assert selection.fold_masks.tolist() == expected
    assert len(np.unique(expected, axis=0)) > 1


def test_defaults_follow_what_is_named(frame):
    def settings(source="wine", **options):
        return select_features(source, outer="none", **options).procedure.settings

    assert (settings().estimator, settings().scaling) == ("auto", "minmax")
    assert settings(algorithm="filter").estimator == settings(k=7).estimator == "knn"
    assert settings(scaling="none").scaling == "none"


def test_a_scikit_learn_estimator_gives_one_answer_on_any_number_of_cores(frame):
    options = {"algorithm": "random", "estimator": "tree", "max_evaluations": 12, "outer": "none"}
    one, two = (select_features(frame, target="y", jobs=n, **options).to_json() for n in (1, 2))
    assert one == two


@pytest.mark.parametrize("scoring", ["accuracy", None])
@pytest.mark.parametrize("estimator", ["ridge", "lda", "naive-bayes", "knn"])
def test_the_portfolio_judges_by_a_named_model(frame, estimator, scoring):
    classes = frame.assign(y=frame.y > 0)
    options = {"estimator": estimator, "scoring": scoring, "outer": "none"}
    assert "a" in select_features(classes, target="y", **options).features
