"""How often each feature is picked."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from hbfs.analysis.chosen_features import subset_masks
from hbfs.analysis.metrics import Metric
from hbfs.papers.audit.entrants import Entrants
from hbfs.report.document import Block, Cell, Figure, Table
from hbfs.report.sections.panels import shortened
from hbfs.report.sections.tables import number_cell

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

_PICKED = Metric("picked", "picked", True, 0, "%")
_LISTED = 3
_MOST_NAMED = 40
_LONGEST_NAME = 16
_PER_FIGURE = 6


def pick_blocks(
    entrants: Entrants,
    protocol: str,
    labels: Sequence[str],
    feature_names: Mapping[str, Sequence[str]],
) -> list[Block]:
    searches = entrants.under(protocol, labels)
    columns = [entrants.names[label] for label in searches]
    shares: dict[str, pd.DataFrame] = {}
    for label, runs in searches.items():
        for dataset, subsets in runs.groupby("dataset", sort=False)["selected"]:
            names = feature_names[dataset]
            frame = shares.setdefault(dataset, pd.DataFrame(np.nan, names, columns))
            frame[entrants.names[label]] = subset_masks(subsets, len(names)).mean(axis=0)
    most = max(runs["run"].nunique() for runs in searches.values())
    notes = [
        f"A share of {most} runs has a standard error of up to {50 / most**0.5:.0f} points.",
        *entrants.notes(labels),
    ]
    rows: list[list[Cell | str]] = [
        [dataset, frame.index[row], *(number_cell(share, _PICKED) for share in frame.iloc[row])]
        for dataset, frame in shares.items()
        for row in np.argsort(-frame.mean(axis=1).to_numpy().round(9), kind="stable")[:_LISTED]
    ]
    title = f"Each dataset's {_LISTED} most picked features under {protocol} (% of runs)"
    blocks: list[Block] = [
        Table("picks", title, ["Dataset", "Feature", *columns], rows, notes=notes)
    ]
    ordered = sorted(shares.items(), key=lambda item: len(item[1]))
    for number, start in enumerate(range(0, len(ordered), _PER_FIGURE), 1):
        blocks.append(_figure(dict(ordered[start : start + _PER_FIGURE]), number, protocol, notes))
    return blocks


def _figure(
    shares: Mapping[str, pd.DataFrame], number: int, protocol: str, notes: Sequence[str]
) -> Figure:
    across = min(2, len(shares))
    down = -(-len(shares) // across)
    searches = next(iter(shares.values())).columns

    def draw(canvas: "Canvas") -> None:
        from matplotlib import colormaps

        colours = colormaps["Blues"].with_extremes(bad="0.8")
        panels = canvas.subplots(down, across, sharey=True, squeeze=False).ravel()
        for axes, (dataset, frame) in zip(panels, shares.items(), strict=False):
            extent = (0.5, len(frame) + 0.5, len(searches) - 0.5, -0.5)
            image = axes.imshow(
                100 * frame.T,
                colours,
                vmin=0,
                vmax=100,
                aspect="auto",
                extent=extent,
                interpolation="none",
            )
            axes.set_title(dataset, fontsize=9)
            axes.set_yticks(range(len(searches)), searches, fontsize=7)
            if len(frame) <= _MOST_NAMED:
                short = [shortened(name, _LONGEST_NAME) for name in frame.index]
                axes.set_xticks(range(1, len(frame) + 1), short, rotation=90, fontsize=6)
            else:
                axes.set_xlabel("Feature number")
        for axes in panels[len(shares) :]:
            axes.set_visible(False)
        canvas.colorbar(
            image, ax=panels, label="Runs that pick it (%)", shrink=0.7, aspect=12 * down
        )

    title = f"How often each feature is picked under {protocol}: {', '.join(shares)}"
    size = (1.8 + 3.8 * across, down * (1.1 + 0.13 * max(4, len(searches))))
    return Figure(f"picks-{number}", title, draw, size, ["Grey rows have no runs.", *notes])
