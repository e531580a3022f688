"""The compiled models against scikit-learn's."""

import subprocess
import sys
from dataclasses import replace
from hashlib import sha256

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeClassifier
from sklearn.metrics import get_scorer
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from hbfs.data.dataset import Dataset
from hbfs.scoring.folds import Fold, LeaveOneOut
from hbfs.scoring.measures import SCORINGS
from hbfs.scoring.scorer import make_scorer
from hbfs.scoring.traits import MODELS
from hbfs.spec.scorings import scores_regression
from hbfs.spec.settings import Settings

pytestmark = pytest.mark.filterwarnings("ignore:.*line search")  # of the reference
CONVERGED = LogisticRegression(solver="newton-cg", tol=1e-12, max_iter=1000)
CLASSIFIERS = {
    "ridge": RidgeClassifier(),
    "lda": LinearDiscriminantAnalysis(),
    "naive-bayes": GaussianNB(),
    "logistic": CONVERGED,
}
REGRESSORS = {"ridge": Ridge(), "linear": LinearRegression()}
SHAPES = ["plain", "collinear", "wide", "uneven"]
FOLD = Fold(np.arange(70), np.arange(70, 100))


def table(shape="plain", classes=0, rows=100):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 130 if shape == "wide" else 7))
    y = X[:, 0] - X[:, 1] + rng.normal(size=rows)
    if shape == "collinear":
        X[:, 3], X[:, 4], X[:, 5] = X[:, 0], 2 * X[:, 1] - X[:, 2], 4.0
        X[70:, 3] += 1  # the test rows show which of the equally good fits was taken
    if shape == "uneven":
        X = X * [1, 300, 0.01, 1, 20, 1, 1] + [0, 0, 5, 100, 0, 0, 0]
    y = y.argsort().argsort() * classes // rows if classes else y
    names = [f"x{column}" for column in range(X.shape[1])]
    return Dataset(shape, X, y, names, regression=not classes, scaling="none")


def scorer(dataset, estimator, folds=(FOLD,), **settings):
    settings = Settings(estimator=estimator, **settings).for_dataset(dataset)
    return make_scorer(dataset, folds, settings)


def check(dataset, name, reference):
    mask = np.arange(dataset.X.shape[1]) != 6
    weights = {} if dataset.weights is None else {"sample_weight": dataset.weights[:70]}
    model, test = (
        reference.fit(dataset.X[:70, mask], dataset.y[:70], **weights),
        dataset.X[70:, mask],
    )
    found = scorer(dataset, name).predictions(mask).answers
    assert found.pop("predict") == pytest.approx(model.predict(test), abs=1e-8)
    for method, answers in found.items():
        expected, answers = getattr(model, method)(test), answers[:, model.classes_]
        if method == "decision_function" and name == "logistic" and expected.ndim == 2:
            expected = expected - expected.mean(axis=1, keepdims=True)
        assert (answers[:, 1] if expected.ndim == 1 else answers) == pytest.approx(
            expected, abs=1e-5
        )


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("classes", [2, 3, 12])
@pytest.mark.parametrize("name", CLASSIFIERS)
def test_classifiers_answer_as_scikit_learn_does(name, classes, shape):
    check(table(shape, classes), name, CLASSIFIERS[name])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("name", REGRESSORS)
def test_regressors_answer_as_scikit_learn_does(name, shape):
    check(table(shape), name, REGRESSORS[name])


@pytest.mark.parametrize("classes", [3, 4])
@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_class_that_does_not_train_is_never_predicted(name, classes):
    dataset = table(classes=classes)
    y = np.where((dataset.y == 1) & (np.arange(100) < 70), 0, dataset.y)
    check(replace(dataset, y=y), name, CLASSIFIERS[name])


@pytest.mark.parametrize("name", MODELS)
def test_a_fold_of_one_class_predicts_it(name):
    dataset = replace(table(classes=2), y=(np.arange(100) < 90).astype(int))
    found = scorer(dataset, name).predictions(np.ones(7, bool))
    assert set(found.predicted) == set(found.class_scores.argmax(axis=1)) == {1}


@pytest.mark.parametrize("shape", ["plain", "wide"])
@pytest.mark.parametrize(
    ("name", "classes"),
    [("ridge", 0), ("linear", 0), ("ridge", 3), ("logistic", 2), ("logistic", 3)],
)
def test_weights_count_as_in_scikit_learn(name, classes, shape):
    dataset = replace(table(shape, classes), weights=np.arange(100) % 4 * 0.7)
    check(dataset, name, (CLASSIFIERS if classes else REGRESSORS)[name])


@pytest.mark.parametrize("name", ["lda", "naive-bayes", "RidgeClassifier"])
def test_a_whole_weight_counts_as_so_many_rows(name):
    dataset, weights, mask = table(classes=3), np.arange(100) % 3, np.ones(7, bool)
    copies = Fold(*(np.repeat(rows, weights[rows]) for rows in FOLD))
    expected = scorer(dataset, name, [copies]).predictions(mask).measures()
    found = scorer(replace(dataset, weights=weights * 1.0), name).predictions(mask)
    assert found.measures() == pytest.approx(expected)
    assert found.score == pytest.approx(expected["accuracy"])


def test_a_neighbour_votes_by_its_weight():
    X, weights = np.arange(4.0)[:, None], np.array([1, 1, 3, 1.0])
    dataset = Dataset("few", X, np.array([0, 0, 1, 0]), ["x"], weights=weights)
    found = scorer(dataset, "knn", [Fold(np.arange(3), np.array([3]))]).predictions(
        np.ones(1, bool)
    )
    assert found.probabilities.tolist() == [[0.4, 0.6]]


@pytest.mark.parametrize("weights", [None, np.arange(30) % 3 + 0.5])
@pytest.mark.parametrize("shape", ["collinear", "wide"])
@pytest.mark.parametrize(
    ("name", "classes"), [("ridge", 0), ("ridge", 3), ("linear", 0), ("lda", 2)]
)
def test_leaving_one_out_equals_a_fold_for_each_row(name, classes, shape, weights):
    dataset = replace(table(shape, classes, rows=30), weights=weights)
    folds, mask = LeaveOneOut(np.arange(30)[::-1]), np.ones(dataset.X.shape[1], bool)
    found, expected = (scorer(dataset, name, f).predictions(mask) for f in (folds, list(folds)))
    for method, answers in expected.answers.items():
        assert found.answers[method] == pytest.approx(answers, abs=1e-8)


@pytest.mark.parametrize("weights", [None, np.arange(100) % 3 + 0.5])
@pytest.mark.parametrize("scoring", SCORINGS)
def test_measures_equal_scikit_learn_alone_and_in_a_batch(scoring, weights):
    classes = 0 if scores_regression(scoring) else 2 if scoring in ("f1", "roc_auc") else 3
    dataset, masks = replace(table(classes=classes), weights=weights), np.tri(7, dtype=bool)
    weighed = [{} if weights is None else {"sample_weight": weights[rows]} for rows in FOLD]
    ours = scorer(dataset, "naive-bayes" if classes else "linear", scoring=scoring)
    for mask, error in zip(masks, ours.errors(masks), strict=True):
        model = GaussianNB() if classes else LinearRegression()
        model.fit(dataset.X[:70, mask], dataset.y[:70], **weighed[0])
        expected = get_scorer(scoring)(model, dataset.X[70:, mask], dataset.y[70:], **weighed[1])
        assert ours.errors(mask[None]) == [error]
        scores = ours.score(mask), ours.score_of(mask, error), ours.predictions(mask).score
        assert scores == pytest.approx([expected] * 3)


@pytest.mark.parametrize("whole", [False, True])
def test_manhattan_distance(whole):
    dataset, mask = table(classes=3), np.ones(7, bool)
    X = np.rint(dataset.X * 2).clip(0, [1, 1, 1, 1, 9, 9, 9]) if whole else dataset.X
    dataset = replace(dataset, X=X)
    nearest = np.abs(X[70:, None] - X[:70]).sum(axis=2).argsort(axis=1, kind="stable")[:, :5]
    expected = (dataset.y[nearest][:, :, None] == np.arange(3)).mean(axis=1)
    found = scorer(dataset, "knn", distance="manhattan").predictions(mask)
    assert found.probabilities == pytest.approx(expected)
    if not whole:
        reference = KNeighborsClassifier(p=1, weights="distance").fit(X[:70], dataset.y[:70])
        found = scorer(dataset, "knn(weights=distance)", distance="manhattan").predictions(mask)
        assert found.probabilities == pytest.approx(reference.predict_proba(X[70:]))


def digests():
    found = {}
    for name in (key.split()[0] for key in GOLDEN):
        built_in, checksum = MODELS[name], sha256()
        for classes in (2, 3, 0) if built_in.regressor else (2, 3):
            for shape in ("collinear", "wide"):
                dataset = table(shape, classes)
                mask = np.ones(dataset.X.shape[1], bool)
                for answers in scorer(dataset, name).predictions(mask).answers.values():
                    checksum.update(answers.tobytes())
        found[f"{name} {built_in.revision}"] = checksum.hexdigest()[:8]
    return found


GOLDEN = {
    "knn 1": "f37b201c",
    "linear 1": "107b5592",
    "ridge 1": "0d3a5015",
    "lda 1": "7b1a0769",
    "naive-bayes 1": "28defff4",
    "logistic 1": "0837f330",
    "additive 2": "775513fe",
    "robust-linear 2": "ed63832e",
    "robust-knn 2": "2ed0e2fa",
    "trees 2": "de6babc9",
}


def test_results_change_only_with_a_revision():
    assert digests() == GOLDEN


def test_a_compiled_model_and_measure_import_no_scikit_learn():
    program = """
import sys
import numpy as np
from hbfs.data.dataset import Dataset
from hbfs.scoring.folds import LeaveOneOut
from hbfs.scoring.measures import SCORINGS
from hbfs.scoring.scorer import make_scorer
from hbfs.spec.scorings import checked_scoring, scores_regression
from hbfs.spec.settings import Settings
for scoring in map(checked_scoring, ["auc", "mae", *SCORINGS]):
    data = Dataset("few", np.eye(6), np.arange(6) % 2, [""] * 6, (), scores_regression(scoring))
    settings = Settings(estimator="linear", scoring=scoring).for_dataset(data)
    make_scorer(data, LeaveOneOut(np.arange(6)), settings).errors(np.eye(6, dtype=bool))
print(sorted({"sklearn", "pandas"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"
