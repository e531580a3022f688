"""How much higher a subset scores on the rows that chose it than on rows that did not."""

import pandas as pd

from hbfs.analysis.statistics import Estimate, mean_interval
from hbfs.papers.audit.entrants import Entrants
from hbfs.report.document import Block, Cell, Section
from hbfs.report.sections.differences import INTERVALS, interval_figure
from hbfs.report.sections.tables import count_cell, estimate_cell, number_cell

_SUBTITLES = {
    "paper": ": as papers report it",
    "heldout": ": one validation fold",
    "nested": ": five-fold cross-validation",
}


def section(entrants: Entrants) -> Section:
    search, heldout = entrants.search_score, entrants.heldout_score
    blocks: list[Block] = []
    panels: dict[str, dict[str, Estimate]] = {}
    for protocol in ["paper", *entrants.heldout_protocols]:
        rows: dict[str, list[Cell | str]] = {}
        for label, means in _means(entrants, protocol).items():
            searched, hidden = (
                search.sign * means["search_score"],
                search.sign * means["heldout_score"],
            )
            gap = mean_interval(searched - hidden)
            panels.setdefault(protocol, {})[entrants.names[label]] = gap
            rows[label] = [
                count_cell(len(means)),
                number_cell(searched.mean(), search),
                number_cell(hidden.mean(), heldout),
                estimate_cell(gap, search, signed=True),
            ]
        notes = [INTERVALS]
        if any(label in entrants.selectors for label in rows):
            notes.append("A selector's search figure is that of its subset on the inner folds.")
        if protocol == "paper":
            notes.append(
                "This protocol holds out no rows. The held-out figure is the same optimizer's "
                "under heldout, which hides from the search the very fold that paper searches."
            )
        title = f"Optimism under {protocol}{_SUBTITLES.get(protocol, '')}"
        header = ["Datasets", search.label, heldout.label, "Search − held-out"]
        blocks += entrants.table(f"optimism-{protocol}", title, header, rows, notes)
    title = f"Search against {heldout.title}"
    if not panels:
        return Section(title, ["Left out: it needs runs under the heldout or nested protocol."])
    axis = f"Search − {heldout.title}{' (points)' * bool(heldout.unit)}"
    notes = entrants.notes(entrants.main)
    figure = interval_figure(panels, search, axis, "optimism", "Optimism of each protocol", notes)
    return Section(title, [*blocks, figure])


def _means(entrants: Entrants, protocol: str) -> dict[str, pd.DataFrame]:
    """Each entrant's two scores, a row per dataset."""
    hidden = entrants.under("heldout" if protocol == "paper" else protocol)
    means = {}
    for label, runs in entrants.under(protocol, list(hidden)).items():
        both = runs[["dataset", "run", "fold", "search_score"]].merge(
            hidden[label][["dataset", "run", "fold", "heldout_score"]]
        )
        if len(both):
            means[label] = both.groupby("dataset").mean()
    return means
