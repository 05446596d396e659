"""A run as it stood at an earlier step."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sitegen.analysis.formatting import step_phrase
from sitegen.model import Checkpoint, End, Floats, Run, Series, Unit

_COLUMNS = ("value", "step", "epoch", "time", "attempt", "superseded")


def cut(run: Run, until: int, unit: Unit, attempt: int) -> Run:
    """Returns the run without all that came after step `until`, which counts in `unit`.

    A series that counts in another unit is cut at the same epoch or time, and is left out if it
    has neither. `attempt` is the main one.
    """
    kept = {
        name: place <= until
        for name, series in run.series.items()
        if series.unit == unit and (place := _axis(series)) is not None
    }
    saved_later = any(one.unit == unit and (one.step or 0) > until for one in run.checkpoints)
    if all(rows.all() for rows in kept.values()) and not saved_later:
        return run
    reached = {column: _reached(run, kept, attempt, column) for column in ("epoch", "time")}
    series = {}
    for name, whole in run.series.items():
        rows = kept[name] if name in kept else _alongside(whole, reached)
        if rows is not None and rows.any():
            series[name] = _select(whole, rows)
    return replace(
        run,
        series=series,
        summary={},
        checkpoints=[
            replace(one, best=False, final=False)
            for one in run.checkpoints
            if _saved_by(one, until, unit)
        ],
        duration=_duration(series, attempt),
        plan=None,
        end=End(
            "incomplete" if run.end.status == "failed" else run.end.status,
            f"All after {step_phrase(until, unit)} is left out. {run.end.evidence}".strip(),
            unit=unit,
        ),
    )


def _axis(series: Series) -> Floats | None:
    """Returns the series' steps, or its epochs where the steps restart in each epoch."""
    return series.epoch if series.step is None and series.unit == "epoch" else series.step


def _reached(
    run: Run, kept: dict[str, NDArray[np.bool_]], attempt: int, column: str
) -> float | None:
    """Returns the epoch or the time of the last point that is kept."""
    ends = []
    for name, rows in kept.items():
        series = run.series[name]
        if (values := getattr(series, column)) is not None:
            counted = rows & (series.attempt == attempt) & ~series.superseded
            ends.append(np.fmax.reduce(values[counted], initial=-np.inf))
    return max(ends, default=None)


def _alongside(series: Series, reached: dict[str, float | None]) -> NDArray[np.bool_] | None:
    epoch = series.step if series.epoch is None and series.unit == "epoch" else series.epoch
    for values, end in ((series.time, reached["time"]), (epoch, reached["epoch"])):
        if values is not None and end is not None:
            return values <= end
    return None


def _select(series: Series, rows: NDArray[np.bool_]) -> Series:
    columns = {name: getattr(series, name) for name in _COLUMNS}
    return replace(series, **{name: c[rows] for name, c in columns.items() if c is not None})


def _saved_by(saved: Checkpoint, until: int, unit: Unit) -> bool:
    return saved.step is not None and saved.unit == unit and saved.step <= until


def _duration(every: dict[str, Series], attempt: int) -> float | None:
    """Returns the time that the kept points span, where the files give times."""
    times = [one.time[one.attempt == attempt] for one in every.values() if one.time is not None]
    known = np.concatenate(times) if times else np.empty(0)
    known = known[np.isfinite(known)]
    return float(known.max() - (known.min() if attempt else 0)) or None if len(known) else None
