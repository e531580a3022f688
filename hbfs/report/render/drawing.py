"""A figure as PNG and PDF: the same bytes every time, whatever the user's matplotlibrc."""

import gc
import io
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from hbfs.report.document import Figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

_STYLE: dict[str, Any] = {
    "text.parse_math": False,  # a name may hold dollar signs
    "text.hinting": "no_hinting",  # so that text is measured as its outlines are drawn
    "font.size": 9,
    "axes.titlesize": 10,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "legend.fontsize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "0.9",
}
_OPTIONS: dict[str, dict[str, Any]] = {
    "png": {"dpi": 130, "metadata": {"Software": None}, "pil_kwargs": {"compress_level": 3}},
    "pdf": {"metadata": {"CreationDate": None, "Creator": None, "Producer": None}},
}
# Tried, where installed, for the scripts that Matplotlib's own font lacks.
_FALLBACK_FONTS = ("Noto Sans CJK JP", "Microsoft YaHei", "Arial Unicode MS")


def render_figure(figure: Figure, formats: Iterable[str]) -> dict[str, bytes]:
    """`formats` holds png, pdf or both."""
    import matplotlib.style
    from matplotlib.figure import Figure as Canvas
    from matplotlib.font_manager import get_font_names
    from matplotlib.patheffects import Normal

    fonts = ["DejaVu Sans", *sorted(set(_FALLBACK_FONTS) & set(get_font_names()))]
    # Letters become outlines: publishers refuse Matplotlib's Type 3 fonts, and embedding
    # TrueType takes longer than drawing the figure.
    lettering = {"font.family": fonts, "path.effects": [Normal()]}
    images = {}
    with (
        matplotlib.style.context(["default", _STYLE, lettering]),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        canvas = Canvas(figsize=figure.size, layout="constrained")
        figure.draw(canvas)
        _label_log_axes_plainly(canvas)
        # Laid out once, so that neither format depends on whether the other was asked for.
        if engine := canvas.get_layout_engine():
            engine.execute(canvas)
        canvas.set_layout_engine(None)
        for kind in formats:
            output = io.BytesIO()
            canvas.savefig(output, format=kind, **_OPTIONS[kind])
            images[kind] = output.getvalue()
    # A figure is full of cycles and holds megabytes of pixels, so a report would pile them up.
    del canvas
    gc.collect(1)
    return images


def _label_log_axes_plainly(canvas: "Canvas") -> None:
    """Their default labels are mathtext, which is switched off."""
    from matplotlib.ticker import LogFormatter, LogFormatterMathtext

    for axes in canvas.axes:
        for axis in (axes.xaxis, axes.yaxis):
            if isinstance(axis.get_major_formatter(), LogFormatterMathtext):
                axis.set_major_formatter("{x:,g}")
            if isinstance(axis.get_minor_formatter(), LogFormatterMathtext):
                axis.set_minor_formatter(LogFormatter())
