"""A group's dataset × algorithm tables, and its tests against the control on each dataset."""

import math
from dataclasses import replace
from typing import Any

import pandas as pd

from hbfs.analysis.dataset_tests import (
    BETTER,
    SAME,
    WORSE,
    dataset_marks,
    fewest_pairs,
    is_resampled,
)
from hbfs.analysis.metrics import ABSENT, FITNESS, HELDOUT_ACCURACY, Metric
from hbfs.analysis.statistics import LEVEL
from hbfs.analysis.summary import by_dataset, on_known_splits
from hbfs.report.document import Cell, Table
from hbfs.report.prose import joined
from hbfs.report.sections.group import Group
from hbfs.report.sections.tables import dataset_table, format_p, matrix_table, title_notes
from hbfs.spec.protocol import LOO

_SIGNS = BETTER, SAME, WORSE


def metric_table(group: Group, metric: Metric) -> Table:
    """Mean ± sd. The group's tested metric also has marks against the control."""
    runs = _having(group, metric)
    spreads = by_dataset(runs, metric, "std")
    spread = bool(spreads.notna().any(axis=None))
    notes = []
    if spread and runs["fold"].any():
        whole_runs = metric.heldout and group.protocol.outer == LOO
        notes.append(f"Deviations are over {'the runs' if whole_runs else 'all outer folds'}.")
    marks = None
    if metric == group.metric and len(group.names) > 1:
        marks = dataset_marks(runs, group.tests)
        notes += _mark_notes(group, runs)
    table = matrix_table(
        by_dataset(runs, metric),
        metric,
        group.stem(_subject(group, metric)),
        f"{metric.label}{', mean ± sd' * spread}, {group.label}",
        columns=group.names,
        spreads=spreads,
        marks=marks,
        notes=[*notes, *title_notes(runs)],
    )
    if marks is None or group.tests.empty:
        return table
    totals = [
        "/".join(str((marks[label] == sign).sum()) for sign in _SIGNS) * bool(marks[label].any())
        for label in marks
    ]
    footer = [[f"Marks {'/'.join(_SIGNS)}", *totals]] if len(marks) > 1 else []
    return replace(table, footer=[*table.footer, *footer], tested=True)


def extreme_tables(group: Group) -> list[Table]:
    runs = _having(group, FITNESS).query("imported != 'means'")
    return [
        dataset_table(
            runs,
            FITNESS,
            group.stem(f"fitness-{end}"),
            f"{end.capitalize()} fitness of any search, {group.label}",
            statistic=end,
        )
        for end in ("best", "worst")
        if len(runs)
    ]


def p_value_tables(group: Group) -> list[Table]:
    if group.tests.empty:
        return []
    cells = {(test.dataset, test.algorithm): _p_cell(test) for test in group.tests.itertuples()}
    rivals = [label for label in group.names if label in set(group.tests["algorithm"])]
    rows = [
        [dataset, *(cells.get((dataset, label), ABSENT) for label in rivals)]
        for dataset in group.runs["dataset"].unique()
    ]
    notes = [f"Two-sided p of {describe_test(group)}, without adjustment."]
    if is_resampled(group.runs, group.metric):
        notes.append(
            "In brackets is that of Wilcoxon's signed-rank test, which takes the splits for "
            "independent and so finds differences too readily."
        )
    notes.append(f"‡ Below {LEVEL} after Holm's adjustment over the whole table.")
    notes += title_notes(group.runs[group.runs["algorithm"].isin(rivals)])
    title = f"p-values of {group.metric.title} against {group.names[group.control]}, {group.label}"
    header = ["Dataset", *(group.names[label] for label in rivals)]
    return [Table(group.stem("p-values"), title, header, rows, notes=notes, tested=True)]


def describe_test(group: Group, cite: bool = False) -> str:
    """The test that is made on each dataset, and what it takes as a pair."""
    outer, heldout = group.protocol.outer, group.metric.heldout
    if not is_resampled(group.runs, group.metric):
        pairs = "searches" if group.runs["fold"].any() and not heldout else "runs"
        rows = "these test rows" if heldout else "these rows"
        test = "Wilcoxon's signed-rank test" + " [wilcoxon1945]" * cite
        return f"{test} on the paired {pairs} (which speaks of {rows} alone)"
    test = "Nadeau and Bengio's corrected t-test" + " [nadeau2003]" * cite
    if outer == LOO:
        return f"{test} on the held-out rows, each averaged over the runs"
    if outer.forward:
        return f"{test} on the forward folds, each averaged over the runs"
    if isinstance(outer.size, int):
        return f"{test} on the outer folds of all runs" + " [bouckaert2004]" * cite
    return f"{test} on the paired runs"


def _subject(group: Group, metric: Metric) -> str:
    """A table's file stem. That of the study's score is the same under any scoring."""
    for score in group.study_scores:
        if metric.title == score.title:
            return "heldout-accuracy" if score.heldout else "search-accuracy"
    return "heldout-plain-accuracy" if metric == HELDOUT_ACCURACY else metric.name


def _having(group: Group, metric: Metric) -> pd.DataFrame:
    """Without the algorithms whose columns would hold only dashes."""
    runs = group.runs
    return runs[metric.of(runs).notna().groupby(runs["algorithm"]).transform("any")]


def _mark_notes(group: Group, runs: pd.DataFrame) -> list[str]:
    control, notes = group.names[group.control], []
    if len(group.tests):
        notes.append(
            f"{BETTER} is better than {control}, {WORSE} is worse and {SAME} is not shown to "
            f"differ: {describe_test(group)}, each at {LEVEL} without adjustment."
        )
    known = runs[on_known_splits(runs)]
    if len(known) < len(runs):
        notes.append("Results on unknown splits cannot be paired, so they get no marks.")
    contested = known.groupby("dataset", sort=False)["algorithm"].nunique() > 1
    untested = list(contested.index[contested].difference(group.tests["dataset"], sort=False))
    if untested and group.control in set(known["algorithm"]):
        where = f" on {joined(untested)}" if len(group.tests) else ""
        notes.append(
            f"No marks against {control}{where}: with fewer than "
            f"{fewest_pairs(is_resampled(runs, group.metric))} paired runs no difference can be "
            "significant."
        )
    return notes


def _p_cell(test: Any) -> Cell:
    text, details = format_p(test.p), {"Holm p": test.holm, "pairs": test.pairs}
    if not math.isnan(test.corrected):
        text += f" ({format_p(test.signed_rank)})"
        details = {"signed-rank p": test.signed_rank} | details
    return Cell(text + " ‡" * (test.holm < LEVEL), test.p, details=details)
