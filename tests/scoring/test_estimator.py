import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import cross_val_predict, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from hbfs.data.dataset import Dataset
from hbfs.errors import HbfsError
from hbfs.run.splits import make_folds
from hbfs.scoring.scorer import make_scorer
from hbfs.spec.description import describe
from hbfs.spec.estimators import build_estimator, checked_estimator
from hbfs.spec.scorings import checked_scoring, scores_regression
from hbfs.spec.settings import Settings

X = np.random.default_rng(0).normal(size=(90, 4))
SIGNAL = X[:, 0] + X[:, 2] + np.random.default_rng(1).normal(size=90)
BINARY = Dataset("binary", X, np.where(SIGNAL > 0.8, "ill", "well"), list("abcd"), scaling="none")
NUMERIC = replace(BINARY, y=SIGNAL, regression=True)
MASK = np.array([True, False, True, False])


def folds_of(dataset):
    return make_folds(dataset, np.arange(len(dataset.y)), np.random.default_rng(0))


def scorer(dataset, estimator=None, scoring=None, **others):
    estimator, scoring = checked_estimator(estimator or "knn"), checked_scoring(scoring)
    settings = Settings(estimator=estimator, scoring=scoring, **others).for_dataset(dataset)
    return make_scorer(dataset, folds_of(dataset), settings)


def pooled(dataset, estimator, method="predict"):
    return cross_val_predict(estimator, X[:, MASK], dataset.y, cv=folds_of(dataset), method=method)


@pytest.mark.parametrize(
    ("name", "reference", "scoring", "method", "metric"),
    [
        ("logistic", LogisticRegression(), "accuracy", "predict", metrics.accuracy_score),
        ("SVC(C=3)", SVC(C=3), "roc_auc", "decision_function", metrics.roc_auc_score),
        (None, KNeighborsClassifier(), "mcc", "predict", metrics.matthews_corrcoef),
        (None, KNeighborsClassifier(), "neg_log_loss", "predict_proba", metrics.log_loss),
    ],
)
def test_scores_equal_the_metric_of_pooled_predictions(name, reference, scoring, method, metric):
    expected = metric(BINARY.y, pooled(BINARY, reference, method))
    assert abs(scorer(BINARY, name, scoring).score(MASK)) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["logistic", "logistic(tol=1e-10)"])
@pytest.mark.parametrize(
    ("ill", "well", "positive"), [("ill", "well", "ill"), ("z", "a", "z"), (2, 1, 1), (0, 1, 1)]
)
def test_the_positive_class_is_the_one_labelled_1_or_the_rarer(ill, well, positive, name):
    dataset = replace(BINARY, y=np.where(BINARY.y == "ill", ill, well))
    predicted = pooled(dataset, LogisticRegression(tol=1e-10))
    expected = metrics.f1_score(dataset.y, predicted, pos_label=positive)
    assert scorer(dataset, name, "f1").score(MASK) == pytest.approx(expected)
    truth = dataset.y == positive
    ratio = metrics.class_likelihood_ratios(truth, predicted == positive)[0]
    chances = pooled(dataset, LogisticRegression(tol=1e-10), "predict_proba")
    chances = chances[:, sorted([ill, well]).index(positive)]
    for scoring, expected in {
        "positive_likelihood_ratio": ratio,
        "average_precision": metrics.average_precision_score(truth, chances),
        "roc_auc": metrics.roc_auc_score(truth, chances),
        "neg_log_loss": -metrics.log_loss(truth, chances),
        "neg_brier_score": -metrics.brier_score_loss(truth, chances),
    }.items():
        assert scorer(dataset, name, scoring).score(MASK) == pytest.approx(expected)


def test_knn_with_parameters_keeps_k():
    expected = pooled(BINARY, KNeighborsClassifier(11, weights="distance")) == BINARY.y
    assert scorer(BINARY, "knn(weights=distance)", k=11).score(MASK) == pytest.approx(
        expected.mean()
    )
    assert build_estimator("knn(n_neighbors=3)", False, 11).n_neighbors == 3


def test_every_named_scorer_is_known_to_be_for_numbers_or_classes():
    for name in metrics.get_scorer_names():
        module = metrics.get_scorer(name)._score_func.__module__
        assert scores_regression(name) == module.endswith("regression"), name


def test_objects_may_name_the_users_labels():
    estimator = LogisticRegression(class_weight={"ill": 9, "well": 1})
    recall = metrics.make_scorer(metrics.recall_score, pos_label="well")
    expected = metrics.recall_score(BINARY.y, pooled(BINARY, estimator), pos_label="well")
    assert scorer(BINARY, estimator, recall).score(MASK) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "reference"), [(None, KNeighborsRegressor()), ("linear", LinearRegression())]
)
def test_a_negated_loss_becomes_the_share_of_the_featureless_loss(name, reference):
    loss = metrics.mean_absolute_error(SIGNAL, pooled(NUMERIC, reference))
    share = loss / np.abs(SIGNAL - SIGNAL.mean()).mean()
    assert scorer(NUMERIC, name, "mae").score(MASK) == pytest.approx(-loss, rel=1e-5)
    for unit in (1e-6, 1, 1e9):
        errors = scorer(replace(NUMERIC, y=SIGNAL * unit), name, "mae").errors(MASK[None])
        assert errors == pytest.approx([share], rel=1e-5)


def test_a_callable_gets_the_real_model_and_its_units_do_not_matter():
    def slope(unit):
        return lambda model, X, y: unit * np.abs(model.coef_).sum() * model.score(X, y)

    expected = cross_val_score(Ridge(), X[:, MASK], SIGNAL, cv=folds_of(NUMERIC), scoring=slope(1))
    assert scorer(NUMERIC, Ridge(), slope(1)).score(MASK) == pytest.approx(expected.mean())
    masks = np.array([MASK, ~MASK])
    small, large = (scorer(NUMERIC, Ridge(), slope(unit)).errors(masks) for unit in (1, 1e6))
    assert small == pytest.approx(large)
    assert 0 < small[0] < small[1]


@pytest.mark.parametrize("scoring", ["roc_auc_ovr", "neg_log_loss", "f1_weighted"])
@pytest.mark.parametrize("name", ["logistic", "LogisticRegression"])
def test_a_class_of_one_row_is_scored(name, scoring):
    dataset = replace(BINARY, y=np.array(["alone", *BINARY.y[1:]]))
    good, bad = scorer(dataset, name, scoring).errors(np.array([MASK, ~MASK]))
    assert good < bad


def test_a_fold_left_with_one_class_predicts_it():
    dataset = replace(BINARY, y=(np.arange(90) == 0).astype(int))
    assert scorer(dataset, "svm", "accuracy").score(MASK) == pytest.approx(89 / 90)


def test_a_subset_that_defeats_the_estimator_only_loses():
    dataset = replace(BINARY, X=X * [1, 0, 1, 1])
    constant, other = scorer(dataset, "LinearDiscriminantAnalysis").errors(
        np.eye(4, dtype=bool)[[1, 3]]
    )
    assert constant > 1 > other
    harsh = metrics.make_scorer(lambda y, p: -np.where(p == "ill", 1e4, 1)[y != p].sum())
    constant, dreadful = scorer(dataset, "LinearDiscriminantAnalysis", harsh).errors(
        np.eye(4, dtype=bool)[[1, 0]]
    )
    assert constant > dreadful > 100


def test_an_unbounded_score_gives_positive_errors():
    masks = np.array([MASK, ~MASK])
    good, bad = scorer(BINARY, "logistic", "positive_likelihood_ratio").errors(masks)
    assert 0 < good < bad


def test_random_estimators_are_seeded_and_leave_the_global_state_alone():
    estimator = make_pipeline(StandardScaler(), ExtraTreesClassifier(3))
    before = repr(np.random.get_state())  # noqa: NPY002
    scores = {scorer(BINARY, estimator, "neg_brier_score").score(MASK) for _ in range(3)}
    assert len(scores) == 1
    assert repr(np.random.get_state()) == before  # noqa: NPY002
    assert estimator[-1].random_state is None


def test_names_have_one_spelling():
    assert checked_estimator("KNN") == "knn"
    assert checked_estimator("rf") == "forest"
    assert checked_estimator("svc( kernel=linear,C=2 )") == "SVC(C=2, kernel='linear')"
    assert checked_estimator("logistic(solver=newton-cg)") == "logistic(solver='newton-cg')"
    assert checked_scoring("Balanced-Accuracy") == "balanced_accuracy"


@pytest.mark.parametrize(
    ("dataset", "estimator", "scoring", "message"),
    [
        (BINARY, "forrest", None, "Did you mean 'forest'"),
        (BINARY, "svm(C=open('x'))", None, "Cannot read"),
        (BINARY, "svm(sea=1)", None, "sea"),
        (BINARY, "svm(C=-1)", None, "'C' parameter"),
        (BINARY, SVC, None, "not a scikit-learn"),
        (BINARY, "Lasso", None, "predicts numbers"),
        (NUMERIC, "logistic", None, "predicts classes"),
        (BINARY, None, "acuracy", "Did you mean 'accuracy'"),
        (BINARY, None, metrics.f1_score, "make_scorer"),
        (NUMERIC, "tree", "f1", "f1 cannot score binary, which is a regression"),
        (replace(BINARY, y=np.arange(90) % 3), None, "auc", "has 3. Use roc_auc_ovr"),
        (replace(BINARY, y=np.arange(90) % 3), None, "f1", "has 3. Use f1_macro"),
        (BINARY, None, "mae", "error cannot score binary, which is a classification"),
        (BINARY, "tree", "r2", "r2 cannot score binary, which is a classification"),
        (BINARY, "svm(class_weight={[1]: 2})", None, "Cannot read"),
        (BINARY, "ridge", "neg_log_loss", "predict_proba"),
    ],
)
def test_mistakes_are_named(dataset, estimator, scoring, message):
    with pytest.raises(HbfsError, match=message):
        scorer(dataset, estimator, scoring).score(MASK)


def test_descriptions_tell_models_apart():
    def constant(value):
        return lambda *_: value

    things = [
        *(make_pipeline(StandardScaler(), SVC(C=C)) for C in (1.0, 2.0)),
        *(metrics.make_scorer(metrics.fbeta_score, beta=beta) for beta in (1, 2)),
        constant(1),
        constant(2),
        lambda model, X, y: model.score(X, y),
        lambda model, X, y: -model.score(X, y),
    ]
    assert len({describe(thing) for thing in things}) == len(things)
    assert describe(SVC(kernel="linear", C=2)) == checked_estimator("svc(C=2, kernel=linear)")


def test_descriptions_are_the_same_in_another_process():
    source = "lambda model, X, y: sum(label in {'a', 'b', 'c'} for label in y)"
    program = f"from hbfs.spec.description import describe; print(describe({source}))"
    printed = [subprocess.check_output([sys.executable, "-c", program]) for _ in range(2)]
    assert printed[0] == printed[1]
    assert printed[0].startswith(b"<lambda>#")
