import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import MinMaxScaler

from hbfs import HbfsError, knn_error
from hbfs.data.dataset import Dataset
from hbfs.run.splits import make_folds
from hbfs.scoring.folds import Fold
from hbfs.scoring.knn.model import Knn
from hbfs.scoring.knn.scan import scan
from hbfs.scoring.scorer import make_scorer
from hbfs.spec.settings import Settings

seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)


def reference_error(X_train, y_train, X_test, y_test, masks, k=5):
    errors = []
    for mask in masks:
        wrong = 0
        for query, label in zip(X_test[:, mask], y_test, strict=True):
            distances = ((X_train[:, mask] - query) ** 2).sum(axis=1)
            votes = y_train[np.argsort(distances, kind="stable")[:k]]
            wrong += np.bincount(votes).argmax() != label
        errors.append(wrong / len(y_test) if mask.any() else 1.0)
    return errors


def problem(seed, rows, queries, levels, classes=3):
    """Column j holds whole numbers below levels[j], so ties abound."""
    rng = np.random.default_rng(seed)
    X = rng.integers(levels, size=(rows + queries, len(levels))).astype(float)
    y = rng.integers(classes, size=rows + queries)
    masks = rng.random((4, len(levels))) < [[0.2], [0.5], [0.8], [1]]
    return X[:rows], y[:rows], X[rows:], y[rows:], masks


@seeded
@given(
    seed=st.integers(0, 2**32),
    rows=st.integers(1, 500),
    queries=st.integers(1, 40),
    levels=st.lists(st.sampled_from([1, 2, 2, 2, 3, 10, 300]), min_size=1, max_size=80),
    classes=st.integers(1, 30),
    k=st.integers(1, 40),
)
def test_equals_the_reference_on_whole_numbers(seed, rows, queries, levels, classes, k):
    data, k = problem(seed, rows, queries, levels, classes), min(k, rows)
    assert knn_error(*data, k=k).tolist() == reference_error(*data, k=k)


@pytest.mark.parametrize(
    ("rows", "levels"),
    [(9000, [9] * 14), (60000, [2] * 20), (300, [2] * 150 + [3] * 5), (40, [4] * 4000)],
)
def test_equals_the_reference_across_chunks_and_words(rows, levels):
    data = problem(0, rows, 19, levels)
    assert knn_error(*data).tolist() == reference_error(*data)


def test_halves_and_quarters_are_not_taken_for_bits():
    X_train, y_train, X_test, y_test, masks = problem(1, 200, 90, [2] * 6 + [3, 5])
    unit = [1] * 6 + [0.5, 0.25]
    data = X_train * unit, y_train, X_test * unit, y_test, masks
    assert knn_error(*data).tolist() == reference_error(*data)


@pytest.mark.parametrize(("offset", "unit"), [(1.7e15, 1), (0, 2.0**900), (0, 2.0**-900)])
def test_offsets_and_magnitudes_are_harmless(offset, unit):
    X_train, y_train, X_test, y_test, masks = data = problem(2, 120, 60, [20] * 8)
    moved = X_train * unit + offset, y_train, X_test * unit + offset, y_test, masks
    assert knn_error(*moved).tolist() == reference_error(*data)


def test_a_huge_column_left_out_changes_nothing():
    X_train, y_train, X_test, y_test, masks = data = problem(3, 120, 60, [20] * 8)
    masks[:, 0] = False
    expected = reference_error(*data)
    X_train[:, 0], X_test[:, 0] = 1.7e308 * (-1) ** y_train, -1.7e308
    assert knn_error(X_train, y_train, X_test, y_test, masks).tolist() == expected


def test_distances_are_summed_in_float32_in_column_order():
    # After 4096², each further 1 is rounded away; before it, the ones add up and count.
    X_train, origin = np.zeros((5, 9)), np.zeros((1, 9))
    X_train[3:, 0], X_train[3, 1:] = 4096, 1
    everything = np.ones((1, 9), bool)
    labels = [1, 1, 0, 0, 1]  # the fourth neighbour decides: row 3 ties the vote, row 4 wins it
    assert knn_error(X_train, labels, origin, [0], everything, k=4) == [0]
    assert knn_error(X_train[:, ::-1], labels, origin, [0], everything, k=4) == [1]


@pytest.mark.parametrize("k", [1, 5, 15])
def test_equals_scikit_learn_without_ties(k):
    rng = np.random.default_rng(k)
    X, masks = rng.normal(size=(400, 12)), rng.random((10, 12)) < 0.6
    y = np.array(["low", "mid", "top"])[np.digitize(X[:, :3].sum(axis=1), [-1, 1])]
    scores = [
        KNeighborsClassifier(k).fit(X[:300, mask], y[:300]).score(X[300:, mask], y[300:])
        for mask in masks
    ]
    assert 1 - knn_error(X[:300], y[:300], X[300:], y[300:], masks, k) == pytest.approx(scores)


@pytest.mark.parametrize(
    ("scoring", "metric"),
    [
        ("accuracy", metrics.accuracy_score),
        ("balanced_accuracy", metrics.balanced_accuracy_score),
        ("f1_macro", metrics.f1_score),
        ("r2", metrics.r2_score),
    ],
)
def test_scorer_pools_its_folds_as_scikit_learn_would(scoring, metric):
    rng = np.random.default_rng(0)
    X, regression = rng.normal(size=(203, 6)) * [1, 10, 100, 1, 1, 1], scoring == "r2"
    y = X[:, 0] if regression else np.digitize(X[:, 0], [0, 1, 2])
    dataset = Dataset("made", X, y, list("abcdef"), regression=regression)
    folds, mask = make_folds(dataset, np.arange(203), rng), np.array([1, 1, 0, 1, 0, 0], bool)
    predicted = np.empty_like(y)
    for train, test in folds:
        scaled = MinMaxScaler().fit(X[train]).transform(X)[:, mask]
        learner = KNeighborsRegressor() if regression else KNeighborsClassifier()
        predicted[test] = learner.fit(scaled[train], y[train]).predict(scaled[test])
    expected = metric(y, predicted, **({"average": "macro"} if scoring == "f1_macro" else {}))
    scorer = make_scorer(dataset, folds, Settings(scoring=scoring).for_dataset(dataset))
    assert scorer.score(mask) == pytest.approx(expected)
    batch = np.vstack([rng.random((700, 6)) < 0.5, mask])
    assert scorer.errors(batch)[-1] == 1 - scorer.score(mask)


def test_a_category_is_one_feature_whose_levels_have_no_order():
    # By its codes the query's 0 is next to the 1s; as a category, only the number decides.
    X = np.array([[1, 0.4], [1, 0.4], [9, 0.1], [5, 1.0], [0, 0.0]])
    dataset = Dataset("made", X, np.array([0, 0, 1, 0, 1]), ["kind", "size"], categorical=(0,))
    settings = Settings(scaling="none", k=1).for_dataset(dataset)
    scorer = make_scorer(dataset, [Fold(np.arange(4), np.array([4]))], settings)
    assert scorer.score(np.array([True, True])) == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"k": 0}, "k must"),
        ({"k": 5}, "4 training rows"),
        ({"masks": [[True]]}, "same number of columns"),
        ({"masks": [[0, 2]]}, "Boolean"),
        ({"y_train": [0, 1]}, "a label for each"),
        ({"masks": [[1], [1, 0]]}, "same length"),
        ({"y_test": ["1"]}, "all numbers or all text"),
        ({"y_test": [np.nan]}, "none may be missing"),
        ({"X_test": [[np.nan, 0]]}, "finite"),
        ({"X_train": np.full((4, 2), np.inf)}, "finite"),
        ({"X_test": [["a", "b"]]}, "table of numbers"),
    ],
)
def test_bad_input_is_named(change, message):
    good = {"X_train": np.eye(4, 2), "y_train": [0, 1, 0, 1], "X_test": [[0, 1]], "y_test": [1]}
    with pytest.raises(HbfsError, match=message):
        knn_error(**good | {"masks": [[True, True]], "k": 1} | change)


def test_read_only_arrays_compile_nothing_more():
    data = problem(0, 30, 10, [3] * 4)
    expected, compiled = knn_error(*data).tolist(), len(scan.signatures)
    for array in data:
        array.flags.writeable = False
    assert knn_error(*data).tolist() == expected
    assert len(scan.signatures) == compiled


def test_narrow_vectors_give_the_same_answers(tmp_path):
    X_train, y_train, X_test, y_test, masks = problem(4, 500, 70, [2] * 9 + [7] * 3)
    masks[0, 9:] = False
    tenths = [1] * 9 + [0.1] * 3  # ties up to rounding, so any other arithmetic would show
    data = X_train * tenths, y_train, X_test * tenths, y_test, masks
    np.savez(tmp_path / "data.npz", *data)
    script = "import sys, hbfs, numpy; print(*hbfs.knn_error(*numpy.load(sys.argv[1]).values()))"
    printed = subprocess.check_output(
        [sys.executable, "-c", script, tmp_path / "data.npz"],
        env=os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""},
    )
    assert [float(error) for error in printed.split()] == knn_error(*data).tolist()


@pytest.mark.parametrize("unit", [1, 0.5, 2.0**-30])
@pytest.mark.parametrize("levels", [[2] * 6, [3] * 4, [2] * 5 + [40], [128, 2], [600, 600]])
def test_repeated_rows_and_short_distances_change_no_prediction(levels, unit):
    X_train, _, X_test, _, masks = problem(5, 1000, 150, levels)
    y = np.random.default_rng(0).normal(size=1150)  # all different, so any other neighbour shows
    X = np.vstack([X_train, X_test])
    dataset = Dataset("made", X * unit, y, ["x"] * len(levels), regression=True)
    model = Knn(
        dataset, [Fold(np.arange(1000), np.arange(1000, 1150))], Settings(scaling="none", k=7)
    )
    for mask, predictions in zip(masks, model.answers(masks, "predict"), strict=True):
        distances = ((X_test[:, None, mask] - X_train[:, mask]) ** 2).sum(axis=2)
        neighbours = distances.argsort(axis=1, kind="stable")[:, :7]
        assert predictions == pytest.approx(y[neighbours].mean(axis=1), abs=1e-12)
