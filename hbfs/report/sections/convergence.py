"""How the best fitness falls as the searches go on."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from hbfs.analysis.summary import sample_curves
from hbfs.arrays import Floats
from hbfs.report.document import Figure
from hbfs.report.sections.panels import CROWD, Grid, Style, add_legend, in_pages, styles, subject_of
from hbfs.report.sections.tables import title_notes, titles

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

_POINTS, _MARKERS = 100, 4


def convergence_figures(runs: pd.DataFrame, name: str, title: str) -> list[Figure]:
    return in_pages(runs, _grid(runs), convergence_figure, name, title)


def convergence_figure(
    runs: pd.DataFrame, name: str, title: str, axis: str = "evaluations"
) -> Figure:
    """A panel per dataset: mean best fitness against `evaluations` or `distinct` subsets."""
    names, grid = titles(runs), _grid(runs)

    def draw(canvas: "Canvas") -> None:
        looks = styles(names)
        across = "Evaluations" if axis == "evaluations" else "Distinct subsets"
        panels = grid.draw(canvas, across, "Best fitness so far")
        for axes, (_, group) in zip(panels, runs.groupby("dataset", sort=False), strict=True):
            _draw_curves(axes, group, looks, axis)
        add_legend(canvas, {names[label]: look.marked for label, look in looks.items()})

    bands = " and bands span their middle half" * (len(names) < CROWD)
    note = (
        f"Lines are means over the runs{bands}. Curves skip the first few evaluations; a search "
        "that has ended keeps its last value."
    )
    if len(names) >= CROWD:
        note += " Panels are cut to the range in which the searches end."
    if (runs["evaluations"] == 1).any():
        note += " An entrant that scores a single subset may lie outside its panel."
    notes = [note, *title_notes(runs)]
    return Figure(name, title, draw, grid.size, notes, subject_of(runs, "convergence", axis))


def overall_figure(runs: pd.DataFrame, name: str, title: str, among: pd.DataFrame) -> Figure:
    """A panel per algorithm, over all datasets. It has the colour that it has `among` the rest."""
    names = titles(runs)
    grid = Grid(list(names.values()), small=True)

    def draw(canvas: "Canvas") -> None:
        counts, looks = _counts(runs, "evaluations"), styles(titles(among))
        gaps = np.mean([_gaps(own, list(names), counts) for _, own in runs.groupby("dataset")], 0)
        panels = grid.draw(canvas, "Evaluations", "Share of the gap that remains")
        for axes, label, own in zip(panels, names, gaps, strict=True):
            axes.plot(counts, gaps.T, color="0.8", linewidth=0.7)
            axes.plot(counts, own, color=looks[label].colour, linewidth=1.8)
            axes.set(xlim=(0, counts[-1]), ylim=(0, None))

    note = (
        "Each panel picks out one algorithm, with the others in grey. On each dataset the mean "
        "best fitness is scaled from 1, the worst start, to 0, the best end; lines are means over "
        "the datasets."
    )
    return Figure(name, title, draw, grid.size, [note, *title_notes(runs)])


def _grid(runs: pd.DataFrame) -> Grid:
    names = list(titles(runs).values())
    return Grid(list(runs["dataset"].unique()), legend=names, roomy=len(names) >= CROWD)


def _counts(runs: pd.DataFrame, axis: str) -> Floats:
    # An enumeration may run a thousand times longer than the searches and would flatten them.
    budgeted = runs[~runs["proves_optimum"]]
    last = max(2, int((budgeted if len(budgeted) else runs)[axis].max()))
    first = min(int(runs["agents"].min()), math.ceil(last / 10))
    return np.unique(np.linspace(first, last, _POINTS).round())


def _gaps(runs: pd.DataFrame, labels: list[str], counts: Floats) -> Floats:
    curves = sample_curves(runs, counts)
    means = np.array([curves[runs["algorithm"] == label].mean(axis=0) for label in labels])
    low, high = np.nanmin(means), np.nanmax(means)
    return (means - low) / (high - low or 1)


def _draw_curves(axes: "Axes", runs: pd.DataFrame, looks: Mapping[str, Style], axis: str) -> None:
    from matplotlib.lines import Line2D

    counts, crowded = _counts(runs, axis), len(looks) >= CROWD
    curves, labels = sample_curves(runs, counts, axis), runs["algorithm"].to_numpy()
    searching = set(labels[runs["evaluations"] > 1]) or set(labels)
    step, means = max(1, len(counts) // _MARKERS), []
    for turn, (label, look) in enumerate(looks.items()):
        if not len(own := curves[labels == label]):
            continue
        if label in searching:
            means.append(own.mean(axis=0))
            if len(own) > 1 and not crowded:
                low, high = np.quantile(own, (0.25, 0.75), axis=0)
                axes.fill_between(counts, low, high, color=look.colour, alpha=0.1, linewidth=0)
        # Markers take turns along the axis, so that lines which coincide can be told apart.
        places = (turn * step // len(looks), step)
        line = Line2D(counts, own.mean(axis=0), markevery=places, **look.marked)
        # Unlike a line, an artist has no say in the axes' scale.
        (axes.add_line if label in searching else axes.add_artist)(line)
    axes.autoscale_view()
    axes.set_xlim(0, counts[-1])
    lowest, highest = np.min(means, axis=0)[-1], np.max(means, axis=0)[len(counts) // 4]
    if crowded and (span := highest - lowest) > 0:
        axes.set_ylim(lowest - 0.06 * span, highest + 0.12 * span)
