"""Makes docs/images from the tutorials' own results: `make figures`."""

import base64
import io
import json
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from PIL import Image

from docs.follow import DOCS, follow
from hbfs import load_results
from hbfs.report.document import Figure
from hbfs.report.render.drawing import render_figure

_SEARCH, _HELDOUT = "#d55e00", "#0072b2"  # as in hbfs's own figures


def main() -> None:
    with TemporaryDirectory() as practitioner, TemporaryDirectory() as researcher:
        list(follow("tutorial-practitioner.md", Path(practitioner)))
        list(follow("tutorial-researcher.md", Path(researcher)))
        write_images(Path(practitioner), Path(researcher) / "results/mine")


def write_images(selection: Path, study: Path) -> None:
    page = (selection / "selection.html").read_text(encoding="utf-8")
    embedded = dict(re.findall(r'<img alt="([^"]*)"[^>]*base64,([^"]*)"', page))

    def draw(canvas: Canvas) -> None:
        left, right = canvas.subplots(1, 2, width_ratios=[5, 4])
        _draw_selection(left, json.loads((selection / "selection.json").read_bytes()))
        _draw_study(right, study)

    images = {
        "score-by-size": base64.b64decode(embedded["The best score at each size"]),
        "effects": base64.b64decode(embedded["Effects"]),
        "convergence": (study / "report/figures/convergence-heldout.png").read_bytes(),
        "boxes": (study / "report/figures/boxes-heldout.png").read_bytes(),
        "overview": render_figure(Figure("overview", "", draw, (9, 3.1)), ["png"])["png"],
    }
    for name, png in images.items():
        # A palette makes the file a third of the size.
        small = (
            Image.open(io.BytesIO(png)).convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE)
        )
        small.save(DOCS / "images" / f"{name}.png", optimize=True)


def _draw_selection(axes: Axes, selection: dict) -> None:
    scores = {p["size"]: p["heldout_score"] for p in selection["front"] if p["heldout_score"]}
    chosen, everything = selection["features"], selection["all_features_score"]
    axes.plot(list(scores), list(scores.values()), "o-", color=_HELDOUT, markersize=4)
    axes.axhline(everything, color="0.35", linestyle="--", linewidth=1)
    axes.axhspan(*selection["all_features_interval"], color="0.94", zorder=0)
    label = "all columns, and their 95% interval"
    axes.annotate(label, (1, everything), (0, 8), textcoords="offset points", color="0.35")
    point = len(chosen), scores[len(chosen)]
    axes.plot(*point, "o", color="black", fillstyle="none", markersize=11)
    axes.annotate(
        "\n".join([f"Selected {len(chosen)} of {selection['candidates']}:", *chosen]),
        point,
        (0.35, 0.04),
        textcoords="axes fraction",
        arrowprops={"arrowstyle": "-", "relpos": (0, 1), "shrinkB": 6},
    )
    axes.set(xlabel="Columns of the breast cancer table", ylabel="Held-out balanced accuracy")
    axes.set_ylim(bottom=min(scores.values()) - 0.015)  # room for the names
    axes.yaxis.set_major_formatter("{x:.0%}")
    axes.set_title("hbfs select: the columns that matter", loc="left", weight="bold")


def _draw_study(axes: Axes, study: Path) -> None:
    means = load_results(study).groupby("title")[["search_accuracy", "heldout_accuracy"]].mean()
    means = means.sort_values("search_accuracy")
    axes.hlines(means.index, means.heldout_accuracy, means.search_accuracy, color="0.8")
    for column, colour, label, align in (
        ("heldout_accuracy", _HELDOUT, "on new rows", "center"),
        ("search_accuracy", _SEARCH, "in the search", "right"),
    ):
        axes.plot(means[column], means.index, "o", color=colour)
        top = means[column].iloc[-1], len(means) - 0.65
        axes.text(*top, label, color=colour, ha=align)
    axes.set(xlabel="Mean accuracy on eight datasets", ylim=(-0.5, len(means) - 0.1))
    axes.locator_params(axis="x", steps=[1, 2, 5])
    axes.xaxis.set_major_formatter("{x:.0%}")
    axes.set_title("hbfs run: optimizers compared", loc="left", weight="bold")


if __name__ == "__main__":
    main()
