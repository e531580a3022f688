"""Values and messages, between hbfs's forms and those that scikit-learn's users expect."""

import re
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier, is_regressor
from sklearn.utils.validation import column_or_1d

from hbfs.data.dataset import Dataset
from hbfs.data.encode import encode_frame
from hbfs.data.options import TASKS
from hbfs.errors import HbfsError
from hbfs.names import match_name
from hbfs.spec.scorings import checked_scoring, scores_regression


def as_dataset(X: Any, y: Any, named: bool, **options: Any) -> Dataset:
    """Unless `named`, the columns get scikit-learn's names. `options` are `encode_frame`'s."""
    if not all(X.shape):
        raise HbfsError(f"X needs rows and columns; its shape is {X.shape}.")
    labels = y if isinstance(y, pd.Series) else column_or_1d(y, warn=True)
    dataset = encode_frame(X, labels, **options)
    if not named:
        names = {name: f"x{place}" for place, name in enumerate(dataset.feature_names)}
        levels = {names[name]: labels for name, labels in dataset.levels.items()}
        dataset = replace(dataset, feature_names=list(names.values()), levels=levels)
    # The estimator and the scorer may name labels, so they get them as given.
    labels = np.asarray(labels)
    if dataset.regression or len(set(map(type, labels.tolist()))) > 1:
        return dataset
    typos_merged = len(np.unique(labels)) != len(np.unique(dataset.y))
    return dataset if typos_merged else replace(dataset, y=labels)


def is_regression(task: str | None, estimator: Any, scoring: Any) -> bool | None:
    """By the first of the three that tells. None leaves it to the target's values."""
    if task is not None:
        return match_name(task, TASKS, "task") == "regression"
    scoring = checked_scoring(scoring)
    tagged = hasattr(type(estimator), "__sklearn_tags__")
    if tagged and (is_regressor(estimator) or is_classifier(estimator)):
        return bool(is_regressor(estimator))
    return scores_regression(scoring)


def frame_array(frame: pd.DataFrame) -> Any:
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


def without_flags(text: str) -> str:
    """Advice names flags. Some are parameters here; a sentence about any other is left out."""
    text = re.sub(r"--(time|groups|task) (none|rows|regression|classification)", r'\1="\2"', text)
    text = re.sub(r"--(time|groups|as-is)\b", lambda flag: flag[1].replace("-", "_"), text)
    sentences = re.split(r"(?<=\.) (?=[A-Z])", text.replace(", or --keep if it is a feature", ""))
    return " ".join(sentence for sentence in sentences if " --" not in sentence) or text


def seed_of(random_state: Any) -> int:
    if random_state is None or isinstance(random_state, Integral):
        return int(random_state or 0)
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(4))
    raise HbfsError(f"random_state must be a seed or a NumPy generator, not {random_state!r}.")
