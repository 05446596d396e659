"""What a paper figure shows: a panel for each metric, and a line for each run or seed group."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from sitegen.analysis.analyse import Analysis
from sitegen.analysis.curves import Curve, points_of
from sitegen.analysis.formatting import step_word
from sitegen.analysis.thin import thin
from sitegen.comparison.compare import check_metrics
from sitegen.comparison.results import Entry, Results, Study, notes_on
from sitegen.comparison.spread import Band, band
from sitegen.comparison.studies import in_natural_order
from sitegen.errors import SitegenError
from sitegen.exports.figures.options import Axis
from sitegen.model import Floats

# More than this cannot be told apart on paper.
MOST_LINES = 24
MOST_PANELS = 80
# Several points for each dot that a printer can place across a page.
POINT_BUDGET = 4000
# In a small panel, more points than this from several noisy methods only hide one another.
BINS = 50
_SECONDS = "Time (seconds)"

XY = tuple[Floats, Floats]
AnalysisOf = Callable[[str], Analysis]  # by a run's id


@dataclass(slots=True, eq=False)
class _Seed:
    """One run's curve, with no more points than can be drawn."""

    shown: XY
    raw: XY | None
    non_finite: Floats
    is_binned: bool


@dataclass(slots=True, eq=False)
class Line:
    """One run's curve, or the mean of a group's seeds."""

    style: int  # the same for a run in every panel
    label: str
    points: XY
    raw: XY | None = None  # the unsmoothed line
    band: Band | None = None
    non_finite: Floats = field(default_factory=lambda: np.empty(0))  # their steps
    seeds: int = 1  # that the mean rests on
    started: int = 1  # with those that were lost
    is_binned: bool = False

    @property
    def thins_out(self) -> bool:
        """Whether a visible part of the mean rests on fewer seeds than the rest."""
        if self.band is None or not len(self.band.n):
            return False
        whole = self.band.step[self.band.n == self.band.n.max()]
        return bool(np.ptp(whole) < 0.97 * np.ptp(self.band.step))


@dataclass(slots=True)
class Panel:
    """The lines that share a pair of axes."""

    metric: str
    x_label: str
    lines: list[Line]
    title: str = ""  # the task and the study, where a figure has several


def smooth(values: Floats, weight: float) -> Floats:
    """Returns the debiased exponential moving average. Non-finite values stay gaps."""
    import pandas as pd

    finite = np.isfinite(values)
    smoothed = np.full(len(values), np.nan)
    smoothed[finite] = pd.Series(values[finite]).ewm(alpha=1 - weight).mean()
    return smoothed


def panels(
    results: Results,
    analysis_of: AnalysisOf,
    metrics: Sequence[str] = (),
    weight: float | None = None,
    x: Axis = "step",
) -> tuple[list[Panel], list[str]]:
    """Returns the panels, and notes on what they lack. One run is loaded at a time.

    Each task of each study has a panel for its headline, or one for each of `metrics`.
    """
    check_metrics(results.cards, metrics)
    lines: dict[tuple[str, str, str], list[Line]] = defaultdict(list)
    styles: dict[str, int] = {}
    studies = [study for study in results.studies if not study.entries[0].aside]
    notes = notes_on([entry for study in studies for entry in study.entries])
    if not any(study.kind == "benchmark" for study in studies):
        weight = weight or 0
    uses = Counter(study.metric for study in studies)
    is_grid = len({task for study in studies for task in study.tasks if study.metric}) > 1
    for study in studies:
        # Studies that share their metric's name do not share its meaning.
        own = study.title if uses[study.metric] > 1 and not metrics else ""
        for entry in sorted(study.entries, key=lambda entry: study.methods.index(entry.method)):
            found = _by_panel(study, entry, analysis_of, metrics, weight, x)
            notes += [f"{entry.name} has no curve to draw."] * (not found)
            name = entry.method if len(studies) == 1 or entry.task else entry.name
            for (metric, axis), seeds in found.items():
                style = styles.setdefault(name, len(styles))
                title = ": ".join(filter(None, [own, entry.task if is_grid else ""]))
                lines[metric, title, axis].append(_line(entry, name, style, seeds))
            if len(styles) > MOST_LINES:
                raise SitegenError(
                    f"A figure holds at most {MOST_LINES} methods. Choose runs with --include."
                )
            if len(lines) > MOST_PANELS:
                raise SitegenError(
                    f"A figure holds at most {MOST_PANELS} panels. Use --include or --metric."
                )
    if not lines:
        raise SitegenError("These runs have no curve to draw. Name a metric with --metric.")
    order = sorted(lines, key=lambda key: (in_natural_order(key[1]), key[2]))
    order.sort(key=lambda key: metrics.index(key[0]) if metrics else key[0])
    return [_in_larger_units(Panel(key[0], key[2], lines[key], key[1])) for key in order], notes


def _by_panel(
    study: Study,
    entry: Entry,
    analysis_of: AnalysisOf,
    metrics: Sequence[str],
    weight: float | None,
    x: Axis,
) -> dict[tuple[str, str], list[_Seed]]:
    """Returns the seeds' curves by metric and axis. Unlike kinds of step never share an axis."""
    found = defaultdict(list)
    for card in entry.counted:
        analysis = analysis_of(card.id)
        curves = {name: analysis.curves.get(name) for name in metrics}
        for name, curve in (curves or {study.metric or "": analysis.lead}).items():
            if curve and not (curve.step is None and len(curve.value) == 1):
                axis, places = _along(x, curve, analysis)
                known = ~np.isnan(places)
                seed = _seed(places[known], curve.trusted[known], weight, entry.is_group)
                found[name, axis].append(seed)
    return found


def _along(x: Axis, curve: Curve, analysis: Analysis) -> tuple[str, Floats]:
    """Returns the axis's label, and the place of each of the curve's points on it."""
    if x == "step" and curve.step is None:
        return "Logged point", np.arange(1.0, len(curve.value) + 1)
    series = analysis.run.series.get(curve.name)
    clock = {"epoch": series.epoch, "time": series.time}.get(x) if series else None
    if series and clock is not None:
        places = clock[points_of(series, analysis.attempt)]
        if not np.isnan(places).all():
            return _SECONDS if x == "time" else "Epoch", places
    if curve.step is None or x not in ("step", curve.unit):
        raise SitegenError(f"{analysis.run.id} logged no {x} with {curve.name}. Draw it by step.")
    return step_word(curve.unit).capitalize(), curve.step


def _in_larger_units(panel: Panel) -> Panel:
    """Returns a panel by time in minutes or hours if it is long, and any other as it is."""
    if panel.x_label != _SECONDS:
        return panel
    longest = max(line.points[0].max(initial=0) for line in panel.lines)
    per, unit = (3600, "hours") if longest > 7200 else (60, "minutes")
    if longest <= 180:
        return panel
    for line in panel.lines:
        line.points = line.points[0] / per, line.points[1]
        line.raw = line.raw and (line.raw[0] / per, line.raw[1])
        line.band = line.band and replace(line.band, step=line.band.step / per)
        line.non_finite = line.non_finite / per
    return replace(panel, x_label=f"Time ({unit})")


def _seed(step: Floats, value: Floats, weight: float | None, in_group: bool) -> _Seed:
    keep = _sampled if in_group else _thinned
    raw = keep(step, value)
    non_finite = raw[0][~np.isfinite(raw[1])]
    if weight:
        return _Seed(keep(step, smooth(value, weight)), raw, non_finite, False)
    finite = np.isfinite(value) & np.isfinite(step)
    if weight is None and finite.sum() > BINS:
        return _Seed(_binned(step[finite], value[finite]), None, non_finite, True)
    return _Seed(raw, None, non_finite, False)


def _line(entry: Entry, name: str, style: int, seeds: list[_Seed]) -> Line:
    if not entry.is_group:
        (one,) = seeds
        return Line(style, name, one.shown, one.raw, None, one.non_finite, is_binned=one.is_binned)
    mean = band([seed.shown for seed in seeds], POINT_BUDGET // 4)
    line = Line(style, name, (mean.step, mean.mean), None, mean, seeds=len(seeds))
    line.started, line.is_binned = entry.seeds, any(seed.is_binned for seed in seeds)
    if unsmoothed := [seed.raw for seed in seeds if seed.raw]:
        rough = band(unsmoothed, POINT_BUDGET // 4)
        line.raw = rough.step, rough.mean
    return line


def _binned(step: Floats, value: Floats) -> XY:
    """Returns the mean step and value in each of `BINS` equal stretches of steps."""
    place = np.linspace(step.min(), step.max(), BINS + 1)[1:-1].searchsorted(step, "right")
    counts, steps, values = (np.bincount(place, weights) for weights in (None, step, value))
    return steps[counts > 0] / counts[counts > 0], values[counts > 0] / counts[counts > 0]


def _thinned(step: Floats, value: Floats) -> XY:
    """Keeps every spike of a lone run."""
    kept = thin(value, POINT_BUDGET)
    return step[kept], value[kept]


def _sampled(step: Floats, value: Floats) -> XY:
    """Keeps an even choice of a seed's points, since its extremes would skew a mean."""
    kept = np.linspace(0, len(step) - 1, min(len(step), 4 * POINT_BUDGET)).round().astype(np.intp)
    return step[kept], value[kept]
