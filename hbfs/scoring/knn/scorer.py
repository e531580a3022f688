"""Scoring subsets with k nearest neighbours, on the kernel."""

from collections.abc import Callable, Iterable, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hbfs.arrays import Floats, Masks
from hbfs.data.dataset import Dataset
from hbfs.errors import HbfsError
from hbfs.scoring.folds import Fold
from hbfs.scoring.knn import kernel
from hbfs.scoring.knn.packing import pack
from hbfs.scoring.measures import MEASURES
from hbfs.scoring.preprocess import Columns, prepare

_MOST_PREDICTIONS = 2**17  # held at a time, however many masks come


def knn_error(
    X_train: ArrayLike,
    y_train: ArrayLike,
    X_test: ArrayLike,
    y_test: ArrayLike,
    masks: ArrayLike,
    k: int = 5,
) -> Floats:
    """The error rate of each row of a Boolean mask matrix, with no scaling; 1 for an empty mask.

    Equally near neighbours go by training row, and a tied vote goes to the smallest label.
    """
    train, test = _table(X_train, "X_train"), _table(X_test, "X_test")
    try:
        masks = np.atleast_2d(masks)
    except ValueError:
        raise HbfsError("The rows of masks must all have the same length.") from None
    if masks.ndim != 2 or not train.shape[1] == test.shape[1] == masks.shape[1]:
        raise HbfsError(
            "X_train, X_test and masks need the same number of columns; their shapes are "
            f"{train.shape}, {test.shape} and {masks.shape}."
        )
    if masks.dtype != np.bool_ and not np.isin(masks, (0, 1)).all():
        raise HbfsError("masks must be Boolean, or zeros and ones.")
    if not isinstance(k, Integral) or not 1 <= k <= len(train):
        raise HbfsError(f"k must be a whole number from 1 to the {len(train)} training rows: {k}.")
    labels = _label_codes(y_train, len(train), y_test, len(test))
    known, truth = labels[: len(train)], labels[len(train) :]
    neighbours = _Neighbours([(Columns(train, test, np.arange(train.shape[1])), known)], k, False)
    wrong = neighbours.measure(masks, lambda predictions: (predictions != truth).sum(axis=1))
    return np.where(masks.any(axis=1), wrong / len(truth), 1.0)


class KnnScorer:
    """Scores the pooled predictions of all folds. A fold with fewer than k rows uses them all."""

    def __init__(
        self, dataset: Dataset, folds: Sequence[Fold], scaling: str, scoring: str, k: int
    ) -> None:
        if dataset.regression != (scoring == "r2"):
            task = "a regression" if dataset.regression else "a classification"
            raise HbfsError(f"{scoring} cannot score {dataset.name}, which is {task}.")
        if k < 1:
            raise HbfsError(f"k must be at least 1, not {k}.")
        self.truth = dataset.targets[np.concatenate([fold.test for fold in folds])]
        self._measure = MEASURES[scoring]
        prepared = (
            (prepare(dataset, fold, scaling), dataset.targets[fold.train]) for fold in folds
        )
        self._neighbours = _Neighbours(prepared, k, dataset.regression)
        self.predict(np.empty((0, dataset.X.shape[1]), np.bool_))  # compiles

    def predict(self, masks: Masks) -> Floats:
        """For each mask, the targets of the folds' test rows, one fold after another."""
        return self._neighbours.predict(masks)

    def errors(self, masks: Masks) -> Floats:
        return 1 - self._neighbours.measure(masks, self._scores)

    def score(self, mask: Masks) -> float:
        return float(self._scores(self.predict(mask[None]))[0])

    def _scores(self, predictions: Floats) -> Floats:
        return self._measure(self.truth, predictions)


class _Neighbours:
    def __init__(self, folds: Iterable[tuple[Columns, Floats]], k: int, regression: bool) -> None:
        self.calls = []
        self.queries = 0
        for (train, test, feature), targets in folds:
            fold = (
                *pack(train, test, False),
                feature,
                targets,
                min(int(k), len(train)),
                bool(regression),
                None,
            )
            self.calls.append((fold, self.queries, len(test)))
            self.queries += len(test)
            self.features = int(feature[-1]) + 1

    def predict(self, masks: Masks) -> Floats:
        masks = np.ascontiguousarray(masks, dtype=np.bool_)
        if masks.shape[1:] != (self.features,):  # the kernel checks no bounds
            raise HbfsError(f"Masks need {self.features} columns; their shape is {masks.shape}.")
        masks, predictions = _writable(masks), np.empty((len(masks), self.queries))
        for fold, first, count in self.calls:
            kernel.predict(*fold, masks, predictions, np.empty(0, np.uint32), first, count)
        return predictions

    def measure(self, masks: Masks, of_predictions: Callable[[Floats], Floats]) -> Floats:
        step = max(1, _MOST_PREDICTIONS // self.queries)
        if len(masks) <= step:
            return of_predictions(self.predict(masks))
        batches = (masks[start : start + step] for start in range(0, len(masks), step))
        return np.concatenate([of_predictions(self.predict(batch)) for batch in batches])


def _table(values: ArrayLike, name: str) -> Floats:
    try:
        table = np.asarray(values, np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise HbfsError(f"{name} must be a table of numbers: {error}") from None
    if table.ndim != 2 or not table.size:
        raise HbfsError(f"{name} must have rows and columns; its shape is {table.shape}.")
    return _writable(table)


def _writable(array: NDArray[Any]) -> NDArray[Any]:
    """A read-only array is another type to Numba, which would compile the kernel once more."""
    return array if array.flags.writeable else array.copy()


def _label_codes(y_train: ArrayLike, known: int, y_test: ArrayLike, queries: int) -> Floats:
    """Each label's place in sorted order: the training rows', then the test rows'."""
    parts = np.asarray(y_train), np.asarray(y_test)
    if (parts[0].shape, parts[1].shape) != ((known,), (queries,)):
        raise HbfsError(
            f"y_train and y_test need a label for each of {known} and {queries} rows; "
            f"their shapes are {parts[0].shape} and {parts[1].shape}."
        )
    labels = np.concatenate(parts)
    try:
        names = np.unique(labels)
        complete = (names == names).all()
    except TypeError:
        complete = False
    # NumPy would turn the numbers into text, and 1.0 would never equal "1".
    if not complete or isinstance(parts[0][0], str) != isinstance(parts[1][0], str):
        raise HbfsError("Labels must be all numbers or all text, and none may be missing.")
    return names.searchsorted(labels).astype(np.float64)
