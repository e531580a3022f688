"""Whether a search is worth its cost: against all features, and against cheap ways of choosing."""

import pandas as pd

from hbfs.analysis.contrast import Contrast, against
from hbfs.analysis.metrics import FITNESS, SIZE_RATIO, Metric
from hbfs.analysis.summary import by_dataset
from hbfs.papers.audit.entrants import BASELINES, Entrants
from hbfs.papers.paper import load_paper
from hbfs.report.document import Block, Cell, Section
from hbfs.report.sections.differences import (
    INTERVALS,
    STARS,
    TESTED,
    interval_figure,
    starred_cell,
    tested_cells,
)
from hbfs.report.sections.tables import count_cell, estimate_cell, number_cell

_KEPT = Metric("kept", "features kept", False, 1, "%", derive=SIZE_RATIO.derive)


def section(entrants: Entrants) -> Section:
    gains = _gains(entrants) or [
        "The gain over all features is left out: it needs held-out runs of all and of a search."
    ]
    rivals = _against_baselines(entrants, entrants.protocol, FITNESS)
    for protocol in entrants.heldout_protocols:
        rivals += _against_baselines(entrants, protocol, entrants.heldout_score)
    absent = f"The rest is left out: it needs an optimizer and one of {', '.join(BASELINES)}."
    return Section("Against the baselines", [*gains, *(rivals or [absent])])


def _gains(entrants: Entrants) -> list[Block]:
    """On Liu & Ren's datasets, where the study has any, so that a wider study changes nothing."""
    metric, own = entrants.heldout_score, load_paper("liu2024").datasets
    present = entrants.runs["dataset"].unique()
    datasets = [name for name in present if name in own] or list(present)
    scope = ", on Liu & Ren's datasets" if datasets[0] in own else ""
    blocks: list[Block] = []
    panels = {}
    direction = [] if metric.higher_is_better else ["Below zero is better: the error falls."]
    for protocol in entrants.heldout_protocols:
        searches = {
            label: runs[runs["dataset"].isin(datasets)]
            for label, runs in entrants.under(protocol).items()
        }
        gains = against(searches, metric, searches, "all")
        if not gains:
            continue
        panels[protocol] = {entrants.names[label]: gain.difference for label, gain in gains.items()}
        rows = {
            label: _gain_cells(searches[label], searches["all"], gain, metric)
            for label, gain in gains.items()
        }
        blocks += entrants.table(
            f"gain-{protocol}",
            f"Held-out gain over all features under {protocol}{scope}",
            ["Datasets", metric.label, "Mean gain", "Median gain", *TESTED, _KEPT.label],
            rows,
            [f"{INTERVALS} The median is over datasets too, and p is Wilcoxon's.", *direction],
        )
    if panels:
        axis = f"Gain in {metric.title}{' (points)' * bool(metric.unit)}"
        title, notes = (
            f"Held-out gain over all features{scope}",
            direction + entrants.notes(entrants.main),
        )
        blocks.append(interval_figure(panels, metric, axis, "gain", title, notes))
    return blocks


def _gain_cells(
    runs: pd.DataFrame, baseline: pd.DataFrame, gain: Contrast, metric: Metric
) -> list[Cell | str]:
    shared = runs.merge(baseline[["dataset", "run", "fold"]])
    score, kept = (by_dataset(shared, each).to_numpy().mean() for each in (metric, _KEPT))
    return [
        count_cell(gain.datasets),
        number_cell(score, metric),
        estimate_cell(gain.difference, metric, signed=True),
        number_cell(gain.median, metric, signed=True),
        *tested_cells(gain),
        number_cell(kept, _KEPT),
    ]


def _against_baselines(entrants: Entrants, protocol: str, metric: Metric) -> list[Block]:
    searches = entrants.under(protocol, entrants.searchers if metric == FITNESS else None)
    columns = {name: against(searches, metric, entrants.optimizers, name) for name in BASELINES}
    columns = {name: column for name, column in columns.items() if column}
    rows: dict[str, list[Cell | str]] = {
        label: [starred_cell(column.get(label), metric) for column in columns.values()]
        for label in entrants.optimizers
        if any(label in column for column in columns.values())
    }
    better = "Above" if metric.higher_is_better else "Below"
    return entrants.table(
        f"baselines-{metric.name.split('_')[0]}-{protocol}",
        f"Each optimizer's {metric.title} minus each baseline's, under {protocol}",
        [entrants.names[name] for name in columns],
        rows,
        [f"{better} zero favours the optimizer. {INTERVALS}", STARS],
    )
