"""Tibshirani 1996, doi:10.1111/j.2517-6161.1996.tb02080.x, through scikit-learn's LassoCV."""

import warnings
from dataclasses import replace

import numpy as np

from hbfs.scoring.targets import class_indicators
from hbfs.search.filters.ranks import best_first
from hbfs.search.selector import Choice, Selector, Task


class Lasso(Selector):
    """Baseline: the features that a cross-validated lasso gives a coefficient.

    Columns are standardised. Each class is regressed against the rest, and any may select.
    """

    title = "LASSO"
    library = "scikit-learn"

    def select(self, task: Task, rng: np.random.Generator) -> Choice:
        from sklearn.linear_model import LassoCV

        if task.dataset.weights is not None:  # LassoCV cannot score a fold that weighs nothing
            task = replace(task, rows=task.rows[task.dataset.weights[task.rows] > 0])
        dataset, rows = task.dataset, task.rows
        table, feature = task.columns("standard")
        targets = dataset.targets[rows][None]
        if not dataset.regression:
            targets = class_indicators(targets, np.unique(targets))
        place = np.empty(len(dataset.y), np.intp)
        place[rows] = np.arange(len(rows))
        folds = [(place[train], place[test]) for train, test in task.divide(rows, rng)]
        # As in glmnet, the path stops early on a wide table, where its end fits every row. Fewer
        # steps and a looser tolerance select much the same there, in a quarter of the time.
        path = {"eps": 1e-2, "alphas": 30, "tol": 1e-3} if len(table) < table.shape[1] else {}
        model = LassoCV(cv=folds, random_state=0, **path)
        weights = None if dataset.weights is None else dataset.weights[rows]
        strength = np.zeros(len(task.keep))
        with warnings.catch_warnings(action="ignore"):  # of convergence, at the path's weak end
            for target in targets:
                fitted = model.fit(table, target / (target.std() or 1), sample_weight=weights)
                np.maximum.at(strength, feature, np.abs(fitted.coef_))
        strength[task.keep] = np.inf
        size = min(int(np.count_nonzero(strength)), task.max_features)
        return Choice(np.argsort(best_first(strength)) < size)
