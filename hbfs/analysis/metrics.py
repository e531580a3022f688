"""What is measured of a run: each metric's direction, title and format, declared once."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from hbfs.names import match_name
from hbfs.spec.scorings import SCORING_MEASURES, is_loss

if TYPE_CHECKING:  # `hbfs run` prints metrics, and must not wait for pandas
    import pandas as pd

ABSENT = "–"


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, this leaves the other letters as they are."""
    return text[:1].upper() + text[1:]


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    higher_is_better: bool
    decimals: int
    unit: str = ""  # "%" also means that fractions are shown times 100
    heldout: bool = False  # measured on rows that the search never saw
    derive: "Callable[[pd.DataFrame], pd.Series] | None" = None  # otherwise the column `name`
    sign: int = 1  # −1 for a loss, which its column holds negated

    def of(self, runs: "pd.DataFrame") -> "pd.Series":
        values = (self.derive(runs) if self.derive else runs[self.name]).astype(float)
        return values if self.sign > 0 else -values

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
        return capitalised(self.title) + (f" ({self.unit})" if self.unit else "")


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
_MEASURES = {
    metric.name: metric
    for metric in (
        Metric("accuracy", "accuracy", True, 2, "%"),
        Metric("balanced_accuracy", "balanced accuracy", True, 2, "%"),
        Metric("f1", "F1", True, 2, "%"),
        Metric("auc", "AUC", True, 4),
        Metric("mcc", "MCC", True, 4),
        Metric("sensitivity", "sensitivity", True, 2, "%"),
        Metric("specificity", "specificity", True, 2, "%"),
        Metric("r2", "R²", True, 4),
        Metric("rmse", "RMSE", False, 4),
        Metric("mae", "MAE", False, 4),
    )
}
HELDOUT_MEASURES = [
    replace(each, name=f"heldout_{name}", title=f"held-out {each.title}", heldout=True)
    for name, each in _MEASURES.items()
]
SIZE = Metric("size", "subset size", False, 2)
SIZE_RATIO = Metric(
    "size_ratio", "share of features", False, 4, derive=lambda r: r["size"] / r["n_features"]
)
SECONDS = Metric("seconds", "time", False, 4, "s")
EVALUATIONS = Metric("evaluations", "evaluations", False, 0)
DISTINCT = Metric("distinct", "distinct subsets", False, 0)
RANK = Metric("rank", "mean rank", False, 2)
STABILITY = Metric("stability", "stability", True, 2)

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

_SCORING_TITLES = {  # where it is neither a stored measure's nor the scoring's own words
    "f1_macro": "macro F1",
    "neg_mean_squared_error": "MSE",
    "neg_brier_score": "Brier score",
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


def scoring_metric(scoring: str) -> Metric:
    """How a score is shown everywhere. A loss is shown as the positive error that it is."""
    words = scoring.removeprefix("neg_").replace("_", " ") if scoring.isidentifier() else scoring
    usual = Metric(scoring, words, True, 4)
    if scoring in SCORING_MEASURES:
        usual = _MEASURES[SCORING_MEASURES[scoring][0]]
    title, loss = _SCORING_TITLES.get(scoring, usual.title), is_loss(scoring)
    return replace(usual, title=title, higher_is_better=not loss, sign=-1 if loss else 1)


def for_scoring(metric: Metric, scoring: str) -> Metric:
    """A search or held-out score as the measure that the study chose; any other as it is."""
    if is_loss(scoring):  # 1 − score would mean nothing, and a loss is an error already
        metric = {SEARCH_ERROR: SEARCH_SCORE, HELDOUT_ERROR: HELDOUT_SCORE}.get(metric, metric)
    if not metric.name.startswith((HELDOUT_SCORE.name, SEARCH_SCORE.name)):
        return metric
    shown = scoring_metric(scoring)
    name = metric.name.replace("score", "accuracy", 1) if scoring == "accuracy" else metric.name
    title = metric.title.replace("score", shown.title, 1)
    return replace(shown, name=name, title=title, heldout=metric.heldout)
