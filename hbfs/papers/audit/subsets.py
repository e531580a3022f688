"""Which features the searches pick: whether runs agree, and whether they find the right ones."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from hbfs.analysis.contrast import bounded_mean
from hbfs.analysis.metrics import ABSENT, Metric
from hbfs.analysis.stability import recovery, subset_masks
from hbfs.data import catalogue
from hbfs.papers.audit.entrants import Entrants
from hbfs.papers.audit.picks import pick_blocks
from hbfs.papers.verdicts import on_benchmarks
from hbfs.report.document import Block, Cell, Section, Table
from hbfs.report.sections.contrasts import INTERVALS
from hbfs.report.sections.regret import share_interval
from hbfs.report.sections.tables import count_cell, estimate_cell, matrix_table
from hbfs.run.stability import stability

FeatureNames = Mapping[str, Sequence[str]]

_INDEX = Metric("stability", "stability", True, 2)
_PERCENT = Metric("share", "share", True, 0, "%")
_EXTRAS = Metric("extras", "other features", False, 2)


def stability_sections(entrants: Entrants, feature_names: FeatureNames) -> list[Section]:
    title = "Stability of the chosen subsets"
    labels = [label for label in (*entrants.main, *entrants.provers) if label != "all"]
    indices = {
        protocol: _indices(entrants.under(protocol, labels)) for protocol in entrants.searches
    }
    indices = {protocol: found for protocol, found in indices.items() if len(found)}
    if not indices:
        return [Section(title, ["Left out: it needs two runs of a search that drops a feature."])]
    rows: dict[str, list[Cell | str]] = {}
    for label in entrants.main:
        means = [found.loc[found["algorithm"] == label, "nogueira"] for found in indices.values()]
        if any(map(len, means)):
            rows[label] = [
                estimate_cell(bounded_mean(own, -1, 1), _INDEX) if len(own) else Cell(ABSENT)
                for own in means
            ]
    protocol, found = next(iter(indices.items()))
    cells = found.pivot(index="dataset", columns="algorithm").reindex(found["dataset"].unique())
    order = found["algorithm"].unique()
    blocks: list[Block] = [
        "Nogueira's index is 1 when every run picks the same subset and about 0 when runs pick at "
        "random. Runs resplit the same rows, so new data would agree less. Where exhaustive search "
        "is unstable too, the optimum itself moves with the split.",
        *entrants.table(
            "stability",
            "Nogueira's index, mean over datasets",
            [f"Under {name}" for name in indices],
            rows,
            [INTERVALS],
        ),
    ]
    details: list[Block] = [
        matrix_table(
            cells["nogueira"][order],
            _INDEX,
            "stability-datasets",
            f"Nogueira's index under {protocol}, by dataset, ± its standard error",
            columns=entrants.names,
            spreads=cells["standard_error"][order],
            mean=False,
            notes=[
                "With only a few runs, the standard error is too small.",
                *entrants.notes(order),
            ],
        ),
        *pick_blocks(entrants, protocol, list(order), feature_names),
    ]
    return [
        Section(title, blocks),
        Section("Stability and picks, by dataset", details, appendix=True),
    ]


def _indices(searches: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    rows = [
        (label, dataset, *found)
        for label, runs in searches.items()
        for dataset, own in runs.groupby("dataset", sort=False)
        if (found := stability(subset_masks(own["selected"], own["n_features"].iloc[0])))
    ]
    return pd.DataFrame(rows, columns=["algorithm", "dataset", "nogueira", "standard_error"])


def recovery_section(entrants: Entrants, feature_names: FeatureNames) -> Section:
    title = "Recovery of the known relevant features"
    known = {
        name: relevant
        for name in catalogue.dataset_names()
        if (relevant := catalogue.entry(name).relevant) and name in feature_names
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
            heading = f"Relevant features under {protocol}"
            blocks.append(Table(f"recovery-{protocol}", heading, header, rows, notes=notes))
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
