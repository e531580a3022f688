"""Regret against a proven optimum and, where there is none, distance from the best subset known."""

from dataclasses import dataclass, replace

import pandas as pd

from hbfs.analysis.metrics import Metric
from hbfs.analysis.regret import with_regret
from hbfs.analysis.statistics import Estimate, bounded_mean, share_interval
from hbfs.analysis.summary import by_algorithm, by_dataset
from hbfs.messages import counted
from hbfs.report.document import Block, Cell, Section, Table
from hbfs.report.sections.parts import in_parts, labelled_parts
from hbfs.report.sections.tables import (
    best_cells,
    count_cell,
    estimate_cell,
    matrix_table,
    number_cell,
    title_notes,
    titles,
)

REGRET = Metric("regret", "regret", False, 5)
HIT = Metric("hit", "hit rate", True, 1, "%")
_RATIO = Metric("ratio", "ratio", False, 3)


@dataclass(frozen=True)
class Reference:
    """What runs are measured against, and the words for it."""

    name: str
    title: str
    gap: str
    hit: str
    meaning: str


OPTIMUM = Reference(
    "regret",
    "Regret against the proven optimum",
    "regret",
    "Hit the optimum",
    "Regret is a run's fitness above the optimum of its own split, which exhaustive search proved.",
)
BEST_KNOWN = Reference(
    "best-known",
    "Distance from the best subset known",
    "distance",
    "Matched the best",
    "No optimum is proven here. Distance is a run's fitness above the best that any run in this "
    "study reached on its split, so it may understate regret, and grows as better searches join.",
)


def sections(runs: pd.DataFrame, shown: pd.Index | None = None) -> list[Section]:
    """For all of a study's runs, or those `shown`. Without a proof, they are for the appendix."""
    measured = with_regret(runs)
    if shown is not None:
        measured = measured.loc[shown.intersection(measured.index, sort=False)]
    return [
        replace(section, appendix=section.appendix or section.title.startswith(BEST_KNOWN.title))
        for section in in_parts(labelled_parts(measured), measured_sections)
    ]


def measured_sections(
    measured: pd.DataFrame, relative_to: str = "", small: int = 0
) -> list[Section]:
    """For runs of one setting and protocol that `with_regret` has measured.

    Datasets of at most `small` features also get a summary of their own, if there are others.
    """
    found = []
    for reference, proven in ((OPTIMUM, True), (BEST_KNOWN, False)):
        runs = measured[measured["proven"] == proven]
        if runs.empty:
            continue
        title = f"{reference.title}, protocol {runs['protocol'].iloc[0]}"
        blocks: list[Block] = [reference.meaning]
        if below := int((runs["regret"] < 0).sum()):
            blocks.append(
                f"Warning: {counted(below, 'run')} scored below the supposed optimum, so it is "
                "none. Check the study with hbfs verify."
            )
        narrow = runs[runs["n_features"] <= small]
        if proven and 0 < len(narrow) < len(runs):
            heading = f"{title}, on the datasets of up to {small} features"
            blocks.append(_summary_table(narrow, reference, "regret-small", heading, relative_to))
        blocks.append(_summary_table(runs, reference, reference.name, title, relative_to))
        found.append(Section(reference.title, blocks))
        if runs["dataset"].nunique() > 1:
            tables = _dataset_tables(runs, reference)
            found.append(Section(f"{reference.title}, by dataset", tables, appendix=True))
    return found


def _summary_table(
    runs: pd.DataFrame, reference: Reference, name: str, title: str, relative_to: str = ""
) -> Table:
    """A row per algorithm, over all its runs; `relative_to` adds mean regret as a ratio."""
    names = titles(runs)
    searches = by_algorithm(runs)
    alike = len(runs) == len(searches) * len(runs.drop_duplicates(["dataset", "run", "fold"]))
    floor = min(0.0, runs["regret"].min())
    rates = [share_interval(own["hit"]) for own in searches.values()]
    gaps = {label: bounded_mean(own["regret"], floor) for label, own in searches.items()}
    columns = {
        "Datasets": [count_cell(own["dataset"].nunique()) for own in searches.values()],
        "Runs": [count_cell(len(own)) for own in searches.values()],
        f"{reference.hit} (%)": _estimate_cells(rates, HIT, alike),
        f"Mean {reference.gap}": _estimate_cells(list(gaps.values()), REGRET, alike),
    }
    if alike and relative_to in gaps and (unit := gaps[relative_to].value) > 0:
        ratios = [number_cell(gap.value / unit, _RATIO) for gap in gaps.values()]
        columns[f"÷ {names[relative_to]}'s"] = ratios
    rows = list(zip(names.values(), *columns.values(), strict=True))
    notes = ["Brackets are 95% intervals over the runs, so they speak of these datasets only."]
    if runs["fold"].any():
        notes.append("Each outer fold counts as a run.")
    if not alike:
        notes.append("The optimizers did not all run on the same splits: compare rows with care.")
    return Table(name, title, ["Optimizer", *columns], rows, notes=notes + title_notes(runs))


def _estimate_cells(estimates: list[Estimate], metric: Metric, rivals: bool) -> list[Cell]:
    marked = best_cells([estimate.value for estimate in estimates], metric)
    return [
        replace(estimate_cell(estimate, metric), best=rivals and cell.best)
        for estimate, cell in zip(estimates, marked, strict=True)
    ]


def _dataset_tables(runs: pd.DataFrame, reference: Reference) -> list[Table]:
    contents = (
        (HIT, "hits", f"{reference.hit}, by dataset (% of runs)"),
        (REGRET, "means", f"Mean {reference.gap}, by dataset"),
    )
    return [
        matrix_table(
            by_dataset(runs, metric),
            metric,
            f"{reference.name}-{stem}",
            title,
            columns=titles(runs),
            mean=False,
            notes=title_notes(runs),
        )
        for metric, stem, title in contents
    ]
