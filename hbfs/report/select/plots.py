"""The figures of a selection. Matplotlib is loaded only when one is drawn."""

from typing import TYPE_CHECKING, Any

from hbfs.data.wording import one_line
from hbfs.report.document import Figure
from hbfs.report.sections.panels import add_legend, styles
from hbfs.select.interval import CONFIDENCE
from hbfs.select.result import Assessment, Selection

if TYPE_CHECKING:
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure as Canvas

_SEARCH, _HELDOUT = styles(["search", "held-out"]).values()
_CHANCE: dict[str, Any] = {"color": "0.35", "linestyle": ":", "linewidth": 1.2}
_ALL_COLUMNS: dict[str, Any] = {"color": "0.35", "linestyle": "--", "linewidth": 1.0}
_MOST_BARS = 30
_LONGEST_LABEL = 40


def scores_figure(assessed: Assessment, measure: str, percent: bool) -> Figure:
    def draw(canvas: "Canvas") -> None:
        axes = canvas.subplots()
        for place, (score, low, high) in enumerate([assessed.all_features, assessed.heldout]):
            whiskers = [[score - low], [high - score]]
            axes.errorbar(score, place, xerr=whiskers, fmt="o", color=_HELDOUT.colour, capsize=4)
        axes.axvline(assessed.chance, **_CHANCE)
        axes.set_yticks([0, 1], ["All columns", "Selection"])
        axes.set_ylim(-0.6, 1.6)
        _label_scores(axes.xaxis, measure, percent)
        axes.grid(axis="x")
        add_legend(canvas, {"Chance": _CHANCE})

    return Figure("scores", f"Held-out scores and their {CONFIDENCE:.0%} intervals", draw, (7, 2))


def picks_figure(selection: Selection) -> Figure:
    picks = dict(list(selection.picks.items())[:_MOST_BARS])
    chosen = set(selection.features)
    colours = {"Selected": _HELDOUT.colour, "Not selected": "0.7"}

    def draw(canvas: "Canvas") -> None:
        axes, places = canvas.subplots(), range(len(picks))
        fills = [colours["Selected" if name in chosen else "Not selected"] for name in picks]
        axes.barh(places, list(picks.values()), color=fills)
        axes.set_yticks(places, [_label(name) for name in picks])
        axes.locator_params(axis="x", integer=True)
        axes.set(xlim=(0, len(selection.fold_masks)), xlabel="Folds", ylim=(len(picks) - 0.4, -0.6))
        axes.grid(axis="x")
        add_legend(canvas, {name: _HELDOUT.patch | {"color": c} for name, c in colours.items()})

    title = "The columns that the folds picked most often"
    return Figure("picks", title, draw, (7, 1.1 + 0.2 * len(picks)))


def front_figure(selection: Selection, measure: str, percent: bool) -> Figure:
    dots = {"marker": "o", "markersize": 3.5, "linestyle": "-"}
    looks: dict[str, dict[str, Any]] = {
        "Search score (optimistic)": _SEARCH.line | dots,
        "Held-out score": _HELDOUT.line | dots,
        "Selected": _SEARCH.point | {"markersize": 10, "fillstyle": "none", "color": "black"},
        "All columns, held out": _ALL_COLUMNS,
        "Chance": _CHANCE,
    }

    def draw(canvas: "Canvas") -> None:
        from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

        axes, front = canvas.subplots(), selection.front
        series = [
            {point.size: point.search_score for point in front},
            {point.size: point.heldout_score for point in front if point.heldout_score is not None},
            {p.size: p.search_score for p in front if p.size == len(selection.features)},
        ]
        for scores, look in zip(series, looks.values(), strict=False):
            axes.plot(list(scores), list(scores.values()), **look)
        if assessed := selection.assessment:
            axes.axhline(assessed.all_features.score, **_ALL_COLUMNS)
            axes.axhline(assessed.chance, **_CHANCE)
        if front[-1].size > 30 * front[0].size:
            axes.set_xscale("log")
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axes.xaxis.set_minor_formatter(NullFormatter())
        else:
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.set_xlabel("Columns")
        _label_scores(axes.yaxis, measure, percent)
        axes.grid()
        add_legend(canvas, looks if assessed else dict([*looks.items()][:3:2]))

    return Figure("front", "The best score at each size", draw, (7, 4))


def _label_scores(axis: "Axis", measure: str, percent: bool) -> None:
    from matplotlib.ticker import PercentFormatter

    axis.set_label_text(_label(measure))
    if percent:
        axis.set_major_formatter(PercentFormatter(1))


def _label(text: str) -> str:
    text = one_line(text)
    return text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…"
