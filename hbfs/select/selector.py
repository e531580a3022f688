"""The search as a scikit-learn feature selector."""

import inspect
import math
import re
from dataclasses import replace
from numbers import Integral, Real
from time import monotonic
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, is_classifier, is_regressor
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from hbfs.arrays import Masks
from hbfs.data.copies import group_copies
from hbfs.data.dataset import Dataset
from hbfs.data.encode import encode_frame
from hbfs.data.frames import is_frame
from hbfs.data.options import TASKS
from hbfs.errors import HbfsError
from hbfs.names import match_name
from hbfs.run.limits import Limits
from hbfs.run.splits import Split
from hbfs.run.streams import stream
from hbfs.scoring.folds import training_rows
from hbfs.select.procedure import ALL_ROWS, DEFAULT_ALGORITHM, Procedure
from hbfs.select.splitter import sampled_folds, splitter_folds
from hbfs.spec.estimators import checked_scoring, scores_regression
from hbfs.spec.protocol import FOLDS, SPLITTINGS, Splitting
from hbfs.spec.settings import settings_of

_SETTINGS = {name: option.default for name, option in settings_of("select").items()}
del _SETTINGS["seed"]  # scikit-learn calls it random_state


class SwarmSelector(SelectorMixin, BaseEstimator):
    """Selects the features on which a model cross-validates best.

    Parameters
    ----------
    algorithm : a name from `hbfs list`, a variant of one, or an `hbfs.Optimizer`.
    estimator : a scikit-learn estimator or its name. None is k-NN on the tuned kernel.
    scoring : a scikit-learn scorer or its name. None is balanced accuracy, or R².
    cv : a number of stratified folds, which keep groups whole; a share, "loo" or "forward"; a
        splitter; or a list of splits.
    max_features : the most features to select, kept ones included.
    random_state : a seed or a NumPy generator. None is seed 0.
    task : "classification" or "regression". None goes by the estimator, the scoring, then `y`.
    time : the column that orders the rows, "rows" for their own order, or "none".
    **settings : the other flags of `hbfs select`, such as keep, min_features, prefilter, k,
        scaling, max_evaluations and time_limit.

    Attributes
    ----------
    support_ : a Boolean mask of the selected features.
    search_score_ : their score in the search. It is optimistic; cross-validate a pipeline instead.
    front_ : a DataFrame with the best subset met of each size: `size`, `search_score`,
        `features`, and `pareto`, which is true where no smaller subset scores as well.
    n_subsets_ : how many subsets were scored.
    notes_ : what qualifies the selection, such as a column that gives the target away.
    """

    def __init__(
        self,
        algorithm: Any = DEFAULT_ALGORITHM,
        estimator: Any = None,
        scoring: Any = None,
        cv: Any = FOLDS,
        max_features: int | None = None,
        random_state: Any = None,
        *,
        task: str | None = None,
        time: Any = None,
        **settings: Any,
    ) -> None:
        if unknown := settings.keys() - _SETTINGS.keys():
            raise TypeError(f"SwarmSelector got an unexpected keyword argument {min(unknown)!r}")
        for name, value in (_SETTINGS | settings).items():
            setattr(self, name, value)
        self.algorithm = algorithm
        self.estimator = estimator
        self.scoring = scoring
        self.cv = cv
        self.max_features = max_features
        self.random_state = random_state
        self.task = task
        self.time = time

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """`X` may hold text, categories and gaps; a text column is in or out as a whole."""
        started = monotonic()
        dataset = self._dataset(X, y, groups, sample_weight)
        procedure, split = self._procedure(dataset, X, groups)
        deadline = started + (procedure.settings.time_limit or math.inf)
        result = procedure.search(split, ALL_ROWS, Limits(deadline=deadline))

        self.support_ = result.mask
        self.search_score_ = result.search_score
        self.n_subsets_ = result.distinct
        self.notes_ = list(dataset.notes)
        scores = pd.Series([subset.score for subset in result.best.values()])
        self.front_ = pd.DataFrame(
            {
                "size": list(result.best),
                "search_score": scores,
                "features": [dataset.names_of(subset.mask) for subset in result.best.values()],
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

    def _procedure(self, dataset: Dataset, X: Any, groups: Any) -> tuple[Procedure, Split]:
        seed = _seed(self.random_state)
        given = {name: getattr(self, name) for name in _SETTINGS} | {"seed": seed}
        if self.cv is None or isinstance(self.cv, Real | str):
            # The default may give way to a slow estimator, as it does in `hbfs select`.
            inner = None if self.cv in (None, FOLDS) else SPLITTINGS["inner"].read("cv", self.cv)
            procedure = Procedure.of(group_copies(dataset)[0], self.algorithm, given, inner)
            return procedure, procedure.split()
        rng = stream("splitter", seed)
        folds = splitter_folds(self.cv, X, groups, dataset, rng)
        procedure = Procedure.of(dataset, self.algorithm, given, Splitting(max(2, len(folds))))
        sampled = sampled_folds(folds, dataset, procedure.budget.rows, rng)
        return procedure, Split(training_rows(folds), None, sampled)

    def _dataset(self, X: Any, y: Any, groups: Any, weights: Any) -> Dataset:
        validate_data(self, X, y, skip_check_array=True)
        if not is_frame(X):
            options = {"dtype": None, "ensure_all_finite": False, "ensure_min_samples": 2}
            X = validate_data(self, X, accept_sparse=True, **options)
        if not all(X.shape):
            raise HbfsError(f"X needs rows and columns; its shape is {X.shape}.")
        labels = y if isinstance(y, pd.Series) else column_or_1d(y, warn=True)
        regression = self._regression()
        try:
            dataset = encode_frame(
                X, labels, regression=regression, groups=groups, weights=weights, time=self.time
            )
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
        estimator, scoring = self.estimator, checked_scoring(self.scoring)
        if hasattr(type(estimator), "__sklearn_tags__") and (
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


def _name_the_settings(init: Any) -> None:
    """scikit-learn reads an estimator's parameters from its constructor's signature."""
    *own, _ = inspect.signature(init).parameters.values()
    named = {parameter.name for parameter in own}
    others = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
        for name, default in _SETTINGS.items()
        if name not in named
    ]
    init.__signature__ = inspect.Signature([*own, *others])


_name_the_settings(SwarmSelector.__init__)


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


def _seed(random_state: Any) -> int:
    if random_state is None or isinstance(random_state, Integral):
        return int(random_state or 0)
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(4))
    raise HbfsError(f"random_state must be a seed or a NumPy generator, not {random_state!r}.")
