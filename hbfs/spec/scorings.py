"""Scorings: their names, and the stored measures that they equal."""

import inspect
from typing import Any

from hbfs.errors import HbfsError
from hbfs.names import match_name
from hbfs.spec.description import describe

_SCORING_ALIASES = {
    "mae": "neg_mean_absolute_error",
    "mse": "neg_mean_squared_error",
    "rmse": "neg_root_mean_squared_error",
    "auc": "roc_auc",
    "mcc": "matthews_corrcoef",
}
# The stored measure that a scoring equals, and its sign there.
SCORING_MEASURES = {
    "accuracy": ("accuracy", 1),
    "balanced_accuracy": ("balanced_accuracy", 1),
    "f1": ("f1", 1),
    "f1_macro": ("f1", 1),  # of three classes or more
    "roc_auc": ("auc", 1),
    "roc_auc_ovr": ("auc", 1),
    "matthews_corrcoef": ("mcc", 1),
    "r2": ("r2", 1),
    "neg_root_mean_squared_error": ("rmse", -1),
    "neg_mean_absolute_error": ("mae", -1),
}
_OTHER_OWN_SCORINGS = ("neg_log_loss", "neg_brier_score", "neg_mean_squared_error")
_REGRESSION_SCORINGS = ("r2", "explained_", "d2_absolute", "neg_m", "neg_root")


def checked_scoring(scoring: Any) -> Any:
    """A name in its one spelling; a scorer object, or None, as it is."""
    if not isinstance(scoring, str):
        if scoring is not None and not callable(scoring):
            raise HbfsError(f"{scoring!r} is neither a scorer nor the name of one.")
        if inspect.isfunction(scoring) and (scoring.__module__ or "").startswith("sklearn."):
            raise HbfsError(f"{scoring.__name__} is a metric; wrap it in make_scorer.")
        return scoring
    scoring = _SCORING_ALIASES.get(scoring, scoring)
    if scoring in SCORING_MEASURES or scoring in _OTHER_OWN_SCORINGS:
        return scoring  # without importing scikit-learn
    from sklearn.metrics import get_scorer_names

    return match_name(scoring.replace("-", "_"), get_scorer_names(), "scoring", _SCORING_ALIASES)


def measure_of(scoring: Any, classes: int) -> tuple[str, int] | None:
    """Of two classes, the stored F1 is the positive one's alone."""
    name = describe(scoring)
    return None if (name, classes) == ("f1_macro", 2) else SCORING_MEASURES.get(name)


def is_loss(scoring: Any) -> bool:
    """Whether it is an error that scikit-learn negates, so that higher is better."""
    return describe(scoring).startswith("neg_")


def scores_regression(scoring: Any) -> bool | None:
    """Whether a checked scoring is for numbers rather than classes; None for an object."""
    return scoring.startswith(_REGRESSION_SCORINGS) if isinstance(scoring, str) else None
