import numpy as np
import pandas as pd
import pytest

from hbfs.data.dataset import Dataset


@pytest.fixture
def table():
    """Makes a dataset whose features are named f0, f1, ..."""

    def make(X, y, **facts):
        return Dataset("table", X, np.asarray(y), [f"f{i}" for i in range(X.shape[1])], **facts)

    return make


@pytest.fixture
def planted(table):
    """Of eight features, f1 and f4 together decide the class."""
    X = np.random.default_rng(0).uniform(-1, 1, size=(200, 8))
    return table(X, X[:, 1] * X[:, 4] > 0)


@pytest.fixture
def patients():
    """`dose` and `ward` together decide `outcome`."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "age": rng.integers(20, 90, 150),
            "ward": rng.choice(["north", "south", "east"], 150),
            "weight": np.where(rng.random(150) < 0.1, np.nan, rng.normal(70, 9, 150).round(1)),
            "dose": rng.uniform(0, 10, 150).round(2),
        }
    )
    return frame.assign(outcome=np.where((frame.dose > 5) ^ (frame.ward == "south"), "ill", "well"))
