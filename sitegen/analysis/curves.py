"""Which points count: those of the main attempt that no resume has superseded."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np

from sitegen.analysis.formatting import step_phrase
from sitegen.analysis.names import Meaning, goal_of, is_gradient_norm, meaning, split_of
from sitegen.analysis.results import Point
from sitegen.analysis.thin import Indices
from sitegen.assembly.main_attempt import main_attempt
from sitegen.model import Floats, Goal, Run, Series, Split, Unit


@dataclass(slots=True, eq=False)
class Curve:
    """The counted points of one metric, and what is known about it."""

    name: str
    meaning: Meaning
    value: Floats
    step: Floats | None
    unit: Unit
    split: Split | None
    goal: Goal | None
    trusted: Floats  # `value`, with NaN for the zeros that stand for a NaN loss
    in_main_attempt: bool = True
    tracked: bool = False
    final: bool = False  # one value from the summary, with no curve behind it
    quantity: str = ""  # as `Headline.quantity`

    def step_at(self, index: int) -> int | None:
        return None if self.step is None else int(self.step[index])

    def point(self, index: int) -> Point:
        return Point(self.step_at(index), float(self.value[index]))

    def where(self, index: int) -> str:
        """A point's place, for a sentence."""
        if self.step is None:
            return f"point {index % len(self.value) + 1:,}"
        return step_phrase(self.step[index], self.unit)

    def best_index(self) -> int | None:
        """The earliest best among the finite, trusted values."""
        if self.goal is None:
            return None
        cost = self.trusted if self.goal == "min" else -self.trusted
        index = int(np.where(np.isfinite(cost), cost, np.inf).argmin())
        return index if np.isfinite(cost[index]) else None


@dataclass(slots=True)
class Restart:
    step: int | None  # the first step logged after it
    unit: Unit
    kind: Literal["resume", "fresh start"]
    attempt: int  # the attempt that went on from here
    reached: int | None  # how far the run had got before


def curves(run: Run) -> dict[str, Curve]:
    """Every series' counted points, in the run's order."""
    attempt = main_attempt(run)
    found = {}
    for name, series in run.series.items():
        rows = points_of(series, attempt)
        value = series.value[rows]
        found[name] = Curve(
            name,
            meaning(name),
            value,
            None if series.step is None else series.step[rows],
            series.unit,
            split_of(name, series),
            goal_of(name, series),
            value,
            int(series.attempt[rows][0]) == attempt,
            series.tracked,
        )
    if any(is_return(curve) for curve in found.values()):
        # A policy's loss is measured on data that moves with the policy, so lower is not better.
        for name, curve in found.items():
            if curve.meaning.kind == "loss":
                curve.goal = run.series[name].goal
    objective = run.trainer.partition("TRL ")[2].replace("SFT", "")
    for curve in found.values():
        parts = [curve.split or "train", *sorted(curve.meaning.words)]
        curve.quantity = " ".join(parts + [objective] * (curve.meaning.kind == "loss")).strip()
    _distrust_hidden_nans(list(found.values()))
    return found


def is_return(curve: Curve) -> bool:
    """Whether this is a reward that the run tries to raise, as in RL."""
    return curve.meaning.kind == "reward" and curve.meaning.goal == "max"


def is_result(curve: Curve) -> bool:
    """Whether people look at this to judge a run. The many losses of classic RL are internals."""
    plain_loss = curve.meaning.words == {"loss"} and curve.unit != "environment step"
    return curve.goal is not None or plain_loss


def _distrust_hidden_nans(found: list[Curve]) -> None:
    """Trainers that filter NaN out of the loss log exactly 0.0 in its place.

    The NaN still shows in the gradient norm, or in an evaluation loss.
    """
    losses = [curve for curve in found if curve.meaning.kind == "loss"]
    zeroed = [curve for curve in losses if np.count_nonzero(curve.value) < len(curve.value)]
    if not zeroed:
        return
    witnesses = [curve for curve in found if is_gradient_norm(curve.meaning.words)]
    witnesses += [curve for curve in losses if curve.split == "val"]
    witness = next((curve for curve in witnesses if not np.isfinite(curve.value).all()), None)
    if witness is None or witness.step is None:
        return
    for curve in zeroed:
        if curve.step is not None and curve.unit == witness.unit:
            beside = np.searchsorted(witness.step, curve.step).clip(max=len(witness.step) - 1)
            hidden = (curve.value == 0) & ~np.isfinite(witness.value[beside])
            if hidden.any():
                curve.trusted = np.where(hidden, np.nan, curve.value)


def points_of(series: Series, attempt: int) -> slice | Indices:
    """The points that count, at least one. If the attempt has none, the series' latest does."""
    if not np.count_nonzero(series.attempt) and not np.count_nonzero(series.superseded):
        return slice(None)
    own = series.attempt == attempt
    if not own.any():
        own = series.attempt == series.attempt.max()
    kept = own & ~series.superseded
    return np.flatnonzero(kept if kept.any() else own)


def attempt_note(run: Run) -> str:
    """Says which attempt the figures come from. Empty for a run with one attempt."""
    count = 1 + max((int(series.attempt.max()) for series in run.series.values()), default=0)
    if count == 1:
        return ""
    used = main_attempt(run) + 1
    note = f"The files hold {count:,} attempts. The figures come from "
    if not run.attempts_ordered:
        return note + "the one that got furthest; the files do not say which came last."
    if used == count:
        return note + "the latest."
    return note + f"attempt {used:,}, because what followed got less than a tenth as far."


def main_unit(run: Run) -> Unit:
    """The unit of most of the run's steps."""
    points: Counter[Unit] = Counter()
    for series in run.series.values():
        if series.step is not None:
            points[series.unit] += len(series.step)
    points.update(checkpoint.unit for checkpoint in run.checkpoints if checkpoint.step is not None)
    return max(points, key=points.__getitem__, default=run.end.unit)


def restarts(run: Run) -> list[Restart]:
    """Each resume from an earlier step and each fresh start, by attempt and step."""
    marked = [
        series
        for series in run.series.values()
        if np.count_nonzero(series.attempt) or np.count_nonzero(series.superseded)
    ]
    if not marked:
        return []
    found = []
    # Every series sees a restart at its own next point. The densest one places it best.
    densest: dict[int, tuple[int, Series]] = {}
    for series in marked:
        for attempt, count in enumerate(np.bincount(series.attempt).tolist()):
            if count > densest.get(attempt, (0,))[0]:
                densest[attempt] = count, series
    for attempt, (_, series) in sorted(densest.items()):
        own = series.attempt == attempt
        step = None if series.step is None else series.step[own]
        if attempt:
            before = series.attempt == attempt - 1
            reached = None
            if series.step is not None and before.any():
                reached = int(series.step[before].max())
            first = None if step is None else int(step[0])
            found.append(Restart(first, series.unit, "fresh start", attempt, reached))
        if step is not None:
            resumed = series.superseded[own][:-1] & (step[1:] <= step[:-1])
            resumed &= (step[1:] < step[:-1]) | ~series.superseded[own][1:]
            found += [
                Restart(int(step[index + 1]), series.unit, "resume", attempt, int(step[index]))
                for index in np.flatnonzero(resumed)
            ]
    return found
