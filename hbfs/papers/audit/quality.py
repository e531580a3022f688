"""Which search reaches the lowest fitness, and how far each is from the lowest there is."""

import pandas as pd

from hbfs.analysis.comparison import mean_ranks
from hbfs.analysis.contrast import against
from hbfs.analysis.metrics import ABSENT, FITNESS, RANK, Metric
from hbfs.analysis.summary import by_algorithm, by_dataset, paired, widest_block
from hbfs.messages import counted
from hbfs.papers.audit.entrants import BASELINES, Entrants
from hbfs.report.document import Cell, Section
from hbfs.report.prose import joined
from hbfs.report.sections import optimum
from hbfs.report.sections.differences import INTERVALS, TESTED, tested_cells
from hbfs.report.sections.parts import in_parts
from hbfs.report.sections.tables import best_cells, estimate_cell

CONTROL = "auto"
SMALL = 18  # features
FINE_FITNESS = Metric("fitness", "fitness", False, 5)


def ranking_section(entrants: Entrants) -> Section:
    title, protocol = "Rank in fitness", entrants.protocol
    runs = paired(_of_one_fitness(entrants.frame(protocol)))
    has_control = CONTROL in set(runs["algorithm"])
    block = widest_block(runs, CONTROL if has_control else None) if len(runs) else runs
    if block["algorithm"].nunique() < 2:
        return Section(title, ["Left out: it needs two optimizers that ran the same splits."])
    scores = by_dataset(block, FITNESS)
    ranks = mean_ranks(scores, FITNESS).sort_values(kind="stable")
    control = CONTROL if has_control else ranks.index[0]
    searches = by_algorithm(block)
    pairs = against(searches, FITNESS, entrants.optimizers, control)
    pairs |= against(searches, FITNESS, BASELINES, control)
    means = best_cells(scores.mean()[ranks.index], FITNESS)
    rows: dict[str, list[Cell | str]] = {}
    for label, rank, mean in zip(ranks.index, best_cells(ranks, RANK), means, strict=True):
        rows[label] = [rank, mean, Cell(ABSENT), ABSENT, Cell(ABSENT)]
        if pair := pairs.get(label):
            gap = estimate_cell(pair.difference, FINE_FITNESS, signed=True)
            rows[label][2:] = [gap, *tested_cells(pair)]
    name = entrants.names[control]
    notes = [
        f"Rank 1 is the best. Wins and losses are the row's against {name}. p is Wilcoxon's over "
        "datasets, Holm-adjusted among the optimizers and, apart, among the baselines.",
        INTERVALS,
    ]
    if control != CONTROL:
        notes.append(f"{name} is the control because it came first, which flatters the p-values.")
    searched = entrants.under(protocol, entrants.searchers)
    if absent := [entrants.names[label] for label in searched if label not in ranks]:
        notes.append(f"Left out, for missing runs or another k or α: {joined(absent)}.")
    heading = f"Rank in mean fitness under {protocol}, over {counted(len(scores), 'dataset')}"
    header = [RANK.label, "Mean fitness", f"Minus {name}'s", *TESTED]
    return Section(title, entrants.table("fitness-rank", heading, header, rows, notes))


def _of_one_fitness(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs with the commonest k and α."""
    parts = [part for _, part in runs.groupby(["k", "alpha"], sort=False)]
    return max(parts, key=len, default=runs)


def regret_sections(entrants: Entrants) -> list[Section]:
    """Under the protocol that judges searches, and any other in which an optimum is proven."""
    measured = entrants.measured
    proven = measured.loc[measured["proven"], "protocol"].unique()
    parts = [
        (protocol, own)
        for protocol in entrants.searches
        if protocol == entrants.protocol or protocol in proven
        if len(own := measured[measured["protocol"] == protocol])
    ]
    sections = in_parts(parts, lambda runs: optimum.measured_sections(runs, "hbcssdbo", SMALL))
    if not len(proven):
        reason = "Left out: it needs runs of exhaustive and of a search on the same splits."
        sections.insert(0, Section(optimum.OPTIMUM.title, [reason]))
    return sections
