"""The portfolio finds planted columns, and keeps to what it is told."""

import time
from dataclasses import replace
from hashlib import sha256

import numpy as np
import pytest

from hbfs.data.dataset import Dataset
from hbfs.run.splits import divide
from hbfs.search.optimizers.portfolio import Portfolio
from hbfs.search.selector import Task
from hbfs.spec.protocol import Splitting
from hbfs.spec.settings import Settings
from tests.run.support import heldout_score, run_once

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def normal(rows, columns, seed=0):
    rng = np.random.default_rng(seed)
    return rng.standard_normal((rows, columns)), rng


def table(X, y, **fields):
    names = [f"x{n}" for n in range(X.shape[1])]
    return Dataset("planted", X, y, names, regression=y.dtype == float, **fields)


def choose(dataset, estimator="auto", seed=0, rows=None, keep=(), fewest=1, most=None, **fields):
    features, rng = dataset.X.shape[1], np.random.default_rng(seed)
    rows = np.arange(len(dataset.y)) if rows is None else rows
    scoring = "r2" if dataset.regression else "balanced_accuracy"
    settings = Settings(estimator=estimator, scoring=scoring).for_dataset(dataset)

    def folds(rows, rng):
        return divide(dataset, rows, Splitting(min(5, len(rows))), rng)

    limits = np.isin(np.arange(features), keep), fewest, most or features
    task = Task(dataset, rows, folds(rows, rng), settings, *limits, folds, **fields)
    return Portfolio().select(task, rng)


def chosen(*arguments, **keywords):
    return np.flatnonzero(choose(*arguments, **keywords).mask).tolist()


def graded(rows=400, columns=12):
    """Columns 3, 7 and 5 matter, in that order."""
    X, rng = normal(rows, columns)
    return table(X, rng.normal(3 * X[:, 3] + 2 * X[:, 7] + X[:, 5]))


@pytest.mark.parametrize(
    ("target", "truth", "models"),
    [
        (lambda X: X[:, 1] - X[:, 4], [1, 4], {"robust-linear"}),
        (lambda X: X[:, 2] ** 2 + X[:, 6], [2, 6], {"additive"}),
        (lambda X: 2 * X[:, 0] * X[:, 9] + X[:, 5], [0, 5, 9], {"trees", "robust-knn"}),
    ],
)
def test_the_model_and_the_columns_suit_the_target(target, truth, models):
    X, rng = normal(500, 30)
    choice = choose(table(X, rng.normal(target(X), 0.5)))
    assert np.flatnonzero(choice.mask).tolist() == truth
    assert choice.estimator in models


def test_finds_a_parity_of_three_that_no_pair_reveals():
    X = np.random.default_rng(0).integers(2, size=(600, 12)).astype(float)
    assert chosen(table(X, X[:, [2, 5, 8]].sum(axis=1).astype(int) % 2)) == [2, 5, 8]


def test_finds_few_columns_among_more_than_there_are_rows():
    X, rng = normal(120, 1500)
    assert chosen(table(X, rng.normal(X[:, [7, 700, 1400]].sum(axis=1), 0.5))) == [7, 700, 1400]


@pytest.mark.parametrize("estimator", ["auto", "knn"])
def test_averages_many_weak_genes(estimator):
    X, _ = normal(60, 800)
    y = np.arange(60) % 3
    X[:, :60] += 1.2 * (y[:, None] == np.arange(60) % 3)
    mask = choose(table(X, y), estimator).mask
    assert mask[:60].sum() >= 15
    assert mask.sum() <= 100


@pytest.mark.parametrize("estimator", ["knn", "ridge", "trees", "LinearRegression"])
def test_a_named_estimator_judges_and_stays(estimator):
    choice = choose(graded(), estimator)
    assert np.flatnonzero(choice.mask).tolist() == [3, 5, 7]
    assert choice.estimator is None


def test_a_linear_judge_passes_over_a_column_that_only_a_curve_can_use():
    X, rng = normal(600, 6)
    dataset = table(X, rng.normal(2 * np.abs(X[:, 2]) + X[:, 4], 0.3))
    assert chosen(dataset, "ridge", most=1) == [4]
    assert chosen(dataset, "additive", most=1) == [2]


def test_details_describe_the_choice():
    choice = choose(graded())
    ranking, sizes, losses = (choice.details[key] for key in ("ranking", "sizes", "losses"))
    assert ranking[:3].tolist() == [3, 7, 5]
    assert sorted(ranking) == list(range(12))
    assert [order[:3].tolist() for order in choice.details["fold_rankings"]] == [[3, 7, 5]] * 5
    # The target's variance is 9 + 4 + 1 + 1.
    assert sizes[:3].tolist() == [1, 2, 3]
    assert losses[:3] == pytest.approx([6 / 15, 2 / 15, 1 / 15], rel=0.2)
    assert [np.flatnonzero(mask).tolist() for mask in choice.candidates] == [[3], [3, 7]]


@pytest.mark.parametrize("estimator", ["auto", "knn"])
def test_limits_and_kept_columns(estimator):
    dataset = graded()
    assert [chosen(dataset, estimator, seed, most=1) for seed in range(4)] == [[3]] * 4
    assert chosen(dataset, estimator, keep=[0], most=2) == [0, 3]
    assert chosen(dataset, estimator, keep=[0, 1], most=2) == [0, 1]
    at_least_six = chosen(dataset, estimator, fewest=6)
    assert len(at_least_six) >= 6
    assert {3, 5, 7} <= set(at_least_six)


def test_a_floor_above_every_pool():
    assert len(chosen(graded(70, 900), fewest=600)) >= 600


def test_a_kept_column_makes_its_copy_needless():
    dataset = graded()
    dataset.X[:, 0] = dataset.X[:, 3]
    assert chosen(dataset, keep=[3]) == [3, 5, 7]


def test_rows_outside_the_task_change_nothing():
    dataset, rows = graded(), np.arange(300)
    X, y = dataset.X.copy(), dataset.y.copy()
    X[300:], y[300:] = 1e6, 0
    first, second = (choose(each, rows=rows) for each in (dataset, replace(dataset, X=X, y=y)))
    assert first.details["losses"].tolist() == second.details["losses"].tolist()


def test_weights_decide_whose_column_counts():
    X, rng = normal(600, 6)
    early = np.arange(600) < 300
    dataset = table(X, rng.normal(np.where(early, X[:, 1], X[:, 4]), 0.5))
    assert chosen(replace(dataset, weights=np.where(early, 100.0, 1))) == [1]
    assert chosen(replace(dataset, weights=np.where(early, 0, 1.0))) == [4]


def test_a_category_that_only_names_the_group_is_worthless():
    X, rng = normal(600, 4)
    X[:, 0] = groups = np.arange(600) // 6
    dataset = table(X, rng.normal(size=100)[groups] + X[:, 2], categorical=(0,))
    assert chosen(dataset) == [0, 2]
    assert chosen(replace(dataset, groups=groups)) == [2]


def test_a_category_that_only_names_the_period_is_worthless():
    X, rng = normal(600, 4)
    X[:, 0] = period = np.arange(600) // 10
    y = rng.normal(size=60)[period] + X[:, 2]
    assert chosen(table(X, y, categorical=(0,), time=period.astype(float))) == [2]


def test_a_rare_class_is_found_and_predicted():
    X, rng = normal(3000, 7)
    y = (rng.random(3000) < 0.03).astype(int)
    X[:, 2] += 1.5 * y
    dataset, settings = table(X, y), Settings(estimator="auto", scoring="balanced_accuracy")
    result = run_once(Portfolio(), "portfolio", dataset, settings, "nested")
    assert np.flatnonzero(result.mask).tolist() == [2]
    assert heldout_score(result, dataset, "nested") == pytest.approx(0.773, abs=0.1)  # Φ(0.75)


def test_a_class_of_eight_rows_gets_its_own_column():
    (X, _), y = normal(600, 6), np.arange(600) % 2
    X[:, 0] += 9 * y
    y[:8], X[:8, 5] = 2, 9 + X[:8, 5]
    assert chosen(table(X, y)) == [0, 5]


@pytest.mark.parametrize("levels", [4, 300])
@pytest.mark.parametrize("classes", [2, 3])
def test_a_category_counts_however_many_levels_it_has(levels, classes):
    X, rng = normal(2000, 5)
    X[:, [1, 3]] = rng.integers(levels, size=(2000, 2))
    y = rng.permutation(np.arange(levels) % classes)[X[:, 3].astype(int)]
    y = np.where(rng.random(2000) < 0.2, rng.integers(classes, size=2000), y)
    assert chosen(table(X, y, categorical=(1, 3))) == [3]


def test_outliers_gaps_and_constants_change_nothing():
    dataset = graded()
    dataset.X[:3, 3], dataset.y[5] = 1e300, 1e9
    dataset.X[10:30, 7], dataset.X[:, 0], dataset.X[:, 1] = np.nan, np.nan, 4
    assert chosen(dataset) == [3, 5, 7]


def test_a_gap_can_be_the_signal():
    X, rng = normal(400, 6)
    y = rng.integers(2, size=400)
    X[(y == 1) & (rng.random(400) < 0.6), 4] = np.nan
    assert chosen(table(X, y)) == [4]


def test_a_tall_table_keeps_its_rare_rows():
    X, _ = normal(200_000, 3)
    y = (np.arange(200_000) < 40).astype(int)
    X[:, 1] += 3 * y
    assert chosen(table(X, y)) == [1]


@pytest.mark.parametrize("estimator", ["auto", "knn"])
@pytest.mark.parametrize("y", [[0, 1], [0, 0, 0, 1], [0, 1, 2, 3, 4], [2.0] * 6, [0] * 70 + [1]])
def test_hardly_any_rows_or_signal_still_give_a_subset(y, estimator):
    assert chosen(table(normal(len(y), 3)[0], np.array(y)), estimator)


def test_a_deadline_that_has_passed_still_gives_an_answer():
    choice = choose(graded(), deadline=time.monotonic() - 1)
    assert len(choice.details["fold_rankings"]) == 1
    assert choice.mask[[3, 5, 7]].all()


def test_results_change_only_with_a_revision():
    X, rng = normal(200, 20)
    wide, _ = normal(50, 600)
    checksum = sha256()
    for dataset, estimator in [
        (table(X, (rng.logistic(X[:, :4].sum(axis=1)) > 1).astype(int)), "auto"),
        (table(X, rng.normal(2 * X[:, 0] * X[:, 1])), "auto"),
        (table(wide, wide[:, :3].argmax(axis=1)), "knn"),
    ]:
        choice = choose(dataset, estimator)
        checksum.update(choice.mask.tobytes() + choice.details["losses"].tobytes())
    assert (Portfolio.revision, checksum.hexdigest()[:8]) == (1, "7154e233")
