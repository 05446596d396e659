"""What analysis concludes: small, picklable and free of curves."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from sitegen.model import Goal, Status, Unit

ROUND_DIGITS = 3  # a round step has at most this many significant digits


@dataclass(slots=True)
class Point:
    """One value of a curve."""

    step: int | None  # None where the series has no steps
    value: float


@dataclass(slots=True)
class Score:
    """The one number that ranks a run, and the rule that gave it."""

    rule: str  # best, last, mean, last:N or last:P%
    value: float | None  # None for a run that diverged, or has no finite value to count


@dataclass(slots=True)
class ScoreHistory:
    """The score after each step, as packed float64. It is NaN where there was none."""

    steps: bytes = b""
    values: bytes = b""
    sampled: bool = False  # the curve is long, so only round steps are held


@dataclass(slots=True)
class Headline:
    """The metric that a run is judged by."""

    metric: str
    goal: Goal | None
    unit: Unit
    best: Point | None  # None without a goal, or without a value that can be trusted
    last: Point
    score: Score
    quantity: str  # equal where values can be compared, however the trainers spell the metric
    diverged: bool = False  # the run diverged, so it has no score
    diverged_metric: str | None = None  # the one that did; the headline's values may be sound
    benchmark: str = ""  # the task, where the metric is a score from evaluations
    error: float | None = None  # the evaluation's standard error, if the score is one checkpoint's


@dataclass(slots=True)
class BenchmarkScore:
    """A run's score on one task of its evaluations."""

    task: str
    way: list[str]  # the metric, and words for all else that would make scores of the task differ
    headline: Headline


@dataclass(slots=True)
class Finding:
    """Something that a reader should know about a run."""

    kind: str
    level: Literal["note", "warning"]
    metric: str | None
    step: int | None
    text: str


@dataclass(slots=True)
class Progress:
    """How far a run got."""

    step: int
    unit: Unit
    planned: int | None = None  # in the same unit
    epochs: float | None = None  # epochs completed, where the unit is something else


@dataclass(slots=True)
class Card:
    """A run at a glance: all that tables of runs need."""

    id: str
    path: str  # as `Run.path`
    name: str
    formats: list[str]
    trainer: str
    status: Status
    headline: Headline | None
    findings: list[Finding]
    progress: Progress | None
    started: str | None
    duration: float | None
    config: dict[str, Any]
    seed: str | None
    tags: list[str]
    group: str | None  # the seed group that the user chose; empty to keep the run out of any
    spark: list[float]  # the headline's shape: a few dozen finite values, evenly spread
    seed_stated: bool = False  # the files give the seed; otherwise only the id suggests it
    last: dict[str, float] = field(default_factory=dict)  # of every metric, with a curve or not
    units: dict[str, Unit] = field(default_factory=dict)  # of the steps of each curve
    model: str = ""
    notes: str = ""
    aliases: list[str] = field(default_factory=list)
    folder_titles: list[str] = field(default_factory=list)  # as in `Labels`
    # The user's choice: the name of a setting, whose value is then meant, or else the label.
    task: str | None = None
    method: str | None = None
    learning_rate: float | None = None  # the highest that was logged
    benchmarks: list[BenchmarkScore] = field(default_factory=list)
    parent: str | None = None  # the id of the run that it started from
    score_history: ScoreHistory = field(default_factory=ScoreHistory, repr=False)

    def score_at(self, step: int) -> float | None:
        """Returns the score as it stood at a step that `shared_step` gave.

        It is None if the run had no point by then, or had already diverged.
        """
        if (
            self.headline
            and self.headline.last.step is not None
            and step >= self.headline.last.step
        ):
            return self.headline.score.value
        count = np.frombuffer(self.score_history.steps).searchsorted(step, "right")
        value = np.frombuffer(self.score_history.values)[count - 1] if count else np.nan
        return float(value) if np.isfinite(value) else None


def shared_step(cards: Iterable[Card]) -> int | None:
    """Returns the latest step at which all these runs can be scored, in their headlines' unit.

    That is where the shortest ends, or the round step before it if a longer run has many points.
    It is None if a run has no steps, or if the runs count in different units.
    """
    cards = list(cards)
    headlines = [card.headline for card in cards if card.headline]
    ends = [headline.last.step for headline in headlines if headline.last.step is not None]
    units = {headline.unit for headline in headlines} - {"step"}
    if not ends or len(ends) < len(cards) or len(units) > 1:
        return None
    step = min(ends)
    if any(
        card.score_history.sampled and end > step for card, end in zip(cards, ends, strict=True)
    ):
        step -= step % 10 ** max(0, len(str(step)) - ROUND_DIGITS)
    return step
