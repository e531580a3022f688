"""The figures of a selection. Matplotlib is loaded only when one is drawn."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from hbfs.messages import quoted
from hbfs.report.document import Figure
from hbfs.report.sections.panels import add_legend, shortened, styles
from hbfs.report.select.score_format import ScoreFormat
from hbfs.select.assessment import Assessment
from hbfs.select.inspection import Effect
from hbfs.select.interval import CONFIDENCE
from hbfs.select.result import Selection

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure as Canvas

_SEARCH, _HELDOUT = styles(["search", "held-out"]).values()
_CHANCE: dict[str, Any] = {"color": "0.35", "linestyle": ":", "linewidth": 1.2}
_ALL_COLUMNS: dict[str, Any] = {"color": "0.35", "linestyle": "--", "linewidth": 1.0}
_MOST_BARS, _MOST_PANELS, _MOST_CLASSES = 30, 48, 10


def scores_figure(assessed: Assessment, measure: ScoreFormat) -> Figure:
    def draw(canvas: "Canvas") -> None:
        axes = canvas.subplots()
        for place, estimate in enumerate([assessed.all_features, assessed.heldout]):
            score, low, high = map(measure.value, [estimate.score, *measure.ends(estimate)])
            whiskers = [[score - low], [high - score]]
            axes.errorbar(score, place, xerr=whiskers, fmt="o", color=_HELDOUT.colour, capsize=4)
        axes.axvline(measure.value(assessed.chance), **_CHANCE)
        axes.set_yticks([0, 1], ["All columns", "Selection"])
        axes.set_ylim(-0.6, 1.6)
        _label_scores(axes.xaxis, measure.heading, measure.percent)
        axes.grid(axis="x")
        add_legend(canvas, {"Chance": _CHANCE})

    return Figure("scores", f"Held-out scores and their {CONFIDENCE:.0%} intervals", draw, (7, 2))


def importance_figure(selection: Selection, measure: str) -> Figure:
    falls = {
        c.name: c.importance for c in selection.columns[:_MOST_BARS] if c.importance is not None
    }

    def draw(canvas: "Canvas") -> None:
        axes, places = canvas.subplots(), range(len(falls))
        axes.barh(places, list(falls.values()), color=_HELDOUT.colour)
        axes.set_yticks(places, list(map(shortened, falls)))
        axes.set(xlabel=f"Fall in {measure} when shuffled", ylim=(len(falls) - 0.4, -0.6))
        axes.grid(axis="x")

    title = "Importance" + _leading(len(falls), selection)
    return Figure("importance", title, draw, (7, 0.7 + 0.2 * len(falls)))


def effects_figure(selection: Selection) -> Figure:
    effects = {c.name: c.effect for c in selection.columns[:_MOST_PANELS] if c.effect}
    outputs = list(next(iter(effects.values())).predicted)
    # Of many classes, those that the columns move most.
    moved = {
        o: sum(max(e.predicted[o]) - min(e.predicted[o]) for e in effects.values()) for o in outputs
    }
    shown = sorted(outputs, key=lambda output: -moved[output])[:_MOST_CLASSES]
    looks = styles(sorted(shown)) if len(outputs) > 1 else {outputs[0]: _HELDOUT}
    across = min(len(effects), 2 if len(effects) == 4 else 3)
    down, regression = math.ceil(len(effects) / across), selection.dataset.regression
    scale = "Prediction" if regression else "Probability"
    if len(outputs) == 1 and not regression:
        scale += f" of {quoted(outputs[0])}"

    def draw(canvas: "Canvas") -> None:
        panels = canvas.subplots(down, across, sharey=True, squeeze=False).ravel()
        for axes, (name, effect) in zip(panels, effects.items(), strict=False):
            _draw_effect(axes, effect, {output: look.colour for output, look in looks.items()})
            axes.set_title(shortened(name, 28))
        for axes in panels[len(effects) :]:
            axes.remove()
        for axes in panels[::across]:
            _label_scores(axes.yaxis, shortened(scale, 26), percent=not regression)
        if len(looks) > 1:
            add_legend(canvas, {shortened(o): {"color": look.colour} for o, look in looks.items()})

    note = (
        "The model's mean prediction when one column is set to each value and the others stay as "
        "they are. It shows what the model does, not what causes the target. A category "
        "shows its commonest levels."
    )
    size = 7 if across > 1 else 4, 0.4 + 1.9 * down + 0.4 * (len(looks) > 1)
    return Figure("effects", "Effects" + _leading(len(effects), selection), draw, size, [note])


def _draw_effect(axes: "Axes", effect: Effect, colours: dict[str, str]) -> None:
    levels = effect.direction == "levels"
    places: Any = range(len(effect.values)) if levels else effect.values
    look: dict[str, Any] = {"linestyle": "", "markersize": 5} if levels else {"markersize": 2.5}
    order = np.argsort(effect.predicted[effect.towards] if levels else places, kind="stable")
    for output, colour in colours.items():
        predicted = np.take(effect.predicted[output], order)
        axes.plot(places, predicted, color=colour, marker="o", **look)
    if levels:
        labels = [shortened(str(effect.values[level]), 14) for level in order]
        crowded = len(labels) * max(map(len, labels)) > 24
        slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        axes.set_xticks(places, labels, **(slant if crowded else {}))
        axes.set_xlim(-0.5, len(labels) - 0.5)
    else:
        whole = all(float(value).is_integer() for value in effect.values)
        axes.locator_params(axis="x", nbins=4, integer=whole)
    axes.grid(axis="y")


def _leading(count: int, selection: Selection) -> str:
    return f" of the {count} leading columns" if count < len(selection.features) else ""


def front_figure(selection: Selection, measure: ScoreFormat) -> Figure:
    dots = {"marker": "o", "markersize": 3.5, "linestyle": "-"}
    looks: dict[str, dict[str, Any]] = {
        "Search score (optimistic)": _SEARCH.line | dots,
        "Held-out score": _HELDOUT.line | dots,
        "Selected": _SEARCH.point | {"markersize": 10, "fillstyle": "none", "color": "black"},
    }
    levels, notes = {}, []
    if assessed := selection.assessment:
        levels["All columns, held out"] = assessed.all_features.score, _ALL_COLUMNS
        if _near_chance(selection, assessed):
            levels["Chance"] = assessed.chance, _CHANCE
        else:
            notes.append(f"Chance is {measure.text(assessed.chance)}, which is off the scale.")

    def draw(canvas: "Canvas") -> None:
        from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

        axes, front = canvas.subplots(), selection.front
        search = {point.size: point.search_score for point in front}
        heldout = {p.size: p.heldout_score for p in front if p.heldout_score is not None}
        size = len(selection.features)
        # The ring is on the score to go by: the held-out one, where the size has it.
        series = [search, heldout, {size: (search | heldout)[size]} if size in search else {}]
        for scores, look in zip(series, looks.values(), strict=False):
            axes.plot(list(scores), list(map(measure.value, scores.values())), **look)
        for score, look in levels.values():
            axes.axhline(measure.value(score), **look)
        if front[-1].size > 30 * front[0].size:
            axes.set_xscale("log")
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axes.xaxis.set_minor_formatter(NullFormatter())
        else:
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.set_xlabel("Columns")
        _label_scores(axes.yaxis, measure.heading, measure.percent)
        axes.grid()
        shown = looks if assessed else ["Search score (optimistic)", "Selected"]
        lines = {label: look for label, (_, look) in levels.items()}
        add_legend(canvas, {label: looks[label] for label in shown} | lines)

    return Figure("front", "The best score at each size", draw, (7, 4), notes)


def _near_chance(selection: Selection, assessed: Assessment) -> bool:
    """Whether a line at chance would leave the curves at least half of the figure's height."""
    scores = [assessed.all_features.score, *assessed.by_size.values()]
    scores += [point.search_score for point in selection.front]
    drawn = np.ma.masked_invalid(np.array(scores, float))
    return bool(drawn.min() - assessed.chance <= drawn.max() - drawn.min())


def _label_scores(axis: "Axis", measure: str, percent: bool) -> None:
    from matplotlib.ticker import FuncFormatter

    axis.set_label_text(shortened(measure))
    if percent:
        axis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:z.4g}%"))
