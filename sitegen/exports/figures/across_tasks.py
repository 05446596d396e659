"""Draws a benchmark's aggregates with their intervals, and its performance profile."""

from collections.abc import Mapping

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from sitegen.analysis.formatting import count_phrase
from sitegen.comparison.aggregates import STATISTICS, Aggregates, profile
from sitegen.exports.figures.options import FigureOptions
from sitegen.exports.figures.style import COLUMN_INCHES, PAGE_INCHES, Key, add_surround, fitted, pen

_TITLES = {"iqm": "IQM", "mean": "Mean", "median": "Median"}
_ROW_INCHES = 0.19


def intervals_figure(
    found: Aggregates, styles: Mapping[str, int], options: FigureOptions
) -> Figure:
    """Returns a panel for each statistic, with a row for each method and the best IQM on top."""
    width = options.width or PAGE_INCHES
    names = [fitted(method, width / 3, 7) for method in found.methods]
    lines = max(name.count("\n") for name in names) + 1
    figure = Figure((width, 0.4 + len(names) * max(_ROW_INCHES, 0.12 * lines)))
    panels = dict(zip(STATISTICS, figure.subplots(1, len(STATISTICS), sharey=True), strict=True))
    for estimate in found.estimates:
        axes, row = panels[estimate.statistic], found.methods.index(estimate.method)
        colour = pen(styles[estimate.method])["color"]
        if estimate.low is None or estimate.high is None:
            axes.plot(estimate.value, row, "o", color=colour, markersize=4)
        else:
            span = estimate.high - estimate.low
            axes.barh(row, span, 0.6, estimate.low, color=colour, alpha=0.65, linewidth=0)
            axes.vlines(estimate.value, row - 0.3, row + 0.3, color="black", linewidth=0.9)
    for statistic, axes in panels.items():
        axes.use_sticky_edges = False
        axes.set_title(_TITLES[statistic])
        axes.set_yticks(range(len(names)), names, parse_math=False)
        axes.set_ylim(len(names) - 0.4, -0.6)
        axes.set_xlim(*options.xlim or axes.get_xlim())
        axes.xaxis.set_major_locator(MaxNLocator(5 if width > 5 else 2, steps=[1, 2, 2.5, 5, 10]))
        axes.grid(visible=False, axis="y")
        axes.spines["left"].set_visible(False)
        axes.tick_params(axis="y", length=0, pad=4)
    notes = _notes(found, "Bars")
    add_surround(
        figure, options.title, [], notes, _score_label(found, options), options.ylabel or ""
    )
    return figure


def profile_figure(found: Aggregates, styles: Mapping[str, int], options: FigureOptions) -> Figure:
    """Returns for each method the share of its runs that beat each score."""
    width = options.width or COLUMN_INCHES
    figure = Figure((width, max(2.0, 0.5 * width)))
    axes, shares = figure.add_subplot(), profile(found, points=401)
    keys: list[Key] = []
    for method, (share, low, high) in shares.shares.items():
        style = pen(styles[method])
        axes.fill_between(shares.thresholds, low, high, color=style["color"], alpha=0.16, lw=0)
        axes.plot(shares.thresholds, share, **style)
        keys.append((method, Line2D([], [], **style, linewidth=1.6)))
    side = "below" if found.goal == "min" else "above"
    ylabel = f"Share of runs {side}" if options.ylabel is None else options.ylabel
    axes.set_xlabel(fitted(_score_label(found, options), 0.85 * width, 8), parse_math=False)
    axes.set_ylabel(fitted(ylabel, figure.get_figheight(), 8), parse_math=False)
    axes.margins(x=0)
    axes.set_xlim(*options.xlim or axes.get_xlim())
    axes.set_ylim(-0.02, 1.02)
    axes.set_ylim(*options.ylim or axes.get_ylim())
    add_surround(figure, options.title, keys, _notes(found, "Bands"))
    return figure


def _score_label(found: Aggregates, options: FigureOptions) -> str:
    if options.xlabel is not None:
        return options.xlabel
    name = f"Normalized {found.metric}" if found.is_normalized else found.metric
    return name + " (lower is better)" * (found.goal == "min")


def _notes(found: Aggregates, marks: str) -> list[str]:
    tasks = count_phrase(len(found.tasks), "task")
    if found.left_out_tasks:
        tasks = f"the {tasks} that all these methods have"
    meaning = f"{marks} are 95% bootstrap intervals, from resampling the seeds within each task."
    if all(estimate.low is None for estimate in found.estimates):
        meaning = "With one run a task there is no interval."
    return [f"Over {tasks}.", found.scale_note, meaning, *found.caveats]
