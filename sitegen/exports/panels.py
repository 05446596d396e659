"""What a paper figure shows: a panel for each metric, and a line for each run or seed group."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from sitegen.analysis.analyse import Analysis
from sitegen.analysis.curves import Curve
from sitegen.analysis.formatting import step_word
from sitegen.analysis.thin import thin
from sitegen.comparison.compare import check_metrics
from sitegen.comparison.results import Entry, Results, Study
from sitegen.comparison.spread import Band, band
from sitegen.errors import SitegenError
from sitegen.model import Floats

# More than this cannot be told apart on paper.
MOST_LINES = 24
MOST_PANELS = 9
# Several points for each dot that a printer can place across a page.
POINT_BUDGET = 4000

XY = tuple[Floats, Floats]
AnalysisOf = Callable[[str], Analysis]  # by a run's id


@dataclass(slots=True, eq=False)
class Line:
    """One run's curve, or the mean of a group's seeds."""

    style: int  # the same for a run in every panel
    label: str
    points: XY
    raw: XY | None = None  # the unsmoothed line
    band: Band | None = None
    non_finite: Floats = field(default_factory=lambda: np.empty(0))  # their steps


@dataclass(slots=True)
class Panel:
    """The lines that share a pair of axes."""

    metric: str
    x_label: str
    lines: list[Line]
    title: str = ""  # the task, where a figure has several


def smooth(values: Floats, weight: float) -> Floats:
    """The debiased exponential moving average. Non-finite values stay gaps."""
    import pandas as pd

    finite = np.isfinite(values)
    smoothed = np.full(len(values), np.nan)
    smoothed[finite] = pd.Series(values[finite]).ewm(alpha=1 - weight).mean()
    return smoothed


def panels(
    results: Results, analysis_of: AnalysisOf, metrics: Sequence[str] = (), weight: float = 0
) -> tuple[list[Panel], list[str]]:
    """Returns the panels, and notes on what they lack. Only one entry's runs are loaded at a time.

    Each task of each study has a panel for its headline, or one for each of `metrics`.
    """
    check_metrics(results.cards, metrics)
    lines: dict[tuple[str, str, str], list[Line]] = defaultdict(list)
    styles: dict[str, int] = {}
    notes = []
    for study in results.studies:
        for entry in sorted(study.entries, key=lambda entry: study.methods.index(entry.method)):
            found = _by_panel(study, entry, analysis_of, metrics)
            notes += entry.notes() + [f"{entry.name} has no curve to draw."] * (not found)
            name = entry.method if len(results.studies) == 1 or entry.task else entry.name
            for (metric, axis), seeds in found.items():
                style = styles.setdefault(name, len(styles))
                lines[metric, entry.task or "", axis].append(
                    _line(entry, name, style, seeds, weight)
                )
            if len(styles) > MOST_LINES:
                raise SitegenError(
                    f"A figure holds at most {MOST_LINES} runs or groups. Choose with --include."
                )
            if len(lines) > MOST_PANELS:
                raise SitegenError(
                    f"A figure holds at most {MOST_PANELS} panels. Use --include or --metric."
                )
    if not lines:
        raise SitegenError("These runs have no curve to draw. Name a metric with --metric.")
    order = sorted(lines, key=lambda key: (metrics.index(key[0]) if metrics else 0, key))
    titled = len({task for _, task, _ in lines}) > 1
    return [Panel(key[0], key[2], lines[key], key[1] * titled) for key in order], notes


def _by_panel(
    study: Study, entry: Entry, analysis_of: AnalysisOf, metrics: Sequence[str]
) -> dict[tuple[str, str], list[Curve]]:
    """Returns the seeds' curves by metric and axis. Unlike kinds of step never share an axis."""
    found = defaultdict(list)
    for card in entry.counted:
        analysis = analysis_of(card.id)
        curves = {name: analysis.curves.get(name) for name in metrics}
        for name, curve in (curves or {study.metric or "": analysis.lead}).items():
            if curve and not (curve.step is None and len(curve.value) == 1):
                axis = "Logged point" if curve.step is None else step_word(curve.unit).capitalize()
                found[name, axis].append(curve)
    return found


def _line(entry: Entry, name: str, style: int, seeds: list[Curve], weight: float) -> Line:
    raw = [
        (np.arange(1.0, len(curve.value) + 1) if curve.step is None else curve.step, curve.trusted)
        for curve in seeds
    ]
    shown = [(step, smooth(value, weight)) for step, value in raw] if weight else raw
    if not entry.is_group:
        step, value = _thinned(raw[0])
        line = Line(style, name, _thinned(shown[0]), non_finite=step[~np.isfinite(value)])
        line.raw = (step, value) if weight else None
        return line
    mean = band(shown, POINT_BUDGET // 4)
    total = f" of {entry.seeds}" if len(seeds) < entry.seeds else ""
    # Seeds start and end at different steps, so the band may rest on fewer of them in places.
    fewer = ", fewer at the ends" if len(mean.n) and mean.n.mean() < 0.97 * len(seeds) else ""
    line = Line(
        style, f"{name} (n = {len(seeds)}{total}{fewer})", (mean.step, mean.mean), band=mean
    )
    if weight:
        rough = band(raw, POINT_BUDGET // 4)
        line.raw = rough.step, rough.mean
    return line


def _thinned(points: XY) -> XY:
    kept = thin(points[1], POINT_BUDGET)
    return points[0][kept], points[1][kept]
