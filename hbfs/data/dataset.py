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
    """A column of `X` for each feature: numbers, or a category's level codes; NaN is missing."""

    name: str
    X: Floats
    y: NDArray[Any]  # the labels as the source has them, or a regression's numbers
    feature_names: list[str]
    categorical: tuple[int, ...] = ()  # the features whose values are level codes
    regression: bool = False
    groups: Indices | None = None  # rows of one group stay on one side of every split
    scaling: str = "minmax"  # applied unless the user names another
    time: Floats | None = None  # when each row arose; splits then test later rows on earlier ones
    weights: Floats | None = None  # how much each row counts, in fitting and in scoring
    given_test: Masks | None = None  # the rows that came from a test file
    notes: tuple[str, ...] = ()  # what qualifies any score on it, such as a leak
    bundled: bool = False  # then equal rows are separate observations, as in the papers
    levels: Mapping[str, Any] = field(default_factory=dict)  # by category, its codes' labels

    @cached_property
    def targets(self) -> Floats:
        """`y` as numbers: a regression's own, or each label's place in sorted order."""
        values = self.y if self.regression else np.unique(self.y, return_inverse=True)[1]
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
