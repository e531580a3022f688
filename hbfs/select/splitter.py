"""The folds of a scikit-learn splitter, or of a list of splits."""

from copy import copy
from typing import Any

import numpy as np
from sklearn.model_selection import check_cv

from hbfs.data.dataset import Dataset
from hbfs.errors import HbfsError
from hbfs.scoring.folds import Fold
from hbfs.search.trial import stream
from hbfs.select.budget import Budget, plan_search
from hbfs.select.method import Method
from hbfs.select.sampling import stratified_sample


def splitter_folds(
    cv: Any, X: Any, groups: Any, dataset: Dataset, method: Method
) -> tuple[list[Fold], Budget]:
    """The splitter's folds, cut to the sample of a tall table."""
    rng = stream("splitter", method.seed)
    splitter = copy(check_cv(cv))
    if getattr(splitter, "random_state", 0) is None:  # or it would use NumPy's global state
        splitter.random_state = int(rng.integers(2**32))
    rows = np.arange(len(dataset.y))
    splits = [(rows[train], rows[test]) for train, test in splitter.split(X, dataset.y, groups)]
    budget = plan_search(dataset, method, max(2, len(splits)))
    sampled = np.isin(rows, stratified_sample(dataset, rows, budget.rows, rng))
    # Ties between neighbours go by training row, so rows sorted by class would favour one.
    folds = [
        Fold(rng.permutation(train[sampled[train]]), test[sampled[test]]) for train, test in splits
    ]
    if not (folds := [fold for fold in folds if len(fold.train) and len(fold.test)]):
        raise HbfsError("cv gives no split with both training and test rows.")
    return folds, budget
