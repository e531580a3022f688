"""The paper's Tables 11 and 12."""

from dataclasses import replace
from functools import partial

import pandas as pd

from hbfs.analysis import comparison
from hbfs.analysis.metrics import RANK, Metric
from hbfs.analysis.statistics import LEVEL, Untestable
from hbfs.analysis.summary import by_dataset, paired
from hbfs.messages import counted
from hbfs.papers.paper import Paper
from hbfs.papers.published import table_number
from hbfs.report.document import Block, Cell, Table
from hbfs.report.sections.tables import best_cells, format_p, p_cell, title_notes, titles

_RANK = replace(RANK, decimals=3)


def significance_blocks(
    paper: Paper, stored: pd.DataFrame, runs: pd.DataFrame, metric: Metric
) -> list[Block]:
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
        notes += title_notes(runs)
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
