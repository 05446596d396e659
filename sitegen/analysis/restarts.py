"""Where a run was resumed or started afresh, and what it left behind."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from sitegen.decode.times import seconds_of
from sitegen.model import Floats, Run, Series, Unit

# A save's time is written to the second, and a log may be flushed just after the save.
_CLOCK_SLACK = 5


@dataclass(slots=True)
class Restart:
    """A place where the steps go back."""

    step: int | None  # the first step logged after it
    unit: Unit
    kind: Literal["resume", "fresh start"]
    attempt: int  # the attempt that went on from here
    reached: int | None  # how far the run had got before
    given_up: bool = False  # a resume that was a false start, so the earlier values count


def attempt_note(run: Run, attempt: int) -> str:
    """Says which attempt the figures come from. Empty for a run with one attempt."""
    count = 1 + max((int(series.attempt.max()) for series in run.series.values()), default=0)
    if count == 1:
        return ""
    used = attempt + 1
    note = f"The files hold {count:,} attempts. The figures come from "
    if not run.attempts_ordered:
        return note + "the one that got furthest; the files do not say which came last."
    if used == count:
        return note + "the latest."
    return note + f"attempt {used:,}, because what followed got less than a tenth as far."


def restarts(run: Run) -> list[Restart]:
    """Returns each resume from an earlier step and each fresh start, by attempt and step."""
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
            found += _resumes(step, series.superseded[own], series.unit, attempt)
    return found


def _resumes(
    step: Floats, superseded: NDArray[np.bool_], unit: Unit, attempt: int
) -> list[Restart]:
    goes_back = (step[1:] < step[:-1]) & (superseded[1:] | superseded[:-1])
    repeats = (step[1:] == step[:-1]) & superseded[:-1] & ~superseded[1:]
    kept_so_far = np.maximum.accumulate(np.where(superseded, -np.inf, step))
    return [
        Restart(
            int(step[at + 1]),
            unit,
            "resume",
            attempt,
            reached=int(step[at]),
            given_up=bool(superseded[at + 1] and kept_so_far[at] > step[at + 1]),
        )
        for at in np.flatnonzero(goes_back | repeats)
    ]


@dataclass(frozen=True, slots=True)
class DeadEnds:
    """The stretches of training that a resume from an earlier step threw away."""

    run: Run
    resumed: list[Series]

    @classmethod
    def of(cls, run: Run) -> "DeadEnds":
        """Finds the series that hold such stretches."""
        every = run.series.values()
        return cls(run, [s for s in every if s.step is not None and np.count_nonzero(s.superseded)])

    def hold(self, step: int | None, unit: Unit, attempt: int, time: str | None = None) -> bool:
        """Says whether what the files state of this step, at this time, comes from one of them."""
        if step is None:
            return False
        series = max(
            (one for one in self.resumed if one.unit == unit),
            key=lambda one: np.count_nonzero(one.attempt == attempt),
            default=None,
        )
        if series is None or series.step is None:
            return False
        own = series.attempt == attempt
        kept = np.flatnonzero(own & ~series.superseded)
        dropped = series.step[own & series.superseded]
        if not len(kept) or not len(dropped) or step < dropped.min():
            return False
        steps = series.step[kept]
        # Had the resumed run got this far, it would have logged again.
        if dropped.max() > steps[-1] and step >= steps[-1] + max(np.diff(steps[-2:]).sum(), 1):
            return True
        before = kept[(steps < step) & (steps >= dropped.min())]
        if not (time and self.run.started and len(before)) or series.time is None:
            return False
        if time.endswith("Z") != self.run.started.endswith("Z"):
            return False
        saved = seconds_of(time) - seconds_of(self.run.started)
        return bool(saved + _CLOCK_SLACK < series.time[before[-1]])
