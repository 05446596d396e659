"""Telling restarts from steps that go back in a healthy log."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from sitegen.model import FALSE_START, Floats, Series

# These are logged again after a fit, at the best checkpoint's step or at 0, so they prove nothing.
_AFTER_THE_FIT = re.compile(
    r"(?:^|[\W_])(?:val|valid|validation|eval|test|epoch$)(?:$|[\W_])", re.I
)
_MOST_FRESH_STARTS = 20  # within one launch; more is a counter that resets, such as an episode's
_JITTER_DROPS, _JITTER_SHARE = 5, 0.02  # more than both is workers that write out of turn
_BEGINNING_SHARE = 0.02  # episodes end at uneven steps, so no two starts log the same first step


@dataclass(slots=True)
class Line:
    """A metric across the launches of a log. `place` orders its points among all the log's."""

    name: str
    series: Series
    axis: Floats
    place: Floats
    launch: NDArray[np.intp]
    drops: list[int] = field(default_factory=list)  # points whose step does not follow on
    settled: int = 0  # the drops up to this point are explained
    begun: int = 0  # where the present attempt starts

    def cut_at(self, place: float) -> int:
        """How many points lie before a restart. Its own drop is surer than places that tie."""
        waiting = bisect_right(self.drops, self.settled)
        if waiting < len(self.drops):
            drop = self.drops[waiting]
            if self.place[drop - 1] <= place <= self.place[drop]:
                return drop
        return self.before(place)

    def before(self, place: float) -> int:
        """How many points lie before this place."""
        return max(self.settled, int(np.searchsorted(self.place, place)))

    def spans(self, cut: int) -> bool:
        return self.begun < cut < len(self.axis)

    def goes_back(self, cut: int) -> bool:
        return self.spans(cut) and bool(self.axis[cut] <= self.axis[cut - 1])

    def begins_again(self, cut: int) -> bool:
        first, high, new = self.axis[self.begun], self.axis[cut - 1], self.axis[cut]
        interval = self.axis[cut + 1] - new if cut + 1 < len(self.axis) else 0
        first_of_its_interval = first < new <= interval and new < high
        return bool(new <= first + _BEGINNING_SHARE * (high - first) or first_of_its_interval)


def find_drops(line: Line) -> list[int]:
    """A step may repeat within a launch, but a new launch that repeats one has gone back."""
    axis, launch = line.axis, line.launch
    if axis.min() == axis.max():
        return []
    relaunched = launch[1:] != launch[:-1]
    back = (axis[1:] < axis[:-1]) | (relaunched & (axis[1:] == axis[:-1]))
    if line.series.epoch is not None and line.series.step is not None:
        back &= ~(line.series.epoch[1:] > line.series.epoch[:-1])  # steps count within an epoch
    inside = back & ~relaunched
    to_start = inside & (axis[1:] <= axis[0] + _BEGINNING_SHARE * (axis.max() - axis[0]))
    if np.count_nonzero(to_start) > _MOST_FRESH_STARTS:
        back &= ~to_start
    if np.count_nonzero(inside & ~to_start) > max(_JITTER_DROPS, _JITTER_SHARE * len(axis)):
        back &= ~inside
    return (np.flatnonzero(back) + 1).tolist()


def fresh_starts(lines: list[Line], stated: dict[float, str]) -> Iterator[tuple[float, list[int]]]:
    """The place of each fresh start, and where it cuts each line. Resumes are marked on the way.

    `stated` has the places at which a reader knows of a "fresh" start or a "resume".
    """
    for line in lines:
        line.drops = find_drops(line)
    training = [line for line in lines if _is_training(line)]
    voters = set(map(id, training or lines))
    events = [(place, -1, -1) for place in stated] + [
        (float(line.place[drop]), drop, index)
        for index, line in enumerate(lines)
        if id(line) in voters
        for drop in line.drops
    ]
    for place, drop, index in sorted(events):
        if index >= 0 and drop <= lines[index].settled:
            continue
        cuts = [line.cut_at(place) if index >= 0 else line.before(place) for line in lines]
        if index >= 0:
            cuts[index] = drop
        pairs = list(zip(lines, cuts, strict=True))
        votes = [(line, cut) for line, cut in pairs if id(line) in voters]
        verdict = stated[place] if index < 0 else _judge(votes, pairs)
        if verdict == "resume" and (stop := _given_up_at(votes)) is not None:
            for line, cut in pairs:
                _set_aside(line, cut, max(cut, int(np.searchsorted(line.place, stop))))
        elif verdict == "resume":
            _supersede(votes, pairs)
        for line, cut in pairs:
            line.settled = cut if verdict or line.goes_back(cut) else line.settled
            line.begun = cut if verdict == "fresh" else line.begun
        if verdict == "fresh":
            yield place, cuts


_Cuts = list[tuple[Line, int]]


def _is_training(line: Line) -> bool:
    held_out = line.series.split in ("val", "test") or _AFTER_THE_FIT.search(line.name)
    return not held_out and line.axis.min() < line.axis.max()


def _densest_going_back(votes: _Cuts) -> tuple[Line, int] | None:
    back = [(line, cut) for line, cut in votes if line.goes_back(cut)]
    return max(back, key=lambda pair: len(pair[0].axis), default=None)


def _judge(votes: _Cuts, everyone: _Cuts) -> str | None:
    """The densest metric that went back decides, unless others show that training went on."""
    if not (densest := _densest_going_back(votes)):
        return None
    lead, cut = densest
    high, new = lead.axis[cut - 1], lead.axis[cut]
    fresh = lead.begins_again(cut)
    relaunched = lead.launch[cut] != lead.launch[cut - 1]
    went_on = sum(
        line.spans(at) and not line.goes_back(at) and (fresh or new <= line.axis[at - 1] <= high)
        for line, at in (votes if relaunched else everyone)
    )
    if went_on > (sum(line.goes_back(at) for line, at in votes) if relaunched else 0):
        return None
    following = lead.axis[cut + 1] if cut + 1 < len(lead.axis) else None
    if relaunched:
        restarted = new < high or following is not None
    else:  # one stray point is no resume, which goes over the same steps again
        restarted = fresh or (following is not None and new <= following <= high)
    return ("fresh" if fresh else "resume") if restarted else None


def _given_up_at(votes: _Cuts) -> float | None:
    """The place at which a resume ended, if it redid only a false start's share of the steps."""
    if not (densest := _densest_going_back(votes)):
        return None
    lead, cut = densest
    next_launch = int(np.searchsorted(lead.launch, lead.launch[cut], "right"))
    end = min([next_launch, *lead.drops[bisect_right(lead.drops, cut) :][:1]])
    kept = lead.axis[lead.begun : cut][~lead.series.superseded[lead.begun : cut]]
    resumed_at, reached = lead.axis[cut], lead.axis[cut:end].max()
    redone = np.count_nonzero((kept >= resumed_at) & (kept <= reached))
    if redone >= FALSE_START * np.count_nonzero(kept >= resumed_at):
        return None
    if end == len(lead.axis):
        return np.inf
    went_on_from_it = reached < lead.axis[end] <= reached + np.diff(kept[-2:]).sum()
    return None if went_on_from_it else float(lead.place[end])


def _set_aside(line: Line, start: int, stop: int) -> None:
    """Marks a given-up resume's points. What follows them resumes the training before them."""
    line.series.superseded[start:stop] = True
    if stop < len(line.axis) and line.axis.min() < line.axis.max():
        before = slice(line.begun, start)
        line.series.superseded[before] |= line.axis[before] >= line.axis[stop]


def _supersede(votes: _Cuts, everyone: _Cuts) -> None:
    """Mark what a resume logged again, and what it abandoned and has not yet reached again."""
    if not (densest := _densest_going_back(votes)):
        return
    lead, lead_cut = densest
    high, resumed_at = lead.axis[lead_cut - 1], lead.axis[lead_cut]
    slack = high - lead.axis[max(lead.begun, lead_cut - 2)]
    for line, cut in everyone:
        before = line.axis[line.begun : cut]
        if not len(before) or line.axis.min() == line.axis.max():
            continue
        again = line.axis[cut] if line.goes_back(cut) else np.inf
        same_axis = line.series.unit == lead.series.unit and before[-1] <= high + slack
        if same_axis and before[-1] >= resumed_at:
            again = min(again, resumed_at)
        line.series.superseded[line.begun : cut] |= before >= again
