"""Tables whose true columns are known."""

from typing import NamedTuple

import numpy as np

from hbfs.arrays import Floats, Masks
from hbfs.data.dataset import Dataset
from hbfs.scoring.folds import Fold

FRESH_ROWS = 3000
# Rows, columns and true columns.
CASES = {
    "wide": (200, 1000, 10),
    "weak": (600, 50, 20),
    "rare": (2000, 20, 4),
    "faint": (500, 20, 4),
    "product": (500, 50, 3),
    "Friedman": (500, 50, 5),
}


class Planted(NamedTuple):
    table: Dataset
    fold: Fold  # the selector sees the training rows; the test rows are fresh
    truth: Masks


def plant(case: str, seed: int) -> Planted:
    rows, columns, count = CASES[case]
    rng = np.random.default_rng([seed, list(CASES).index(case)])
    shape = rows + FRESH_ROWS, columns
    X = rng.random(shape) if case == "Friedman" else rng.standard_normal(shape)
    if case == "wide":
        for column in range(1, columns):
            X[:, column] = 0.5 * X[:, column - 1] + 0.75**0.5 * X[:, column]
    true = rng.permutation(columns)[:count]
    y = _target(case, X[:, true], rng)
    table = Dataset(case, X, y, [f"x{n}" for n in range(columns)], regression=y.dtype == float)
    fold = Fold(np.arange(rows), np.arange(rows, len(X)))
    return Planted(table, fold, np.isin(np.arange(columns), true))


def _target(case: str, true: Floats, rng: np.random.Generator) -> np.ndarray:
    total, (a, b, c) = true.sum(axis=1), true.T[:3]
    if case == "Friedman":
        curved = 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2
        return rng.normal(curved + 10 * true[:, 3] + 5 * true[:, 4])
    if case == "wide":
        return rng.normal(total, 1.8)
    if case == "faint":
        return rng.normal(0.22 * total)
    logit = {"weak": 0.3 * total, "rare": 0.55 * total - 3.4, "product": 3 * a * b + c}[case]
    return (rng.logistic(logit) > 0).astype(int)
