"""Liu & Ren 2024 (doi:10.32604/cmc.2024.053627): its tables and figures, under its numbers."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from hbfs.analysis import comparison
from hbfs.analysis.metrics import (
    FITNESS,
    SEARCH_SCORE,
    SECONDS,
    SIZE,
    Metric,
    for_scoring,
)
from hbfs.analysis.statistics import LEVEL, Untestable
from hbfs.analysis.summary import by_dataset, paired
from hbfs.papers.claims import claims_section
from hbfs.papers.published import (
    comparable,
    datasets_table,
    numbered_table,
    paper_sections,
    parameters_table,
    table_number,
)
from hbfs.papers.verdicts import Paper, load_paper
from hbfs.report.document import Block, Cell, Figure, Section, Table
from hbfs.report.sections.figures import bar_figure, convergence_figure
from hbfs.report.sections.tables import (
    best_cells,
    format_p,
    number_cell,
    p_cell,
    reconstruction_notes,
    titles,
)
from hbfs.report.wording import counted
from hbfs.search.moves.chaos import bernoulli_sequence
from hbfs.study.results import Study

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

_RANK = Metric("rank", "mean rank", False, 3)
_FIGURE_OF_DIMENSION = {"high": 5, "medium": 6, "low": 7}
_ORBIT = 10_000


def sections(study: Study) -> list[Section]:
    paper = load_paper("liu2024")
    return paper_sections(paper, study.runs, partial(_sections, paper))


def dimension(features: int) -> str:
    return "low" if features <= 13 else "medium" if features <= 22 else "high"


def _sections(paper: Paper, stored: pd.DataFrame) -> list[Section]:
    runs, description = comparable(stored)
    if runs.empty:
        return [Section("Results", [description]), claims_section(paper, stored)]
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
    return [
        Section("Design", design),
        Section("Results", [_proposed_table(paper, runs, accuracy), *_tables(runs, accuracy)]),
        Section("Tests", _tests(paper, stored, runs, accuracy)),
        Section("Figures", figures),
        claims_section(paper, stored),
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


def _tables(runs: pd.DataFrame, accuracy: Metric) -> list[Block]:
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
        numbered_table(runs, "9", "Standard deviation of fitness", FITNESS, "std", [variance]),
        numbered_table(runs, "10", "Mean time of a run (s)", SECONDS),
    ]


def _tests(paper: Paper, stored: pd.DataFrame, runs: pd.DataFrame, metric: Metric) -> list[Block]:
    is_own = stored["algorithm"].isin(paper.algorithms)
    if not is_own.any():
        blocks: list[Block] = ["Tables 11 and 12 are left out: none of the paper's five has runs."]
    else:
        blocks = ["Tables 11 and 12 compare the paper's own optimizers; supplements take in all."]
        blocks += _test_tables(paper, paired(stored[is_own]), metric, "")
    if not is_own.all():
        blocks += _test_tables(paper, runs, metric, "s")
    return blocks


def _test_tables(paper: Paper, runs: pd.DataFrame, metric: Metric, suffix: str) -> list[Block]:
    scores = by_dataset(runs, metric)
    scope = f"{counted(scores.shape[1], 'optimizer')} on {counted(len(scores.dropna()), 'dataset')}"
    builders = (
        ("11", f"Friedman test of mean {metric.title}", _friedman_table),
        ("12", "Post-hoc tests", partial(_post_hoc_table, paper.proposed)),
    )
    blocks: list[Block] = []
    for number, subject, build in builders:
        stem, label = table_number(number + suffix)
        try:
            header, rows, notes = build(scores, metric, titles(runs))
        except Untestable as reason:
            blocks.append(f"{label} is left out. {reason}")
            continue
        notes += reconstruction_notes(runs)
        title = f"{label}. {subject}: {scope}"
        blocks.append(Table(stem, title, header, rows, notes=notes))
    return blocks


_Contents = tuple[list[str], list[list[Cell | str]], list[str]]


def _friedman_table(scores: pd.DataFrame, metric: Metric, names: dict[str, str]) -> _Contents:
    test = comparison.friedman(scores, metric)
    ranks = zip(scores.columns, best_cells(test.mean_ranks, _RANK), strict=True)
    note = (
        f"χ²({test.degrees[0]}) = {test.chi_square:.3f}, corrected for ties; p = {format_p(test.p)}"
        f", {'' if test.p < LEVEL else 'not '}significant at {LEVEL}. Rank 1 is the best."
    )
    return ["Optimizer", _RANK.label], [[names[label], cell] for label, cell in ranks], [note]


def _post_hoc_table(
    control: str, scores: pd.DataFrame, metric: Metric, names: dict[str, str]
) -> _Contents:
    if control not in scores:
        raise Untestable(f"Its control, {control}, has no runs here.")
    pairs = comparison.against_control(scores, metric, control, test="friedman")
    rows: list[list[Cell | str]] = []
    for pair in sorted(pairs, key=lambda pair: pair.benjamini_hochberg_threshold):
        winner = pair.first if pair.tally.wins > pair.tally.losses else pair.second
        threshold = pair.benjamini_hochberg_threshold
        rows.append(
            [
                names[pair.second],
                str(pair.tally),
                p_cell(pair.p),
                Cell(f"{threshold:.4f}", threshold),
                p_cell(pair.benjamini_hochberg),
                names[winner] if pair.benjamini_hochberg < LEVEL else "neither",
            ]
        )
    header = [f"{names[control]} against", "Wins/ties/losses", "p", "Threshold", "Adjusted p"]
    note = (
        "p is Friedman's test on the pair, which gives the paper's four p-values to every digit "
        'from whole numbers of wins and losses. What the paper calls "adj" is the '
        f"Benjamini–Hochberg threshold for the raw p; the adjusted p is held against {LEVEL}."
    )
    return [*header, "Significantly better"], rows, [note]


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
                notes=["Whiskers are a standard deviation of runs.", *reconstruction_notes(runs)],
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
