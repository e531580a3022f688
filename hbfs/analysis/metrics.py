"""What is measured of a run: each metric's direction, title and format, declared once."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from hbfs.names import match_name

ABSENT = "–"


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    higher_is_better: bool
    decimals: int
    unit: str = ""  # "%" also means that fractions are shown times 100
    heldout: bool = False  # measured on rows that the search never saw
    derive: Callable[[pd.DataFrame], pd.Series] | None = None  # otherwise the column `name`

    def of(self, runs: pd.DataFrame) -> pd.Series:
        return (self.derive(runs) if self.derive else runs[self.name]).astype(float)

    def oriented(self, values: Any) -> Any:
        """The values with their sign set so that more is better."""
        return values if self.higher_is_better else -values

    def shown(self, values: Any) -> Any:
        """The values in the unit that tables and figures use."""
        return values * 100 if self.unit == "%" else values

    def format(self, value: float, signed: bool = False) -> str:
        if not math.isfinite(value):
            return ABSENT
        return f"{self.shown(value):{'+' if signed else ''}z.{self.decimals}f}"

    @property
    def label(self) -> str:
        """The title as it heads a column or an axis."""
        return self.title[0].upper() + self.title[1:] + (f" ({self.unit})" if self.unit else "")


FITNESS = Metric("fitness", "fitness", False, 4)
SEARCH_ACCURACY = Metric("search_accuracy", "search accuracy", True, 2, "%")
HELDOUT_ACCURACY = Metric("heldout_accuracy", "held-out accuracy", True, 2, "%", heldout=True)
SEARCH_SCORE = Metric("search_score", "search score", True, 4)
HELDOUT_SCORE = Metric("heldout_score", "held-out score", True, 4, heldout=True)
SEARCH_ERROR = Metric(
    "search_error", "search error", False, 4, derive=lambda runs: 1 - runs["search_score"]
)
HELDOUT_ERROR = Metric(
    "heldout_error", "held-out error", False, 4, "", True, lambda runs: 1 - runs["heldout_score"]
)
HYPERVOLUME = Metric("hypervolume", "search hypervolume", True, 4)
HELDOUT_HYPERVOLUME = Metric("heldout_hypervolume", "held-out hypervolume", True, 4, heldout=True)
IGD = Metric("igd", "IGD", False, 4)
HELDOUT_MEASURES = [
    HELDOUT_ACCURACY,
    *(
        Metric(f"heldout_{name}", f"held-out {title}", better, decimals, unit, heldout=True)
        for name, title, better, decimals, unit in (
            ("balanced_accuracy", "balanced accuracy", True, 2, "%"),
            ("f1", "F1", True, 2, "%"),
            ("auc", "AUC", True, 4, ""),
            ("mcc", "MCC", True, 4, ""),
            ("sensitivity", "sensitivity", True, 2, "%"),
            ("specificity", "specificity", True, 2, "%"),
            ("r2", "R²", True, 4, ""),
            ("rmse", "RMSE", False, 4, ""),
            ("mae", "MAE", False, 4, ""),
        )
    ),
]
SIZE = Metric("size", "subset size", False, 2)
SIZE_RATIO = Metric(
    "size_ratio", "share of features", False, 4, derive=lambda r: r["size"] / r["n_features"]
)
SECONDS = Metric("seconds", "time", False, 4, "s")
EVALUATIONS = Metric("evaluations", "evaluations", False, 0)
DISTINCT = Metric("distinct", "distinct subsets", False, 0)

METRICS = {
    metric.name: metric
    for metric in (
        HELDOUT_SCORE,
        SEARCH_SCORE,
        *HELDOUT_MEASURES,
        SEARCH_ACCURACY,
        HELDOUT_ERROR,
        SEARCH_ERROR,
        FITNESS,
        HYPERVOLUME,
        HELDOUT_HYPERVOLUME,
        IGD,
        SIZE,
        SIZE_RATIO,
        SECONDS,
        EVALUATIONS,
        DISTINCT,
    )
}

_SCORE_TITLES = {
    "balanced_accuracy": "balanced accuracy",
    "f1": "F1",
    "f1_macro": "macro F1",
    "roc_auc": "AUC",
    "roc_auc_ovr": "AUC",
    "matthews_corrcoef": "MCC",
    "r2": "R²",
    "neg_root_mean_squared_error": "negative RMSE",
    "neg_mean_absolute_error": "negative MAE",
}


def by_judge(metric: Metric, judge: str) -> Metric:
    return replace(metric, name=f"{metric.name}_{judge}", title=f"{metric.title} by {judge}")


def judges_of(columns: Iterable[str]) -> list[str]:
    prefix = f"{HELDOUT_SCORE.name}_"
    return [name.removeprefix(prefix) for name in columns if name.startswith(prefix)]


def find_metric(name: str, judges: Iterable[str] = ()) -> Metric:
    """A held-out measure may go without its prefix, as auc does for heldout_auc.

    A judge's name alone means its score.
    """
    heldout, judges = [HELDOUT_SCORE, *HELDOUT_MEASURES], list(judges)
    heldout += [by_judge(metric, judge) for metric in heldout for judge in judges]
    metrics = METRICS | {metric.name: metric for metric in heldout}
    aliases = {"time": "seconds"} | {known.replace("_", "-"): known for known in metrics}
    aliases |= {judge: by_judge(HELDOUT_SCORE, judge).name for judge in judges}
    aliases["search_hypervolume"] = HYPERVOLUME.name
    for prefix in ("", "held_out_", "held-out-"):
        aliases |= {prefix + each.name.removeprefix("heldout_"): each.name for each in heldout}
    return metrics[match_name(name, metrics, "metric", aliases)]


def for_scoring(metric: Metric, scoring: str) -> Metric:
    """A score, titled as the measure that the study chose."""
    if not metric.name.startswith((HELDOUT_SCORE.name, SEARCH_SCORE.name)):
        return metric
    if scoring == "accuracy":
        metric = replace(metric, name=metric.name.replace("score", "accuracy", 1))
    title = metric.title.replace("score", _SCORE_TITLES.get(scoring, scoring), 1)
    percent = scoring in ("accuracy", "balanced_accuracy", "f1", "f1_macro")
    return replace(metric, title=title, unit="%" * percent, decimals=2 if percent else 4)
