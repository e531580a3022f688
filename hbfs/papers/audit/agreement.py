"""Whether repeated runs pick the same features."""

from collections.abc import Mapping, Sequence

import pandas as pd

from hbfs.analysis.chosen_features import stability_of
from hbfs.analysis.metrics import ABSENT, STABILITY
from hbfs.analysis.statistics import bounded_mean
from hbfs.papers.audit.entrants import Entrants
from hbfs.papers.audit.picks import pick_blocks
from hbfs.report.document import Block, Cell, Section
from hbfs.report.sections.differences import INTERVALS
from hbfs.report.sections.tables import estimate_cell, matrix_table


def sections(entrants: Entrants, feature_names: Mapping[str, Sequence[str]]) -> list[Section]:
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
                estimate_cell(bounded_mean(own, -1, 1), STABILITY) if len(own) else Cell(ABSENT)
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
            STABILITY,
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
        for dataset, own in runs[["selected", "n_features"]].groupby(runs["dataset"], sort=False)
        if (found := stability_of(own))
    ]
    return pd.DataFrame(rows, columns=["algorithm", "dataset", "nogueira", "standard_error"])
