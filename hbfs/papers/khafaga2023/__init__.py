"""Khafaga et al. 2023 (doi:10.32604/cmc.2023.033042): its tables and figures, under its numbers."""

from functools import partial

import pandas as pd

from hbfs.analysis.contrast import against
from hbfs.analysis.metrics import (
    FITNESS,
    HELDOUT_ERROR,
    SEARCH_ERROR,
    SIZE,
    SIZE_RATIO,
    Metric,
    for_scoring,
)
from hbfs.analysis.summary import by_algorithm, by_dataset, common_datasets
from hbfs.analysis.ties import TOLERANCE
from hbfs.papers.claims_table import claims_table, overview
from hbfs.papers.khafaga2023.threshold import featured, threshold_blocks
from hbfs.papers.paper import Paper, load_paper
from hbfs.papers.published import comparable, numbered_table, paper_sections, parameters_table
from hbfs.papers.verdicts import judge
from hbfs.report.document import Block, Cell, Figure, Section, Table
from hbfs.report.sections.design import datasets_table
from hbfs.report.sections.differences import INTERVALS, STARS, starred_cell
from hbfs.report.sections.figures import bar_figure
from hbfs.report.sections.tables import count_cell, number_cell, title_notes, titles
from hbfs.study.results import Study

__all__ = ["featured", "sections"]

_RULE = (
    "A claim is reproduced if our value as printed meets it, inconclusive if only part of our "
    "interval does, and otherwise not reproduced."
)
_SCHEMES = {
    "alternate": "all make a DTO move in odd iterations and a GWO move in even ones",
    "replace-swim": "a GWO move takes the place of each bird's swim",
    "split": "half of the agents always follow DTO, and the others GWO",
}


def sections(study: Study) -> list[Section]:
    paper = load_paper("khafaga2023")
    return paper_sections(paper, study.runs, partial(_sections, paper))


def _sections(paper: Paper, stored: pd.DataFrame) -> list[Section]:
    runs, description = comparable(featured(stored))
    findings = judge(paper, stored)
    verdicts = [found.verdict for found in findings]
    claims = Section("Claims", [claims_table(paper, findings, verdicts, _RULE)])
    result = (
        f"{overview(paper, stored, verdicts)} They are judged among the paper's own "
        f"{len(paper.algorithms)} optimizers, as hbfs reads them, on stand-ins for datasets that "
        "it does not name."
    )
    if runs.empty:
        return [Section("Conclusion", [result, description]), claims]
    error = HELDOUT_ERROR if runs["heldout_score"].notna().all() else SEARCH_ERROR
    error = for_scoring(error, runs["scoring"].iloc[0])
    stand_ins = "These are stand-ins: the paper's prose names none of its datasets."
    design: list[Block] = [
        f"Tables and figures carry their numbers in Khafaga et al. 2023. {description}",
        datasets_table(runs, "table01", "Table 1. Datasets", [stand_ins]),
        _criteria_table(error),
        parameters_table(runs, "table03", "Table 3. Configuration"),
    ]
    results = [
        numbered_table(runs, "4", f"Average {error.title}", error),
        numbered_table(runs, "5", "Average select size, as a share of the features", SIZE_RATIO),
        numbered_table(runs, "5s", "Average select size, as a number of features", SIZE),
        numbered_table(runs, "6", "Average fitness", FITNESS),
        numbered_table(runs, "7", "Best fitness", FITNESS, "best"),
        numbered_table(runs, "8", "Worst fitness", FITNESS, "worst"),
        numbered_table(runs, "9", "Standard deviation of fitness", FITNESS, "std"),
    ]
    figures = [
        _overall_figure(runs, 2, f"Average {error.title}", by_dataset(runs, error)),
        _overall_figure(runs, 3, "Standard deviation of fitness", by_dataset(runs, FITNESS, "std")),
    ]
    return [
        Section("Conclusion", [result]),
        Section("Random search and the threshold", threshold_blocks(paper, stored, error)),
        Section("Design", design),
        Section("Results", results),
        Section("Figures", figures),
        Section("Three ways of combining DTO with GWO", _schemes(paper, runs, error)),
        claims,
    ]


def _criteria_table(error: Metric) -> Table:
    scored_on = "rows that the search never saw" if error.heldout else "the rows that it searched"
    rows = [
        ["Average error", f"The mean error of a run's subset on {scored_on}"],
        ["Average select size", "The mean share of the features that a run keeps"],
        ["Average fitness", "The mean of the runs' final fitness (Eq. 13)"],
        ["Best fitness", "The lowest final fitness"],
        ["Worst fitness", "The highest final fitness"],
        ["Standard deviation", "Of the final fitness, with the divisor runs − 1"],
    ]
    note = "The paper's prose names these six; the definitions are hbfs's reading."
    return Table("table02", "Table 2. Criteria", ["Criterion", "Definition"], rows, notes=[note])


def _overall_figure(
    runs: pd.DataFrame, number: int, label: str, values: pd.DataFrame
) -> Figure | str:
    complete = values.dropna().rename(columns=titles(runs))
    if complete.empty:
        return f"Fig. {number} is left out: no dataset has enough runs of every optimizer."
    # Each dataset's level is taken out, since it would swamp the differences between optimizers.
    errors = complete.sub(complete.mean(axis=1), axis=0).sem()
    note = (
        "Whiskers are a standard error over datasets, with each dataset's own level taken out. "
        "Lower is better."
    )
    return bar_figure(
        complete.mean().to_frame(label),
        label,
        f"figure{number}",
        f"Fig. {number}. {label}: mean over datasets",
        errors=errors.to_frame(label),
        notes=[note, *title_notes(runs)],
    )


def _schemes(paper: Paper, stored: pd.DataFrame, error: Metric) -> list[Block]:
    meanings = "; ".join(f'in "{scheme}" {meaning}' for scheme, meaning in _SCHEMES.items())
    blocks: list[Block] = [
        f"The paper breaks off before it says how its two methods combine. Of hbfs's readings, "
        f"{meanings}. The first is the default, and the one whose claims are judged."
    ]
    runs = common_datasets(
        stored[(stored["base"] == paper.proposed) | stored["algorithm"].isin(paper.rivals)]
    )
    hybrids = runs[runs["base"] == paper.proposed].drop_duplicates("algorithm")
    schemes = [parameters.get("scheme", "alternate") for parameters in hybrids["parameters"]]
    if absent := [scheme for scheme in _SCHEMES if scheme not in schemes]:
        blocks.append(f"Schemes with no runs to compare here: {', '.join(absent)}.")
    if not schemes:
        return blocks
    names, labels = titles(stored), list(hybrids["algorithm"])
    metrics = (error, FITNESS, SIZE_RATIO)
    means = [by_dataset(runs, metric).mean() for metric in metrics]
    rivals = means[0].index.drop(labels)
    rows: list[list[Cell | str]] = [
        [names[label], s] for label, s in zip(labels, schemes, strict=True)
    ]
    header = ["Optimizer", "Scheme"]
    for metric, mean in zip(metrics, means, strict=True):
        header += [metric.label, f"Place by {metric.title}"]
        for row, label in zip(rows, labels, strict=True):
            place = 1 + int((mean[rivals] < mean[label] - TOLERANCE).sum())
            row += [number_cell(mean[label], metric), count_cell(place)]
    note = f"Means over datasets. A place is among that scheme and {len(rivals)} comparators."
    notes = [note, *title_notes(hybrids)]
    blocks.append(Table("schemes", "Each scheme as the hybrid", header, rows, notes=notes))
    return blocks + _against_default(paper, stored, [*labels, "bdto", "bgwo"], metrics)


def _against_default(
    paper: Paper, runs: pd.DataFrame, labels: list[str], metrics: tuple[Metric, ...]
) -> list[Block]:
    names, searches = titles(runs), by_algorithm(runs)
    columns = {metric: against(searches, metric, labels, paper.proposed) for metric in metrics}
    rows: list[list[Cell | str]] = [
        [names[label], *(starred_cell(columns[metric][label], metric) for metric in metrics)]
        for label in columns[FITNESS]
    ]
    title = "The other schemes and the two parents, minus the default hybrid"
    header = ["Optimizer", *(metric.label for metric in metrics)]
    notes = [f"Below zero is better. {INTERVALS}", STARS, *title_notes(runs)]
    return [Table("schemes-differences", title, header, rows, notes=notes)] if rows else []
