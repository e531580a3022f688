"""Times cross-validated fitness with whichever hbfs is on the path, and prints JSON.

`kernels.folds` runs it as a script, for this checkout and an older one.
"""

import json
import sys
import timeit
from functools import partial
from importlib.util import find_spec

import numpy as np

from hbfs import load_dataset
from hbfs.data.dataset import Dataset


def scorers(dataset):
    """Of five folds, and of leaving one out."""
    rows = np.random.default_rng(0).permutation(len(dataset.y))
    five = [(np.delete(rows, np.s_[fold::5]), rows[fold::5]) for fold in range(5)]
    if find_spec("hbfs.scoring"):
        from hbfs.scoring.folds import Fold, LeaveOneOut
        from hbfs.scoring.scorer import make_scorer
        from hbfs.spec.settings import Settings

        settings = Settings(scaling="minmax", scoring="accuracy").for_dataset(dataset)
        splits = [Fold(*fold) for fold in five], LeaveOneOut(rows)
        return [make_scorer(dataset, folds, settings) for folds in splits]
    from hbfs.fitness.knn import KnnScorer
    from hbfs.fitness.splits import Fold

    splits = ([Fold(*fold) for fold in five], 5), ([Fold(rows, rows)], 6)
    return [KnnScorer(dataset, folds, "minmax", "accuracy", k) for folds, k in splits]


def measure(name):
    rng = np.random.default_rng(0)
    if "×" in name:
        X = rng.standard_normal([int(side) for side in name.split("×")])
        dataset = Dataset(name, X, (X[:, :3].sum(axis=1) > 0) * 1, list(map(str, range(len(X.T)))))
    else:
        dataset = load_dataset(name)
    features = dataset.X.shape[1]
    masks = rng.permuted(np.tile(np.arange(features) < features // 2, (30, 1)), axis=1)
    masks = masks[: 30 if len(dataset.y) < 3000 else 6]
    both = scorers(dataset)
    calls = (partial(scorer.errors, masks) for scorer in both)
    seconds = [min(timeit.repeat(call, number=1, repeat=7)) / len(masks) for call in calls]
    return {"seconds": seconds, "errors": both[0].errors(masks).tolist()}


if __name__ == "__main__":
    print(json.dumps({name: measure(name) for name in sys.argv[1:]}))
