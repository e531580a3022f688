"""The sections that any study gets, for each of its settings and protocols."""

from collections.abc import Iterable
from dataclasses import replace

from hbfs.analysis.metrics import (
    EVALUATIONS,
    FITNESS,
    HELDOUT_ACCURACY,
    HELDOUT_SCORE,
    METRICS,
    SECONDS,
    SIZE,
    Metric,
    by_judge,
    for_scoring,
    judges_of,
)
from hbfs.analysis.summary import by_dataset, searched_here
from hbfs.messages import counted
from hbfs.report.document import Block, Cell, Section, Table
from hbfs.report.sections.by_dataset import extreme_tables, metric_table, p_value_tables
from hbfs.report.sections.convergence import convergence_figures, overall_figure
from hbfs.report.sections.features import feature_tables
from hbfs.report.sections.figures import box_figures, tradeoff_figure
from hbfs.report.sections.front_quality import front_sections
from hbfs.report.sections.group import Group, run_counts
from hbfs.report.sections.panels import CROWD
from hbfs.report.sections.significance import significance_sections
from hbfs.report.sections.tables import best_cells, title_notes
from hbfs.spec.protocol import FILE
from hbfs.study.scores import CLASS_MEASURES, NUMBER_MEASURES


def group_sections(group: Group, brief: bool = False) -> list[Section]:
    """`brief` leaves only the summary and the statistics in the main part."""
    label, several = group.label, group.runs["dataset"].nunique() > 1
    metrics = _distinct([group.metric, SIZE, *_scores(group), FITNESS, SECONDS])
    tables = [metric_table(group, metric) for metric in metrics if group.has(metric)]
    leading = 0 if brief else 2 if several and group.metric != SIZE else 1
    overview, convergence = _convergence(group)
    sections = [
        Section(
            f"Summary: {label}",
            [_description(group), *group.remarks, _summary(group), *_judges(group)],
        ),
        Section(f"By dataset: {label}", tables[:leading]),
        *significance_sections(group),
        Section(f"Tests on each dataset: {label}", p_value_tables(group), appendix=several),
        *front_sections(group),
        Section(f"Convergence: {label}", overview, appendix=brief),
        Section(
            f"Further tables: {label}",
            [*_measures(group), *tables[leading:], *extreme_tables(group)],
            appendix=True,
        ),
        Section(f"Chosen features: {label}", feature_tables(group), appendix=True),
        Section(f"Figures: {label}", [*convergence, *_figures(group)], appendix=True),
    ]
    return [section for section in sections if section.blocks]


def _distinct(metrics: Iterable[Metric]) -> list[Metric]:
    """A score and the measure that it equals have one title."""
    by_title: dict[str, Metric] = {}
    for metric in metrics:
        by_title.setdefault(metric.title, metric)
    return list(by_title.values())


def _scores(group: Group) -> list[Metric]:
    """Accuracy flatters a model that ignores a rare class, so balanced accuracy stands by it."""
    heldout = [metric for metric in group.study_scores if metric.heldout]
    if heldout and group.runs["n_classes"].any():
        heldout += [HELDOUT_ACCURACY, METRICS["heldout_balanced_accuracy"]]
    return _distinct([*heldout, *group.study_scores])


def _description(group: Group) -> str:
    runs, own = group.runs, searched_here(group.runs)
    each = "" if own.empty else f", {run_counts(own)} each"
    if 0 < len(own) < len(runs):
        each += " where hbfs ran them"
    return (
        f"{counted(len(group.names), 'algorithm')} on "
        f"{counted(runs['dataset'].nunique(), 'dataset')}{each}; "
        f"{group.setting}. In this protocol {group.protocol.meaning}."
    )


def _summary(group: Group) -> Table:
    metrics = _distinct([*_scores(group), group.metric, SIZE, FITNESS, EVALUATIONS, SECONDS])
    table = _means(group, metrics, "summary", "Means")
    shares = group.block.groupby("dataset")["majority"].first()
    if shares.isna().any():
        return table
    outer = group.protocol.outer
    scope = " on all the rows" if outer == FILE or outer.forward else ""
    scope += " on average" if len(shares) > 1 else ""
    note = f"Always guessing the majority class has an accuracy of {shares.mean():.2%}{scope}."
    return replace(table, notes=[note, *table.notes])


def _measures(group: Group) -> list[Table]:
    if not group.protocol.holds_out:
        return []
    names = CLASS_MEASURES if group.block["n_classes"].any() else NUMBER_MEASURES
    metrics = [METRICS[f"heldout_{name}"] for name in names]
    short = [replace(each, title=each.title.removeprefix("held-out ")) for each in metrics]
    return [_means(group, short, "measures", "Held-out measures")]


def _judges(group: Group) -> list[Table]:
    score = for_scoring(HELDOUT_SCORE, group.scoring)
    models = {
        judge: for_scoring(by_judge(HELDOUT_SCORE, judge), group.scoring)
        for judge in judges_of(group.block)
    }
    judged = {judge: metric for judge, metric in models.items() if group.has(metric)}
    if not judged:
        return []
    subject = f"{score.label} of the same subsets under other models,"
    table = _means(group, [score, *judged.values()], "judges", subject)
    return [replace(table, header=["Algorithm", "The search's model", *judged])]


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
    notes = title_notes(block)
    if any(cell.value is None for column in columns for cell in column):
        notes.insert(0, "A dash stands for a measure that was not stored, or is undefined.")
    return Table(group.stem(stem), f"{subject} {scope}, {group.label}", header, rows, notes=notes)


def _convergence(group: Group) -> tuple[list[Block], list[Block]]:
    """For the main part and the appendix. Many lines are first shown one to a panel."""
    runs = searched_here(group.runs)
    if runs.empty:
        return [], []
    title = f"Convergence, {group.label}"
    figures: list[Block] = [*convergence_figures(runs, group.stem("convergence"), title)]
    searches = searched_here(group.block).query("evaluations > 1 and proves_optimum != True")
    if searches["algorithm"].nunique() < CROWD:
        return figures, []
    title = f"Convergence of each algorithm, {group.label}"
    return [overall_figure(searches, group.stem("convergence-overall"), title, runs)], figures


def _figures(group: Group) -> list[Block]:
    metric, label = group.metric, group.label
    title = f"{metric.label} of the runs, {label}"
    figures: list[Block] = [*box_figures(group.runs, metric, group.stem("boxes"), title)]
    accuracy = group.study_scores[0]
    if by_dataset(group.block, SIZE).notna().all().sum() > 1:
        title = f"{accuracy.label} against subset size, {label}"
        stem = group.stem("accuracy-size")
        figures.append(tradeoff_figure(group.block, accuracy, stem, title, group.names))
    return figures
