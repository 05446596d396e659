"""Draws panels for a paper. Needs matplotlib, and no browser or display."""

import io
import math
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter, MaxNLocator

from sitegen.errors import SitegenError
from sitegen.exports.escape import one_line
from sitegen.exports.panels import Line, Panel

# Okabe and Ito's colour-blind-safe palette, without the yellow that vanishes on white paper.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
DASHES = ("-", "--", ":", "-.")
COLUMN_INCHES, PAGE_INCHES = 3.25, 6.75
FEW_POINTS = 20
_CJK_FONTS = (
    "Noto Sans CJK JP",
    "Arial Unicode MS",
    "Microsoft YaHei",
    "Yu Gothic",
    "Malgun Gothic",
)

_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "legend.fontsize": 7,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.grid": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.2,
    "lines.markersize": 2.5,
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "svg.hashsalt": "sitegen",
    "savefig.dpi": 300,
}
# Without these, each file would carry the time it was made.
_METADATA: dict[str, Any] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}


def make_figure(panels: Sequence[Panel], width: float | None, weight: float, log: bool) -> Figure:
    """Returns the figure. `width` is in inches, and `weight` the smoothing that was used."""
    columns = 2 if len(panels) == 4 else min(len(panels), 3)
    rows = math.ceil(len(panels) / columns)
    width = width or (COLUMN_INCHES if columns == 1 else PAGE_INCHES)
    with _in_our_style():
        figure = Figure((width, rows * max(2.0, 0.66 * width / columns)), layout="constrained")
        for place, panel in enumerate(panels, 1):
            _draw_panel(figure.add_subplot(rows, columns, place), panel, log)
        _add_legend(figure, [line for panel in panels for line in panel.lines], weight)
    return figure


def draw(
    panels: Sequence[Panel], kind: str, width: float | None, weight: float, log: bool
) -> bytes:
    """Returns the figure as the bytes of a file. `kind` is pdf, svg or png."""
    out = io.BytesIO()
    with _in_our_style():
        make_figure(panels, width, weight, log).savefig(out, format=kind, metadata=_METADATA[kind])
    return out.getvalue()


def _pen(line: Line) -> dict[str, Any]:
    lap, colour = divmod(line.style, len(COLOURS))
    marker = "o" if np.isfinite(line.points[1]).sum() <= FEW_POINTS else ""
    return {"color": COLOURS[colour], "linestyle": DASHES[lap], "marker": marker}


@contextmanager
def _in_our_style() -> Iterator[None]:
    """Sets the user's own style aside, and refuses a letter that would be drawn as a box."""
    installed = {font.name for font in fontManager.ttflist}
    fonts = {"font.family": ["DejaVu Sans", *filter(installed.__contains__, _CJK_FONTS)]}
    with matplotlib.style.context(["default", _STYLE, fonts]), warnings.catch_warnings():
        warnings.filterwarnings("error", r"Glyph \d+ ")
        try:
            yield
        except UserWarning as missing:
            raise SitegenError(
                f"A name cannot be drawn: {missing} Give the run a `title` in its sitegen.yml."
            ) from missing


def _draw_panel(axes: Axes, panel: Panel, log: bool) -> None:
    if log:
        if not any((line.points[1] > 0).any() for line in panel.lines):
            raise SitegenError(f"{panel.metric} has no value above 0 to draw. Leave out --log.")
        axes.set_yscale("log", nonpositive="mask")
    for line in panel.lines:
        pen = _pen(line)
        colour = pen["color"]
        if line.raw:
            axes.plot(*line.raw, color=colour, alpha=0.25, linewidth=0.6)
        if band := line.band:
            # A log axis has no place for an edge below 0, so the band stops under the lowest mean.
            floor = band.mean.min(where=band.mean > 0, initial=np.inf) / 2 if log else -np.inf
            low = np.where(band.low <= 0, np.maximum(band.low, floor), band.low)
            axes.fill_between(band.step, low, band.high, color=colour, alpha=0.18, linewidth=0)
        axes.plot(*line.points, **pen)
        if len(line.non_finite):
            top = np.ones(len(line.non_finite))
            along_top = axes.get_xaxis_transform()
            axes.plot(line.non_finite, top, "x", color=colour, transform=along_top, clip_on=False)
    axes.set_title(one_line(panel.title), fontsize=8, parse_math=False)
    axes.set_xlabel(panel.x_label)
    axes.set_ylabel(textwrap.fill(one_line(panel.metric), 24), parse_math=False)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 2.5, 5, 10]))
    if axes.get_xlim()[1] >= 10_000:
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))


def _add_legend(figure: Figure, lines: list[Line], weight: float) -> None:
    """Below the panels, where it hides no data. The figure grows to make room."""
    lines = sorted(lines, key=lambda line: line.style)
    keys: list[tuple[str, Artist]] = [
        (label, Line2D([], [], **_pen(line)))
        for (_, label), line in {(line.style, line.label): line for line in lines}.items()
    ]
    if any(line.band for line in lines):
        shade = Patch(color="grey", alpha=0.25, linewidth=0)
        keys.append(("95% confidence interval of the mean", shade))
    if weight:
        faint = Line2D([], [], color="grey", alpha=0.5, linewidth=0.6)
        keys.append((f"Before smoothing (EMA {weight:g})", faint))
    if any(len(line.non_finite) for line in lines):
        keys.append(("Not finite", Line2D([], [], color="grey", marker="x", linestyle="")))
    width, height = figure.get_size_inches()
    letters = int(16 * width) - 8
    labels = [textwrap.fill(one_line(label), letters) for label, _ in keys]
    longest = max(len(part) for label in labels for part in label.split("\n"))
    legend = figure.legend(
        [handle for _, handle in keys],
        # Older matplotlib drops a label that starts with an underscore, so the text is set after.
        ["label"] * len(keys),
        loc="outside lower center",
        ncols=max(1, (letters + 8) // (longest + 8)),
        frameon=False,
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=label, parse_math=False)
    figure.set_figheight(height + legend.get_window_extent().height / figure.dpi)
