"""What a reader is: it claims files during discovery, and later reads them into parts.

A reader reports what its files say and no more. Joining parts, finding resumes and fresh starts,
and showing a series once when several files hold it are the work of `sitegen.assembly`.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from enum import IntEnum
from pathlib import Path
from typing import Any, Literal

from sitegen.decode.placeholders import fill
from sitegen.decode.text import Unreadable
from sitegen.model import Checkpoint, End, Floats, Goal, LoggedMedia, Plan, Problem, Split, Unit
from sitegen.readers.common.tree import PEEK_BYTES, File, Folder, name_matcher
from sitegen.readers.dialect import Dialect

TRAINERS, TRACKERS = range(700, 800), range(500, 600)  # of `Format.priority`
INFEASIBLE = "infeasible"  # the tag of a trial that broke a constraint of its search
# What a time counts from: the Unix epoch; the same on a wall clock of unknown zone; the launch.
Clock = Literal["utc", "local", "elapsed"]


class Precision(IntEnum):
    """Where two logs hold one point, the more precise value is kept."""

    ROUNDED = 0  # printed with a few digits
    FLOAT32 = 1
    EXACT = 2


@dataclass(slots=True, eq=False)
class Points:
    """One metric of one part, in logged order, with the meaning of `model.Series`.

    `time` is in seconds on the part's clock. `row` says where in the file each point stands, so
    that a restart cuts all metrics at one place; it is needed only for sparse tables.
    """

    value: Floats
    step: Floats | None = None
    epoch: Floats | None = None
    time: Floats | None = None
    row: Floats | None = None
    unit: Unit = "step"
    split: Split | None = None
    goal: Goal | None = None
    tracked: bool = False

    def only(self, index: Any) -> Points:
        """The points that a slice or a mask selects."""
        arrays = {name: getattr(self, name) for name in ("value", "step", "epoch", "time", "row")}
        return replace(self, **selected(arrays, index))


def selected(arrays: dict[str, Any], index: Any) -> dict[str, Any]:
    return {name: None if array is None else array[index] for name, array in arrays.items()}


@dataclass(slots=True, eq=False)
class Part:
    """What one file, or one launch within a file, says about a run.

    Parts with the same `log` follow one another, in the order in which they are returned: the
    event files of a folder, or the launches in a console log. Different logs run side by side,
    and a metric name that they share is one series. Steps that go back are noticed without help;
    set `begins` only where the files prove how this part relates to the one before.

    Where parts disagree on a fact, the format with the higher priority wins, and within
    a format the later part. The other fields mean what they do in `model.Run`.
    """

    series: dict[str, Points] = field(default_factory=dict)
    log: str = ""  # a short word, put before a metric's name if another log means something else
    precision: Precision = Precision.EXACT
    clock: Clock = "utc"
    begins: Literal["fresh", "resume"] | None = None
    ordered: bool = True  # False: it is not known that this part came after the one before
    key: str = ""  # which run, where one file holds several; it is added to the id
    joined: bool = False  # discovery added its log to the run, so it may name metrics otherwise
    format: str = ""  # only if it is not the format that claimed the file

    trainer: str = ""
    summary: dict[str, float] = field(default_factory=dict)
    checkpoints: list[Checkpoint] = field(default_factory=list)  # their `attempt` is worked out
    config: dict[str, Any] = field(default_factory=dict)
    optimizer: list[dict[str, Any]] = field(default_factory=list)
    provenance: dict[str, Any] = field(default_factory=dict)
    started: float | None = None  # on the part's clock; by default its first point's time
    duration: float | None = None  # only if stated; by default it is measured from the points
    plan: Plan | None = None
    end: End | None = None
    title: str | None = None
    tags: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)  # for one `key`; else `Files.problem`
    media: list[LoggedMedia] = field(default_factory=list)  # pictures, samples and the like
    private_words: set[str] = field(default_factory=set)


@dataclass(slots=True)
class Claim:
    """These files belong to the run at `folder`. Claims with one folder and key are one run.

    `key` tells apart several runs in a folder, and is added to the id. If `joins` turns out to be
    a run's folder, the files go to that run instead. Claim everything that reading looks at,
    weights too if their size is reported: the cache watches only claimed files.
    """

    folder: Folder
    files: list[File]
    key: str = ""
    joins: Folder | None = None
    several: bool = False  # reading gives several runs, each with its `Part.key`
    # For a tracker: the trainer's output folder as a run's settings spell it, by `Part.key`.
    # If that folder is among RUNS and holds the same training, the tracker's run joins it.
    outputs: dict[str, str] = field(default_factory=dict)


@dataclass(slots=True)
class Refusal:
    """No format may read these files. `reason` completes "Passed over: ..."."""

    files: list[File]
    reason: str


@dataclass(slots=True)
class Files:
    """One format's files in one run. Names are relative to `folder`, with forward slashes.

    Look files up with `named`, not by a fixed path: RUNS may be a sub-folder of the usual layout,
    a claim may have joined another run, and a loose log has any name.
    """

    folder: Path
    names: list[str]
    key: str = ""
    problems: list[Problem] = field(default_factory=list)
    # From `logs:` in sitegen.yml: for a printed log's name, the user's pattern with named groups.
    line_patterns: dict[str, str] = field(default_factory=dict)
    opened: set[str] = field(default_factory=set)  # these are listed as the run's sources
    # Where the files hold several runs, a reader may save work: only the `Part.key` in `only` is
    # used, if there is one, and none of those in `without`.
    only: str = ""
    without: frozenset[str] = frozenset()

    def named(self, *globs: str) -> list[str]:
        """The files whose last path part matches, in name order."""
        matches = name_matcher(*globs)
        return [name for name in self.names if matches(name.rpartition("/")[2])]

    def path(self, name: str) -> Path:
        """The path of a file that is about to be read whole."""
        self.opened.add(name)
        fill(self.folder / name)
        return self.folder / name

    def loose_head(self) -> bytes:
        """The first bytes of the run's only file, where its name says nothing; else empty."""
        if self.names != [self.key]:
            return b""
        return File(Folder(str(self.folder), ""), self.key).lines()

    def peek(self, name: str, size: int = PEEK_BYTES) -> bytes:
        """The first bytes of a file, which is not listed as a source for that."""
        return File(Folder(str(self.folder), ""), name).peek(size)

    def size(self, names: Iterable[str]) -> int | None:
        """The files' bytes in all, or None if none of them is there."""
        paths = (os.path.join(self.folder, name) for name in names)
        sizes = [os.path.getsize(path) for path in paths if os.path.exists(path)]
        return sum(sizes) if sizes else None

    def problem(self, name: str, message: str, level: Literal["error", "note"] = "error") -> None:
        self.problems.append(Problem(name, message, level))

    @contextmanager
    def reading(self, name: str) -> Iterator[Path]:
        """Give the file's path, and turn a failure in the block into a problem of that file."""
        with self.catching(name):
            yield self.path(name)

    @contextmanager
    def catching(self, name: str) -> Iterator[None]:
        """Turn a failure in the block into a problem of this file."""
        try:
            yield
        except OSError as error:
            self.problem(name, f"It cannot be read: {error.strerror or error}.")
        except Unreadable as error:
            self.problem(name, str(error))
        except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
            self.problem(name, f"It is not laid out as its format should be ({error!r}).")


@dataclass(frozen=True, slots=True)
class Format:
    """One kind of run.

    The format with the higher `priority` claims files first, and its facts win. Trainers are in
    the 700s, since they know what their event files and tables mean; trackers are in the 500s;
    and the formats that anyone may have written are below 400.

    `claim` is called for each folder that has an unclaimed file matching one of `patterns`. It
    may look around the tree and peek into files. The run's folder must follow from the layout,
    not from files that appear only at exit.

    `recognises` gets the name and first bytes of each unclaimed text file with numbers. A file
    that it accepts is a run of its own, under its file name, unless discovery finds the run
    that it belongs to. Of a console log it also gets later stretches, which begin at a line.
    """

    name: str
    priority: int
    title: str  # for the manual's table, and the trainer's name if no part gives one
    reads: str  # one line for the manual's table
    read: Callable[[Files], Iterable[Part]]
    patterns: tuple[str, ...] = ()
    claim: Callable[[Folder], Iterable[Claim | Refusal]] = lambda folder: ()
    recognises: Callable[[str, bytes], bool] | None = None
    version: int = 1  # raise it when the same files give another result, to refresh the cache
    hidden_folders: tuple[str, ...] = ()  # such as ".hydra"; discovery enters no other
    scatters_logs: bool = False  # its user picks a folder for each log, so a run may have several
    dialects: tuple[Dialect, ...] = ()  # what its trainers' metric names mean


def end_by_plan(reached: int, plan: Plan | None, unit: Unit) -> End:
    """How a run ended, for trainers that write no end marker. `reached` counts in `unit`."""
    if plan is None or plan.unit != unit:
        return End("unknown", "", reached, unit)
    if reached >= plan.steps:
        return End("finished", f"It reached the planned {plan.steps:,} {unit}s.", reached, unit)
    evidence = f"Its files end at {reached:,} of the planned {plan.steps:,} {unit}s."
    return End("incomplete", evidence, reached, unit)
