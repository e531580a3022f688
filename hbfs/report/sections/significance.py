"""Whether the algorithms differ over the datasets: ranks, tests and effect sizes."""

import math
from dataclasses import replace

import pandas as pd

from hbfs.analysis import comparison
from hbfs.analysis.comparison import Comparison
from hbfs.analysis.metrics import RANK, Metric
from hbfs.analysis.statistics import LEVEL, Untestable, pairs_needed
from hbfs.messages import counted
from hbfs.report.document import Block, Cell, Section, Table
from hbfs.report.sections.critical_difference import critical_difference_figure
from hbfs.report.sections.group import Group
from hbfs.report.sections.tables import (
    best_cells,
    estimate_cell,
    format_p,
    p_cell,
    title_notes,
)

_CHANCE = Metric("chance", "chance of a win", True, 2)


def significance_sections(group: Group) -> list[Section]:
    title = f"Statistics: {group.label}"
    scores, metric = group.scores, group.metric
    try:
        rivals = comparison.against_control(scores, metric, group.control)
    except Untestable as reason:
        return [Section(title, [f"No test over datasets is made. {reason}"], appendix=True)]
    pairs = comparison.all_pairs(scores, metric)
    ranks = comparison.mean_ranks(scores, metric).sort_values(kind="stable")
    direction = "higher" if metric.higher_is_better else "lower"
    blocks: list[Block] = [
        f"The tests take one figure per algorithm and dataset, its mean {metric.title} "
        f"({direction} is better). The control is {group.names[group.control]}.",
        *_size_warning(len(scores), len(rivals), len(pairs)),
        _rank_table(group, scores, ranks),
        _wilcoxon_table(group, rivals, "control", f"{group.names[group.control]} against the rest"),
        critical_difference_figure(
            ranks,
            pairs,
            group.names,
            group.stem("critical-difference"),
            f"Critical-difference diagram of {metric.title}, {group.label}",
            title_notes(group.block),
        ),
    ]
    further = [_effect_table(group, rivals)]
    if len(pairs) > 1:
        further.append(_wilcoxon_table(group, pairs, "pairs", "every pair"))
    return [
        Section(title, blocks),
        Section(f"Effect sizes and all pairs: {group.label}", further, appendix=True),
    ]


def _size_warning(datasets: int, against_control: int, all_pairs: int) -> list[str]:
    for comparisons, family in (
        (against_control, "against the control"),
        (all_pairs, "of all pairs"),
    ):
        if datasets < (needed := pairs_needed(comparisons)):
            return [
                f"Warning: this study is too small to reach significance in its "
                f"{counted(comparisons, 'test')} {family}. After Holm's adjustment, even a win on "
                f"all {datasets} datasets has a p above {LEVEL}; it takes at least {needed}."
            ]
    return []


def _rank_table(group: Group, scores: pd.DataFrame, ranks: pd.Series) -> Table:
    try:
        test = comparison.friedman(scores, group.metric)
    except Untestable as reason:
        verdict = str(reason)
    else:
        refined = (
            f"Iman–Davenport: F({test.degrees[0]}, {test.degrees[1]}) = {test.f:.3f}, "
            if math.isfinite(test.f)
            else "Every dataset gives one order, so Iman–Davenport's F is unbounded; the exact "
        )
        verdict = (
            f"Friedman, corrected for ties: χ²({test.degrees[0]}) = {test.chi_square:.3f}, "
            f"p = {format_p(test.p)}. {refined}p = {format_p(test.f_p)}: the ranks "
            f"{'differ' if test.f_p < LEVEL else 'do not differ'} significantly at {LEVEL}."
        )
    rows: list[list[Cell | str]] = [
        [group.names[label], cell]
        for label, cell in zip(ranks.index, best_cells(ranks, RANK), strict=True)
    ]
    title = f"Friedman ranks of {group.metric.title}, {group.label}"
    notes = [verdict, *title_notes(group.block)]
    header = ["Algorithm", RANK.label]
    return Table(group.stem("friedman"), title, header, rows, notes=notes, tested=True)


def _wilcoxon_table(group: Group, pairs: list[Comparison], stem: str, scope: str) -> Table:
    names = group.names
    one_control = stem == "control"
    rows: list[list[Cell | str]] = []
    for pair in pairs:
        plus, minus, _ = pair.signed_ranks
        rows.append(
            [
                *([] if one_control else [names[pair.first]]),
                names[pair.second],
                *(Cell(f"{count:g}", count) for count in (*pair.tally, plus, minus)),
                *map(p_cell, (pair.p, pair.holm, pair.benjamini_hochberg)),
                names[pair.ahead] if pair.significant else "neither",
            ]
        )
    header = [*([] if one_control else ["Algorithm"]), "Against", "Wins", "Ties", "Losses"]
    header += ["R+", "R−", "p", "Holm p", "BH p", "Better"]
    note = (
        f"Wins and their rank sum R+ are {names[group.control] if one_control else 'the first'}'s. "
        "Tests are two-sided; Holm's and Benjamini–Hochberg's (BH) adjustments are over this "
        f"table. Better means a Holm p below {LEVEL}."
    )
    title = f"Wilcoxon tests of {group.metric.title}: {scope}, {group.label}"
    notes = [note, *title_notes(group.block)]
    return Table(group.stem(f"wilcoxon-{stem}"), title, header, rows, notes=notes, tested=True)


def _effect_table(group: Group, rivals: list[Comparison]) -> Table:
    metric, control = group.metric, group.names[group.control]
    rows: list[list[Cell | str]] = [
        [
            group.names[pair.second],
            estimate_cell(pair.difference, metric, signed=True),
            estimate_cell(pair.superiority, _CHANCE),
        ]
        for pair in rivals
    ]
    unit = {"%": "points"}.get(metric.unit, metric.unit)
    header = ["Against", replace(metric, title="mean difference", unit=unit).label, _CHANCE.label]
    note = (
        f"The difference is {control}'s {metric.title} minus the other's. The chance of a win "
        f"(probability of superiority) is the share of datasets where {control} is better, a tie "
        "counting half. Brackets are 95% intervals over datasets, Student's and Clopper–Pearson's, "
        "without adjustment."
    )
    title = f"Effect sizes of {control} on {metric.title}, {group.label}"
    notes = [note, *title_notes(group.block)]
    return Table(group.stem("effects"), title, header, rows, notes=notes)
