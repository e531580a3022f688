"""Scores of many subsets' answers at once, under scikit-learn's names. Higher is better.

Predictions are (subsets, rows), and class scores (subsets, rows, classes).
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from hbfs.arrays import Floats, Indices
from hbfs.data.dataset import Dataset

Weights: TypeAlias = Floats | None
PREDICT, PROBABILITIES, DECISIONS = "predict", "predict_proba", "decision_function"


def accuracy(truth: Floats, predictions: Floats, weights: Weights = None) -> Floats:
    return _mean(predictions == truth, weights)


def balanced_accuracy(truth: Floats, predictions: Floats, weights: Weights = None) -> Floats:
    """The mean recall of the classes that occur in `truth`."""
    hits, sizes = _hits_and_sizes(truth, predictions, weights)
    return _sum_in_order(_share(hits, sizes)) / np.count_nonzero(sizes)


def f1_macro(truth: Floats, predictions: Floats, weights: Weights = None) -> Floats:
    """The mean F1 of the classes that occur or are predicted."""
    hits, sizes = _hits_and_sizes(truth, predictions, weights)
    mentions = sizes + _count_by_class(predictions, len(sizes), weights)
    return _sum_in_order(_share(2 * hits, mentions)) / np.count_nonzero(mentions, axis=1)


def f1(truth: Floats, predictions: Floats, weights: Weights, positive: int) -> Floats:
    real, claimed = truth == positive, predictions == positive
    mentions = _total(claimed, weights) + _total(real, weights)
    return _share(2 * _total(claimed & real, weights), mentions)


def mcc(truth: Floats, predictions: Floats, weights: Weights = None) -> Floats:
    """0 where the truth or the predictions hold one class only."""
    hits, sizes = _hits_and_sizes(truth, predictions, weights)
    claims = _count_by_class(predictions, len(sizes), weights).astype(np.float64)
    sizes = sizes[None].astype(np.float64)
    rows, claimed = _sum_in_order(sizes), _sum_in_order(claims)
    spread = (rows**2 - _sum_in_order(sizes**2)) * (claimed**2 - _sum_in_order(claims**2))
    agreement = _sum_in_order(hits) * rows - _sum_in_order(claims * sizes)
    return _share(agreement, np.sqrt(np.maximum(spread, 0)))


def auc(truth: Floats, scores: Floats, weights: Weights, positive: int) -> Floats:
    """The chance that a positive row outranks another, a tie counting half; NaN for one class."""
    of_class, real = scores[:, :, positive], truth == positive
    weights, exact = (np.ones(len(truth)), True) if weights is None else (weights, False)
    pairs = weights[real].sum() * weights[~real].sum()
    if not pairs:
        return np.full(len(scores), np.nan)
    # The order of tied rows varies with the CPU, which would change how their weights round.
    order = np.argsort(of_class, axis=1, kind=None if exact else "stable")
    ranked, others = np.take_along_axis(of_class, order, axis=1), (weights * ~real)[order]
    up_to = others.cumsum(axis=1)
    starts = np.ones((len(scores), len(truth) + 1), np.bool_)
    starts[:, 1:-1] = ranked[:, 1:] != ranked[:, :-1]
    below = np.maximum.accumulate((up_to - others) * starts[:, :-1], axis=1)
    not_above = np.minimum.accumulate(np.where(starts[:, 1:], up_to, np.inf)[:, ::-1], axis=1)
    return _total((below + not_above[:, ::-1]) * (weights * real)[order], None) / (2 * pairs)


def auc_macro(truth: Floats, scores: Floats, weights: Weights = None) -> Floats:
    """The mean of each class's AUC against the rest, over the classes that occur."""
    present = np.flatnonzero(np.bincount(truth.astype(np.intp), weights))
    each = [auc(truth, scores, weights, int(label)) for label in present]
    return _sum_in_order(np.column_stack(each)) / len(present)


def neg_log_loss(truth: Floats, chances: Floats, weights: Weights = None) -> Floats:
    from hbfs.scoring.elementary import logs

    given = chances[:, np.arange(len(truth)), truth.astype(np.intp)]
    least = np.finfo(np.float64).eps
    return _mean(logs(np.clip(given, least, 1 - least, order="C")), weights)


def neg_brier(truth: Floats, chances: Floats, weights: Weights = None) -> Floats:
    """Summed over the classes, but halved for two, as in scikit-learn."""
    classes = chances.shape[2]
    squares = np.square(chances - (truth[:, None] == np.arange(classes))).sum(axis=2)
    return -_mean(squares, weights) / (2 if classes == 2 else 1)


def r2(truth: Floats, predictions: Floats, weights: Weights = None) -> Floats:
    unexplained = _total(np.square(predictions - truth), weights)
    total = _total(np.square(truth - _mean(truth, weights)), weights)
    return 1 - unexplained / total if total else (unexplained == 0).astype(np.float64)


def neg_mae(truth: Floats, predictions: Floats, weights: Weights = None) -> Floats:
    return -_mean(np.abs(predictions - truth), weights)


def neg_mse(truth: Floats, predictions: Floats, weights: Weights = None) -> Floats:
    return -_mean(np.square(predictions - truth), weights)


def neg_rmse(truth: Floats, predictions: Floats, weights: Weights = None) -> Floats:
    return -np.sqrt(-neg_mse(truth, predictions, weights))


class Measure(NamedTuple):
    function: Callable[..., Floats]
    reads: tuple[str, ...] = (PREDICT,)  # the first of these that the model offers
    one_sided: bool = False  # it also takes the positive class


SCORINGS = {
    "accuracy": Measure(accuracy),
    "balanced_accuracy": Measure(balanced_accuracy),
    "f1": Measure(f1, one_sided=True),
    "f1_macro": Measure(f1_macro),
    "matthews_corrcoef": Measure(mcc),
    "roc_auc": Measure(auc, (DECISIONS, PROBABILITIES), one_sided=True),
    "roc_auc_ovr": Measure(auc_macro, (PROBABILITIES, DECISIONS)),
    "neg_log_loss": Measure(neg_log_loss, (PROBABILITIES,)),
    "neg_brier_score": Measure(neg_brier, (PROBABILITIES,)),
    "r2": Measure(r2),
    "neg_mean_absolute_error": Measure(neg_mae),
    "neg_mean_squared_error": Measure(neg_mse),
    "neg_root_mean_squared_error": Measure(neg_rmse),
}


def positive_class(dataset: Dataset) -> int:
    """Its code: of two classes the one labelled 1, or else the rarer."""
    if dataset.regression or dataset.targets.max() != 1:
        return 1
    labels, counts = np.unique(dataset.y, return_counts=True)
    ones = [label in (1, "1") for label in labels.tolist()]
    return int(not (ones[0] if any(ones) else counts[0] < counts[1]))


def task_measures(
    truth: Floats,
    predicted: Floats,
    class_scores: Floats | None,
    positive: int,
    weights: Weights = None,
) -> dict[str, float]:
    """All that suit the task, macro averages for several classes; NaN where one is undefined."""
    given = truth, predicted[None], weights
    if class_scores is None:
        explained = r2(*given)[0] if truth.min() < truth.max() else np.nan
        errors = {"rmse": -neg_rmse(*given)[0], "mae": -neg_mae(*given)[0]}
        return {name: float(value) for name, value in {"r2": explained, **errors}.items()}
    classes = class_scores.shape[1]
    real, claimed = (np.arange(classes)[:, None] == labels for labels in (truth, predicted))
    with np.errstate(invalid="ignore"):
        recalls = _total(real & claimed, weights) / _total(real, weights)
        rejections = _total(~real & ~claimed, weights) / _total(~real, weights)
    if classes == 2:
        mentioned, averaged = real[positive].any() or claimed[positive].any(), [positive]
        f1_score = f1(*given, positive)[0] if mentioned else np.nan
        area = auc(truth, class_scores[None], weights, positive)[0]
    else:
        f1_score, averaged = f1_macro(*given)[0], np.flatnonzero(~np.isnan(recalls)).tolist()
        area = auc_macro(truth, class_scores[None], weights)[0]
    values = {
        "accuracy": accuracy(*given)[0],
        "balanced_accuracy": balanced_accuracy(*given)[0],
        "f1": f1_score,
        "auc": area,
        "mcc": mcc(*given)[0] if truth.min() < truth.max() else np.nan,
        "sensitivity": recalls[averaged].mean(),
        "specificity": rejections[averaged].mean(),
    }
    return {name: float(value) for name, value in values.items()}


def _total(terms: np.ndarray, weights: Weights) -> Floats:
    return np.add.reduce(terms if weights is None else terms * weights, axis=-1)


def _mean(terms: np.ndarray, weights: Weights) -> Floats:
    return _total(terms, weights) / (terms.shape[-1] if weights is None else weights.sum())


def _share(part: np.ndarray, whole: np.ndarray) -> Floats:
    """0 of nothing."""
    return part / np.where(whole > 0, whole, np.inf)


def _hits_and_sizes(truth: Floats, predictions: Floats, weights: Weights) -> tuple[np.ndarray, ...]:
    labels = truth.astype(np.intp)
    sizes = np.bincount(labels, weights, minlength=int(predictions.max(initial=0)) + 1)
    misses_apart = np.where(predictions == truth, labels, len(sizes))
    return _count_by_class(misses_apart, len(sizes) + 1, weights)[:, :-1], sizes


def _count_by_class(labels: Floats | Indices, classes: int, weights: Weights) -> np.ndarray:
    cells = labels.astype(np.intp, copy=False) + classes * np.arange(len(labels))[:, None]
    repeated = None if weights is None else np.tile(weights, len(labels))
    return np.bincount(cells.ravel(), repeated, classes * len(labels)).reshape(len(labels), classes)


def _sum_in_order(terms: Floats) -> Floats:
    """A pairwise sum would round by the number of classes, which varies with the batch."""
    return terms.cumsum(axis=1)[:, -1]
