"""A run's curves for the browser: an overview of each, and every point of the thinned ones."""

from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sitegen.analysis.analyse import Analysis
from sitegen.analysis.curves import points_of
from sitegen.analysis.formatting import number
from sitegen.analysis.layout import Plot
from sitegen.analysis.results import Card
from sitegen.analysis.thin import Indices, thin
from sitegen.model import Series
from sitegen.report.media import media_albums
from sitegen.report.rounding import needs_rounding, rounded_times, rounded_values
from sitegen.report.scripts import ArrayFiles, Place, data_script
from sitegen.report.templating import anchor

# About two points a pixel of the widest plot: its buckets' extremes draw the same picture.
POINT_BUDGET = 2000
# Past a run's first plots, which are the likeliest to be wide, a small plot's worth is enough.
_FULL_BUDGETS = 8
_SMALL_BUDGET = 600

Columns = dict[str, NDArray[Any]]


@dataclass(slots=True)
class Mark:
    """A point that a plot singles out: the best one, or one that a finding names."""

    kind: str
    metric: str
    step: int
    text: str
    value: float | None = None  # tells apart several points at the step


def curve_files(analysis: Analysis, plots: list[Plot]) -> dict[str, bytes]:
    """Makes the data scripts of a run's plots, by file name.

    The first holds the index and the first plots. No id has a `~`, so no run can clash with one.
    """
    run, card = analysis.run, analysis.card
    marks = _marks(card)
    in_page_order = dict.fromkeys([*(name for plot in plots for name in plot.metrics), *run.series])
    arrays = ArrayFiles()
    described: dict[str, dict[str, Any]] = {}
    thinned: dict[str, Columns] = {}
    for name in in_page_order:
        series = run.series[name]
        columns = _columns(series, analysis.stats[name].attempt)
        if len(series.value) > POINT_BUDGET:
            thinned[name] = columns
            budget = POINT_BUDGET if len(thinned) <= _FULL_BUDGETS else _SMALL_BUDGET
            steps = [mark.step for mark in marks if mark.metric == name]
            kept = _overview_rows(columns, budget - len(steps), steps)
            columns = {key: column[kept] for key, column in columns.items()} | {"position": kept}
        described[name] = _describe(name, analysis)
        described[name]["overview"] = _stored(columns, arrays)
    if thinned:
        arrays.start_file()
        _add_every_point(thinned, described, arrays, analysis)
    times = {id(series.time): series.time for series in run.series.values()}
    index = {
        "series": list(described.values()),
        "hasMedia": bool(media_albums(analysis)),
        "plots": {
            str(anchor("plot", plot.metrics[0])): {
                "metrics": plot.metrics,
                "names": [*plot.metrics, *other_names(plot, analysis)],
            }
            for plot in plots
        },
        "seconds": max(
            (np.fmax.reduce(t, initial=0) for t in times.values() if t is not None), default=0
        ),
        "restarts": analysis.restarts,
        "marks": marks,
        "checkpoints": [
            {"name": saved.name, "step": saved.step, "unit": saved.unit}
            for saved in (row.checkpoint for row in analysis.checkpoints.rows if row.current)
            if saved.step is not None
        ],
    }
    return {
        f"curves~{number}.js": data_script({"arrays": packed} | ({} if number else index))
        for number, packed in enumerate(arrays.files)
    }


def other_names(plot: Plot, analysis: Analysis) -> list[str]:
    """Lists the further names under which a plot's points were logged."""
    return [other for name in plot.metrics for other in analysis.layout.same_as.get(name, ())]


def _marks(card: Card) -> list[Mark]:
    marks = [
        Mark("finding", finding.metric, finding.step, finding.kind.replace("_", " "))
        for finding in card.findings
        if finding.metric and finding.step is not None and finding.kind != "restarted"
    ]
    if (headline := card.headline) and (best := headline.best) and best.step is not None:
        text = f"best, {number(best.value)}"
        marks.insert(0, Mark("best", headline.metric, best.step, text, best.value))
    return marks


def _describe(name: str, analysis: Analysis) -> dict[str, Any]:
    series, stats = analysis.run.series[name], analysis.stats[name]
    column = analysis.benchmarks.named(name) if analysis.every_curve[name].benchmark else None
    values = column.values.items() if column else ()
    errors = {str(at.step): one.error for at, one in values if one.error is not None}
    return ({"errors": errors} if errors else {}) | {
        "name": name,
        "unit": series.unit if series.step is not None else None,
        "quantity": analysis.every_curve[name].quantity,
        "end": stats.last.step,
        "goal": stats.goal,
        "last": stats.last.value,
        "best": stats.best.value if stats.best else None,
        "varies": stats.min is not None and stats.max is not None and stats.min != stats.max,
        "count": len(series.value),
        "otherAttempt": None if stats.in_main_attempt else stats.attempt + 1,
    }


def _columns(series: Series, attempt: int) -> Columns:
    """A series' arrays. One that was restarted also says which points count in this attempt."""
    clocks = {"step": series.step, "epoch": series.epoch, "time": series.time}
    columns: Columns = {"value": series.value}
    columns |= {key: column for key, column in clocks.items() if column is not None}
    if series.attempt.any() or series.superseded.any():
        counted = np.zeros(len(series.value), bool)
        counted[points_of(series, attempt)] = True
        columns |= {"attempt": series.attempt, "superseded": series.superseded, "counted": counted}
    return columns


def _overview_rows(columns: Columns, budget: int, marked_steps: list[int]) -> Indices:
    """The points to draw at first. Those that do not count get a budget of their own."""
    value, counted = columns["value"], columns.get("counted")
    marked = []
    if marked_steps and "step" in columns:
        marked = [np.flatnonzero(np.isin(columns["step"], marked_steps))[:POINT_BUDGET]]
    if counted is None:
        return np.unique(np.concatenate([thin(value, budget), *marked]))
    parts = np.flatnonzero(counted), np.flatnonzero(~counted)
    return np.unique(np.concatenate([*(p[thin(value[p], budget)] for p in parts), *marked]))


def _add_every_point(
    thinned: dict[str, Columns],
    described: dict[str, dict[str, Any]],
    arrays: ArrayFiles,
    analysis: Analysis,
) -> None:
    """Stores the thinned series whole. A rounded one says where metrics.parquet has it exactly."""
    rounding = needs_rounding(list(thinned.values()))
    recorded = analysis.recorded.series.values()
    first_rows = accumulate((len(series.value) for series in recorded), initial=0)
    first_row_of = dict(zip(map(_identity, recorded), first_rows, strict=False))
    for name, columns in thinned.items():
        # A series that was cut at `until` is not the one in the record, and stays exact.
        first_row = first_row_of.get(_identity(analysis.run.series[name]))
        if rounding and first_row is not None:
            described[name]["firstExactRow"] = first_row
            columns = columns | {"value": rounded_values(columns["value"])}
            if "time" in columns:
                columns["time"] = rounded_times(columns["time"])
        described[name]["full"] = _stored(columns, arrays)


def _identity(series: Series) -> tuple[int, int]:
    """The arrays that may be rounded, which stay the same objects when a series is renamed."""
    return id(series.value), id(series.time)


def _stored(columns: Columns, arrays: ArrayFiles) -> dict[str, Place]:
    return {key: arrays.add(column) for key, column in columns.items()}
