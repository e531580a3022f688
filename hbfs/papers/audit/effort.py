"""Quality against cost. Swarms repeat themselves, so cost is counted in two ways."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from hbfs.analysis.contrast import Contrast, against, contrast, holm_adjusted
from hbfs.analysis.metrics import DISTINCT, EVALUATIONS, Metric
from hbfs.analysis.regret import at_equal_distinct
from hbfs.analysis.statistics import bounded_mean
from hbfs.analysis.summary import by_algorithm, paired, sample_curves, searched_here, widest_block
from hbfs.papers.audit.entrants import Entrants
from hbfs.papers.audit.quality import CONTROL, FINE_FITNESS
from hbfs.report.document import Block, Cell, Figure, Section
from hbfs.report.sections.differences import INTERVALS, STARS, starred_cell
from hbfs.report.sections.panels import add_legend, legend_height, styles
from hbfs.report.sections.tables import estimate_cell, number_cell

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

_SHARE = Metric("share", "distinct", True, 1, "%")
_AXES = {"evaluations": "Evaluations", "distinct": "Distinct subsets scored"}
_FIRST, _POINTS = 10, 60


def section(entrants: Entrants) -> Section:
    # What an imported subset cost is unknown.
    own = searched_here(entrants.algorithms).index
    labels = [label for label in entrants.searchers if label != "all" and label in own]
    searches = entrants.under(entrants.protocol, labels)
    blocks = _spending(entrants, searches)
    for control in ("random", CONTROL):
        blocks += _two_ways(entrants, searches, control) or [
            f"The comparison with {control} is left out: it needs {control} and another search."
        ]
    measured = entrants.measured
    measured = measured[measured["protocol"] == entrants.protocol]
    measured = paired(measured[measured["algorithm"].isin(list(searches))])
    if len(measured):
        blocks.append(_figure(entrants, widest_block(measured)))
    return Section("Quality against effort", blocks)


def _spending(entrants: Entrants, searches: dict[str, pd.DataFrame]) -> list[Block]:
    rows: dict[str, list[Cell | str]] = {}
    for label, runs in searches.items():
        means = runs.groupby("dataset")[["evaluations", "distinct"]].mean()
        share = bounded_mean(means["distinct"] / means["evaluations"], 0, 1)
        rows[label] = [
            number_cell(means["evaluations"].mean(), EVALUATIONS),
            number_cell(means["distinct"].mean(), DISTINCT),
            estimate_cell(share, _SHARE),
        ]
    title = f"What a run spends, under {entrants.protocol}"
    header = [EVALUATIONS.label, DISTINCT.label, _SHARE.label]
    return entrants.table("effort", title, header, rows, [INTERVALS])


def _two_ways(entrants: Entrants, searches: dict[str, pd.DataFrame], control: str) -> list[Block]:
    budgeted = against(searches, FINE_FITNESS, searches, control)
    if not budgeted:
        return []
    stopped = holm_adjusted(
        {label: _at_equal_distinct(searches[label], searches[control]) for label in budgeted}
    )
    name = entrants.names[control]
    rows: dict[str, list[Cell | str]] = {}
    for label, pair in budgeted.items():
        other = stopped.get(label)
        agreed = pair.winner if other and other.winner == pair.winner else 0
        verdict = {1: entrants.names[label], -1: name, 0: "neither shown"}[agreed]
        rows[label] = [*(starred_cell(each, FINE_FITNESS) for each in (pair, other)), verdict]
    notes = [
        "Below zero favours the row. In the second column, both runs of a pair stop at the smaller "
        "of their counts of distinct subsets. That favours the search that repeats more: it runs "
        "its whole course while the other is cut short. A search is called better only where both "
        "columns are significant in its favour.",
        INTERVALS,
        STARS,
    ]
    title = f"Fitness minus {name}'s, under {entrants.protocol}"
    header = ["At an equal budget", "At equal distinct subsets", "Better search"]
    return entrants.table(f"effort-{control}", title, header, rows, notes)


def _at_equal_distinct(first: pd.DataFrame, second: pd.DataFrame) -> Contrast | None:
    return contrast(*at_equal_distinct(first, second), FINE_FITNESS)


def _figure(entrants: Entrants, measured: pd.DataFrame) -> Figure:
    searches = by_algorithm(measured)
    names = [entrants.names[label] for label in searches]

    def draw(canvas: "Canvas") -> None:
        looks, panels = styles(searches), canvas.subplots(1, 2, sharex=True, sharey=True)
        last = max(2 * _FIRST, measured["evaluations"].max())
        counts = np.unique(np.geomspace(_FIRST, last, _POINTS).round())
        starts = []
        for axes, (effort, axis) in zip(panels, _AXES.items(), strict=True):
            for label, runs in searches.items():
                gaps = sample_curves(runs, counts, effort) - runs[["reference"]].to_numpy()
                mean = pd.DataFrame(gaps).groupby(runs["dataset"].to_numpy()).mean().mean()
                axes.plot(counts, mean, **looks[label].line)
                starts.append(mean.iloc[0])
                spent = max(_FIRST, runs[effort].mean())
                axes.plot(spent, np.interp(spent, counts, mean), **looks[label].point)
            axes.set(xlabel=axis, xscale="log")
            axes.grid()
        # A search that starts from single features would flatten all the others.
        top = 1.2 * max(np.median(starts), *(runs["regret"].mean() for runs in searches.values()))
        panels[0].set(ylabel="Mean fitness above the best known", ylim=(0, top or None))
        keys = [look.point | look.line for look in looks.values()]
        add_legend(canvas, dict(zip(names, keys, strict=True)))

    note = (
        "Means over datasets. The best known is the proven optimum where there is one. A marker "
        "stands at a search's mean spending; a run that has ended keeps its last value. "
        "A curve may start above the frame."
    )
    title, notes = "Quality against the two counts of effort", entrants.notes(list(searches))
    return Figure("effort-curves", title, draw, (9, 4 + legend_height(names, 9)), [note, *notes])
