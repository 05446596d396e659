"""What a paper figure shows: a panel for each metric, and a line for each run or seed group."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from sitegen.analysis.curves import Curve
from sitegen.analysis.thin import thin
from sitegen.comparison.entries import Entry, all_curves, checked_cards, entries
from sitegen.comparison.groups import find_groups
from sitegen.comparison.spread import Band, band
from sitegen.errors import SitegenError
from sitegen.model import Floats, Run
from sitegen.settings import Settings

# More than this cannot be told apart on paper.
MOST_LINES = 24
MOST_PANELS = 9
# Several points for each dot that a printer can place across a page.
POINT_BUDGET = 4000

XY = tuple[Floats, Floats]


@dataclass(slots=True, eq=False)
class Line:
    style: int  # the same for a run in every panel
    label: str
    points: XY
    raw: XY | None = None  # the unsmoothed line
    band: Band | None = None
    non_finite: Floats = field(default_factory=lambda: np.empty(0))  # their steps


@dataclass(slots=True)
class Panel:
    metric: str
    x_label: str
    lines: list[Line]


def smooth(values: Floats, weight: float) -> Floats:
    """The debiased exponential moving average. Non-finite values stay gaps."""
    import pandas as pd

    finite = np.isfinite(values)
    smoothed = np.full(len(values), np.nan)
    smoothed[finite] = pd.Series(values[finite]).ewm(alpha=1 - weight).mean()
    return smoothed


def panels(
    runs: Sequence[Run], settings: Settings, metrics: Sequence[str] = (), weight: float = 0
) -> tuple[list[Panel], list[str]]:
    """The panels, of the headlines unless `metrics` are given, and notes on what they lack."""
    cards = checked_cards(runs, settings, metrics)
    found = entries(cards, find_groups(cards, settings))
    curves = {run.id: all_curves(run) for run in runs}
    headlines = (card.headline for entry in found for card in entry.counted())
    names = dict.fromkeys(metrics or sorted({one.metric for one in headlines if one}))
    lines: dict[tuple[str, str], list[Line]] = defaultdict(list)
    notes, drawn = [], 0
    for entry in found:
        own = [
            (name, *pair) for name in names for pair in _by_axis(entry, curves, name, bool(metrics))
        ]
        for name, axis, seeds in own:
            lines[name, axis].append(_line(entry, drawn, seeds, weight))
        drawn += bool(own)
        notes += entry.caveats() + [f"{entry.name} has no curve to draw."] * (not own)
        if drawn > MOST_LINES:
            raise SitegenError(
                f"A figure holds at most {MOST_LINES} runs or groups. Choose with --include."
            )
    if not lines:
        raise SitegenError("These runs have no curve to draw. Name a metric with --metric.")
    if len(lines) > MOST_PANELS:
        raise SitegenError(f"A figure holds at most {MOST_PANELS} panels. Choose with --metric.")
    order = sorted(lines, key=lambda key: (list(names).index(key[0]), key[1]))
    return [Panel(*key, lines[key]) for key in order], notes


def _by_axis(
    entry: Entry, curves: dict[str, dict[str, Curve]], name: str, asked: bool
) -> list[tuple[str, list[Curve]]]:
    """Curves that count in different units never share an axis."""
    axes = defaultdict(list)
    for card in entry.counted():
        curve = curves[card.id].get(name)
        if curve is None or (curve.step is None and len(curve.value) == 1):
            continue
        if asked or (card.headline and card.headline.metric == name):
            axes["Logged point" if curve.step is None else curve.unit.capitalize()].append(curve)
    return list(axes.items())


def _line(entry: Entry, style: int, seeds: list[Curve], weight: float) -> Line:
    raw = [
        (np.arange(1.0, len(curve.value) + 1) if curve.step is None else curve.step, curve.trusted)
        for curve in seeds
    ]
    shown = [(step, smooth(value, weight)) for step, value in raw] if weight else raw
    if entry.group is None:
        step, value = _thinned(raw[0])
        line = Line(style, entry.name, _thinned(shown[0]), non_finite=step[~np.isfinite(value)])
        line.raw = (step, value) if weight else None
        return line
    mean = band(shown, POINT_BUDGET // 4)
    total = f" of {len(entry.cards)}" if len(seeds) < len(entry.cards) else ""
    # Seeds start and end at different steps, so the band may rest on fewer of them in places.
    fewer = ", fewer at the ends" if len(mean.n) and mean.n.mean() < 0.97 * len(seeds) else ""
    line = Line(
        style, f"{entry.name} (n = {len(seeds)}{total}{fewer})", (mean.step, mean.mean), band=mean
    )
    if weight:
        rough = band(raw, POINT_BUDGET // 4)
        line.raw = rough.step, rough.mean
    return line


def _thinned(points: XY) -> XY:
    kept = thin(points[1], POINT_BUDGET)
    return points[0][kept], points[1][kept]
