"""The sections that any study gets, for each of its settings and protocols."""

from dataclasses import replace

import pandas as pd

from hbfs.analysis.marks import BETTER, SAME, WORSE, dataset_marks, fewest_runs, is_resampled
from hbfs.analysis.metrics import (
    EVALUATIONS,
    FITNESS,
    HELDOUT_SCORE,
    METRICS,
    SECONDS,
    SIZE,
    Metric,
    by_judge,
    for_scoring,
    judges_of,
)
from hbfs.analysis.statistics import LEVEL
from hbfs.analysis.summary import by_dataset
from hbfs.report.document import Block, Cell, Section, Table
from hbfs.report.sections.figures import box_figure, convergence_figure, tradeoff_figure
from hbfs.report.sections.group import Group
from hbfs.report.sections.significance import significance_sections
from hbfs.report.sections.tables import (
    best_cells,
    dataset_table,
    matrix_table,
    reconstruction_notes,
)
from hbfs.report.wording import counted, listed, span
from hbfs.study.scores import CLASS_MEASURES, NUMBER_MEASURES


def group_sections(group: Group, brief: bool = False) -> list[Section]:
    """`brief` keeps the per-dataset tables out of the terminal."""
    lone = len(group.names) == 1 and group.runs["dataset"].nunique() == 1
    return [
        Section(
            f"Summary: {group.label}",
            [_description(group), *group.remarks, _summary(group), *_measures(group)],
        ),
        Section(f"By dataset: {group.label}", _dataset_tables(group), appendix=brief or lone),
        *significance_sections(group),
        Section(f"Figures: {group.label}", _figures(group)),
    ]


def run_counts(runs: pd.DataFrame) -> str:
    counts = runs.groupby(["dataset", "algorithm"])["run"].nunique()
    folds = " over all outer folds" * bool(runs["fold"].any())
    return span(int(counts.min()), int(counts.max()), "run") + folds


def _description(group: Group) -> str:
    runs = group.runs
    return (
        f"{counted(len(group.names), 'algorithm')} on "
        f"{counted(runs['dataset'].nunique(), 'dataset')}, {run_counts(runs)} each; "
        f"{group.setting}. In this protocol {group.protocol.meaning}."
    )


def _summary(group: Group) -> Table:
    metrics = [*group.accuracies, SIZE, FITNESS, EVALUATIONS, SECONDS]
    table = _means(group, metrics, "summary", "Means")
    majority = group.block.groupby("dataset")["majority"].first().mean(skipna=False)
    if pd.isna(majority):
        return table
    note = f"Always guessing the majority class has an accuracy of {majority:.2%}."
    return replace(table, notes=[note, *table.notes])


def _measures(group: Group) -> list[Block]:
    """Every held-out measure of the task, and the score under each judge."""
    if not group.protocol.holds_out:
        return []
    block, scoring = group.block, group.block["scoring"].iloc[0]
    names = CLASS_MEASURES if block["n_classes"].any() else NUMBER_MEASURES
    metrics = [METRICS[f"heldout_{name}"] for name in names]
    short = [replace(each, title=each.title.removeprefix("held-out ")) for each in metrics]
    tables: list[Block] = [_means(group, short, "measures", "Held-out measures")]
    judged = [for_scoring(by_judge(HELDOUT_SCORE, judge), scoring) for judge in judges_of(block)]
    if judged := [metric for metric in judged if metric.of(block).notna().any()]:
        tables.append(_means(group, judged, "judges", "The same subsets under other models"))
    return tables


def _means(group: Group, metrics: list[Metric], stem: str, subject: str) -> Table:
    block = group.block
    # A mean over fewer datasets, where some did not store a measure, would not be comparable.
    columns = [best_cells(by_dataset(block, each).mean(skipna=False), each) for each in metrics]
    if EVALUATIONS in metrics:  # spending the fewest is a matter of the budget, not a merit
        at = metrics.index(EVALUATIONS)
        columns[at] = [replace(cell, best=False) for cell in columns[at]]
    rows: list[list[Cell | str]] = [
        [group.names[label], *cells]
        for label, *cells in zip(block["algorithm"].unique(), *columns, strict=True)
    ]
    datasets = block["dataset"].unique()
    scope = f"on {datasets[0]}" if len(datasets) == 1 else f"over {len(datasets)} datasets"
    header = ["Algorithm", *(metric.label for metric in metrics)]
    title = f"{subject} {scope}, {group.label}"
    return Table(group.stem(stem), title, header, rows, notes=reconstruction_notes(block))


def _dataset_tables(group: Group) -> list[Block]:
    metrics = dict.fromkeys([group.metric, *group.accuracies, SIZE, FITNESS, SECONDS])
    return [
        _marked_table(group)
        if metric == group.metric and len(group.names) > 1
        else dataset_table(
            group.runs, metric, group.stem(metric.name), _title(group, metric), spread=True
        )
        for metric in metrics
    ]


def _title(group: Group, metric: Metric) -> str:
    spread = ", mean ± sd" if group.runs.duplicated(["dataset", "algorithm"]).any() else ""
    return f"{metric.label}{spread}, {group.label}"


def _marked_table(group: Group) -> Table:
    runs, metric = group.runs, group.metric
    marks = dataset_marks(runs, metric, group.control)
    tested = marks.ne("")
    notes, resampled = [], is_resampled(runs, metric)
    if tested.any(axis=None):
        test = (
            "Nadeau and Bengio's corrected t-test, as runs resplit the same rows"
            if resampled
            else "Wilcoxon's signed-rank test on the paired runs"
            + ", which speaks of these test rows alone" * metric.heldout
        )
        notes.append(
            f"{BETTER} is better than {group.names[group.control]}, {WORSE} is worse and {SAME} is "
            f"not shown to differ: {test}, each at {LEVEL} without adjustment."
        )
    if untested := list(marks.index[~tested.any(axis=1)]):
        where = f" on {listed(untested)}" if len(untested) < len(marks) else ""
        notes.append(
            f"No marks against {group.names[group.control]}{where}: with fewer than "
            f"{fewest_runs(resampled)} paired runs no difference can be significant."
        )
    table = matrix_table(
        by_dataset(runs, metric),
        metric,
        group.stem(metric.name),
        _title(group, metric),
        columns=group.names,
        spreads=by_dataset(runs, metric, "std"),
        marks=marks,
        notes=[*notes, *reconstruction_notes(runs)],
    )
    if len(marks) == 1 or not tested.any(axis=None):
        return table
    signs = (BETTER, SAME, WORSE)
    totals = [
        "/".join(str((marks[label] == sign).sum()) for sign in signs) if tested[label].any() else ""
        for label in marks
    ]
    return replace(table, footer=[*table.footer, [f"Marks {'/'.join(signs)}", *totals]])


def _figures(group: Group) -> list[Block]:
    runs, metric, label = group.runs, group.metric, group.label
    figures: list[Block] = [
        convergence_figure(runs, group.stem("convergence"), f"Convergence, {label}"),
        box_figure(runs, metric, group.stem("boxes"), f"{metric.label} of the runs, {label}"),
    ]
    if group.block["algorithm"].nunique() > 1:
        accuracy = group.accuracies[0]
        title = f"{accuracy.label} against subset size, {label}"
        stem = group.stem("accuracy-size")
        figures.append(tradeoff_figure(group.block, accuracy, stem, title, group.names))
    return figures
