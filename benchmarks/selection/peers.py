"""The selectors that are compared. Each takes a table and returns a mask of its features."""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn import ensemble, feature_selection, linear_model

from benchmarks.selection.judges import encode
from hbfs.arrays import Floats, Masks
from hbfs.data.dataset import Dataset


def swarm_selector(table: Dataset) -> Masks:
    import pandas as pd

    from hbfs import SwarmSelector

    frame = pd.DataFrame(table.X).astype(dict.fromkeys(table.categorical, "category"))
    task = "regression" if table.regression else "classification"
    return SwarmSelector(task=task).fit(frame, table.y).get_support()


def _lasso(X: Floats, y: Floats, regression: bool) -> Masks:
    if not regression and y.max() > 1:
        return linear_model.MultiTaskLassoCV().fit(X, y[:, None] == np.unique(y)).coef_.any(axis=0)
    return linear_model.LassoCV().fit(X, y).coef_ != 0


def _rfecv(X: Floats, y: Floats, regression: bool) -> Masks:
    model = linear_model.Ridge() if regression else linear_model.RidgeClassifier()
    scoring = "r2" if regression else "roc_auc" if y.max() == 1 else "balanced_accuracy"
    step = max(1, X.shape[1] // 20)
    return feature_selection.RFECV(model, step=step, scoring=scoring).fit(X, y).support_


def _boruta(X: Floats, y: Floats, regression: bool) -> Masks:
    from boruta import BorutaPy

    if regression:
        forest = ensemble.RandomForestRegressor(max_depth=5, max_features=1 / 3)
    else:
        forest = ensemble.RandomForestClassifier(max_depth=5, class_weight="balanced")
    fitted = BorutaPy(forest, n_estimators=100, max_iter=25, random_state=0).fit(X, y)
    return fitted.support_ | fitted.support_weak_


def _abess(X: Floats, y: Floats, regression: bool) -> Masks:
    import abess

    if not regression and y.max() > 1:
        return abess.MultinomialRegression(cv=5).fit(X, y).coef_.any(axis=1)
    kind = abess.LinearRegression if regression else abess.LogisticRegression
    return kind().fit(X, y).coef_ != 0


def _by_columns(choose: Callable[[Floats, Floats, bool], Masks], table: Dataset) -> Masks:
    """A category is kept if any of its columns is. A peer that picks nothing keeps all."""
    columns, feature = encode(table, np.arange(len(table.y)))
    varied = np.ptp(columns, axis=0) > 0  # abess refuses a constant
    chosen = choose(columns[:, varied], table.targets, table.regression)
    mask = np.bincount(feature[varied], chosen, table.X.shape[1]) > 0
    return mask if mask.any() else ~mask


_CHOOSERS = {"LassoCV": _lasso, "RFECV": _rfecv, "Boruta": _boruta, "abess": _abess}
PEERS = {name: partial(_by_columns, choose) for name, choose in _CHOOSERS.items()}
SELECTORS = {"hbfs": swarm_selector, **PEERS}
