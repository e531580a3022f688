"""The search as a scikit-learn feature selector."""

import math
import re
import time
from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, is_classifier, is_regressor
from sklearn.feature_selection import SelectorMixin
from sklearn.model_selection import check_cv
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from hbfs.arrays import Masks
from hbfs.data.copies import group_copies
from hbfs.data.dataset import Dataset
from hbfs.data.encode import encode_frame
from hbfs.data.options import TASKS
from hbfs.errors import HbfsError
from hbfs.names import match_name
from hbfs.run.splits import FOLDS
from hbfs.select.budget import plan_search
from hbfs.select.method import choose_method
from hbfs.select.result import names_of
from hbfs.select.search import ALL_ROWS, inner_folds, search
from hbfs.select.splitter import splitter_folds
from hbfs.spec.estimators import checked_estimator, checked_scoring, scores_regression

_METHOD_PARAMETERS = (
    *("algorithm", "estimator", "scoring", "max_features", "k", "scaling", "alpha", "agents"),
    *("max_evaluations", "time_limit"),
)


class SwarmSelector(SelectorMixin, BaseEstimator):
    """Selects the features on which a model cross-validates best.

    Parameters
    ----------
    algorithm : a name from `hbfs list`, a variant of one, or an `hbfs.Optimizer`.
    estimator : a scikit-learn estimator or its name. None is k-NN on the tuned kernel.
    scoring : a scikit-learn scorer or its name. None is balanced accuracy, or R².
    cv : a number of stratified folds, which keep groups whole; a splitter; or a list of splits.
    max_features : the most features to select, kept ones included.
    random_state : a seed or a NumPy generator. None is seed 0.
    keep : names or positions of features that are always selected.
    task : "classification" or "regression". None goes by the estimator, the scoring, then `y`.
    k : the neighbours of the default estimator.
    scaling : "minmax", "standard" or "none", learnt from each fold's training rows.
    alpha : the weight of the error in the fitness; the rest weighs the subset's size.
    agents : the size of a swarm.
    max_evaluations : the search's budget. None suits it to the data and the estimator.
    time_limit : seconds after which the search returns its best subset so far.

    Attributes
    ----------
    support_ : a Boolean mask of the selected features.
    search_score_ : their score in the search. It is optimistic; cross-validate a pipeline instead.
    front_ : a DataFrame with the best subset met of each size: `size`, `search_score`,
        `features`, and `pareto`, which is true where no smaller subset scores as well.
    n_subsets_ : how many subsets were scored.
    """

    def __init__(
        self,
        algorithm: Any = "auto",
        estimator: Any = None,
        scoring: Any = None,
        cv: Any = FOLDS,
        max_features: int | None = None,
        random_state: Any = None,
        *,
        keep: Any = None,
        task: str | None = None,
        k: int = 5,
        scaling: str = "minmax",
        alpha: float = 0.99,
        agents: int = 30,
        max_evaluations: int | None = None,
        time_limit: float | None = None,
    ) -> None:
        self.algorithm = algorithm
        self.estimator = estimator
        self.scoring = scoring
        self.cv = cv
        self.max_features = max_features
        self.random_state = random_state
        self.keep = keep
        self.task = task
        self.k = k
        self.scaling = scaling
        self.alpha = alpha
        self.agents = agents
        self.max_evaluations = max_evaluations
        self.time_limit = time_limit

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """`X` may hold text, categories and gaps; a text column is in or out as a whole."""
        started = time.monotonic()
        dataset = self._dataset(X, y, groups)
        options = {name: getattr(self, name) for name in _METHOD_PARAMETERS}
        keep = _kept_names(self.keep, dataset.feature_names)
        method = choose_method(dataset, keep=keep, seed=_seed(self.random_state), **options)
        if self.cv is None or isinstance(self.cv, Integral):
            count = check_cv(self.cv).get_n_splits()
            # The default may give way to a slow estimator, as it does in `hbfs select`.
            budget = plan_search(dataset, method, None if count == FOLDS else count)
            rows = np.arange(len(dataset.y))
            folds = inner_folds(group_copies(dataset)[0], rows, method, budget, ALL_ROWS)
        else:
            folds, budget = splitter_folds(self.cv, X, groups, dataset, method)
        deadline = started + (method.time_limit or math.inf)
        found = search(dataset, folds, method, budget, ALL_ROWS, deadline)

        self.support_ = found.mask
        self.search_score_ = found.front[int(found.mask.sum())][1]
        self.n_subsets_ = found.subsets
        scores = pd.Series([score for _, score in found.front.values()])
        self.front_ = pd.DataFrame(
            {
                "size": list(found.front),
                "search_score": scores,
                "features": [names_of(m, dataset.feature_names) for m, _ in found.front.values()],
                "pareto": scores > scores.cummax().shift(fill_value=-np.inf),
            }
        )
        return self

    def transform(self, X: Any) -> Any:
        """The selected columns, with their original values."""
        if not isinstance(X, pd.DataFrame):
            return super().transform(X)
        # scikit-learn would first force all columns to one type, which fails on dates beside
        # text. A row of zeros is enough for it to check the names and show the output's type.
        sample = super().transform(pd.DataFrame(np.zeros((1, X.shape[1])), columns=X.columns))
        selected = X.iloc[:, self.support_]
        if not isinstance(sample, np.ndarray):
            return selected
        return _array(selected)

    def _dataset(self, X: Any, y: Any, groups: Any) -> Dataset:
        validate_data(self, X, y, skip_check_array=True)
        if not isinstance(X, pd.DataFrame):
            X = validate_data(
                self,
                X,
                accept_sparse=True,
                dtype=None,
                ensure_all_finite=False,
                ensure_min_samples=2,
            )
            X = pd.DataFrame(X.toarray() if issparse(X) else X).add_prefix("x")
        if not X.size:
            raise HbfsError(f"X needs rows and columns; its shape is {X.shape}.")
        labels = y if isinstance(y, pd.Series) else column_or_1d(y, warn=True)
        regression = self._regression()
        try:
            dataset = encode_frame(X, labels, regression=regression, groups=groups)
        except HbfsError as error:  # its advice names flags, which a selector does not have
            sentences = re.split(r"(?<=\.) (?=[A-Z])", str(error))
            raise HbfsError(" ".join(s for s in sentences if " --" not in s) or error) from None
        if not hasattr(self, "feature_names_in_"):  # as scikit-learn names them
            dataset = replace(dataset, feature_names=[f"x{i}" for i in range(X.shape[1])])
        # The estimator and the scorer may name labels, so they get them as given.
        labels = np.asarray(labels)
        if not dataset.regression and len(set(map(type, labels.tolist()))) == 1:
            return replace(dataset, y=labels)
        return dataset

    def _regression(self) -> bool | None:
        if self.task is not None:
            return match_name(self.task, TASKS, "task") == "regression"
        estimator, scoring = checked_estimator(self.estimator), checked_scoring(self.scoring)
        if hasattr(estimator, "__sklearn_tags__") and (
            is_regressor(estimator) or is_classifier(estimator)
        ):
            return bool(is_regressor(estimator))
        return scores_regression(scoring)

    def _get_support_mask(self) -> Masks:
        check_is_fitted(self, "support_")
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _array(frame: pd.DataFrame) -> Any:
    """Numbers if they can hold every value; gaps are NaN."""
    if all(isinstance(kind, np.dtype) for kind in frame.dtypes):
        array = frame.to_numpy(copy=True)
    else:
        numeric = all(map(pd.api.types.is_numeric_dtype, frame.dtypes))
        array = frame.to_numpy(dtype=float if numeric else object, na_value=np.nan)
    whole = [pd.api.types.is_integer_dtype(kind) for kind in frame.dtypes]
    if array.dtype.kind == "f" and (abs(array[:, whole]) >= 2**53).any():
        return frame.astype(object).to_numpy(na_value=np.nan)
    return array


def _kept_names(keep: Any, names: list[str]) -> list[str]:
    kept = []
    several = isinstance(keep, Iterable) and not isinstance(keep, str)
    for item in keep if several else () if keep is None else [keep]:
        if not isinstance(item, str):
            if (
                isinstance(item, bool)
                or not isinstance(item, Integral)
                or not 0 <= int(item) < len(names)
            ):
                raise HbfsError(
                    f"keep takes names, or positions from 0 to {len(names) - 1}: {item}"
                )
            item = names[int(item)]
        kept.append(item)
    return kept


def _seed(random_state: Any) -> int:
    if random_state is None or isinstance(random_state, Integral):
        return int(random_state or 0)
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(4))
    raise HbfsError(f"random_state must be a seed or a NumPy generator, not {random_state!r}.")
