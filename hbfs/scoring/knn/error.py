"""The kernel on plain arrays."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from hbfs.arrays import Floats, Masks
from hbfs.errors import HbfsError
from hbfs.names import match_name
from hbfs.scoring.compiled import MOST_ANSWERS, checked_masks
from hbfs.scoring.jit import compiled
from hbfs.scoring.knn.search import Search
from hbfs.spec.settings import DISTANCES


def knn_error(
    X_train: ArrayLike,
    y_train: ArrayLike,
    X_test: ArrayLike,
    y_test: ArrayLike,
    masks: ArrayLike,
    k: int = 5,
    distance: str = "euclidean",
) -> Floats:
    """The k-nearest-neighbour error of many subsets at once, with no scaling.

    Equally near neighbours go by training row, and a tied vote goes to the smallest label.

    Args:
        X_train: Numbers, with a column for each feature.
        y_train: Their labels, all numbers or all text.
        X_test: The rows to predict.
        y_test: Their labels.
        masks: A Boolean row for each subset.
        k: The number of neighbours.
        distance: "euclidean" or "manhattan".

    Returns:
        The share of wrong predictions under each mask; 1 for an empty one.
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
    manhattan = match_name(distance, DISTANCES, "distance") == "manhattan"
    columns, masks = np.arange(train.shape[1]), checked_masks(masks, train.shape[1])
    search = Search(train, test, columns, known, int(k), False, manhattan)
    errors, step = np.empty(len(masks)), max(1, MOST_ANSWERS // len(test))
    for start in range(0, len(masks), step):
        batch = masks[start : start + step]
        predictions = np.empty((len(batch), len(test)))
        search.predict(batch, predictions)
        _rate(predictions, truth, batch, errors[start : start + step])
    return errors


@compiled
def _rate(predictions: Floats, truth: Floats, masks: Masks, errors: Floats) -> None:
    for subset in range(len(masks)):
        wrong = size = 0
        for row in range(len(truth)):
            wrong += predictions[subset, row] != truth[row]
        for column in range(masks.shape[1]):
            size += masks[subset, column]
        errors[subset] = wrong / len(truth) if size else 1.0


def _table(values: ArrayLike, name: str) -> Floats:
    try:
        table = np.asarray(values, np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise HbfsError(f"{name} must be a table of numbers: {error}") from None
    if table.ndim != 2 or not table.size:
        raise HbfsError(f"{name} must have rows and columns; its shape is {table.shape}.")
    # A read-only array is another type to Numba, which would compile the kernel once more.
    return table if table.flags.writeable else table.copy()


def _label_codes(y_train: ArrayLike, known: int, y_test: ArrayLike, queries: int) -> Floats:
    """Codes in the labels' order: the training rows', then the test rows'."""
    parts = np.asarray(y_train), np.asarray(y_test)
    if (parts[0].shape, parts[1].shape) != ((known,), (queries,)):
        raise HbfsError(
            f"y_train and y_test need a label for each of {known} and {queries} rows; "
            f"their shapes are {parts[0].shape} and {parts[1].shape}."
        )
    labels = np.concatenate(parts)
    if labels.dtype.kind in "bi" and not np.bitwise_or.reduce(labels) >> 6:
        return labels.astype(np.float64)  # from 0 to 63, they serve as they are
    try:
        names = np.unique(labels)
        complete = (names == names).all()
    except TypeError:
        complete = False
    # NumPy would turn the numbers into text, and 1.0 would never equal "1".
    if not complete or isinstance(parts[0][0], str) != isinstance(parts[1][0], str):
        raise HbfsError("Labels must be all numbers or all text, and none may be missing.")
    return names.searchsorted(labels).astype(np.float64)
