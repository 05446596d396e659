"""What analysis concludes: small, picklable and free of curves."""

from dataclasses import dataclass, field
from typing import Any, Literal

from sitegen.model import Goal, Status, Unit


@dataclass(slots=True)
class Point:
    step: int | None  # None where the series has no steps
    value: float


@dataclass(slots=True)
class Score:
    """The one number that ranks a run, and the rule that gave it."""

    rule: str  # best, last, mean, last:N or last:P%
    value: float | None  # None for a run that diverged, or has no finite value to count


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
    recent_mean: float | None = None  # set when noise makes the best or last point misleading
    recent_count: int = 0  # how many points that mean covers
    diverged: bool = False  # the last value is no result and must not be ranked


@dataclass(slots=True)
class Finding:
    kind: str
    level: Literal["note", "warning"]
    metric: str | None
    step: int | None
    text: str


@dataclass(slots=True)
class Progress:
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


@dataclass(slots=True)
class Spread:
    """A mean over seeds. `interval` is half the width of the 95% Student's t interval."""

    n: int
    mean: float
    sd: float | None  # None when n is 1
    interval: float | None


@dataclass(slots=True)
class Group:
    """Seeds of one experiment. Its members share a headline metric, or have none."""

    id: str  # stable, safe in a URL, and never the id of a run
    name: str
    members: list[str]  # run ids, failed seeds included
    metric: str | None
    goal: Goal | None
    best: Spread | None
    last: Spread | None
    left_out: dict[str, str] = field(default_factory=dict)  # run id: why the means lack it
    differing: list[str] = field(default_factory=list)  # settings that differ, seeds aside
    caveats: list[str] = field(default_factory=list)  # each completes "The seeds of NAME ..."
