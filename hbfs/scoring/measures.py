"""Scores of many rows of predictions at once, under scikit-learn's names. Higher is better."""

from collections.abc import Callable

import numpy as np

from hbfs.arrays import Floats, Indices


def accuracy(truth: Floats, predictions: Floats) -> Floats:
    return np.add.reduce(predictions == truth, axis=1) / len(truth)


def balanced_accuracy(truth: Floats, predictions: Floats) -> Floats:
    """The mean recall of the classes that occur in `truth`."""
    hits, sizes = _hits_and_sizes(truth, predictions)
    return _sum_in_order(hits / np.maximum(sizes, 1)) / np.count_nonzero(sizes)


def f1_macro(truth: Floats, predictions: Floats) -> Floats:
    """The mean F1 of the classes that occur or are predicted."""
    hits, sizes = _hits_and_sizes(truth, predictions)
    mentions = sizes + _count_by_class(predictions.astype(np.intp), len(sizes))
    return _sum_in_order(2 * hits / np.maximum(mentions, 1)) / np.count_nonzero(mentions, axis=1)


def r2(truth: Floats, predictions: Floats) -> Floats:
    unexplained = np.square(predictions - truth).sum(axis=1)
    total = np.square(truth - truth.mean()).sum()
    return 1 - unexplained / total if total else (unexplained == 0).astype(np.float64)


MEASURES: dict[str, Callable[[Floats, Floats], Floats]] = {
    measure.__name__: measure for measure in (accuracy, balanced_accuracy, f1_macro, r2)
}


def _hits_and_sizes(truth: Floats, predictions: Floats) -> tuple[Indices, Indices]:
    labels = truth.astype(np.intp)
    sizes = np.bincount(labels, minlength=int(predictions.max(initial=0)) + 1)
    misses_apart = np.where(predictions == truth, labels, len(sizes))
    return _count_by_class(misses_apart, len(sizes) + 1)[:, :-1], sizes


def _count_by_class(labels: Indices, classes: int) -> Indices:
    cells = labels + classes * np.arange(len(labels))[:, None]
    return np.bincount(cells.ravel(), minlength=classes * len(labels)).reshape(-1, classes)


def _sum_in_order(terms: Floats) -> Floats:
    """A pairwise sum would round by the number of classes, which varies with the batch."""
    return terms.cumsum(axis=1)[:, -1]
