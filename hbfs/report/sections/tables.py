"""The cells and the dataset × algorithm table that every report is made of."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hbfs.analysis.metrics import ABSENT, Metric
from hbfs.analysis.statistics import LEVEL, Estimate
from hbfs.analysis.summary import by_dataset
from hbfs.analysis.ties import TOLERANCE
from hbfs.report.document import Cell, Table

RECONSTRUCTION_MARK = "†"
RECONSTRUCTION_NOTE = (
    f"{RECONSTRUCTION_MARK} A reconstruction from an incomplete published description."
)
_IMPORT_NOTES = {
    "runs": "Imported runs were made elsewhere, on splits that hbfs does not know.",
    "means": "Imported means are published figures, on splits that hbfs does not know.",
    "rescored": "Rescored subsets were found elsewhere on the same splits, and scored by hbfs.",
}
_IMPORT_MARKS = {
    "runs": "imported runs",
    "means": "imported means",
    "rescored": "imported, rescored",
}


def titles(runs: pd.DataFrame) -> dict[str, str]:
    """What tables and figures call each algorithm, in the order of the runs."""
    columns = ["algorithm", "title", "imported", "reconstruction"]
    firsts = runs[columns].drop_duplicates("algorithm")
    marks = [f" ({_IMPORT_MARKS[kind]})" if kind else "" for kind in firsts["imported"]]
    plain = firsts["title"].str.removesuffix(" (imported)")  # the mark says so
    shared = firsts.assign(title=plain).duplicated(["title", "imported"], keep=False)
    names = plain.mask(shared, firsts["algorithm"])
    return {
        label: name + RECONSTRUCTION_MARK * bool(rebuilt) + mark
        for label, name, rebuilt, mark in zip(
            firsts["algorithm"], names, firsts["reconstruction"], marks, strict=True
        )
    }


def title_notes(runs: pd.DataFrame) -> list[str]:
    """What the marks on the algorithms' titles mean."""
    imports = [_IMPORT_NOTES[kind] for kind in runs["imported"].unique() if kind]
    return [RECONSTRUCTION_NOTE] * bool(runs["reconstruction"].any()) + imports


def number_cell(value: float, metric: Metric, best: bool = False, signed: bool = False) -> Cell:
    if not math.isfinite(value):
        return Cell(ABSENT)
    return Cell(metric.format(value, signed), float(metric.shown(value)), best)


def count_cell(count: float) -> Cell:
    return Cell(str(int(count)), float(count)) if math.isfinite(count) else Cell(ABSENT)


def best_cells(values: ArrayLike, metric: Metric) -> list[Cell]:
    """A row or column of rivals with the best marked, if it has a rival."""
    numbers = np.asarray(values, dtype=np.float64)
    merit = metric.oriented(numbers)
    top = np.nanmax(merit) if np.isfinite(numbers).sum() > 1 else np.inf
    return [
        number_cell(number, metric, bool(best))
        for number, best in zip(numbers, merit >= top - TOLERANCE, strict=True)
    ]


def estimate_cell(estimate: Estimate, metric: Metric, signed: bool = False) -> Cell:
    """Such as `1.18 [0.40, 1.96]`."""
    cell = number_cell(estimate.value, metric, signed=signed)
    if estimate.low is None or estimate.high is None:
        return cell
    low, high = (number_cell(end, metric, signed=signed) for end in (estimate.low, estimate.high))
    details = {"low": low.value, "high": high.value}
    return Cell(f"{cell.text} [{low.text}, {high.text}]", cell.value, details=details)


def format_p(p: float) -> str:
    """Three significant digits, or as many as it takes to show the side of 0.05 it is on."""
    if p < 1e-300:
        return "< 1e-300"
    if p < 1e-4:
        return f"{p:.2e}"
    texts = (f"{p:#.{digits}g}" for digits in range(3, 18))
    return next(text for text in texts if (float(text) < LEVEL) == (p < LEVEL))


def p_cell(p: float) -> Cell:
    return Cell(format_p(p), float(p))


def dataset_table(
    runs: pd.DataFrame,
    metric: Metric,
    name: str,
    title: str,
    *,
    statistic: str = "mean",
    notes: Sequence[str] = (),
) -> Table:
    """A row per dataset and a column per algorithm."""
    return matrix_table(
        by_dataset(runs, metric, statistic),
        replace(metric, higher_is_better=False) if statistic == "std" else metric,
        name,
        title,
        columns=titles(runs),
        notes=[*notes, *title_notes(runs)],
    )


def matrix_table(
    values: pd.DataFrame,
    metric: Metric,
    name: str,
    title: str,
    *,
    columns: Mapping[str, str] | None = None,
    spreads: pd.DataFrame | None = None,
    marks: pd.DataFrame | None = None,
    mean: bool = True,
    notes: Sequence[str] = (),
) -> Table:
    """Any frame with the best of each row marked, and the mean over its complete rows below."""
    deviations = np.full(values.shape, np.nan) if spreads is None else spreads.to_numpy()
    signs = np.full(values.shape, "") if marks is None else marks.to_numpy()
    rows: list[list[Cell | str]] = []
    for row, (label, numbers) in enumerate(zip(values.index, values.to_numpy(), strict=True)):
        parts = zip(best_cells(numbers, metric), deviations[row], signs[row], strict=True)
        rows.append([str(label), *(_annotated(*part, metric) for part in parts)])
    complete = values[values.dropna(axis=1, how="all").notna().all(axis=1)]
    footer: list[list[Cell | str]] = []
    if mean and len(values) > 1 and len(complete):
        label = "Mean" if len(complete) == len(values) else f"Mean of {len(complete)} complete rows"
        footer.append([label, *best_cells(complete.mean(), metric)])
    header = ["Dataset", *((columns or {}).get(column, str(column)) for column in values.columns)]
    return Table(name, title, header, rows, footer, notes)


def _annotated(cell: Cell, deviation: float, mark: str, metric: Metric) -> Cell:
    text = cell.text
    details: dict[str, float | str | None] = {}
    if math.isfinite(deviation):
        text += f" ± {metric.format(deviation)}"
        details["sd"] = float(metric.shown(deviation))
    if mark:
        text += f" {mark}"
        details["mark"] = str(mark)
    return Cell(text, cell.value, cell.best, details)
