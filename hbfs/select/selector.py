"""The search as a scikit-learn feature selector."""

import inspect
import math
from collections.abc import Iterable
from time import monotonic
from typing import Any, ClassVar, Self, Unpack

import numpy as np
import pandas as pd
import pyarrow as pa
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from hbfs.arrays import Floats, Indices, Masks
from hbfs.data.dataset import Dataset
from hbfs.data.formats.dataframe import is_frame
from hbfs.data.options import NONE
from hbfs.errors import HbfsError
from hbfs.keywords import Estimator, Many, Scorer, SearchKeywords, Splitter
from hbfs.run.limits import Limits
from hbfs.search.optimizer import Entrant
from hbfs.select.assessment import model_name
from hbfs.select.budget import PORTFOLIO
from hbfs.select.conversions import as_dataset, frame_array, is_regression, seed_of, without_flags
from hbfs.select.findings import Findings
from hbfs.select.inspection import Effect
from hbfs.select.procedure import ALL_ROWS, subsets_by_size
from hbfs.select.splitter import is_splitter, plan_fit
from hbfs.spec.protocol import FOLDS
from hbfs.spec.settings import settings_of
from hbfs.spec.values import as_list

_SETTINGS = {name: option.default for name, option in settings_of("select").items()}
del _SETTINGS["seed"]  # scikit-learn calls it random_state


class SwarmSelector(SelectorMixin, BaseEstimator):
    """Selects the features on which a model cross-validates best, as a scikit-learn step.

    `fit` makes the selection of `hbfs select`, without the held-out score. For that score,
    cross-validate a pipeline.

    The properties, from `ranking_` to `front_`, are computed when first read, so a fitted selector
    holds its training rows. A pickle holds their values and no rows; only `stability_` of a named
    algorithm must be read beforehand.

    Args:
        algorithm: A name from `hbfs list`, a variant of one, or an `Optimizer`.
        estimator: A scikit-learn estimator or its name. None lets the portfolio choose the model,
            and is k-NN for any other algorithm.
        scoring: A scikit-learn scorer or its name. None is balanced accuracy, or R².
        cv: A number of stratified folds, which keep groups whole; a share, "loo" or "forward"; a
            list of (train, test) rows; or a splitter, which gets `groups` and decides by itself.
        max_features: The most features to select, kept ones included.
        random_state: A seed or a NumPy generator; None is seed 0. It also shuffles a splitter's
            training rows, since ties between neighbours go by row.
        task: "classification" or "regression". None goes by the estimator, the scoring, then `y`.
        time: The column that orders the rows, "rows" for their own order, or "none".
        as_is: Columns, "y" or "all", in which no gap marks, outliers or typos are mended.
        n_jobs: The processes that fit a scikit-learn estimator; -1 is all cores.
        **settings: The other flags of `hbfs select`; see `hbfs.keywords.SearchKeywords`.
            `keep` takes names, or positions from 0.

    Attributes:
        support_: True for each selected feature.
        model_: The name of the model that they were selected for.
        search_score_: Their score in the search, which is optimistic.
        n_subsets_: How many subsets were scored.
        notes_: What qualifies the selection, such as a column that gives the target away.
    """

    support_: Masks
    model_: str
    search_score_: float
    n_subsets_: int
    notes_: list[str]

    __metadata_request__fit: ClassVar = {"sample_weight": None}

    def __init__(
        self,
        algorithm: Entrant = PORTFOLIO,
        estimator: str | Estimator | None = None,
        scoring: str | Scorer | None = None,
        cv: float | str | Splitter | Iterable[Any] | None = FOLDS,
        max_features: int | None = None,
        random_state: int | np.random.Generator | np.random.RandomState | None = None,
        *,
        task: str | None = None,
        time: str | int | None = None,
        as_is: Many[str | int] = None,
        n_jobs: int | None = -1,
        **settings: Unpack[SearchKeywords],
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
        self.as_is = as_is
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, groups: Any = None, **params: Any) -> Self:
        """Searches once, on all these rows.

        Args:
            X: An array, a sparse matrix (made dense), or a pandas or polars frame. It may hold
                text, categories, dates and gaps; a text column is in or out as a whole.
            y: Classes or amounts.
            groups: Rows with one value stay on one side of each split. With "none", hbfs infers
                no groups either.
            **params: `sample_weight`. A weight is not a copy: it counts in fitting and scoring, but
                the row is still one row to the folds, and one neighbour.
        """
        if unknown := params.keys() - {"sample_weight"}:
            raise TypeError(f"fit got an unexpected keyword argument {min(unknown)!r}")
        started, jobs = monotonic(), effective_n_jobs(self.n_jobs)
        try:
            dataset = self._dataset(X, y, groups, params.get("sample_weight"))
            given = {name: getattr(self, name) for name in _SETTINGS}
            given["seed"] = seed_of(self.random_state)
            procedure, split = plan_fit(dataset, self.algorithm, given, self.cv, X, groups)
        except HbfsError as error:
            raise HbfsError(without_flags(str(error))) from None
        deadline = started + (procedure.settings.time_limit or math.inf)
        result = procedure.search(split, ALL_ROWS, Limits(deadline=deadline, jobs=jobs))

        self.support_ = result.mask
        self.model_ = model_name(result.settings)
        self.search_score_ = result.search_score
        self.n_subsets_ = max(result.distinct, len(subsets_by_size(result)))
        self.notes_ = list(map(without_flags, procedure.notes))
        self._findings = Findings(procedure, result, split, jobs)
        return self

    @property
    def ranking_(self) -> Indices:
        """1 for each selected feature, as in RFE; then 2, 3 and so on for the next best."""
        return self._found.ranking

    @property
    def feature_importances_(self) -> Floats:
        """The cross-validated fall in AUC or R² when a feature is shuffled; 0 if not selected."""
        return self._found.importances

    @property
    def directions_(self) -> Indices:
        """1 where the prediction rises with a selected number, -1 where it falls, and else 0."""
        return self._found.directions

    @property
    def effects_(self) -> dict[str, Effect]:
        """For each selected feature, the mean prediction at each of some of its values."""
        return self._found.effects

    @property
    def stand_ins_(self) -> dict[str, dict[str, float]]:
        """For each selected feature, the others that say much the same, and their likeness."""
        return self._found.stand_ins

    @property
    def stability_(self) -> float:
        """Nogueira's index: 1 if the folds' selections agree, about 0 if by chance.

        Those are the portfolio's inner folds at the chosen size, or else five more searches.
        """
        return self._found.stability

    @property
    def front_(self) -> pd.DataFrame:
        """The best subset met of each size.

        The columns are `size`, `search_score`, `features` and `pareto`, which is true where no
        smaller subset scores as well.
        """
        return self._found.front

    @property
    def _found(self) -> Findings:
        check_is_fitted(self, "support_")
        return self._findings

    def transform(self, X: Any) -> Any:
        """The selected columns, with their original values; a frame after `set_output`."""
        if not is_frame(X):
            return super().transform(X)
        # scikit-learn would first force all columns to one type, which fails on dates beside
        # text. A row of zeros is enough for it to check the names and show the output's type.
        frame = X if isinstance(X, pd.DataFrame) else pa.table(X).to_pandas()
        zeros = pd.DataFrame(np.zeros((1, frame.shape[1])), columns=frame.columns)
        sample, places = super().transform(zeros), self.get_support(indices=True).tolist()
        if isinstance(sample, np.ndarray):
            return frame_array(frame.iloc[:, places])
        stays_polars = X is not frame and isinstance(X, type(sample))
        return X[:, places] if stays_polars else frame.iloc[:, places]

    def _dataset(self, X: Any, y: Any, groups: Any, weights: Any) -> Dataset:
        validate_data(self, X, y, skip_check_array=True)
        if not is_frame(X):
            options = {"dtype": None, "ensure_all_finite": False, "ensure_min_samples": 2}
            X = validate_data(self, X, accept_sparse=True, **options)
        return as_dataset(
            X,
            y,
            named=hasattr(self, "feature_names_in_"),
            regression=is_regression(self.task, self.estimator, self.scoring),
            groups=groups,
            weights=weights,
            time=NONE if is_splitter(self.cv) else self.time,
            as_is=() if self.as_is is None else as_list(self.as_is),
        )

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
