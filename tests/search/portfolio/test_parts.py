"""The portfolio's arithmetic, against plain solutions."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from hbfs.data.dataset import Dataset
from hbfs.search.portfolio.forward import Products, forward
from hbfs.search.portfolio.linear import linear_path
from hbfs.search.portfolio.neighbours import soft_votes
from hbfs.search.portfolio.pairs import paired_features
from hbfs.search.portfolio.path import TableFold
from hbfs.search.portfolio.table import Table, on_grid, standardise


def fold_of(X, y, weights=None):
    rows = np.arange(len(y))
    dataset = Dataset("made up", X, y, [""] * X.shape[1], regression=True)
    table = Table(dataset, np.ones(len(y)) if weights is None else weights, [])
    return TableFold(table, rows[20:], rows[:20], rows[:0], 1, min(10, X.shape[1]))


def test_forward_selection_equals_refitting_every_candidate():
    rng = np.random.default_rng(0)
    widths, penalties = np.array([2, 1, 3, 1, 2]), rng.random(9) * 5
    X, test = rng.normal(size=(40, 9)) @ rng.normal(size=(9, 9)), rng.normal(size=(6, 9))
    Y, block = rng.normal(size=(40, 2)), np.repeat(np.arange(5), widths)

    def fit(blocks):
        used = np.isin(block, blocks)
        cross = X[:, used].T @ Y
        effects = np.linalg.solve(X[:, used].T @ X[:, used] + np.diag(penalties[used]), cross)
        return (effects * cross).sum(), (test[:, used] @ effects).T

    joined = np.column_stack([X, Y, np.zeros(40)])
    products = Products(joined.T @ joined, test.T.copy())
    order, predictions = forward(products, penalties, widths, forced=1, steps=5, price=0.0)
    taken = [0]
    while len(taken) < 5:
        taken.append(max(set(range(5)) - set(taken), key=lambda new: fit([*taken, new])[0]))
    assert order.tolist() == taken
    assert predictions == pytest.approx(np.array([fit(taken[:size])[1] for size in range(1, 6)]))


@pytest.mark.parametrize("columns", [8, 700])
def test_a_prefix_predicts_as_weighted_ridge_does(columns):
    from sklearn.linear_model import Ridge

    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, columns))
    fold = fold_of(X, rng.normal(X[:, :3].sum(axis=1)), rng.random(100))
    path, table, train, test = linear_path(fold, 0.005), fold.table, fold.train, fold.test
    Z, weights = table.values[path.order[:4]].T, table.weights[train]
    model = Ridge(0.005 * weights.sum()).fit(Z[train], table.targets[0, train], weights)
    assert path.predict(np.array([4])).ravel() == pytest.approx(model.predict(Z[test]), abs=1e-3)


def test_a_soft_vote_is_the_neighbours_mean_with_one_average_row():
    rng = np.random.default_rng(0)
    fold = fold_of(rng.normal(size=(1000, 4)), rng.normal(size=1000))
    train, test, Z, y = (
        fold.train,
        fold.test,
        fold.table.values[[2, 0]].T,
        fold.table.targets[0],
    )
    near = np.square(Z[test, None] - Z[train]).sum(axis=2).argsort(axis=1)
    counts = [5, *(int(len(train) ** 0.5 / divisor) for divisor in (4, 2))]
    expected = [(y[train][near[:, :k]].sum(axis=1) + y[train].mean()) / (k + 1) for k in counts]
    votes = soft_votes(fold, np.array([2, 0, 1]), np.array([2]))
    assert votes.ravel() == pytest.approx(np.ravel(expected))


def test_pairs_are_found_and_seldom_imagined():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 60))
    assert sorted(paired_features(fold_of(X, rng.normal(X[:, 9] * X[:, 41])))) == [9, 41]
    assert sum(len(paired_features(fold_of(X, rng.normal(size=400)))) for _ in range(20)) <= 2


def test_standard_scores_are_plain_ones_without_outliers():
    values = np.random.default_rng(0).normal(5, 3, size=(2, 300))
    plain = (values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, keepdims=True)
    assert standardise(values) == pytest.approx(plain, abs=1e-4)


def test_products_on_the_grid_do_not_depend_on_the_order_of_summing():
    values = on_grid(np.random.default_rng(0).normal(0, 30, size=(3, 20_000)))
    in_order = (values[:, None] * values).cumsum(axis=2)[:, :, -1]
    assert (values @ values.T).tolist() == in_order.tolist()


def test_another_blas_and_thread_count_give_the_same_bits():
    script = """
from tests.search.portfolio.test_portfolio import *
X, rng = normal(300, 40)
wide, _ = normal(60, 700)
for dataset, estimator in [
    (table(X, (rng.logistic(X[:, :6].sum(axis=1)) > 2).astype(int)), "auto"),
    (table(X, rng.normal(X[:, 0] * X[:, 1])), "auto"),
    (table(wide, wide[:, :3].argmax(axis=1)), "knn"),
]:
    details = choose(dataset, estimator).details
    print(details["ranking"].tolist(), details["losses"].tolist())
"""
    others = {"OPENBLAS_CORETYPE": "Nehalem", "OPENBLAS_NUM_THREADS": "2"}
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | changes, cwd=Path(__file__).parents[3]
        )
        for changes in ({"OPENBLAS_NUM_THREADS": "1"}, others)
    )
    assert first.count(b"\n") == 3
    assert first == second
