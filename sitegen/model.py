"""What was read from a run's files. Conclusions about it live in `sitegen.analysis`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

Floats = NDArray[np.float64]
Goal = Literal["min", "max"]
Split = Literal["train", "val", "test"]
Status = Literal["finished", "failed", "incomplete", "unknown"]
# What one step counts. A plain "step" means that the files do not say.
Unit = Literal["step", "update", "environment step", "epoch", "iteration", "episode"]
MediaKind = Literal["picture", "video", "samples", "histogram"]
# An attempt that got less than this share as far as an earlier one is a false start.
FALSE_START = 0.1


@dataclass(slots=True, eq=False)
class Series:
    """Every logged point of one metric, in logged order.

    All arrays have one length, at least 1. Series may share arrays, so never write into one.
    A NaN in `value` was logged as NaN; a missing value has no point. `step` holds whole numbers,
    for every point or for none. `epoch` and `time` (seconds since the run's start) are NaN where
    a point has none, and None where no point has one.

    `attempt` counts fresh starts from 0, with the same numbers in all series of a run.
    `superseded` marks points that a resume from an earlier step has logged again or abandoned.
    """

    value: Floats
    step: Floats | None
    epoch: Floats | None
    time: Floats | None
    attempt: NDArray[np.int32]
    superseded: NDArray[np.bool_]
    unit: Unit = "step"
    split: Split | None = None
    goal: Goal | None = None  # only what the trainer declares or its format defines
    tracked: bool = False  # the trainer chose its best checkpoint by this metric

    def __repr__(self) -> str:
        return f"<Series: {_counted(len(self.value), 'point')}, last {self.value[-1]:.4g}>"


@dataclass(slots=True)
class Checkpoint:
    """One save of the weights. `step` is None where the files give none, as for `best.pt`."""

    name: str
    step: int | None = None
    unit: Unit = "step"
    attempt: int = 0
    time: str | None = None  # ISO 8601, as `Run.started`
    size: int | None = None  # bytes of weights and state; None when they are not on disk
    best: bool = False  # the trainer's own verdict
    final: bool = False  # the trainer's export at exit
    values: dict[str, float] = field(default_factory=dict)  # stored with the checkpoint itself
    note: str = ""


@dataclass(slots=True)
class Problem:
    """An error cost data, and fails a strict build. A note explains how a file was read."""

    file: str  # relative to the run's folder, with forward slashes
    message: str
    level: Literal["error", "note"] = "error"


@dataclass(slots=True)
class SourceFile:
    """A file that the run was read from."""

    path: str  # relative to the run's folder, with forward slashes
    format: str


@dataclass(slots=True)
class Plan:
    """How long the run was meant to be. It is never progress."""

    steps: int
    unit: Unit = "step"


@dataclass(slots=True)
class End:
    """What the files prove about how the run ended, and how far it had got."""

    status: Status = "unknown"
    evidence: str = ""  # one sentence, such as "The Trainer wrote its closing summary."
    step: int | None = None  # where the trainer states it; may be past the last logged point
    unit: Unit = "step"


@dataclass(slots=True)
class MetricLabel:
    """The spellings that the user counts as one metric, and its better direction."""

    names: list[str] = field(default_factory=list)
    goal: Goal | None = None


@dataclass(slots=True)
class Labels:
    """What people call the run: from its `sitegen.yml`, or the trainer's display name and tags."""

    title: str | None = None
    path: str | None = None  # the id's parts as they are spelled on disk, where the id slugs any
    tags: list[str] = field(default_factory=list)
    headline: str | None = None
    goal: Goal | None = None
    group: str | bool | None = None  # a seed group's name; False keeps the run out of any
    aliases: list[str] = field(default_factory=list)  # earlier ids, which redirect to this one
    # Each is the name of one of the run's settings, whose value is then meant, or else the label.
    task: str | None = None
    method: str | None = None
    score: str | None = None  # a rule, as for `--score`
    metrics: dict[str, MetricLabel] = field(default_factory=dict)  # by the name to show
    parent: str | None = None  # the id of the run, or `id/checkpoint`, that this one started from
    folder_titles: list[str] = field(default_factory=list)  # from the run's parent folder upwards


@dataclass(slots=True)
class Revision:
    """An earlier state of an archived run, kept so that an old citation can be checked."""

    digest: str
    last_step: int | None


@dataclass(slots=True)
class Benchmark:
    """One score that evaluations of the run's checkpoints report, and how it was measured.

    Its values are a series, or else are kept with their checkpoints where those have no step.
    """

    name: str  # `<task>/<metric>`, with a suffix where the run has it measured in several ways
    task: str
    metric: str
    error: str = ""  # the name of its standard errors, if any are known
    goal: Goal | None = None  # only what the tool declares
    filter: str = ""  # how answers were taken from the model's text
    shots: int | None = None
    samples: int | None = None
    partial: bool = False  # only some of the task's samples were used
    suite: str = ""  # the task that sums up this one and others


@dataclass(slots=True)
class Stage:
    """Another run in a chain, in which each run starts from a checkpoint of the one before."""

    id: str
    name: str
    checkpoint: str = ""  # at which the chain leaves the earlier run; empty if that is not known


@dataclass(slots=True)
class Lineage:
    """Where a run stands among the others of its site. No record keeps it."""

    earlier: list[Stage] = field(default_factory=list)  # from the first to its parent
    later: list[Stage] = field(default_factory=list)  # those that started from it
    # The benchmarks of the checkpoint that it started from: value and standard error, by quantity.
    start: dict[str, tuple[float, float | None]] = field(default_factory=dict)


@dataclass(slots=True)
class LoggedMedia:
    """A picture, video, table of samples or histogram that a reader has seen, but not opened.

    `content` is its `Path`, or else a function that gives it: the bytes of a picture or a video,
    a table's rows as dicts, or a histogram's edges and counts. Only what is published is opened.
    """

    kind: MediaKind
    name: str  # what it was logged as, alike at every step
    step: int | None
    content: Any
    caption: str = ""
    size: int = 0  # about how many bytes the function gives
    unit: str = "step"  # a `Unit`, or the name of a count that is not the trainer's


@dataclass(slots=True)
class MediaItem:
    """One picture, one video, one table of samples, or all the steps of one histogram."""

    file: str  # its name in `Run.media_files`
    step: int | None = None
    caption: str = ""
    thumbnail: str = ""  # a further file, where the picture is large
    width: int = 0
    height: int = 0
    rows: int = 0
    cut: bool = False  # the table had further rows, or the picture more pixels


@dataclass(slots=True)
class Album:
    """What is kept of the media that were logged under one name, in the order of their steps."""

    kind: MediaKind
    name: str
    unit: str = "step"  # as in `LoggedMedia`
    items: list[MediaItem] = field(default_factory=list)
    left_out: int = 0  # how many more the budget had no room for
    steps_left_out: list[int] = field(default_factory=list)  # those with no item for that reason
    budget: int | None = None  # the run's, in megabytes, where it left something out


@dataclass(slots=True)
class Attachment:
    """A file that the run's notes link to."""

    link: str  # as the notes spell it
    file: str  # its name in `Run.media_files`


@dataclass(slots=True, eq=False)
class Run:
    """One training run.

    `config` and `provenance` are flat: nested settings have dotted keys, and values are JSON
    scalars or lists. `provenance` uses the keys `model`, `commit`, `repository`, `command` and
    `seed` where known, and `<package> version` for versions.
    """

    id: str
    formats: list[str] = field(default_factory=list)  # the trainer's own first
    trainer: str = ""  # for people: "TRL GRPO", "Unity ML-Agents"
    series: dict[str, Series] = field(default_factory=dict)
    summary: dict[str, float] = field(default_factory=dict)  # values with no curve
    checkpoints: list[Checkpoint] = field(default_factory=list)
    config: dict[str, Any] = field(default_factory=dict)
    optimizer: list[dict[str, Any]] = field(default_factory=list)  # one entry a parameter group
    provenance: dict[str, Any] = field(default_factory=dict)
    started: str | None = None  # ISO 8601 to the second; ends in Z unless the zone is unknown
    duration: float | None = None  # seconds
    plan: Plan | None = None
    end: End = field(default_factory=End)
    attempts_ordered: bool = True  # False: the files carry no times, so the order is unknown
    notes: str = ""  # Markdown
    labels: Labels = field(default_factory=Labels)
    sources: list[SourceFile] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    earlier: list[Revision] = field(default_factory=list)
    benchmarks: list[Benchmark] = field(default_factory=list)
    lineage: Lineage | None = None
    albums: list[Album] = field(default_factory=list)
    attachments: list[Attachment] = field(default_factory=list)
    # How many of each kind were found, and are not in `albums` since `media` was not asked for.
    media_withheld: dict[str, int] = field(default_factory=dict)
    # The files of the albums and attachments, by names that are made from their content.
    media_files: dict[str, bytes] = field(default_factory=dict)
    # What the readers saw. `sitegen.media` makes albums of it, and empties the list.
    logged_media: list[LoggedMedia] = field(default_factory=list)
    # User and host names that readers came across. Redaction masks them and empties the set.
    private_words: set[str] = field(default_factory=set)
    # "notes" and "labels", where their file was not found: a stored record then keeps its own.
    lacks: set[str] = field(default_factory=set)

    def __repr__(self) -> str:
        points = sum(len(series.value) for series in self.series.values())
        counts = {"metric": len(self.series), "point": points, "checkpoint": len(self.checkpoints)}
        facts = [_counted(count, noun) for noun, count in counts.items()]
        return f"<Run {self.id}: {', '.join(facts)}, {self.end.status}>"

    @property
    def path(self) -> str:
        """The id as people spell it, part for part: `lr=0.1/seed=1`."""
        return self.labels.path or self.id

    def frame(self) -> pd.DataFrame:
        """Every point, with the columns of `metrics.parquet`."""
        import pandas as pd

        parts = [
            pd.DataFrame(
                {
                    "metric": name,
                    "step": np.nan if series.step is None else series.step,
                    "epoch": np.nan if series.epoch is None else series.epoch,
                    "value": series.value,
                    "time": np.nan if series.time is None else series.time,
                    "attempt": series.attempt,
                    "superseded": series.superseded,
                }
            )
            for name, series in self.series.items()
        ]
        columns = ["metric", "step", "epoch", "value", "time", "attempt", "superseded"]
        points = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(columns=columns)
        return points.astype({"metric": "category", "step": "Int64"})


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
