"""Joining the parts of one log, and splitting them where training started afresh."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from sitegen.assembly.copies import Copy, Precisions
from sitegen.assembly.points import as_series, axis_of, concatenate, select, time_span
from sitegen.assembly.restarts import Line, fresh_starts
from sitegen.model import Floats, Series
from sitegen.readers.api import Part, Points


@dataclass(slots=True, eq=False)
class Attempt:
    """Training from one fresh start. Times are still on the run's clock, not since its start."""

    series: dict[str, Series]
    parts: list[Part]  # those with points in it
    set_aside: list[Part] = field(default_factory=list)  # those whose points are all superseded
    precision: dict[str, Precisions] = field(default_factory=dict)  # of what other logs added to
    spans: list[tuple[float, float]] = field(default_factory=list)  # when it was running
    turns: dict[int, int] = field(default_factory=dict)  # its turn in each log that has an order

    def copy_of(self, name: str) -> Copy:
        series = self.series[name]
        if name not in self.precision:
            self.precision[name] = np.full(len(series.value), self.parts[0].precision, np.int8)
        return Copy(series, self.precision[name])

    @property
    def start(self) -> float | None:
        dated = self.spans and any(part.clock != "elapsed" for part in self.parts)
        return min(self.spans)[0] if dated else None

    @property
    def reach(self) -> float:
        """How far it got."""
        axes = [(axis_of(series), len(series.value)) for series in self.series.values()]
        return max(length if axis is None else float(axis.max()) for axis, length in axes)


def split_attempts(parts: Sequence[Part]) -> list[Attempt]:
    """`parts` all have points, and are in the order in which they were written."""
    pieces: dict[str, list[tuple[int, Points]]] = defaultdict(list)
    for launch, part in enumerate(parts):
        for name, points in part.series.items():
            pieces[name].append((launch, points))
    joined = {name: concatenate([as_series(p) for _, p in own]) for name, own in pieces.items()}
    if any(part.begins for part in parts[1:]) or _any_goes_back(joined, len(parts) > 1):
        attempts = list(_cut(parts, pieces, joined))
    else:
        attempts = [Attempt(joined, list(parts))]
    attempts_with = Counter(part for attempt in attempts for part in attempt.parts)
    for attempt in attempts:
        shared = any(attempts_with[part] > 1 for part in attempt.parts)
        spans = [time_span(attempt.series.values())] if shared else map(_span, attempt.parts)
        attempt.spans = [span for span in spans if span]
    return attempts


def _span(part: Part) -> tuple[float, float] | None:
    span = time_span(part.series.values())
    if span is None or part.started is None:
        return span
    return min(part.started, span[0]), span[1]


def _any_goes_back(series: dict[str, Series], relaunched: bool) -> bool:
    axes = {id(axis): axis for one in series.values() if (axis := axis_of(one)) is not None}
    behind = np.less_equal if relaunched else np.less
    return any(behind(axis[1:], axis[:-1]).any() for axis in axes.values())


def _cut(
    parts: Sequence[Part], pieces: dict[str, list[tuple[int, Points]]], joined: dict[str, Series]
) -> Iterator[Attempt]:
    places = [_places(part) for part in parts]
    lines = []
    for name, series in joined.items():
        launches = [launch for launch, _ in pieces[name]]
        place = np.concatenate([launch + places[launch][name] for launch in launches])
        launch_of = np.repeat(launches, [len(points.value) for _, points in pieces[name]])
        axis = axis_of(series)
        series.superseded = np.zeros(len(place), np.bool_)
        steps = np.zeros(len(place)) if axis is None else axis
        lines.append(Line(name, series, steps, place, launch_of))
    stated = {float(at): part.begins for at, part in enumerate(parts) if at and part.begins}
    starts = [cuts for _, cuts in fresh_starts(lines, dict(stated))]
    for first, last in pairwise([[0] * len(lines), *starts, [len(line.axis) for line in lines]]):
        own = [(line, slice(a, b)) for line, a, b in zip(lines, first, last, strict=True) if a < b]
        used = {launch for line, at in own for launch in np.unique(line.launch[at]).tolist()}
        if own:
            live = (line.launch[at][~line.series.superseded[at]] for line, at in own)
            idle = used.difference(*(np.unique(launches).tolist() for launches in live))
            series_by_name = {line.name: select(line.series, at) for line, at in own}
            launched, set_aside = ([parts[at] for at in sorted(one)] for one in (used, idle))
            yield Attempt(series_by_name, launched, set_aside)


def _places(part: Part) -> dict[str, Floats]:
    """Where each point stands in its part, from 0 to under 1."""
    everyone = part.series.values()
    if all(points.row is not None for points in everyone):
        orders = [points.row for points in everyone]
    elif all(points.time is not None for points in everyone):
        orders = [points.time for points in everyone]
    else:
        orders = [_drops_so_far(points) for points in everyone]
    rising = [np.nan_to_num(np.fmax.accumulate(np.asarray(order, float))) for order in orders]
    low, high = min(order[0] for order in rising), max(order[-1] for order in rising)
    return {
        name: (order - low) / (high - low + 1)
        for name, order in zip(part.series, rising, strict=True)
    }


def _drops_so_far(points: Points) -> Floats:
    """With no rows or times, each metric's first drop is taken as the same restart, and so on."""
    axis = axis_of(points)
    if axis is None:
        return np.zeros(len(points.value))
    return np.cumsum(np.diff(axis, prepend=axis[0]) < 0, dtype=float)
