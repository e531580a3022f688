"""The table that a search works on."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hbfs.arrays import Floats, Indices, Masks

_BY_ROW = ("X", "y", "groups", "time", "weights", "given_test")


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table, ready for a search. `load_dataset` makes one.

    Attributes:
        name: Its name in results and reports.
        X: A column for each feature: numbers, or a category's level codes. NaN is a gap.
        y: The labels as the source has them, or a regression's numbers.
        feature_names: Of the columns of `X`.
        categorical: The features whose values are level codes.
        regression: Whether `y` holds amounts.
        groups: Rows of one group stay on one side of every split.
        scaling: Applied unless the user names another.
        time: When each row arose; splits then test later rows on earlier ones.
        weights: How much each row counts, in fitting and in scoring.
        given_test: The rows that came from a test file.
        notes: What qualifies any score on it, such as a leak.
        bundled: If so, equal rows are separate observations, as in the papers.
        levels: For each category, the labels of its codes.
    """

    name: str
    X: Floats
    y: NDArray[Any]
    feature_names: list[str]
    categorical: tuple[int, ...] = ()
    regression: bool = False
    groups: Indices | None = None
    scaling: str = "minmax"
    time: Floats | None = None
    weights: Floats | None = None
    given_test: Masks | None = None
    notes: tuple[str, ...] = ()
    bundled: bool = False
    levels: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def targets(self) -> Floats:
        """`y` as numbers: a regression's own, or each label's place in sorted order."""
        values = self.y if self.regression else np.unique(self.y).searchsorted(self.y)
        return np.asarray(values, dtype=np.float64)

    @cached_property
    def digest(self) -> str:
        """A checksum of all that decides a score; names are not part of it."""
        checksum = sha256(repr((self.X.shape, self.categorical, self.regression)).encode())
        for array in (self.X, self.targets, self.groups):
            if array is not None:
                checksum.update(np.ascontiguousarray(array, dtype="<f8").data)
        for name in ("time", "weights", "given_test"):
            if (array := getattr(self, name)) is not None:
                checksum.update(name.encode() + np.asarray(array, dtype="<f8").tobytes())
        return checksum.hexdigest()[:16]

    def names_of(self, mask: Masks) -> list[str]:
        """The names of the features in a Boolean mask."""
        return [self.feature_names[feature] for feature in np.flatnonzero(mask)]

    def take(self, rows: Indices) -> "Dataset":
        by_row = {name: getattr(self, name) for name in _BY_ROW}
        taken = {name: array[rows] for name, array in by_row.items() if array is not None}
        return replace(self, **taken)

    def take_features(self, features: Indices) -> "Dataset":
        return replace(
            self,
            X=self.X.take(features, axis=1),
            feature_names=[self.feature_names[feature] for feature in features],
            categorical=tuple(np.flatnonzero(np.isin(features, self.categorical)).tolist()),
        )
