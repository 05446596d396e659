"""The score: the one number that ranks a run."""

from fractions import Fraction
from math import ceil

import numpy as np

from sitegen.analysis.curves import Curve
from sitegen.analysis.results import Score
from sitegen.model import Floats

FINAL_STRETCH = "last:10%"


def default_rule(curve: Curve) -> str:
    """Returns the rule that suits the metric, for a user who chose none."""
    kind = curve.meaning.kind
    if curve.goal is None or curve.final or kind == "rating":
        return "last"
    if kind == "reward":
        return FINAL_STRETCH
    # Validation picks the checkpoint, so its best counts. The test set must pick nothing.
    return {"val": "best", "test": "last"}.get(curve.split or "train", FINAL_STRETCH)


def score(curve: Curve, rule: str | None = None, until: float | None = None) -> Score:
    """Scores the curve, or its points up to the step `until`, by the rule or by its default.

    The value is None where no finite point counts. Without a direction, `best` becomes `last`.
    """
    rule = rule or default_rule(curve)
    if rule == "best" and curve.goal is None:
        rule = "last"
    value, step = curve.trusted, curve.step
    if until is not None:
        if step is None:
            return Score(rule, None)
        value, step = value[step <= until], step[step <= until]
    counted = _counted(value, step, rule) if len(value) else value
    counted = counted[np.isfinite(counted)]
    if not len(counted):
        return Score(rule, None)
    if rule == "best":
        return Score(rule, float(counted.min() if curve.goal == "min" else counted.max()))
    return Score(rule, _mean(counted))


def _counted(value: Floats, step: Floats | None, rule: str) -> Floats:
    """Returns the points that the rule looks at."""
    if rule in ("best", "mean"):
        return value
    amount = rule.partition(":")[2] or "1"
    if not amount.endswith("%"):
        return value[-int(amount) :]
    place = np.arange(len(value)) if step is None else step
    first, last = int(place.min()), int(place.max())
    # In fractions, so that a point exactly on the edge is never lost to rounding.
    edge = ceil(last - Fraction(amount[:-1]) / 100 * (last - first))
    return value[place >= edge]


def _mean(finite: Floats) -> float:
    """Returns the mean, which for equal values is exactly that value, and never overflows."""
    low, high = finite.min(), finite.max()
    with np.errstate(over="ignore", invalid="ignore"):
        mean = finite.mean()
    return float(np.clip(mean if np.isfinite(mean) else (finite / len(finite)).sum(), low, high))
