"""Putting the times of a run's parts on one clock."""

from collections.abc import Iterable, Sequence

from sitegen.assembly.points import time_span
from sitegen.decode.times import continued
from sitegen.model import Floats, Series
from sitegen.readers.api import Clock, Part, Points

_ZONE_STEP, _WIDEST_ZONE = 15 * 60, 14 * 3600


def align_clocks(logs: Sequence[Sequence[Part]]) -> tuple[Clock, float]:
    """Move all times to the best clock that any part has. Returns it, and the run's start on it."""
    starts: dict[Clock, list[float]] = {"utc": [], "local": [], "elapsed": []}
    for parts in logs:
        _continue_elapsed([part for part in parts if part.clock == "elapsed"])
        for part in parts:
            if (start := _start(part)) is not None:
                starts[part.clock].append(start)
    clock = next((clock for clock, known in starts.items() if known), None)
    if clock is None or clock == "elapsed":
        return "elapsed", 0.0
    zone = _zone_shift(starts["utc"], starts["local"])
    origin = min(starts["utc"] + [start + zone for start in starts["local"]])
    shifts = {"utc": 0.0, "local": zone, "elapsed": origin}
    for part in (part for parts in logs for part in parts):
        shift_times(part.series.values(), shifts[part.clock])
        if part.started is not None:
            part.started += shifts[part.clock]
    return clock, origin


def shift_times(series: Iterable[Series | Points], seconds: float) -> None:
    """Series that share their times go on sharing them."""
    shifted: dict[int, tuple[Floats, Floats]] = {}  # holding the old array keeps its id in use
    for one in series if seconds else ():
        if one.time is not None:
            if id(one.time) not in shifted:
                shifted[id(one.time)] = one.time, one.time + seconds
            one.time = shifted[id(one.time)][1]


def _start(part: Part) -> float | None:
    span = time_span(part.series.values())
    known = [time for time in (part.started, span and span[0]) if time is not None]
    return min(known, default=None)


def _zone_shift(utc: list[float], local: list[float]) -> float:
    """A launch that is on both clocks shows the zone."""
    gap = min((a - b for a in utc for b in local), key=abs, default=0.0)
    return round(gap / _ZONE_STEP) * _ZONE_STEP if abs(gap) <= _WIDEST_ZONE else 0.0


def _continue_elapsed(parts: Sequence[Part]) -> None:
    """Each launch's times follow on from those of the launch before."""
    so_far = 0.0
    for part in parts:
        for points in part.series.values():
            if points.time is not None:
                points.time = continued(points.time)
        if span := time_span(part.series.values()):
            shift = so_far if span[0] < so_far else 0.0
            shift_times(part.series.values(), shift)
            part.started, so_far = so_far, span[1] + shift
