import numpy as np
import pytest
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler

from hbfs.data.dataset import Dataset
from hbfs.scoring.folds import Fold
from hbfs.scoring.preprocess import prepare


def prepared(X, known, scaling="minmax", categorical=()):
    X = np.asarray(X, dtype=float)
    dataset = Dataset("made", X, np.zeros(len(X)), ["x"] * X.shape[1], categorical)
    return prepare(dataset, Fold(np.arange(known), np.arange(known, len(X))), scaling)


@pytest.mark.parametrize(
    ("scaling", "scaler"),
    [("none", FunctionTransformer), ("minmax", MinMaxScaler), ("standard", StandardScaler)],
)
def test_gaps_and_scales_are_learnt_from_training_rows(scaling, scaler):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 4)) * [1, 1e6, 1e-6, 0]
    X[30:] += 5
    X[rng.random(X.shape) < 0.2] = np.nan
    expected = make_pipeline(SimpleImputer(strategy="median"), scaler()).fit(X[:30]).transform(X)
    columns = prepared(X, 30, scaling)
    np.testing.assert_allclose(np.vstack(columns[:2]), expected, atol=1e-12)


def test_the_largest_floats_scale_without_overflow():
    assert prepared([[-1.7e308], [1.7e308], [0]], 2).test.tolist() == [[0.5]]


def test_a_category_spans_a_column_for_each_training_level():
    columns = prepared([[7, 0], [3, 1], [3, 2], [np.nan, 4], [9, 4]], 4, categorical=(0,))
    assert columns.feature.tolist() == [0, 0, 0, 1]
    assert columns.train[:, :3].tolist() == [[0, 1, 0], [1, 0, 0], [1, 0, 0], [0, 0, 1]]
    assert columns.test.tolist() == [[0, 0, 0, 1]]
