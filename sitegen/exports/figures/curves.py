"""Draws learning curves: one panel, or a grid with a panel for each task."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator

from sitegen.comparison.spread import Band
from sitegen.errors import SitegenError
from sitegen.exports.figures.options import FigureOptions
from sitegen.exports.figures.panels import BINS, Line, Panel
from sitegen.exports.figures.style import COLUMN_INCHES, PAGE_INCHES, Key, add_surround, fitted, pen
from sitegen.model import Floats

FEW_POINTS = 20
_TALLEST_INCHES = 7.8  # leaves room on a page for the legend and a caption
_SMALL_INCHES = 1.7  # a narrower panel gets smaller type, thinner lines and fewer ticks
_BAND_ROOM = 0.3  # how far bands may widen the y axis at each end, as a share of the means' range


def curves_figure(panels: Sequence[Panel], options: FigureOptions) -> Figure:
    """Returns the panels in a grid that fits on one page, with one legend."""
    columns = min(options.columns or _columns(len(panels)), len(panels))
    rows = math.ceil(len(panels) / columns)
    width = options.width or (COLUMN_INCHES if columns == 1 else PAGE_INCHES)
    inches = width / columns
    height = rows * max(0.66 * inches, min(inches, 1.9), 0.8)
    figure = Figure((width, min(height, max(_TALLEST_INCHES, 0.7 * rows, 1.15 * width))))
    xlabels = [panel.x_label if options.xlabel is None else options.xlabel for panel in panels]
    ylabels = [panel.metric if options.ylabel is None else options.ylabel for panel in panels]
    shared = [own[0] if len(own) > 1 == len(set(own)) else "" for own in (xlabels, ylabels)]
    grid = figure.add_gridspec(rows, columns)
    size = 8 if inches >= _SMALL_INCHES else 7 if inches >= 1.2 else 6
    for place, panel in enumerate(panels):
        axes = figure.add_subplot(grid[place])
        _draw_panel(axes, panel, options, small=size < 8)
        axes.tick_params(labelsize=max(size - 1, 5.5))
        for show, text, room in (
            (axes.set_title, panel.title, 0.8 * inches),
            (axes.set_xlabel, "" if shared[0] else xlabels[place], 0.9 * inches),
            (axes.set_ylabel, "" if shared[1] else ylabels[place], 0.85 * height / rows),
        ):
            show(fitted(text, room, size), size=size, parse_math=False)
    lines = [line for panel in panels for line in panel.lines]
    add_surround(figure, options.title, _keys(lines), _notes(lines, options.smooth), *shared)
    return figure


def _columns(count: int) -> int:
    """Returns about as many columns as rows, or one more if that leaves fewer places empty."""
    if count <= 4:
        return 2 if count == 4 else count
    square = min(math.ceil(math.sqrt(count)), max(6, math.ceil(count / 9)))
    return min(range(square, max(square, min(square + 1, 6)) + 1), key=lambda n: -count % n)


def _draw_panel(axes: Axes, panel: Panel, options: FigureOptions, small: bool) -> None:
    if options.log:
        if not any((line.points[1] > 0).any() for line in panel.lines):
            raise SitegenError(f"{panel.metric} has no value above 0 to draw. Leave out --log.")
        axes.set_yscale("log", nonpositive="mask")
    for line in panel.lines:
        _draw_line(axes, line, 0.8 if small else 1.2)
    axes.margins(x=0.02)
    axes.set_xlim(*options.xlim or axes.get_xlim())
    _fit_y(axes, panel.lines, options)
    steps = [1, 2, 2.5, 5, 10]
    axes.xaxis.set_major_locator(
        MaxNLocator(3 if small else 5, integer=options.x == "step", steps=steps)
    )
    if axes.get_xlim()[1] >= (1_000 if small else 10_000):
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    if not options.log:
        axes.yaxis.set_major_locator(MaxNLocator(4 if small else 6, steps=steps, min_n_ticks=3))
        low, high = axes.get_ylim()
        if high - low >= (2_500 if small else 25_000):
            axes.yaxis.set_major_formatter(EngFormatter(sep=""))


def _draw_line(axes: Axes, line: Line, weight: float) -> None:
    style: dict[str, Any] = pen(line.style) | {"linewidth": weight, "marker": _marker(line)}
    colour = style["color"]
    step, value = line.points
    if line.raw:
        axes.plot(*line.raw, color=colour, alpha=0.25, linewidth=weight / 2, zorder=1.5)
    if band := line.band:
        low, high = _edges(band)
        if axes.get_yscale() == "log":  # which has no place for an edge below 0
            low = np.maximum(low, band.mean.min(where=band.mean > 0, initial=np.inf) / 1000)
        axes.fill_between(step, low, high, color=colour, alpha=0.16, linewidth=0)
    if band and len(set(band.n)) > 1:
        axes.plot(step, value, **style, alpha=0.4)
        value = np.where(band.n == band.n.max(), value, np.nan)
    axes.plot(step, value, **style)
    if len(line.non_finite):
        top = np.ones(len(line.non_finite))
        along_top = axes.get_xaxis_transform()
        axes.plot(line.non_finite, top, "x", color=colour, transform=along_top, clip_on=False)


def _marker(line: Line) -> str:
    return "o" if np.isfinite(line.points[1]).sum() <= FEW_POINTS else ""


def _edges(band: Band) -> tuple[Floats, Floats]:
    """Returns the band without the ends that only two seeds reach, where it is 3 times as wide."""
    enough = band.n >= min(3, band.n.max(initial=0))
    return np.where(enough, band.low, np.nan), np.where(enough, band.high, np.nan)


def _fit_y(axes: Axes, lines: Sequence[Line], options: FigureOptions) -> None:
    """Fits the axis to the lines in view, with limited room for their bands."""
    left, right = axes.get_xlim()

    def extent(curves: list[tuple[Floats, Floats]]) -> tuple[float, float]:
        seen = np.concatenate([[], *(y[(left <= x) & (x <= right)] for x, y in curves)])
        seen = np.log10(seen[seen > 0]) if options.log else seen
        seen = seen[np.isfinite(seen)]
        return seen.min(initial=np.inf), seen.max(initial=-np.inf)

    low, high = extent([one for line in lines for one in (line.points, line.raw) if one])
    if 0 < high - low < np.inf:
        bands = [(one.band.step, edge) for one in lines if one.band for edge in _edges(one.band)]
        (bottom, top), room = extent(bands), _BAND_ROOM * (high - low)
        low, high = np.clip(bottom, low - room, low), np.clip(top, high, high + room)
        ends = np.array([low, high]) + np.array([-0.04, 0.04]) * (high - low)
        axes.set_ylim(*(10**ends if options.log else ends))
    if options.ylim:
        axes.set_ylim(*options.ylim)


def _keys(lines: Sequence[Line]) -> list[Key]:
    """Returns a key for each method. It counts the seeds, unless all methods have as many."""
    by_style = defaultdict(list)
    for line in lines:
        by_style[line.style].append(line)
    keys: list[Key] = []
    for style, own in sorted(by_style.items()):
        label = own[0].label
        if not _common_count(lines) and any(line.band for line in own):
            fewest, most = min(line.seeds for line in own), max(line.seeds for line in own)
            count = f"{fewest} to {most}" if fewest < most else str(most)
            if len({line.started for line in own}) == 1 and fewest < own[0].started:
                count += f" of {own[0].started}"
            label += f" (n = {count})"
        marker = "o" if all(map(_marker, own)) else ""
        keys.append((label, Line2D([], [], **pen(style), linewidth=1.6, marker=marker)))
    return keys


def _common_count(lines: Sequence[Line]) -> int | None:
    counts = {count for line in lines for count in (line.seeds, line.started)}
    return counts.pop() if len(counts) == 1 else None


def _notes(lines: Sequence[Line], weight: float | None) -> list[str]:
    notes = []
    if any(line.band for line in lines):
        count = _common_count(lines) or "n"
        notes.append(f"Mean of {count} seeds, with Student's 95% confidence interval.")
    if any(line.thins_out for line in lines):
        notes.append("A line is pale where fewer seeds reach.")
    if weight:
        notes.append(f"Smoothed (EMA {weight:g}), over the faint raw line.")
    if any(line.is_binned for line in lines):
        notes.append(f"Long curves are averaged in {BINS} bins.")
    if any(len(line.non_finite) for line in lines):
        notes.append("\N{MULTIPLICATION SIGN} marks a value that is not finite.")
    return notes
