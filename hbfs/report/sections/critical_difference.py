"""Demšar's diagram of mean ranks, its bars taken from the pairwise tests."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from hbfs.analysis.comparison import Comparison, indistinct_groups
from hbfs.analysis.statistics import LEVEL
from hbfs.arrays import Floats
from hbfs.report.document import Figure
from hbfs.report.sections.panels import text_width

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

# Inches, which the axes also use downwards from the rank scale.
_SCALE_WIDTH, _ABOVE, _FAN, _BAR, _NAME = 4.0, 0.55, 0.2, 0.13, 0.2
_STEM_GAP = 0.14
_BAR_COLOUR = "#0072b2"


def critical_difference_figure(
    ranks: pd.Series,
    pairs: Sequence[Comparison],
    names: Mapping[str, str],
    name: str,
    title: str,
    notes: Sequence[str] = (),
) -> Figure:
    """`ranks` ascend. Two algorithms share a bar exactly when their pair is not significant."""
    order = list(ranks.index)
    bars = [[order.index(label) for label in group] for group in indistinct_groups(order, pairs)]
    labels = [f"{names[label]} ({rank:.2f})" for label, rank in ranks.items()]
    count, left = len(order), math.ceil(len(order) / 2)
    names_start = _FAN + _BAR * (len(bars) + 1) + 0.05
    margins = [1.15 * text_width(side) + 0.3 for side in (labels[:left], labels[left:])]
    width, height = _SCALE_WIDTH + sum(margins), _ABOVE + names_start + _NAME * left

    def draw(canvas: "Canvas") -> None:
        canvas.set_layout_engine("none")
        axes = canvas.add_axes((margins[0] / width, 0, _SCALE_WIDTH / width, 1 - _ABOVE / height))
        axes.set(xlim=(1, count), ylim=(height - _ABOVE, 0), yticks=[], xlabel="Mean rank")
        axes.set_xticks(range(1, count + 1, math.ceil(count / 21)))
        axes.xaxis.set_ticks_position("top")
        axes.xaxis.set_label_position("top")
        axes.spines[:].set_visible(False)
        axes.spines["top"].set_visible(True)
        stems = _apart(ranks.to_numpy())
        for place, (rank, stem, label) in enumerate(zip(ranks, stems, labels, strict=True)):
            depth = names_start + _NAME * min(place, count - 1 - place)
            edge, side, nudge = (1, "right", -4) if place < left else (count, "left", 4)
            path = [rank, stem, stem, edge], [0, _FAN, depth, depth]
            axes.plot(*path, color="0.35", linewidth=0.7, clip_on=False)
            axes.annotate(
                label, (edge, depth), (nudge, 0), textcoords="offset points", ha=side, va="center"
            )
        for row, members in enumerate(bars):
            _draw_bar(axes, stems, members, _FAN + _BAR * (row + 1))

    note = (
        "Rank 1 is the best. Algorithms with dots on one bar do not differ significantly, and any "
        f"other two do: Wilcoxon tests of every pair, Holm-adjusted, at {LEVEL}."
    )
    return Figure(name, title, draw, (width, height), [note, *notes])


def _apart(ranks: Floats) -> Floats:
    """Where the stems hang: at the ranks, but far enough apart to be told apart on a bar."""
    count = len(ranks)
    steps = np.arange(count) * min(1.0, _STEM_GAP * (count - 1) / _SCALE_WIDTH)
    slack = ranks - steps
    rising = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    return rising.clip(1, count - steps[-1]) + steps


def _draw_bar(axes: "Axes", stems: Floats, members: Sequence[int], depth: float) -> None:
    """Solid between neighbours, and dotted past an algorithm that is not of the group."""
    ends, adjacent = stems[members], np.diff(members) == 1
    levels = np.full(len(members), depth)
    axes.hlines(depth, ends[0], ends[-1], _BAR_COLOUR, ":", linewidths=1, zorder=3)
    solid = levels[1:][adjacent], ends[:-1][adjacent], ends[1:][adjacent]
    axes.hlines(*solid, colors=_BAR_COLOUR, linewidths=2.4, zorder=3)
    axes.plot(ends, levels, "o", color=_BAR_COLOUR, markersize=4.5, zorder=4, gid="members")
