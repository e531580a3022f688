"""The public functions' keywords and their types, for editors and type checkers.

Nothing here decides anything: `Settings` and `ReadOptions` declare the defaults and the checks.
An editor cannot derive keywords from those, so tests/test_public.py holds the two lists equal.
"""

from collections.abc import Callable, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypedDict, TypeVar

if TYPE_CHECKING:
    from hbfs.data.dataset import Dataset


class Estimator(Protocol):
    """A scikit-learn estimator, pipeline or selector."""

    def fit(self, *args: Any, **kwargs: Any) -> Any: ...


class Splitter(Protocol):
    """A scikit-learn splitter, such as `GroupKFold`."""

    def get_n_splits(self, *args: Any, **kwargs: Any) -> Any: ...


class Frame(Protocol):
    """A DataFrame of pandas, or of any library that exports to Arrow, as polars does."""

    @property
    def columns(self) -> Any: ...


T = TypeVar("T")
Many: TypeAlias = T | Sequence[T] | None
Scorer: TypeAlias = Callable[..., float]
Source: TypeAlias = str | PathLike[str] | Frame


class ReadKeywords(TypedDict, total=False):
    """How a table is read. A column is a name, a number from 1, "first" or "last"."""

    task: str | None
    groups: str | int | None
    time: str | int | None
    weights: str | int | None
    test: "Source | Dataset | None"
    labels: str | PathLike[str] | None
    transpose: bool | None
    drop: Many[str | int]
    keep: Many[str | int]
    categorical: Many[str | int]
    numeric: Many[str | int]
    missing: Many[str | float]
    as_is: Many[str | int]
    header: bool | None
    delimiter: str | None
    decimal: str | None
    dates: str | None
    encoding: str | None
    sheet: str | int | None


class SearchKeywords(TypedDict, total=False):
    """The settings of a selection's search."""

    agents: int
    max_evaluations: int | None
    scaling: str | None
    alpha: float
    k: int
    distance: str
    max_levels: int
    class_weight: str | None
    min_features: int | None
    prefilter: str | None
    keep: Many[str | int]
    tolerance: float | None
    time_limit: float | None


class SelectKeywords(SearchKeywords, ReadKeywords, total=False):
    """Those of `SearchKeywords` and `ReadKeywords`, and these."""

    target: str | int | None
    seed: int
    estimator: str | Estimator | None
    scoring: str | Scorer | None
    max_features: int | None


class StudyKeywords(ReadKeywords, total=False):
    """Those of `ReadKeywords`, and these. A list of a setting's values sweeps it."""

    target: str | int | None
    outer: Many[float | str]
    inner: Many[float | str]
    seed: Many[int]
    agents: Many[int]
    iterations: Many[int]
    max_evaluations: Many[int]
    scaling: Many[str]
    alpha: Many[float]
    k: Many[int]
    distance: Many[str]
    max_levels: Many[int]
    estimator: Many[str | Estimator]
    scoring: Many[str | Scorer]
    min_features: Many[int]
    max_features: Many[int]
    prefilter: Many[str]
    judge: Many[str | Estimator]
