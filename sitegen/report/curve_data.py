"""A run's curves for the browser: an overview of each, and every point of the thinned ones."""

from typing import Any

import numpy as np

from sitegen.analysis.curves import main_attempt, points_of, restarts
from sitegen.analysis.layout import Plot
from sitegen.analysis.results import Card
from sitegen.analysis.stats import Stats
from sitegen.analysis.thin import thin
from sitegen.model import Run, Series
from sitegen.report.scripts import ArrayFiles, Place, data_script

# About two points a pixel of the widest plot: its buckets' extremes draw the same picture.
POINT_BUDGET = 2000


def curve_files(
    run: Run, card: Card, plots: list[Plot], stats: dict[str, Stats]
) -> dict[str, bytes]:
    """The first file holds the index and the first plots. No id has a `~`, so none can clash."""
    in_page_order = dict.fromkeys([*(name for plot in plots for name in plot.metrics), *run.series])
    arrays = ArrayFiles()
    attempt = main_attempt(run)
    described = {
        name: {"name": name} | _describe(run.series[name], attempt, stats[name], arrays)
        for name in in_page_order
    }
    thinned = [name for name, series in described.items() if "position" in series["overview"]]
    if thinned:
        arrays.start_file()
    for name in thinned:
        described[name]["full"] = _columns(run.series[name], None, arrays)
    times = {id(series.time): series.time for series in run.series.values()}
    index = {
        "series": list(described.values()),
        "plots": [{"title": plot.title, "metrics": plot.metrics} for plot in plots],
        "seconds": max(
            (np.fmax.reduce(t, initial=0) for t in times.values() if t is not None), default=0
        ),
        "restarts": restarts(run),
        "findings": card.findings,
        "checkpoints": [
            {"name": saved.name, "step": saved.step, "unit": saved.unit, "attempt": saved.attempt}
            for saved in run.checkpoints
            if saved.step is not None
        ],
        "headline": card.headline,
    }
    return {
        f"curves~{number}.js": data_script({"arrays": packed} | ({} if number else index))
        for number, packed in enumerate(arrays.files)
    }


def _describe(series: Series, attempt: int, stats: Stats, arrays: ArrayFiles) -> dict[str, Any]:
    used = points_of(series, attempt)
    return {
        "unit": series.unit if series.step is not None else None,
        "goal": stats.goal,
        "last": stats.last.value,
        "best": stats.best.value if stats.best else None,
        "varies": stats.min is not None and stats.max is not None and stats.min != stats.max,
        "shown": int(series.attempt[used][0]) * 2 + int(series.superseded[used][0]),
        "overview": _columns(series, _overview(series, used), arrays),
    }


def _overview(series: Series, used: Any) -> Any:
    """Which points to draw at first, or None for all. Other attempts get a budget of their own."""
    size = len(series.value)
    if size <= POINT_BUDGET:
        return None
    if len(series.value[used]) == size:
        return thin(series.value, POINT_BUDGET)
    is_used = np.zeros(size, bool)
    is_used[used] = True
    parts = [part for part in (np.flatnonzero(is_used), np.flatnonzero(~is_used)) if len(part)]
    return np.sort(np.concatenate([p[thin(series.value[p], POINT_BUDGET)] for p in parts]))


def _columns(series: Series, kept: Any, arrays: ArrayFiles) -> dict[str, Place]:
    columns: dict[str, Any] = {
        "value": series.value,
        "step": series.step,
        "epoch": series.epoch,
        "time": series.time,
    }
    if series.attempt.any() or series.superseded.any():
        columns["state"] = series.attempt * 2 + series.superseded
    present = {key: column for key, column in columns.items() if column is not None}
    if kept is not None:
        present = {key: column[kept] for key, column in present.items()} | {"position": kept}
    return {key: arrays.add(column) for key, column in present.items()}
