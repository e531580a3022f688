"""How often `hbfs select` finds a signal: where there is a weak one, and where there is none."""

import math
from collections.abc import Callable
from functools import partial
from statistics import NormalDist
from typing import Any

import numpy as np

from benchmarks.bench import Bench
from hbfs import select_features
from hbfs.arrays import Floats
from hbfs.data.dataset import Dataset
from hbfs.run.streams import stream

Maker = Callable[[np.random.Generator], Dataset]
COLUMNS, TRUE = 20, 4


def _table(X: Floats, y: Any, **facts: Any) -> Dataset:
    return Dataset("made", X, y, [f"f{column}" for column in range(X.shape[1])], **facts)


def classes(rng: np.random.Generator, rows: int, auc: float, share: float = 0.5) -> Dataset:
    """`auc` is that of the best possible score, the sum of the true columns."""
    X, y = rng.standard_normal((rows, COLUMNS)), rng.permutation(rows) < share * rows
    X[y, :TRUE] += math.sqrt(2 / TRUE) * NormalDist().inv_cdf(auc)
    return _table(X, y)


def numbers(rng: np.random.Generator, rows: int, r2: float) -> Dataset:
    X = rng.standard_normal((rows, COLUMNS))
    y = X[:, :TRUE].sum(axis=1) * math.sqrt(r2 / TRUE) + rng.normal(0, math.sqrt(1 - r2), rows)
    return _table(X, y, regression=True)


def walks(rng: np.random.Generator, related: bool) -> Dataset:
    steps = rng.standard_normal((500, 9)) + rng.normal(0, 0.1, 9)  # each with a drift
    X, own = np.split(steps.cumsum(axis=0), [8], axis=1)
    y = X[:, 0] + rng.normal(0, 2, 500) if related else own[:, 0]
    return _table(X, y, regression=True, time=np.arange(500.0))


def repeated(rng: np.random.Generator, copies: bool) -> Dataset:
    """Forty subjects with a class drawn at random, and five rows each."""
    subject = np.arange(200) // 5
    X, y = rng.standard_normal((40, COLUMNS))[subject], (rng.permutation(40) % 2)[subject]
    return _table(X, y) if copies else _table(X + rng.normal(0, 0.5, X.shape), y, groups=subject)


def wide(rng: np.random.Generator) -> Dataset:
    return _table(rng.standard_normal((60, 1000)), rng.permutation(60) % 3)


SIGNALS: dict[str, Maker] = {
    "AUC 0.7, 300 rows": partial(classes, rows=300, auc=0.7),
    "AUC 0.8, 5% positives, 1,000 rows": partial(classes, rows=1000, auc=0.8, share=0.05),
    "R² 0.15, 1,000 rows": partial(numbers, rows=1000, r2=0.15),
    "A random walk plus noise, 500 rows": partial(walks, related=True),
}
NOISE: dict[str, Maker] = {
    "Two classes, 300 rows": partial(classes, rows=300, auc=0.5),
    "Two classes, 100 rows": partial(classes, rows=100, auc=0.5),
    "5% positives, 1,000 rows": partial(classes, rows=1000, auc=0.5, share=0.05),
    "Numbers, 300 rows": partial(numbers, rows=300, r2=0),
}
HARD_NOISE: dict[str, Maker] = {
    "Groups": partial(repeated, copies=False),
    "Copies": partial(repeated, copies=True),
    "Six positives in 200 rows": partial(classes, rows=200, auc=0.5, share=0.03),
    "Three classes, 60 × 1,000": wide,
    "Independent random walks": partial(walks, related=False),
}


def verdicts(bench: Bench, seeds: str = "verdicts") -> None:
    tables = 1 if bench.quick else 50
    found = {
        name: sum(bool(select_features(make(stream(seeds, name, n))).signal) for n in range(tables))
        for name, make in (SIGNALS | NOISE | HARD_NOISE).items()
    }
    bench.table(
        "Verdicts",
        f"Of {tables} made tables of each kind, those in which `hbfs select` finds a signal. "
        f"Unless said, they have {COLUMNS} normal columns, and {TRUE} share any signal equally.",
        ["Table", "Has a signal", "Found"],
        [[name, "yes" if name in SIGNALS else "no", count] for name, count in found.items()],
    )
    for name in SIGNALS:
        bench.at_least(f"Signal found: {name}", 100 * found[name] / tables, 90, "%")
    for label, kinds in (("plain noise", NOISE), ("harder noise", HARD_NOISE)):
        share = 100 * sum(found[name] for name in kinds) / (tables * len(kinds))
        bench.at_most(f"Signal found in {tables * len(kinds)} tables of {label}", share, 5, "%")
