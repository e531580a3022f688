"""The compiled boosted trees."""

import numpy as np
import pytest

from hbfs.data.dataset import Dataset
from hbfs.scoring.folds import Fold
from hbfs.scoring.scorer import make_scorer
from hbfs.scoring.trees.boost import BINS, bin_columns, boost
from hbfs.spec.settings import Settings


def score(X, y, estimator="trees", scoring=None, **fields):
    dataset = Dataset("made up", X, y, [""] * X.shape[1], regression=y.dtype == float, **fields)
    settings = Settings(estimator=estimator, scoring=scoring).for_dataset(dataset)
    fold = Fold(*np.split(np.arange(len(y)), 2))
    return make_scorer(dataset, [fold], settings).score(np.ones(X.shape[1], bool))


def test_bins_keep_few_values_apart_and_share_many_evenly():
    few = np.array([[0.0] * 97 + [1, 2, 10]])
    assert bin_columns(few, np.array([[-5, 0.4, 1, 2, 5.9, 6.1]])).tolist() == [[1, 1, 2, 3, 3, 4]]
    many = np.random.default_rng(0).exponential(size=(1, 100 * (BINS - 1)))
    assert np.bincount(bin_columns(many, many)[0])[1:] == pytest.approx([100] * (BINS - 1), abs=1)


@pytest.mark.parametrize("unordered", [False, True])
def test_boosting_converges_on_each_cells_weighted_mean(unordered):
    rng = np.random.default_rng(0)
    bins, weights = rng.integers(3, size=(2, 3000), dtype=np.uint8), rng.random(3000)
    cell = 3 * bins[0] + bins[1]
    y = rng.normal(rng.normal(size=9)[cell] + weights, 0.1)
    data = np.hstack([bins, bins]), np.array([unordered] * 2), y[None], weights
    fitted = boost(*data, probabilities=False, rate=0.1, rounds=200)
    means = np.bincount(cell, y * weights) / np.bincount(cell, weights)
    assert fitted.predictions.ravel() == pytest.approx(means[cell], abs=0.02)


def test_a_noise_column_of_many_values_earns_nothing():
    rng = np.random.default_rng(0)
    bins = rng.integers([[2], [BINS]], size=(2, 1000), dtype=np.uint8)
    data = bins, np.zeros(2, bool), rng.normal(0.4 * bins[:1]), np.ones(1000)
    signal, noise = boost(*data, probabilities=False, rate=0.2, rounds=40).gains
    assert signal > 0 > noise


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_scores_about_as_well_as_scikit_learns_boosting(classes):
    rng = np.random.default_rng(0)
    X = rng.random((3000, 6))
    y = rng.normal(10 * np.sin(np.pi * X[:, 0] * X[:, 1]) + 20 * (X[:, 2] - 0.5) ** 2)
    y = y.argsort().argsort() * classes // len(y) if classes else y
    assert score(X, y) == pytest.approx(score(X, y, "boosting"), abs=0.03)


def test_hundreds_of_levels_all_count():
    rng = np.random.default_rng(0)
    X = rng.integers(200, size=(4000, 1)).astype(float)
    assert score(X, rng.integers(2, size=200)[X[:, 0].astype(int)], categorical=(0,)) > 0.98


def test_a_rare_class_is_predicted_under_balanced_accuracy():
    rng = np.random.default_rng(0)
    y = (rng.random(8000) < 0.03).astype(int)
    X = rng.normal(2 * y[:, None])
    assert score(X, y, scoring="balanced_accuracy") == pytest.approx(0.84, abs=0.04)  # Φ(1)


def test_a_very_wide_subset_is_screened():
    X = np.random.default_rng(0).normal(size=(400, 3000))
    assert score(X, (X[:, -1] > 0).astype(int)) > 0.95
