"""The score: the one number that ranks a run."""

from fractions import Fraction
from math import isfinite

import numpy as np

from sitegen.analysis.curves import Curve
from sitegen.analysis.results import ROUND_DIGITS, Score, ScoreHistory
from sitegen.analysis.thin import Indices
from sitegen.model import Floats

FINAL_STRETCH = "last:10%"
# A longer curve's history holds only round steps, so that its card stays small.
_FULL_HISTORY = 2000


def score(curve: Curve, rule: str | None = None, until: float | None = None) -> Score:
    """Scores the curve, or its points up to the step `until`, by the rule or by its default.

    The value is None where no finite point counts.
    """
    rule = _rule_for(curve, rule)
    place = _places(curve)
    end = len(place) if until is None else int(place.searchsorted(until, "right"))
    if not end or curve.void or (until is not None and curve.step is None):
        return Score(rule, None)
    counted = curve.trusted[_starts(place, np.array([end]), rule)[0] : end]
    counted = counted[np.isfinite(counted)]
    if not len(counted):
        return Score(rule, None)
    low, high = float(counted.min()), float(counted.max())
    if rule == "best":
        return Score(rule, low if curve.goal == "min" else high)
    # The mean of equal values is exactly that value.
    mean = min(max(float(counted.mean()), low), high)
    return Score(rule, mean if isfinite(mean) else None)


def score_history(curve: Curve, rule: str, valid_before: float) -> ScoreHistory:
    """Returns the score as it stood at each step. From `valid_before` on there is none."""
    if curve.step is None or curve.void:
        return ScoreHistory()
    place = _places(curve)
    sampled = len(place) > _FULL_HISTORY
    ends = np.unique(place.searchsorted(_round_steps(place[-1]) if sampled else place, "right"))
    ends = ends[ends > 0]
    finite = np.isfinite(curve.trusted)
    if rule == "best":
        extreme = np.fmin if curve.goal == "min" else np.fmax
        values = extreme.accumulate(np.where(finite, curve.trusted, np.nan))[ends - 1]
    else:
        values = _means(
            np.where(finite, curve.trusted, 0), finite, _starts(place, ends, rule), ends
        )
    steps = place[ends - 1]
    values[steps >= valid_before] = np.nan
    return ScoreHistory(steps.tobytes(), values.tobytes(), sampled)


def rule_phrase(rule: str) -> str:
    """Says a rule in words, such as "mean of the last 10% of steps"."""
    amount = rule.partition(":")[2]
    if amount.endswith("%"):
        return f"mean of the last {amount} of steps"
    if amount and amount != "1":
        return f"mean of the last {int(amount):,} points"
    return {"best": "best value", "mean": "mean of all points"}.get(rule, "last value")


def _rule_for(curve: Curve, asked: str | None) -> str:
    """Returns the rule that scores this curve.

    A final result is its own score, and a metric with no direction has no best.
    """
    if curve.final or (curve.goal is None and asked in (None, "best")):
        return "last"
    if asked:
        return asked
    kind = curve.meaning.kind
    if kind in ("rating", "reward"):
        return "last" if kind == "rating" else FINAL_STRETCH
    # Validation picks the checkpoint, so its best counts. The test set must pick nothing.
    split = curve.split or ("val" if curve.tracked else "train")
    return {"val": "best", "test": "last", "train": FINAL_STRETCH}[split]


def _places(curve: Curve) -> Floats:
    """Returns how far the run had got at each point. Without steps, points are counted."""
    if curve.step is None:
        return np.arange(len(curve.value), dtype=np.float64)
    goes_back = (curve.step[1:] < curve.step[:-1]).any()
    return np.maximum.accumulate(curve.step) if goes_back else curve.step


def _starts(place: Floats, ends: Indices, rule: str) -> Indices:
    """Returns the first point that the rule counts, for a curve that stops before each end."""
    if rule in ("best", "mean"):
        return np.zeros_like(ends)
    amount = rule.partition(":")[2] or "1"
    if not amount.endswith("%"):
        return np.maximum(ends - min(int(amount), len(place)), 0)
    # As a fraction, so that a point exactly on the edge is not lost to rounding.
    share, last = Fraction(amount[:-1]), place[ends - 1]
    reach = (last - place[0]) * float(share.numerator) / (100.0 * share.denominator)
    starts: Indices = place.searchsorted(last - reach)
    return starts


def _round_steps(last: float) -> Floats:
    """Returns the steps up to `last` that have few significant digits, and `last` itself."""
    leading = np.arange(10**ROUND_DIGITS, dtype=np.float64)
    powers = 10.0 ** np.arange(max(1, len(str(int(last))) - ROUND_DIGITS + 1))
    return np.append(np.outer(powers, leading), last)


def _means(values: Floats, counted: np.ndarray, starts: Indices, ends: Indices) -> Floats:
    """Returns the mean of each stretch.

    A running total would be quicker, but one early spike would cost all later means their digits.
    """
    edges = np.union1d(starts, ends)
    blocks = np.append(np.add.reduceat(values[: edges[-1]], edges[:-1]), 0)
    pairs = edges.searchsorted(np.column_stack([starts, ends]).ravel())
    counts = np.append(0, counted.cumsum())
    means: Floats = np.add.reduceat(blocks, pairs)[::2] / (counts[ends] - counts[starts])
    return means
