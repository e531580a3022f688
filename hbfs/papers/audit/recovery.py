"""Whether the searches find the features that are known to decide the class."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from hbfs.analysis.chosen_features import recovery
from hbfs.analysis.metrics import Metric
from hbfs.analysis.statistics import bounded_mean, share_interval
from hbfs.data import catalogue
from hbfs.papers.audit.entrants import Entrants
from hbfs.papers.verdicts import on_benchmarks
from hbfs.report.document import Block, Cell, Section, Table, file_stem
from hbfs.report.sections.tables import count_cell, estimate_cell

_PERCENT = Metric("share", "share", True, 0, "%")
_EXTRAS = Metric("extras", "other features", False, 2)


def section(entrants: Entrants, datasets: Collection[str]) -> Section:
    title = "Recovery of the known relevant features"
    known = {
        name: relevant
        for name in catalogue.dataset_names()
        if (relevant := catalogue.entry(name).relevant) and name in datasets
    }
    labels = [label for label in (*entrants.main, *entrants.provers) if label != "all"]
    blocks: list[Block] = []
    for protocol in entrants.searches:
        searches = entrants.under(protocol, labels)
        rows: list[list[Cell | str]] = [
            [dataset, entrants.names[label], *_recovery_cells(own, relevant)]
            for dataset, relevant in known.items()
            for label, runs in searches.items()
            if len(own := on_benchmarks(runs, [dataset]))
        ]
        header = [
            "Dataset",
            "Optimizer",
            "Runs",
            "Exactly those (%)",
            "Share found (%)",
            "Others kept",
        ]
        notes = ["Brackets are 95% intervals over the runs.", *entrants.notes(list(searches))]
        if rows:
            name, heading = file_stem(f"recovery-{protocol}"), f"Relevant features under {protocol}"
            blocks.append(Table(name, heading, header, rows, notes=notes))
    if not blocks:
        return Section(title, ["Left out: it needs a search on M-of-n, Exactly or Exactly2."])
    listed = "; ".join(f"{name}: {', '.join(relevant)}" for name, relevant in known.items())
    text = (
        f"These features decide the class ({listed}). Where exhaustive search misses them too, "
        "the fitness prefers another subset, and no search is at fault."
    )
    return Section(title, [text, *blocks])


def _recovery_cells(runs: pd.DataFrame, relevant: Sequence[str]) -> list[Cell]:
    exact, found, extras = np.transpose([recovery(subset, relevant) for subset in runs["features"]])
    return [
        count_cell(len(runs)),
        estimate_cell(share_interval(exact), _PERCENT),
        estimate_cell(bounded_mean(found, 0, 1), _PERCENT),
        estimate_cell(bounded_mean(extras, 0), _EXTRAS),
    ]
