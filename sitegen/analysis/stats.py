"""The figures of the metric table, from every counted point."""

from dataclasses import dataclass

import numpy as np

from sitegen.analysis.curves import Curve, curves
from sitegen.analysis.results import Point
from sitegen.analysis.thin import sparkline
from sitegen.model import Goal, Run


@dataclass(slots=True)
class Stats:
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


def metric_stats(run: Run) -> dict[str, Stats]:
    return {name: _stats(curve) for name, curve in curves(run).items()}


def _stats(curve: Curve) -> Stats:
    rows = np.isfinite(curve.value).nonzero()[0]
    finite = curve.value[rows]
    best = curve.best_index()
    return Stats(
        first=curve.point(0),
        last=curve.point(-1),
        min=curve.point(rows[finite.argmin()]) if len(rows) else None,
        max=curve.point(rows[finite.argmax()]) if len(rows) else None,
        best=None if best is None else curve.point(best),
        goal=curve.goal,
        count=len(curve.value),
        non_finite=len(curve.value) - len(rows),
        spark=sparkline(finite),
        in_main_attempt=curve.in_main_attempt,
    )
