"""The figures that reports share. Matplotlib is loaded only when one is drawn."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hbfs.analysis.metrics import SIZE, Metric
from hbfs.analysis.summary import by_dataset, observations
from hbfs.report.document import Figure
from hbfs.report.sections.panels import (
    Grid,
    add_legend,
    in_pages,
    legend_height,
    styles,
    subject_of,
)
from hbfs.report.sections.tables import title_notes, titles

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas


def box_figures(runs: pd.DataFrame, metric: Metric, name: str, title: str) -> list[Figure]:
    """On as many pages as it takes. A published mean has no runs to show."""
    runs = runs[metric.of(runs).notna() & (runs["imported"] != "means")]
    if runs.empty:
        return []
    grid = Grid(list(runs["dataset"].unique()), row_labels=list(titles(runs).values()))
    return in_pages(runs, grid, lambda page, *words: box_figure(page, metric, *words), name, title)


def box_figure(runs: pd.DataFrame, metric: Metric, name: str, title: str) -> Figure:
    """A panel per dataset and a box per algorithm, over the runs."""
    names = titles(runs)
    grid = Grid(list(runs["dataset"].unique()), row_labels=list(names.values()))

    def draw(canvas: "Canvas") -> None:
        looks = styles(names)
        colours = [look.colour for look in looks.values()]
        values = metric.shown(observations(runs, metric)).groupby(level=[0, 1])
        samples = {key: sample.dropna().to_numpy() for key, sample in values}
        for axes, dataset in zip(grid.draw(canvas, metric.label), grid.titles, strict=True):
            _draw_boxes(axes, [samples.get((dataset, label), ()) for label in names], colours)

    note = (
        "Boxes span the middle half of the runs, with the median across them; whiskers reach the "
        "last run within 1.5 box lengths."
    )
    notes = [note, *title_notes(runs)]
    return Figure(name, title, draw, grid.size, notes, subject_of(runs, "boxes", metric.name))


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
    width = min(8.0, max(6.0, 1 + 0.11 * len(values) * (len(names) + 1)))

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
    """A point per algorithm: its means over the datasets, which all of them ran.

    `among` lists the algorithms of the figures beside it, so that each keeps its colour.
    """
    runs = runs[runs["size"].notna().groupby(runs["algorithm"]).transform("all")]
    names = titles(runs)
    legend = list(names.values())

    def draw(canvas: "Canvas") -> None:
        axes, palette = canvas.subplots(), styles(among or names)
        looks = {label: palette[label] for label in names}
        sizes = by_dataset(runs, SIZE).mean(skipna=False)
        scores = metric.shown(by_dataset(runs, metric).mean(skipna=False))
        for label, look in looks.items():
            axes.plot(sizes[label], scores[label], **look.point)
        axes.set(xlabel=f"Mean {SIZE.title}", ylabel=metric.label)
        axes.margins(0.08)
        axes.grid()
        add_legend(canvas, {names[label]: look.point for label, look in looks.items()})

    corner = "upper" if metric.higher_is_better else "lower"
    notes = [f"Means over datasets; the {corner} left is better.", *title_notes(runs)]
    size = (5.5, 3.2 + legend_height(legend, 5.5))
    return Figure(name, title, draw, size, notes, subject_of(runs, "tradeoff", metric.name))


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
