"""Whether one result is better than another. `theme/scripts/data/maths.js` must agree."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sitegen.analysis.benchmark_findings import NORMAL_95
from sitegen.analysis.formatting import interval, signed, step_phrase
from sitegen.analysis.results import shared_step
from sitegen.comparison.results import Entry, Verdict
from sitegen.comparison.spread import spread, welch
from sitegen.model import Goal, Unit

_SAME_LENGTH = 0.9  # episodes end where they will, so runs seldom stop at one step
_ROUNDING = 1e-14


@dataclass(slots=True)
class Side:
    """One side of a comparison."""

    values: Sequence[float]  # one for each counted seed
    goal: Goal | None
    lost: int = 0  # seeds that gave no value
    task: str | None = None
    quantity: str | None = None
    error: float | None = None  # an evaluation's standard error, for a lone run


def alike_in_length(one: int | None, other: int | None) -> bool:
    """Says whether results that end at these steps can be compared as they are."""
    return one is None or other is None or min(one, other) >= _SAME_LENGTH * max(one, other)


def judge(one: Side, base: Side) -> Verdict:
    """Says how one side stands to the base. Both must have been taken at comparable steps."""
    if one.task != base.task:
        return Verdict(reason="different tasks")
    if one.quantity != base.quantity:
        return Verdict(reason="different quantities")
    ours, theirs = spread(one.values), spread(base.values)
    if not (ours and theirs and math.isfinite(ours.mean - theirs.mean)):
        return Verdict(reason="no result")
    same = math.isclose(ours.mean, theirs.mean, rel_tol=_ROUNDING)
    change = 0.0 if same else ours.mean - theirs.mean
    half = welch(ours, theirs)
    if one.error is not None and base.error is not None:
        half = NORMAL_95 * math.hypot(one.error, base.error)
    found = Verdict(None, change, half)
    ahead = (change > 0) == (one.goal == "max")
    if same and not half:
        found.word = "same"
    elif half is not None and half >= abs(change):
        found.word = "within noise"
    elif one.goal is None or one.goal != base.goal:
        found.reason = "direction unknown"
    elif (one if ahead else base).lost:
        found.reason = "seeds were lost"
    elif half is None and ours.n + theirs.n > 2:
        found.reason = "one run against a group"
    else:
        found.word = "better" if ahead else "worse"
    return found


def verdict(one: Entry, base: Entry) -> Verdict:
    """Says how an entry stands to the base, at their shared step if they differ in length."""
    whole = judge(_side(one), _side(base))
    if whole.difference is None:
        return whole
    if one.rule != base.rule:
        return Verdict(reason="different score rules")
    if one.step is None or base.step is None:
        return whole
    if len({one.unit, base.unit} - {"step"}) > 1:
        return Verdict(None, whole.difference, whole.interval, reason="different kinds of step")
    if alike_in_length(one.step, base.step):
        return whole
    cards = [*one.counted, *base.counted]
    if any(card.headline and card.headline.benchmark for card in cards):
        # A later stage counts its steps anew, so in a chain they say nothing of length.
        is_chain = any(card.parent for card in cards)
        return whole if is_chain else replace(whole, word=None, reason="different lengths")
    step = shared_step(cards)
    if step == 0 and "epoch" not in (one.unit, base.unit):  # nothing had been trained by then
        step = None
    ours, theirs = (None if step is None else _side_at(entry, step) for entry in (one, base))
    if not (ours and theirs):
        return Verdict(reason="no shared step")
    return replace(judge(ours, theirs), step=step)


def describe(found: Verdict, unit: Unit = "step") -> str:
    """Returns a verdict as text, such as "+0.027 [0.003, 0.051] (better)"."""
    if found.word == "same":
        change = "none"
    elif found.difference is None:
        return f"not compared: {found.reason}"
    else:
        change = signed(found.difference)
        if found.interval:
            ends = found.difference - found.interval, found.difference + found.interval
            change += f" {interval(*ends)}"
        change += f" ({found.word or f'no verdict: {found.reason}'})"
    return change if found.step is None else f"{change} at {step_phrase(found.step, unit)}"


def _side(entry: Entry, values: Sequence[float] | None = None) -> Side:
    values = values or list(entry.scores.values())
    lone = None if entry.is_group else entry.cards[0].headline
    error = lone.error if lone else None
    return Side(values, entry.goal, entry.lost, entry.task, entry.quantity, error)


def _side_at(entry: Entry, step: int) -> Side | None:
    values = [value for card in entry.counted if (value := card.score_at(step)) is not None]
    return _side(entry, values) if len(values) == len(entry.counted) else None
