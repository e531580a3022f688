"""Liu & Ren 2024 (doi:10.32604/cmc.2024.053627): its tables and figures, under its numbers."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from hbfs.analysis.metrics import FITNESS, SEARCH_SCORE, SECONDS, SIZE, Metric, for_scoring
from hbfs.analysis.summary import by_dataset
from hbfs.papers.liu2024.friedman import significance_blocks
from hbfs.papers.liu2024.readings import featured, readings_of
from hbfs.papers.liu2024.reproduction import claims_sections, result_section
from hbfs.papers.liu2024.spread import split_note
from hbfs.papers.paper import Paper, load_paper
from hbfs.papers.published import comparable, numbered_table, paper_sections, parameters_table
from hbfs.report.document import Block, Cell, Figure, Section, Table
from hbfs.report.sections.convergence import convergence_figure
from hbfs.report.sections.design import datasets_table
from hbfs.report.sections.figures import bar_figure
from hbfs.report.sections.tables import number_cell, title_notes, titles
from hbfs.search.moves.chaos import bernoulli_sequence
from hbfs.study.results import Study

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

__all__ = ["featured", "sections"]

_FIGURE_OF_DIMENSION = {"high": 5, "medium": 6, "low": 7}
_ORBIT = 10_000


def sections(study: Study) -> list[Section]:
    paper = load_paper("liu2024")
    return paper_sections(paper, featured(study.runs), partial(_sections, paper, study.runs))


def dimension(features: int) -> str:
    return "low" if features <= 13 else "medium" if features <= 22 else "high"


def _sections(paper: Paper, whole: pd.DataFrame, stored: pd.DataFrame) -> list[Section]:
    """For `stored`, one setting and protocol of the `whole` study."""
    runs, description = comparable(stored)
    readings = readings_of(paper, whole, stored)
    if runs.empty:
        return [Section("Results", [description]), *claims_sections(readings)]
    accuracy = for_scoring(SEARCH_SCORE, runs["scoring"].iloc[0])
    inferred = "The three groups are inferred: up to 13 features, 14 to 22, and more."
    design: list[Block] = [
        f"Tables and figures carry their numbers in Liu & Ren 2024. {description}",
        datasets_table(runs, "table01", "Table 1. Datasets", [inferred], dimension),
        parameters_table(runs, "table02", "Table 2. Parameters"),
    ]
    figures = [
        _chaos_figure(),
        *_dimension_figures(runs, accuracy),
        convergence_figure(runs, "convergence", "Mean convergence"),
    ]
    splits = split_note(paper, runs)
    tables = [_proposed_table(paper, runs, accuracy), *_tables(runs, accuracy, splits)]
    return [
        result_section(readings, splits),
        Section("Design", design),
        Section("Results", tables),
        Section("Tests", significance_blocks(paper, stored, runs, accuracy)),
        Section("Figures", figures),
        *claims_sections(readings),
    ]


def _proposed_table(paper: Paper, runs: pd.DataFrame, accuracy: Metric) -> Block:
    own = runs[runs["algorithm"] == paper.proposed]
    if own.empty:
        return f"Table 3 is left out: it shows {paper.proposed} alone, which has no runs here."
    metrics = (accuracy, SIZE, FITNESS, SECONDS)
    means = pd.concat([by_dataset(own, metric) for metric in metrics], axis=1)
    rows: list[list[Cell | str]] = [
        [
            label,
            *(
                number_cell(float(value), metric)
                for value, metric in zip(values, metrics, strict=True)
            ),
        ]
        for label, *values in [*means.itertuples(), ("Mean", *means.mean())]
    ]
    title = f"Table 3. Means of {titles(runs)[paper.proposed]}"
    header = ["Dataset", *(metric.label for metric in metrics)]
    return Table("table03", title, header, rows[:-1], rows[-1:] if len(means) > 1 else ())


def _tables(runs: pd.DataFrame, accuracy: Metric, splits: list[str]) -> list[Block]:
    searched = "Scored on the rows that guided the search, so higher than new rows would give."
    variance = "The paper calls it the variance (Eq. 22)."
    return [
        numbered_table(
            runs,
            "4",
            f"Mean {accuracy.title}{' (%)' * bool(accuracy.unit)}",
            accuracy,
            notes=[searched],
        ),
        numbered_table(runs, "5", "Mean number of selected features", SIZE),
        numbered_table(runs, "6", "Mean fitness", FITNESS),
        numbered_table(runs, "7", "Best fitness", FITNESS, "best"),
        numbered_table(runs, "8", "Worst fitness", FITNESS, "worst"),
        numbered_table(
            runs, "9", "Standard deviation of fitness", FITNESS, "std", [variance, *splits]
        ),
        numbered_table(runs, "10", "Mean time of a run (s)", SECONDS),
    ]


def _dimension_figures(runs: pd.DataFrame, accuracy: Metric) -> list[Figure]:
    figures = []
    for group, number in _FIGURE_OF_DIMENSION.items():
        own = runs[runs["n_features"].map(dimension) == group]
        if own.empty:
            continue
        for letter, metric in (("a", accuracy), ("b", SIZE)):
            # Every figure gets every optimizer, so that each keeps its colour.
            means, spreads = (
                metric.shown(by_dataset(runs, metric, statistic).loc[own["dataset"].unique()])
                for statistic in ("mean", "std")
            )
            figure = bar_figure(
                means,
                metric.label,
                f"figure{number}{letter}",
                f"Fig. {number}{letter}. Mean {metric.title} on the {group}-dimensional datasets",
                columns=titles(runs),
                errors=spreads,
                notes=["Whiskers are a standard deviation of runs.", *title_notes(runs)],
            )
            figures.append(figure)
    return figures


def _chaos_figure() -> Figure:
    def draw(canvas: "Canvas") -> None:
        axes = canvas.subplots()
        terms = bernoulli_sequence(_ORBIT, np.random.default_rng(0))
        axes.hist(terms, bins=20, range=(0, 1), edgecolor="white")
        axes.axhline(_ORBIT / 20, color="black", linestyle="--", linewidth=0.8)
        axes.set(xlabel="Term", ylabel="Count", xlim=(0, 1))

    note = (
        f"{_ORBIT:,} terms of Eq. 12, as HBCSSDBO draws them. The dashes mark a uniform "
        "distribution: the map covers the range as ordinary random numbers do."
    )
    return Figure("figure2", "Fig. 2. Histogram of the Bernoulli map", draw, (6, 3), [note])
