"""What figures have in common: a look for each algorithm, a grid of panels, a legend."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from hbfs.messages import one_line
from hbfs.report.document import Figure

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

# Okabe and Ito's colours for colour-blind readers first. Eleven colours, four dashes and seven
# markers share no factor, so their combinations repeat as late as they can.
_COLOURS = (
    *("#d55e00", "#0072b2", "#009e73", "#e69f00", "#cc79a7", "#56b4e9"),
    *("#555555", "#882255", "#999933", "#332288", "#8c613c"),
)
_DASHES = ("-", "--", "-.", ":")
_MARKERS = "osD^vPX"
_LONGEST_TITLE = 36
CROWD = 7  # from this many algorithms, their lines need larger panels and no bands

# Inches.
_LETTER, _LINE = 0.068, 0.175
_PAGE_WIDTH, _PAGE_HEIGHT = 7.0, 8.9  # a journal's, where a figure must not need shrinking


@dataclass(frozen=True)
class Style:
    colour: str
    dash: str
    marker: str

    @property
    def line(self) -> dict[str, Any]:
        return {"color": self.colour, "linestyle": self.dash, "linewidth": 1.2}

    @property
    def marked(self) -> dict[str, Any]:
        return self.line | {"linewidth": 1, "marker": self.marker, "markersize": 3.6}

    @property
    def point(self) -> dict[str, Any]:
        return {"color": self.colour, "marker": self.marker, "linestyle": "", "markersize": 7}

    @property
    def patch(self) -> dict[str, Any]:
        return self.point | {"marker": "s"}


def styles(labels: Iterable[str]) -> dict[str, Style]:
    return {
        label: Style(*(kind[turn % len(kind)] for kind in (_COLOURS, _DASHES, _MARKERS)))
        for turn, label in enumerate(labels)
    }


def shortened(text: str, longest: int = 40) -> str:
    text = one_line(text)
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def text_width(texts: Iterable[str]) -> float:
    """Roughly how many inches the longest takes."""
    return _LETTER * max(map(len, texts), default=0)


def legend_height(labels: Sequence[str], width: float) -> float:
    return 0.15 + _LINE * math.ceil(len(labels) / _legend_columns(labels, width)) if labels else 0


def add_legend(canvas: "Canvas", looks: Mapping[str, Mapping[str, Any]]) -> None:
    """Below the axes. `looks` gives each label the keywords of its line."""
    from matplotlib.lines import Line2D

    labels = list(looks)
    legend = canvas.legend(
        [Line2D([], [], **look) for look in looks.values()],
        ["x"] * len(labels),  # older Matplotlibs drop a label that starts with an underscore
        loc="outside lower center",
        ncols=_legend_columns(labels, canvas.get_figwidth()),
        frameon=False,
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)


def _legend_columns(labels: Sequence[str], width: float) -> int:
    most = max(1, int(width / (text_width(labels) + 0.6)))
    return math.ceil(len(labels) / math.ceil(len(labels) / most))


@dataclass(frozen=True)
class Grid:
    """A panel for each title. Margins are worked out here: a layout engine takes seconds."""

    titles: Sequence[str]
    legend: Sequence[str] = ()
    row_labels: Sequence[str] = ()  # categories down the side of every panel
    roomy: bool = False  # larger panels, for many lines
    small: bool = False  # smaller ones, for a single line

    @property
    def shape(self) -> tuple[int, int]:
        count = len(self.titles)
        most = 4 if self.small else 2 if self.roomy and count <= 8 else 3
        if self.row_labels:
            most = max(1, int((_PAGE_WIDTH - self._left) / 1.4))
        rows = math.ceil(count / most)
        return rows, math.ceil(count / rows)

    @property
    def size(self) -> tuple[float, float]:
        rows, columns = self.shape
        width = _PAGE_WIDTH if columns > 1 else min(_PAGE_WIDTH, self._left + 4.7)
        height = {1: 2.8, 2: 1.95, 3: 1.7 if rows <= 4 else 1.35}.get(columns, 1.35)
        if self.row_labels:
            height = 0.6 + 0.135 * max(4, len(self.row_labels))
        return width, rows * height + 0.25 + legend_height(self.legend, width)

    @property
    def per_page(self) -> int:
        """The most panels that a page holds at their full size."""
        counts = range(1, min(len(self.titles), 8 if self.roomy else 24) + 1)
        heights = {n: replace(self, titles=self.titles[:n]).size[1] for n in counts}
        return max((n for n, height in heights.items() if height <= _PAGE_HEIGHT), default=1)

    @property
    def _left(self) -> float:
        return text_width(self.row_labels) + 0.1 if self.row_labels else 0.3

    def draw(self, canvas: "Canvas", across: str, up: str = "") -> list["Axes"]:
        from matplotlib.ticker import MaxNLocator

        canvas.set_layout_engine("none")
        (rows, columns), (width, height) = self.shape, self.size
        below = legend_height(self.legend, width)
        cell_width = (width - self._left - 0.12) / columns
        cell_height = (height - below - 0.25) / rows
        ticks = 0.15 if self.row_labels else 0.35 if self.small else 0.5
        panels = []
        for place, title in enumerate(self.titles):
            row, column = divmod(place, columns)
            left = self._left + column * cell_width + ticks
            bottom = height - (row + 1) * cell_height + 0.27
            inner = (cell_width - ticks - 0.08, cell_height - 0.52)
            axes = canvas.add_axes(
                (left / width, bottom / height, inner[0] / width, inner[1] / height)
            )
            if len(title) > _LONGEST_TITLE:  # any longer would shrink past reading
                title = f"{title[: _LONGEST_TITLE // 2]}…{title[-_LONGEST_TITLE // 2 :]}"
            shrink = min(1.0, inner[0] / (1.1 * text_width([title]) + 0.01))
            axes.set_title(title, y=1, pad=4, fontsize=9 * shrink)
            axes.xaxis.set_major_locator(MaxNLocator(4 if columns < 4 else 3, steps=[1, 2, 5, 10]))
            axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
            if self.row_labels:
                labels = self.row_labels if column == 0 else ()
                axes.set_yticks(range(len(labels)), labels)
                axes.set_ylim(len(self.row_labels) - 0.4, -0.6)
                axes.tick_params(axis="y", length=0)
            panels.append(axes)
        middle = (self._left + width) / 2 / width
        canvas.text(middle, (below + 0.08) / height, across, ha="center", va="bottom")
        canvas.text(0.08 / width, (height + below) / 2 / height, up, rotation=90, va="center")
        return panels


def in_pages(
    runs: "pd.DataFrame",
    grid: Grid,
    build: Callable[["pd.DataFrame", str, str], Figure],
    name: str,
    title: str,
) -> list[Figure]:
    """A figure for each page that the `grid` of these runs' datasets fills."""
    count = len(grid.titles)
    most = grid.per_page
    columns = replace(grid, titles=grid.titles[:most]).shape[1]
    each = min(most, columns * math.ceil(count / math.ceil(count / most) / columns))
    return [
        build(
            runs[runs["dataset"].isin(grid.titles[start : start + each])],
            f"{name}-page{page}" if page > 1 else name,
            f"{title} (continued)" if page > 1 else title,
        )
        for page, start in enumerate(range(0, count, each), 1)
    ]


def subject_of(runs: "pd.DataFrame", *kind: str) -> tuple[Any, ...]:
    """A `Figure.subject`, by which a general figure gives way to a paper's own."""
    return *kind, *(frozenset(runs[key].unique()) for key in ("setting", "protocol", "dataset"))
