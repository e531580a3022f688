"""The compiled models against scikit-learn's."""

import warnings
from functools import partial
from statistics import geometric_mean

import numpy as np
from sklearn import config_context
from sklearn.base import clone

from benchmarks.bench import Bench
from benchmarks.kernels import MOST_MASKS, half_masks, one_by_one, with_mean
from hbfs.arrays import Masks
from hbfs.data.dataset import Dataset
from hbfs.run.splits import make_folds
from hbfs.scoring.scorer import make_scorer
from hbfs.spec.estimators import build_estimator
from hbfs.spec.settings import Settings

TARGETS = {"linear": 300, "ridge": 300, "lda": 300, "naive-bayes": 300, "logistic": 40}
BATCH, PEER_MASKS = 30, 6
METHOD = (
    "Microseconds for a random half of the columns, 80% of the rows training, and how many times "
    f"longer scikit-learn takes. hbfs scores {MOST_MASKS} masks in batches of {BATCH}, as a swarm "
    "asks for them, after a fold's set-up, which the last column gives in all. scikit-learn fits "
    f"and predicts the first {PEER_MASKS} masks with its defaults and its input checks off, and "
    "NumPy compares the answers. `linear` is least squares on the classes' numbers."
)


def scorers(bench: Bench) -> None:
    rows = {
        dataset.name: np.array([_race(bench, dataset, name) for name in TARGETS])
        for dataset in bench.datasets()
    }
    table = {name: [*row[:, :2].ravel(), row[:, 2].mean()] for name, row in rows.items()}
    header = ["Dataset", *(title for name in TARGETS for title in (name, "×")), "Set-up"]
    bench.table("The compiled models on the bundled sets", METHOD, header, with_mean(table))
    for place, (name, target) in enumerate(TARGETS.items()):
        ratio = geometric_mean(row[place, 1] for row in rows.values())
        bench.at_least(f"{name} against scikit-learn, geometric mean", ratio, target)


def _race(bench: Bench, dataset: Dataset, name: str) -> tuple[float, float, float]:
    """hbfs's time for a subset, scikit-learn's as a multiple of that, and hbfs's set-up."""
    X, y, regression = dataset.X, dataset.targets, name == "linear"
    dataset = Dataset(dataset.name, X, y, dataset.feature_names, (), regression, scaling="none")
    train, test = fold = make_folds(dataset, np.arange(len(y)), np.random.default_rng(0))[0]
    set_up = partial(make_scorer, dataset, [fold], Settings(estimator=name).for_dataset(dataset))
    masks, scorer = half_masks(X.shape[1], MOST_MASKS), set_up()
    estimator, known, unknown = build_estimator(name, regression, 5), X[train], X[test]

    def peer(mask: Masks) -> float:
        predicted = clone(estimator).fit(known[:, mask], y[train]).predict(unknown[:, mask])
        return np.mean(np.square(predicted - y[test]) if regression else predicted != y[test])

    batches = np.split(masks, MOST_MASKS // BATCH)
    ours = bench.seconds(partial(one_by_one, scorer.errors, batches)) / MOST_MASKS
    unchecked = config_context(assume_finite=True, skip_parameter_validation=True)
    with unchecked, warnings.catch_warnings(action="ignore"):
        theirs = bench.seconds(partial(one_by_one, peer, masks[:PEER_MASKS])) / PEER_MASKS
    return 1e6 * ours, theirs / ours, 1e6 * bench.seconds(set_up, 0.01)
