"""A subset as a DataFrame, for an estimator that picks columns by name."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer

from hbfs.arrays import Floats, Indices
from hbfs.data.dataset import Dataset
from hbfs.scoring.folds import Fold


def as_frame(
    dataset: Dataset, fold: Fold, tables: Sequence[Floats], feature: Indices
) -> tuple[Any, Any]:
    """A column for each feature. A category holds its levels' numbers, with −1 for missing."""
    import pandas as pd

    features, firsts = np.unique(feature, return_index=True)
    names = [dataset.feature_names[index] for index in features]
    frame = pd.DataFrame(np.vstack([table[:, firsts] for table in tables]), columns=names)
    for index, name in zip(features, names, strict=True):
        if index in dataset.categorical:
            codes = np.nan_to_num(dataset.X[np.concatenate(fold), index], nan=-1)
            frame[name] = pd.Categorical(codes.astype(np.intp))
    return frame.iloc[: len(fold.train)], frame.iloc[len(fold.train) :]


def forget_columns(model: Any, absent: set[str]) -> None:
    """Its column transformers stop asking for the features that a subset leaves out."""
    for part in (model, *model.get_params().values()):
        if isinstance(part, ColumnTransformer):
            part.transformers = [
                (name, transformer, _without(columns, absent))
                for name, transformer, columns in part.transformers
            ]


def _without(columns: Any, absent: set[str]) -> Any:
    if isinstance(columns, str):
        return [] if columns in absent else columns
    if np.iterable(columns):
        return [column for column in columns if column not in absent]
    return columns
