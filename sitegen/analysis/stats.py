"""The figures of the metric table, from every counted point."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from sitegen.analysis.curves import Curve
from sitegen.analysis.results import Point
from sitegen.analysis.thin import sparkline
from sitegen.model import Goal


@dataclass(slots=True)
class Stats:
    """One row of the metric table."""

    first: Point
    last: Point
    min: Point | None  # None when no value is finite
    max: Point | None
    best: Point | None  # None also when the better direction is unknown
    goal: Goal | None
    count: int
    non_finite: int
    spark: list[float]
    in_main_attempt: bool  # False: only another attempt logged this metric
    attempt: int  # the one that these figures come from


def metric_stats(curves: Iterable[Curve]) -> dict[str, Stats]:
    """Returns the figures of each curve, by its name."""
    return {curve.name: _stats(curve) for curve in curves}


def _stats(curve: Curve) -> Stats:
    if curve.finite:
        finite = curve.value
        extremes = [finite.argmin(), finite.argmax()]
    else:
        rows = np.isfinite(curve.value).nonzero()[0]
        finite = curve.value[rows]
        extremes = [rows[finite.argmin()], rows[finite.argmax()]] if len(rows) else []
    low, high = map(curve.point, map(int, extremes)) if extremes else (None, None)
    best = curve.best_index()
    return Stats(
        first=curve.point(0),
        last=curve.point(-1),
        min=low,
        max=high,
        best=None if best is None else curve.point(best),
        goal=curve.goal,
        count=len(curve.value),
        non_finite=len(curve.value) - len(finite),
        spark=sparkline(finite),
        in_main_attempt=curve.in_main_attempt,
        attempt=curve.attempt,
    )
