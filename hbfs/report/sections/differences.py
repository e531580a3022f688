"""Paired differences over datasets, as cells and as a figure."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from hbfs.analysis.contrast import Contrast
from hbfs.analysis.metrics import ABSENT, Metric
from hbfs.analysis.statistics import LEVEL, Estimate
from hbfs.report.document import Cell, Figure
from hbfs.report.sections.panels import Grid
from hbfs.report.sections.tables import estimate_cell, p_cell

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

INTERVALS = "Brackets are 95% intervals over datasets; a single dataset gives no interval or test."
STARS = f"‡ Wilcoxon's test over datasets gives p < {LEVEL}, Holm-adjusted within the column."
TESTED = ["Wins/ties/losses", "Holm p"]


def difference_label(metric: Metric) -> str:
    return metric.label.replace("(%)", "(points)")


def starred_cell(pair: Contrast | None, metric: Metric) -> Cell:
    if pair is None:
        return Cell(ABSENT)
    cell = estimate_cell(pair.difference, metric, signed=True)
    details = {**cell.details, "holm_p": pair.p}
    return replace(cell, text=cell.text + " ‡" * bool(pair.winner), details=details)


def tested_cells(pair: Contrast) -> list[Cell | str]:
    """Under the headings `TESTED`."""
    return [str(pair.tally), Cell(ABSENT) if pair.p is None else p_cell(pair.p)]


def interval_figure(
    panels: Mapping[str, Mapping[str, Estimate]],
    metric: Metric,
    axis: str,
    name: str,
    title: str,
    notes: Sequence[str] = (),
) -> Figure:
    """In each panel, a row for each labelled difference; all panels share one scale."""
    labels = list(dict.fromkeys(label for rows in panels.values() for label in rows))
    grid = Grid(list(panels), row_labels=labels)

    def draw(canvas: "Canvas") -> None:
        every = grid.draw(canvas, axis)
        for axes, rows in zip(every, panels.values(), strict=True):
            if axes is not every[0]:
                axes.sharex(every[0])
            axes.axvline(0, color="0.5", linewidth=0.8)
            for label, (value, low, high) in rows.items():
                row = labels.index(label)
                axes.plot(metric.shown(value), row, "o", color="#0072b2", markersize=4)
                if low is not None and high is not None:
                    axes.hlines(row, metric.shown(low), metric.shown(high), color="#0072b2")

    return Figure(name, title, draw, grid.size, ["Lines are 95% intervals over datasets.", *notes])
