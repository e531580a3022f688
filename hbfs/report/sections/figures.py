"""The figures that reports share. Matplotlib is loaded only when one is drawn."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hbfs.analysis.metrics import FITNESS, SIZE, Metric
from hbfs.analysis.summary import by_dataset, sample_curves
from hbfs.report.document import Figure
from hbfs.report.sections.panels import Grid, Style, add_legend, legend_height, styles
from hbfs.report.sections.tables import reconstruction_notes, titles

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

_CURVE_POINTS = 100
_MOST_BANDS = 8


def convergence_figure(
    runs: pd.DataFrame, name: str, title: str, axis: str = "evaluations"
) -> Figure:
    """A panel per dataset: mean best fitness against `evaluations` or `distinct` subsets."""
    names = titles(runs)
    crowded = len(names) > _MOST_BANDS
    grid = Grid(list(runs["dataset"].unique()), legend=list(names.values()), roomy=crowded)
    banded = list(names)[: 1 if crowded else None]

    def draw(canvas: "Canvas") -> None:
        looks = styles(names)
        across = "Evaluations" if axis == "evaluations" else "Distinct subsets"
        panels = grid.draw(canvas, across, f"Best {FITNESS.title} so far")
        for axes, (_, group) in zip(panels, runs.groupby("dataset", sort=False), strict=True):
            _draw_curves(axes, group, looks, axis, banded)
        add_legend(canvas, {names[label]: look.line for label, look in looks.items()})

    whose = f" ({names[banded[0]]}'s alone, for legibility)" if crowded else ""
    note = (
        f"Lines are means over the runs and bands span their middle half{whose}. Curves skip "
        "the first few evaluations; a search that has ended keeps its last value."
    )
    if (runs["evaluations"] == 1).any():
        note += " A baseline that scores a single subset may lie outside its panel."
    notes = [note, *reconstruction_notes(runs)]
    return Figure(name, title, draw, grid.size, notes, _subject(runs, "convergence", axis))


def box_figure(runs: pd.DataFrame, metric: Metric, name: str, title: str) -> Figure:
    """A panel per dataset and a box per algorithm, over the runs."""
    names = titles(runs)
    grid = Grid(list(runs["dataset"].unique()), row_labels=list(names.values()))

    def draw(canvas: "Canvas") -> None:
        looks = styles(names)
        colours = [look.colour for look in looks.values()]
        values = metric.shown(metric.of(runs)).groupby([runs["dataset"], runs["algorithm"]])
        samples = {key: sample.dropna().to_numpy() for key, sample in values}
        for axes, dataset in zip(grid.draw(canvas, metric.label), grid.titles, strict=True):
            _draw_boxes(axes, [samples.get((dataset, label), ()) for label in names], colours)

    note = (
        "Boxes span the middle half of the runs, with the median across them; whiskers reach the "
        "last run within 1.5 box lengths."
    )
    notes = [note, *reconstruction_notes(runs)]
    return Figure(name, title, draw, grid.size, notes, _subject(runs, "boxes", metric.name))


def bar_figure(
    values: pd.DataFrame,
    label: str,
    name: str,
    title: str,
    *,
    columns: Mapping[str, str] | None = None,
    errors: pd.DataFrame | None = None,
    notes: Sequence[str] = (),
) -> Figure:
    """A cluster per row and a bar per column, from zero; `errors` are half-lengths of whiskers."""
    names = {column: (columns or {}).get(column, str(column)) for column in values.columns}
    legend = list(names.values()) if len(names) > 1 else []
    width = min(12.0, max(6.0, 1 + 0.11 * len(values) * (len(names) + 1)))

    def draw(canvas: "Canvas") -> None:
        axes, looks = canvas.subplots(), styles(names)
        places, thickness = np.arange(len(values)), 0.8 / len(names)
        for turn, (column, look) in enumerate(looks.items()):
            axes.bar(
                places - 0.4 + (turn + 0.5) * thickness,
                values[column],
                thickness,
                yerr=None if errors is None else errors[column].fillna(0),
                color=look.colour,
                error_kw={"linewidth": 0.7},
            )
        ticks = [str(row) for row in values.index]
        fits = max(map(len, ticks)) * 0.075 < (width - 1) / len(ticks)
        slant: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
        axes.set_xticks(places, ticks, **({} if fits else slant))
        axes.set(ylabel=label, xlim=(-0.6, len(values) - 0.4))
        axes.grid(axis="y")
        if legend:
            add_legend(canvas, {names[key]: look.patch for key, look in looks.items()})

    return Figure(name, title, draw, (width, 3.8 + legend_height(legend, width)), notes)


def tradeoff_figure(
    runs: pd.DataFrame, metric: Metric, name: str, title: str, among: Iterable[str] = ()
) -> Figure:
    """A point per algorithm: its means over the datasets that all of them ran.

    `among` lists the algorithms of the figures beside it, so that each keeps its colour.
    """
    names = titles(runs)
    legend = list(names.values())

    def draw(canvas: "Canvas") -> None:
        axes, palette = canvas.subplots(), styles(among or names)
        looks = {label: palette[label] for label in names}
        sizes = by_dataset(runs, SIZE).dropna().mean()
        scores = metric.shown(by_dataset(runs, metric).dropna().mean())
        for label, look in looks.items():
            axes.plot(sizes[label], scores[label], **look.point)
        axes.set(xlabel=f"Mean {SIZE.title}", ylabel=metric.label)
        axes.margins(0.08)
        axes.grid()
        add_legend(canvas, {names[label]: look.point for label, look in looks.items()})

    corner = "upper" if metric.higher_is_better else "lower"
    notes = [f"Means over datasets; the {corner} left is better.", *reconstruction_notes(runs)]
    size = (7, 4 + legend_height(legend, 7))
    return Figure(name, title, draw, size, notes, _subject(runs, "tradeoff", metric.name))


def _subject(runs: pd.DataFrame, *kind: str) -> tuple[Any, ...]:
    return *kind, *(frozenset(runs[key].unique()) for key in ("setting", "protocol", "dataset"))


def _draw_curves(
    axes: "Axes", runs: pd.DataFrame, looks: Mapping[str, Style], axis: str, banded: list[str]
) -> None:
    from matplotlib.lines import Line2D

    # An enumeration may run a thousand times longer than the searches and would flatten them.
    budgeted = runs[~runs["proves_optimum"].astype(bool)]
    last = max(2, int((budgeted if len(budgeted) else runs)[axis].max()))
    first = min(int(runs["agents"].min()), math.ceil(last / 10))
    counts = np.unique(np.linspace(first, last, _CURVE_POINTS).round())
    curves, labels = sample_curves(runs, counts, axis), runs["algorithm"].to_numpy()
    searching = set(labels[runs["evaluations"] > 1]) or set(labels)
    for label, look in looks.items():
        own = curves[labels == label]
        if len(own) > 1 and label in banded and label in searching:
            low, high = np.quantile(own, (0.25, 0.75), axis=0)
            axes.fill_between(counts, low, high, color=look.colour, alpha=0.13, linewidth=0)
        if len(own):
            line = Line2D(counts, own.mean(axis=0), **look.line)
            (axes.add_line if label in searching else axes.add_artist)(line)  # no say in the scale
    axes.autoscale_view()
    axes.set_xlim(0, last)


def _draw_boxes(axes: "Axes", samples: Sequence[Any], colours: Sequence[str]) -> None:
    """Four artists a panel: Axes.boxplot makes seven a box, too slow for hundreds of boxes."""
    from matplotlib.cbook import boxplot_stats
    from matplotlib.collections import PolyCollection

    rows = np.array([row for row, sample in enumerate(samples) if len(sample)])
    boxes = boxplot_stats([samples[row] for row in rows])
    low, q1, median, q3, high = (
        [box[part] for box in boxes] for part in ("whislo", "q1", "med", "q3", "whishi")
    )
    axes.hlines(rows, low, high, color="0.3", linewidth=0.7, zorder=1)
    corners = [
        [(left, row - 0.33), (right, row - 0.33), (right, row + 0.33), (left, row + 0.33)]
        for row, left, right in zip(rows, q1, q3, strict=True)
    ]
    fills = [colours[row] for row in rows]
    axes.add_collection(PolyCollection(corners, facecolors=fills, linewidths=0, zorder=2))
    axes.vlines(median, rows - 0.4, rows + 0.4, color="black", linewidth=1.1, zorder=3)
    beyond = [(value, row) for row, box in zip(rows, boxes, strict=True) for value in box["fliers"]]
    if beyond:
        axes.plot(*zip(*beyond, strict=True), ".", color="0.3", markersize=2.5)
