"""The fronts of error against size: hypervolume, IGD, their tests and their plots."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hbfs.analysis.comparison import against_control
from hbfs.analysis.fronts import median_attainment
from hbfs.analysis.metrics import ABSENT, HELDOUT_HYPERVOLUME, HYPERVOLUME, IGD
from hbfs.analysis.statistics import Untestable
from hbfs.report.document import Block, Cell, Figure, Section, Table
from hbfs.report.prose import joined
from hbfs.report.sections.by_dataset import metric_table
from hbfs.report.sections.group import Group
from hbfs.report.sections.panels import CROWD, Grid, add_legend, in_pages, styles
from hbfs.report.sections.tables import best_cells, p_cell, title_notes, titles

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

FRONT_METRICS = HYPERVOLUME, HELDOUT_HYPERVOLUME, IGD
_REFERENCE: dict[str, Any] = {"color": "0.8", "linewidth": 4}
_LOG_FROM = 30  # sizes that span this factor get a logarithmic axis


def is_about_fronts(group: Group) -> bool:
    """Every run has a front, but only some entrants search for it."""
    seekers = (group.runs["objectives"] == 2) & ~group.runs["proves_optimum"]
    return group.has(HYPERVOLUME) and (bool(seekers.any()) or group.metric in FRONT_METRICS)


def front_sections(group: Group) -> list[Section]:
    if not group.has(HYPERVOLUME):
        return []
    views = [group.testing(metric) for metric in FRONT_METRICS if group.has(metric)]
    tables = [metric_table(view, view.metric) for view in views if view.metric != group.metric]
    blocks: list[Block] = [_meaning(group), _summary(group, views)]
    for column, side in (("front", "Search"), ("heldout_front", "Held-out")):
        runs = group.runs[group.runs[column].map(lambda front: isinstance(front, list))]
        if len(runs) and (column == "front" or group.has(HELDOUT_HYPERVOLUME)):
            stem, title = group.stem(f"{column}s"), f"{side} fronts, {group.label}"
            blocks += in_pages(runs, _grid(runs), partial(_figure, column), stem, title)
    return [
        Section(f"Fronts: {group.label}", blocks, appendix=not is_about_fronts(group)),
        Section(f"Fronts by dataset: {group.label}", tables, appendix=True),
    ]


def reference_name(group: Group) -> str:
    """What IGD is measured against."""
    runs = group.runs[group.runs["igd"].notna()]
    proven = runs.groupby("dataset", sort=False)["front_proven"].all()
    true = "the true front, which exhaustive search proved"
    known = "the best front known, that of all the study's runs on the same split together"
    if proven.all() or not runs["front_proven"].any():
        return true if proven.all() else known
    where = joined(proven.index[proven]) if proven.any() else "some splits"
    return f"{true} on {where}, and elsewhere {known}"


def _meaning(group: Group) -> str:
    text = (
        "A run's front holds the subsets that it scored and that no other of them beats in both "
        "error and size. Hypervolume is the area that they dominate in (error, share of features), "
        "up to (1, 1)."
    )
    if group.has(HELDOUT_HYPERVOLUME):
        text += (
            " Held-out hypervolume gives the same subsets their errors on the held-out rows; only "
            "the best of those count, so it flatters a long front."
        )
    if group.has(IGD):
        text += (
            " IGD is the mean distance to a run's front from the points of "
            f"{reference_name(group)}."
        )
    return text


def _summary(group: Group, views: list[Group]) -> Table:
    labels = list(views[0].scores.columns)
    columns: list[tuple[str, list[Cell]]] = []
    notes, control, count = [], views[0].control, len(views[0].scores)
    for view in views:
        scores = view.scores.reindex(views[0].scores.index, columns=labels)
        means = scores.mean(skipna=False)
        columns.append((view.metric.label, best_cells(means, view.metric)))
        with suppress(Untestable):
            if np.isfinite(means[control]):
                pairs = against_control(scores.dropna(axis=1), view.metric, control)
                cells = {pair.second: p_cell(pair.holm) for pair in pairs}
                heading = f"{view.metric.label} p"
                columns.append((heading, [cells.get(label, Cell(ABSENT)) for label in labels]))
                notes = [
                    f"Each p is that of Wilcoxon's test against {group.names[control]} over the "
                    "datasets, Holm-adjusted within its column."
                ]
    rows = list(zip(map(group.names.__getitem__, labels), *(c for _, c in columns), strict=True))
    scope = f"over {count} datasets" if count > 1 else f"on {views[0].scores.index[0]}"
    table = Table(
        group.stem("fronts"),
        f"Mean quality of the fronts {scope}, {group.label}",
        ["Algorithm", *(heading for heading, _ in columns)],
        rows,
        notes=notes + title_notes(views[0].block),
    )
    return replace(table, tested=bool(notes))


def _grid(runs: pd.DataFrame) -> Grid:
    legend = [*titles(runs).values(), "Reference front"]
    return Grid(list(runs["dataset"].unique()), legend=legend, roomy=len(legend) > CROWD)


def _figure(column: str, runs: pd.DataFrame, name: str, title: str) -> Figure:
    names, grid = titles(runs), _grid(runs)
    referenced = column == "front" and bool(runs["igd"].notna().any())

    def draw(canvas: "Canvas") -> None:
        from matplotlib.ticker import MaxNLocator

        looks = styles(names)
        panels = grid.draw(canvas, "Subset size", "Error")
        for axes, (_, own) in zip(panels, runs.groupby("dataset", sort=False), strict=True):
            if referenced and len(best := own[own["igd"].notna()].drop_duplicates("objective")):
                steps = median_attainment(list(best["reference_front"]))
                axes.plot(*steps, drawstyle="steps-post", **_REFERENCE)
            for label, fronts in own.groupby("algorithm", sort=False)[column]:
                sizes, errors = median_attainment(list(fronts))
                corners = np.flatnonzero(np.diff(errors, prepend=np.inf))
                corners = corners[:: 1 + len(corners) // 12]
                look = looks[str(label)].marked
                axes.plot(sizes, errors, drawstyle="steps-post", markevery=list(corners), **look)
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
            if axes.dataLim.x1 >= _LOG_FROM * axes.dataLim.x0:
                axes.set_xscale("log")
        legend = {names[label]: look.marked for label, look in looks.items()}
        add_legend(canvas, legend | ({"Reference front": _REFERENCE} if referenced else {}))

    rows = "in the search" if column == "front" else "on the held-out rows"
    note = (
        f"The median over the searches of the error {rows} of each front's largest subset of at "
        "most that size. The lower left is better."
    )
    return Figure(name, title, draw, grid.size, [note, *title_notes(runs)])
