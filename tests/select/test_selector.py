import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    LeaveOneGroupOut,
    ShuffleSplit,
    TimeSeriesSplit,
    cross_val_predict,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from hbfs import SwarmSelector, select_features
from hbfs.errors import HbfsError


@estimator_checks.parametrize_with_checks([SwarmSelector()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_get_feature_names_out_error,
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_global_output_transform_pandas,
    ],
)
def test_scikit_learns_checks_of_names_and_output(check):
    check("SwarmSelector", SwarmSelector())


@pytest.mark.parametrize("kind", ["object", "string", "category"])
def test_a_frame_with_text_gaps_and_dates(patients, kind):
    y = patients.pop("outcome")
    X = patients.astype({"ward": kind, "age": "Int64"}).set_axis(patients.index[::-1])
    X["seen"] = pd.date_range("2024-01-01", periods=len(X))
    X.loc[2:, ["ward", "age"]] = None
    selector = SwarmSelector().fit(X, y)
    assert selector.get_feature_names_out().tolist() == ["ward", "dose"]
    assert selector.transform(X)[0].tolist() == X[["ward", "dose"]].iloc[0].tolist()
    selected = selector.set_output(transform="pandas").transform(X)
    pd.testing.assert_frame_equal(selected, X[["ward", "dose"]], check_column_type=False)
    with pytest.raises(ValueError, match="feature names"):
        selector.transform(X.iloc[:, ::-1])


def test_in_a_grid_search_over_a_pipeline_and_through_pickle(planted):
    pipeline = make_pipeline(SwarmSelector(), KNeighborsClassifier())
    grid = GridSearchCV(pipeline, {"swarmselector__max_features": [1, 2]}, cv=3)
    best = pickle.loads(pickle.dumps(grid.fit(planted.X, planted.y).best_estimator_))
    assert best[0].get_support(indices=True).tolist() == [1, 4]
    assert best.score(planted.X, planted.y) > 0.9
    assert not hasattr(clone(best[0]), "support_")


def test_it_selects_what_the_command_does(table):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 20)), rng.integers(2, size=60)
    selector = SwarmSelector(random_state=3, max_evaluations=200).fit(X, y)
    assert (
        selector.support_ == select_features(table(X, y), seed=3, max_evaluations=200).mask
    ).all()


def test_the_front_holds_the_cross_validated_score_of_each_subset():
    X, y = load_diabetes(return_X_y=True, as_frame=True)
    X, cv = X[["age", "sex", "bmi", "s5"]], KFold(3)
    front = SwarmSelector(estimator=LinearRegression(), cv=cv).fit(X, y).front_
    assert front["size"].tolist() == [1, 2, 3, 4]
    assert front.features[1] == ["bmi", "s5"]
    expected = [
        r2_score(y, cross_val_predict(LinearRegression(), X[f], y, cv=cv)) for f in front.features
    ]
    assert front.search_score.tolist() == pytest.approx(expected)
    assert front.pareto.tolist() == [
        s > max(expected[:i], default=0) for i, s in enumerate(expected)
    ]


@pytest.mark.parametrize(
    "cv",
    [3, None, TimeSeriesSplit(3), ShuffleSplit(4), [(np.arange(100), np.arange(100, 200))]],
)
def test_any_splitter_and_no_global_random_state(planted, cv):
    before = repr(np.random.get_state())  # noqa: NPY002
    selector = SwarmSelector(cv=cv, max_features=2).fit(planted.X, planted.y)
    assert selector.get_support(indices=True).tolist() == [1, 4]
    assert repr(np.random.get_state()) == before  # noqa: NPY002


def test_a_splitters_training_rows_are_shuffled():
    # Sorted by class, every tie would go to class 0, which a fifth of each value's rows have.
    y = np.repeat([0, 1, 2], [40, 80, 80])
    X = np.where(y == 0, np.arange(200) % 2, y - 1)[:, None]
    cv = [(np.arange(200)[np.arange(200) % 5 > 0], np.arange(0, 200, 5))]
    assert SwarmSelector(cv=cv, k=15, scoring="accuracy").fit(X, y).search_score_ == 0.8


@pytest.mark.parametrize("cv", [5, LeaveOneGroupOut()])
def test_groups_keep_a_feature_that_only_names_them_from_winning(cv):
    groups = np.arange(200) // 10
    y = groups % 2
    X = np.column_stack([groups, y + np.random.default_rng(0).normal(size=200)])
    assert SwarmSelector(max_features=1).fit(X, y).support_.tolist() == [True, False]
    grouped = SwarmSelector(max_features=1, cv=cv).fit(X, y, groups=groups)
    assert grouped.support_.tolist() == [False, True]


def test_keep_takes_names_and_positions(patients):
    y = patients.pop("outcome")
    estimator = LogisticRegression(class_weight={"ill": 2, "well": 1})
    selector = SwarmSelector(estimator=estimator, keep=["weight", 0], max_features=2)
    assert selector.fit(patients, y).get_feature_names_out().tolist() == ["age", "weight"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"keep": [8]}, "0 to 7"),
        ({"cv": []}, "no split"),
        ({"max_features": 0.5}, "whole number"),
        ({"random_state": "a"}, "random_state"),
        ({"algorithm": "atuo"}, "Did you mean 'auto'"),
    ],
)
def test_bad_parameters_are_refused_by_fit(planted, options, message):
    with pytest.raises(HbfsError, match=message):
        SwarmSelector(**options).fit(planted.X, planted.y)


def test_the_front_names_unnamed_columns_as_the_output_does(planted):
    X = pd.DataFrame(planted.X, columns=range(18, 10, -1))
    selector = SwarmSelector(keep={1}, max_features=2).fit(X, planted.y)
    assert selector.front_.features.tolist() == [["x1"], ["x1", "x4"]]
    assert selector.get_feature_names_out().tolist() == ["x1", "x4"]


@pytest.mark.parametrize("kind", ["int64", "Int64"])
def test_long_whole_numbers_are_not_rounded(patients, kind):
    X = pd.DataFrame({"dose": patients.dose, "serial": (2**60 + patients.age).astype(kind)})
    selected = SwarmSelector(keep=[0, 1]).fit_transform(X, patients.outcome)
    assert selected[:, 1].tolist() == X.serial.tolist()


def test_messages_do_not_advise_command_line_flags(patients):
    y = patients.pop("outcome")
    with pytest.raises(HbfsError, match=r"'dose', row 1: 'inf' is infinite\.$"):
        SwarmSelector().fit(patients.assign(dose=np.inf), y)


def test_a_polars_frame_keeps_its_names(planted):
    X = pl.DataFrame(planted.X, schema=[f"x{i}" for i in range(1, 9)], orient="row")
    X = X.with_columns(ward=pl.Series(["a", "b"] * 100))
    selector = SwarmSelector(keep=["x3", "ward"], max_features=2).fit(X, planted.y)
    assert selector.get_feature_names_out().tolist() == ["x3", "ward"]
    assert selector.transform(X).tolist() == list(map(list, X["x3", "ward"].rows()))
    assert selector.set_output(transform="polars").transform(X).equals(X["x3", "ward"])


def test_a_huge_sparse_matrix_is_refused_before_it_is_made_dense():
    X = sparse.eye_array(200_000, 1_000_000, format="csr")
    with pytest.raises(HbfsError, match="the most that hbfs reads"):
        SwarmSelector().fit(X, np.arange(200_000) % 2)


def test_as_is_keeps_values_that_look_like_gap_marks():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(10, 1, (300, 3)), columns=list("abc"))
    y = X.a + rng.normal(0, 0.3, 300)
    y[::10] = -9999
    with pytest.raises(HbfsError, match=r'marks a gap.*as_is="y"'):
        SwarmSelector().fit(X, y)
    assert SwarmSelector(as_is="y").fit(X, y).notes_ == []
    X.loc[::10, "b"] = -9999
    assert "as_is" in " ".join(SwarmSelector().fit(X, X.a > 10).notes_)
    assert "9999" not in " ".join(SwarmSelector(as_is=["b"]).fit(X, X.a > 10).notes_)


def test_a_label_changes_no_search():
    X, y = load_breast_cancer(return_X_y=True)
    plain, labelled = (SwarmSelector(name).fit(X, y) for name in ("auto", "auto:label=Mine"))
    assert plain.support_.tolist() == labelled.support_.tolist()
    assert plain.n_subsets_ == labelled.n_subsets_


@pytest.mark.parametrize("algorithm", ["portfolio", "auto"])
def test_periods_are_scored_apart_so_that_random_walks_explain_nothing(algorithm):
    walks = np.random.default_rng(0).normal(size=(600, 7)).cumsum(axis=0)
    selector = SwarmSelector(algorithm, cv=TimeSeriesSplit()).fit(walks[:, 1:], walks[:, 0])
    assert selector.search_score_ < 0


def test_weights_decide_which_rows_count_and_are_routed():
    rng = np.random.default_rng(0)
    X, first = rng.normal(size=(400, 4)), np.arange(400) % 4 > 0
    y, weights = np.where(first, X[:, 0], X[:, 1]) > 0, np.where(first, 0.01, 1)
    selector = SwarmSelector(max_features=1)
    assert selector.fit(X, y).get_support(indices=True).tolist() == [0]
    assert selector.fit(X, y, sample_weight=weights).get_support(indices=True).tolist() == [1]
    with sklearn.config_context(enable_metadata_routing=True):
        steps = selector, LogisticRegression()
        pipeline = make_pipeline(*(step.set_fit_request(sample_weight=True) for step in steps))
        assert pipeline.fit(X, y, sample_weight=weights)[0].support_[1]
    with pytest.raises(TypeError, match="sample_weights"):
        selector.fit(X, y, sample_weights=weights)


def test_a_leak_is_in_the_notes_once_and_without_flags(patients):
    y = patients.pop("outcome")
    [note] = SwarmSelector().fit(patients.assign(discharged=y == "well"), y).notes_
    assert "'discharged'" in note
    assert "--" not in note
