"""What reading positions at a threshold (Eq. 14) costs: beside random search, and a sigmoid."""

from collections.abc import Iterator

import pandas as pd

from hbfs.analysis.contrast import contrast
from hbfs.analysis.metrics import ABSENT, DISTINCT, EVALUATIONS, FITNESS, SIZE_RATIO, Metric
from hbfs.analysis.summary import by_algorithm, by_dataset, common_datasets, paired
from hbfs.analysis.ties import TOLERANCE
from hbfs.papers.paper import Paper
from hbfs.report.document import Block, Cell, Table
from hbfs.report.prose import joined, span
from hbfs.report.sections.differences import INTERVALS
from hbfs.report.sections.tables import estimate_cell, number_cell, title_notes, titles

RANDOM = "random"
# Those of the paper's twelve that use the threshold, and their variants that use a sigmoid.
_SIGMOID = {
    name: f"{name}:transfer=s2"
    for name in ("bdto-gw", "bgwo-ga", "bmgwo", "bsfs", "bwoa", "bmvo", "bsbo", "bfa")
}
_S2 = ", s2"
_Columns = dict[str, dict[str, str]]  # for each heading's suffix, who runs for each optimizer


def featured(runs: pd.DataFrame) -> pd.DataFrame:
    """Without the set of sigmoid variants; one that a user names alone stays."""
    aside = runs["algorithm"].isin(list(_SIGMOID.values()))
    whole_set = runs.loc[aside, "algorithm"].nunique() == len(_SIGMOID)
    return runs[~aside] if whole_set and not aside.all() else runs


def threshold_blocks(paper: Paper, stored: pd.DataFrame, error: Metric) -> list[Block]:
    present = set(stored["algorithm"])
    plain = {label: label for label in (*paper.algorithms, RANDOM) if label in present}
    sigmoid = {label: _SIGMOID.get(label, label) for label in plain}
    columns = {"": plain}
    if sigmoid != plain and present >= set(sigmoid.values()):
        columns[_S2] = sigmoid
    wanted = [label for column in columns.values() for label in column.values()]
    runs = common_datasets(paired(stored[stored["algorithm"].isin(wanted)]))
    if runs.empty or set(runs["algorithm"]) != set(wanted):
        return ["Left out: it needs the paper's optimizers on the same splits."]
    absent = f"This study has no runs of {RANDOM} to set the optimizers against."
    blocks: list[Block] = [" ".join(_losers(runs, columns)) if RANDOM in plain else absent]
    blocks.append(_effort_table(runs, columns))
    if len(columns) == 1:
        return [*blocks, "The ranking under a sigmoid is left out: it needs runs with transfer=s2."]
    return [*blocks, _ranking_table(runs, columns, (error, FITNESS, SIZE_RATIO))]


def _losers(runs: pd.DataFrame, columns: _Columns) -> Iterator[str]:
    names = titles(runs)
    fitness, distinct = (by_dataset(runs, metric).mean() for metric in (FITNESS, DISTINCT))
    deficits = fitness - fitness[RANDOM]
    losers = [label for label in columns[""] if deficits[label] > TOLERANCE]

    def scored(labels: list[str]) -> str:
        counts = distinct[labels].round().astype(int)
        return span(counts.min(), counts.max(), "distinct subset")

    yield (
        f"Random search scores {scored([RANDOM])} a run, and has a better mean fitness than "
        f"{len(losers) or 'none'} of the paper's {len(columns['']) - 1} optimizers here."
    )
    if stuck := [label for label in losers if label in _SIGMOID]:
        yield (
            f"The paper's threshold (Eq. 14), which a small step seldom crosses, leaves "
            f"{joined(names[label] for label in stuck)} with {scored(stuck)}."
        )
        if freed := [columns[_S2][label] for label in stuck if _S2 in columns]:
            yield (
                f"Drawing each bit by a sigmoid (transfer=s2) gives {scored(freed)}, and takes the "
                f"mean fitness above random search's from {deficits[stuck].mean():+.4f} to "
                f"{deficits[freed].mean():+.4f}."
            )
    if others := [label for label in losers if label not in _SIGMOID]:
        yield (
            f"Behind it without a threshold: {joined(names[label] for label in others)}, with "
            f"{scored(others)}."
        )


def _effort_table(runs: pd.DataFrame, columns: _Columns) -> Table:
    names, searches = titles(runs), by_algorithm(runs)
    fitness, distinct, spent = (
        by_dataset(runs, metric).mean() for metric in (FITNESS, DISTINCT, EVALUATIONS)
    )
    rows: dict[str, list[Cell | str]] = {
        label: [names[label], number_cell(spent[label], EVALUATIONS)]
        for label in fitness[list(columns[""])].sort_values(kind="stable").index
    }
    header = ["Optimizer", EVALUATIONS.label]
    for suffix, column in columns.items():
        header += [DISTINCT.label + suffix, *[f"Fitness − random's{suffix}"] * (RANDOM in rows)]
        for label, row in rows.items():
            row.append(number_cell(distinct[column[label]], DISTINCT))
            if RANDOM in rows:
                pair = contrast(searches[column[label]], searches[RANDOM], FITNESS)
                shown = pair and label != RANDOM and estimate_cell(pair.difference, FITNESS, True)
                row.append(shown or Cell(ABSENT))
    notes = ["Means over datasets, fittest first. A repeated subset costs an evaluation too."]
    notes += [f"Above zero is worse than random search. {INTERVALS}"] * (RANDOM in rows)
    notes += title_notes(runs)
    return Table("distinct", "What a run scores", header, list(rows.values()), notes=notes)


def _ranking_table(runs: pd.DataFrame, columns: _Columns, metrics: tuple[Metric, ...]) -> Table:
    names = titles(runs)
    rows: dict[str, list[Cell | str]] = {label: [names[label]] for label in columns[""]}
    header = ["Optimizer"]
    for metric in metrics:
        means = by_dataset(runs, metric).mean()
        for suffix, column in columns.items():
            header.append(metric.label + suffix)
            ranked = means[[run for run in column.values() if run != RANDOM]]
            for label, run in column.items():
                cell = number_cell(means[run], metric)
                if label != RANDOM:
                    place = 1 + int((ranked < means[run] - TOLERANCE).sum())
                    cell = Cell(f"{cell.text} ({place})", cell.value, place == 1, {"place": place})
                rows[label].append(cell)
    same = [names[label] for label in rows if label not in (*_SIGMOID, RANDOM)]
    notes = [
        "Means over datasets, each with its place among the paper's optimizers; lower is better.",
        *[f"{joined(same)} use no threshold, so the same runs stand in both columns."] * bool(same),
        *title_notes(runs),
    ]
    title = "The ranking under the threshold, and under transfer=s2"
    return Table("ranking-s2", title, header, list(rows.values()), notes=notes)
