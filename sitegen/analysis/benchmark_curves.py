"""Benchmarks as curves, so that they can be plotted, be a headline and be compared."""

from dataclasses import replace

import numpy as np

from sitegen.analysis.benchmarks import Benchmarks, Column
from sitegen.analysis.curves import Curve
from sitegen.analysis.names import meaning
from sitegen.model import Run, Series


def benchmark_curves(benchmarks: Benchmarks, attempt: int) -> dict[str, Curve]:
    """Returns a curve for each column. One with no step anywhere is a final result."""
    return {column.name: _curve(column, attempt) for column in benchmarks.columns}


def _curve(column: Column, attempt: int) -> Curve:
    stepped = [place for place in column.values if place.step is not None]
    value = np.array([column.values[place].score for place in stepped or [column.last()]])
    # A task's name says nothing of its measure: `hendrycksTest-world_history` is no test of time.
    read = replace(meaning(column.benchmark.metric), kind="score", bare=column.name)
    return Curve(
        name=column.name,
        meaning=read,
        value=value,
        step=np.array([place.step for place in stepped], np.float64) if stepped else None,
        unit=column.last().unit,
        split="test",
        goal=column.goal,
        trusted=value,
        finite=bool(np.isfinite(value).all()),
        attempt=attempt,
        declared=True,
        logged=bool(stepped),
        benchmark=column.quantity,
    )


def with_series(run: Run, curves: dict[str, Curve]) -> Run:
    """Returns the run with a series for each of these curves that has steps."""
    series = dict(run.series)
    for name, curve in curves.items():
        if curve.logged:
            count = len(curve.value)
            rows = np.full(count, curve.attempt, np.int32), np.zeros(count, np.bool_)
            series[name] = Series(curve.value, curve.step, None, None, *rows, curve.unit, "test")
    return replace(run, series=series) if curves else run
