"""The two rankings that optimizers may ask for."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata
from sklearn.feature_selection import f_classif, f_regression
from sklearn.linear_model import LassoCV
from sklearn.metrics import mutual_info_score
from sklearn.model_selection import KFold
from sklearn.preprocessing import minmax_scale, scale

from hbfs.data.dataset import Dataset
from hbfs.run.splits import protocol_split
from hbfs.search.filters import filter_scores
from hbfs.search.filters import information as ranking
from hbfs.search.filters.information import mutual_information
from hbfs.search.filters.interactions import rank_interactions
from hbfs.search.filters.ranks import best_first, equal_bins
from hbfs.search.optimizers.auto import Auto
from hbfs.search.optimizers.lasso import Lasso
from hbfs.search.problem import make_problem
from hbfs.search.selector import Task
from hbfs.spec.protocol import PRESETS
from hbfs.spec.settings import Settings


def rank_features(dataset, rows):
    return best_first(filter_scores("information", dataset, rows))


both = pytest.mark.parametrize("rank", [rank_features, rank_interactions])


def noise(rows=600, features=12):
    return np.random.default_rng(0).uniform(-1, 1, (rows, features))


def order(rank, X, y, **options):
    return rank(Dataset("made up", X, y, [], **options), np.arange(len(y))).tolist()


def test_information_is_scikit_learns_less_the_bias():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=900)
    X = np.column_stack([(y + rng.integers(spread, size=900)) % 4 for spread in (1, 2, 3, 4)])
    expected = [
        mutual_info_score(column, y) - (len(set(column)) - 1) * 2 / (2 * 900) for column in X.T
    ]
    for categorical in ((), (0, 1, 2, 3)):
        dataset = Dataset("made up", X.astype(float), y, [], categorical)
        assert mutual_information(dataset, np.arange(900)) == pytest.approx(expected)


def test_bins_go_by_mid_rank_and_gaps_have_their_own():
    columns = noise(5, 200).round(1)
    columns[1, ::3], columns[2], columns[3] = np.nan, np.nan, 7
    for column, bins in zip(columns, equal_bins(columns, 6), strict=True):
        known = ~np.isnan(column)
        assert np.array_equal(bins[known], (rankdata(column[known]) - 0.5) * 6 // known.sum())
        assert (bins[~known] == 6).all()


@pytest.mark.parametrize("rare", [0, 1])
def test_a_rare_value_keeps_its_information(rare):
    X = noise()
    y = np.arange(600) < 15
    X[:, 8] = np.where(y, rare, 1 - rare)
    assert order(rank_features, X, y)[0] == 8


def test_a_gap_can_be_the_signal():
    X = noise()
    y = np.arange(600) % 2 == 0
    X[y, 5] = np.nan
    assert order(rank_features, X, y)[0] == 5


def test_equal_features_stay_in_column_order_whatever_the_block(monkeypatch):
    X = noise()
    X[:, 9], X[:, 2] = X[:, 4], -X[:, 4]
    whole = order(rank_features, X, X[:, 4] > 0.3)
    monkeypatch.setattr(ranking, "BLOCK_CELLS", 3000)
    assert order(rank_features, X, X[:, 4] > 0.3) == whole
    assert whole[:3] == [2, 4, 9]


@both
def test_a_curved_regression_with_gaps(rank):
    X = noise()
    y = 1e9 + 5 * X[:, 6] ** 2 + 2 * X[:, 3]
    X[::11, 6] = np.nan
    assert set(order(rank, X, y, regression=True)[:2]) == {3, 6}


@both
def test_levels_have_no_order_and_many_are_no_merit(rank):
    X = noise()
    X[:, 0], X[:, 7] = np.arange(600), np.arange(600) % 30
    y = (X[:, 7] % 2 == 0) ^ (X[:, 4] > 0.8)
    assert order(rank, X, y, categorical=(0, 7))[:1] == [7]
    ranked = order(rank, X, X[:, 4] + X[:, 5] + X[:, 6] > 0, categorical=(0, 7))
    assert set(ranked[:3]) == {4, 5, 6}


@both
def test_a_tall_table_sorted_by_class_is_sampled_from_end_to_end(rank):
    X = noise(120_000, 4)
    X = X[np.argsort(X[:, 2])]
    assert order(rank, X, X[:, 2] > 0)[0] == 2


@both
@pytest.mark.parametrize("rows", [1, 2, 5, 40])
def test_degenerate_tables_still_rank_every_feature(rank, rows):
    X = noise(rows, 5)
    X[:, 0], X[:, 1], X[:, 2] = np.nan, 3, X[:, 2] * 1e308
    for y in (np.zeros(rows), np.arange(rows)):
        for regression in (False, True):
            ranked = order(rank, X, y, regression=regression, categorical=(1,))
            assert sorted(ranked) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("regression", [False, True])
def test_only_the_interaction_ranking_sees_a_product(regression):
    X = noise(600, 100)
    product = X[:, 17] * X[:, 80]
    y = product if regression else product > 0
    assert set(order(rank_interactions, X, y, regression=regression)[:2]) == {17, 80}
    if not regression:
        assert not {17, 80} & set(order(rank_features, X, y)[:2])


@pytest.mark.parametrize("protocol", ["paper", "heldout", "nested"])
def test_rows_outside_the_training_folds_decide_nothing(protocol):
    X = noise(100, 30)
    dataset = Dataset("made up", X, X[:, 0] > 0, [])
    split = protocol_split(dataset, PRESETS[protocol], np.random.default_rng(0))
    hidden = (split.heldout or split.inner[0]).test
    altered = replace(dataset, X=X.copy(), y=dataset.y.copy())
    altered.X[hidden], altered.y[hidden] = 100 * X[hidden, ::-1], ~dataset.y[hidden]
    first, second = (make_problem(Auto(), d, split.inner, Settings()) for d in (dataset, altered))
    assert np.array_equal(first.ranking(), second.ranking())
    assert np.array_equal(first.interactions(), second.interactions())


def _random_table(regression=False, rows=60):
    rng = np.random.default_rng(0)
    X = rng.random((rows, 7))
    X[:, 3] = X[:, 0] + 0.01 * X[:, 3]
    y = X[:, 0] + X[:, 1] + 0.2 * rng.random(rows)
    y = y if regression else np.digitize(y, [0.8, 1.3])
    return Dataset("t", X, y, list("abcdefg"), regression=regression), np.arange(rows)


@pytest.mark.parametrize("regression", [False, True])
def test_anova_is_scikit_learns_f(regression):
    dataset, rows = _random_table(regression)
    expected = (f_regression if regression else f_classif)(dataset.X, dataset.y)[0]
    assert filter_scores("anova", dataset, rows) == pytest.approx(expected)


def test_relieff_follows_kononenkos_update():
    dataset, rows = _random_table()
    X, y = minmax_scale(dataset.X), dataset.y
    shares, weights = np.bincount(y) / len(y), np.zeros(7)
    for row in rows:
        for label in range(3):
            others = [other for other in rows if y[other] == label and other != row]
            near = sorted(others, key=lambda other: np.abs(X[other] - X[row]).sum())[:10]
            factor = -1 if label == y[row] else shares[label] / (1 - shares[y[row]])
            weights += factor * np.abs(X[near] - X[row]).mean(axis=0) / len(y)
    assert filter_scores("relieff", dataset, rows) == pytest.approx(weights)


def test_rrelieff_follows_its_three_sums():
    dataset, rows = _random_table(regression=True)
    X, y = minmax_scale(dataset.X), minmax_scale(dataset.y)
    target, feature, both = 0, np.zeros(7), np.zeros(7)
    for row in rows:
        for other in np.abs(X - X[row]).sum(axis=1).argsort()[1:11]:
            target += abs(y[row] - y[other]) / 10
            feature += np.abs(X[row] - X[other]) / 10
            both += abs(y[row] - y[other]) * np.abs(X[row] - X[other]) / 10
    expected = both / target - (feature - both) / (len(y) - target)
    assert filter_scores("relieff", dataset, rows) == pytest.approx(expected)


def test_mrmr_is_the_plain_greedy_order():
    dataset, rows = _random_table(rows=144)
    codes = [pd.qcut(column, 6, labels=False) for column in dataset.X.T]
    order = []

    def merit(f):
        overlap = [mutual_info_score(codes[f], codes[other]) for other in order]
        return mutual_info_score(codes[f], dataset.y) - np.mean(overlap or [0])

    while len(order) < 7:
        order.append(max((f for f in range(7) if f not in order), key=merit))
    assert np.argsort(-filter_scores("mrmr", dataset, rows)).tolist() == order
    assert set(order[:2]) != {0, 3}  # which repeat each other


def test_lasso_selects_what_lasso_cv_does_on_the_same_folds():
    dataset, rows = _random_table(regression=True)
    folds = list(KFold().split(rows))
    task = Task(dataset, rows, [], Settings(), np.zeros(7, bool), 1, 7, lambda *_: folds)
    expected = LassoCV(cv=folds).fit(scale(dataset.X), dataset.y).coef_ != 0
    assert Lasso().select(task, np.random.default_rng(0)).mask.tolist() == expected.tolist()
    assert not expected.all()
