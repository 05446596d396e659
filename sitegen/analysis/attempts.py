"""The headline's figures in each attempt, since the attempts in one log may be different models."""

from dataclasses import dataclass, replace

import numpy as np

from sitegen.analysis.curves import Curve, points_of
from sitegen.analysis.results import Point
from sitegen.analysis.view import View


@dataclass(frozen=True, slots=True)
class AttemptResult:
    """How far one attempt got, and how well it did."""

    attempt: int
    best: Point | None
    last: Point


def attempt_results(view: View, lead: Curve | None) -> list[AttemptResult]:
    """Returns a row for each attempt that logged the headline, or none if only one did."""
    series = view.run.series.get(lead.name) if lead else None
    if lead is None or series is None or series.attempt.min() == series.attempt.max():
        return []
    results = []
    for attempt in np.unique(series.attempt).tolist():
        curve = lead
        if attempt != lead.attempt:
            rows = points_of(series, attempt)
            value, step = series.value[rows], None if series.step is None else series.step[rows]
            curve = replace(lead, value=value, trusted=value, step=step, finite=False)
        best = curve.best_index()
        results.append(
            AttemptResult(attempt, None if best is None else curve.point(best), curve.point(-1))
        )
    return results
