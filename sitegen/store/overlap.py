"""Where a stored run's points are in a newer reading, whatever their names and steps are now."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sitegen.model import Run, Series
from sitegen.store.alignment import (
    MISSING,
    axis,
    comparable,
    distinct,
    places_by_order,
    places_by_step,
    points_of,
)
from sitegen.store.points import Array

# Schedules and counters are the same in every seed, so they cannot show that two runs are one.
_SCHEDULE = re.compile(
    r"(?:^|[\W_])(?:lr|learning.?rate|momentum|epoch|step|timestep|iter|iteration|update|token"
    r"|sample|episode|fold|seed|epsilon|beta|clip.?range|exploration.?rate|flo|pg\d)s?\d*$"
    r"|^lr[\W_]|tokens_seen",
    re.IGNORECASE,
)
_VALUES_LOOKED_UP = 32
_SERIES_TRIED = 4


def outcomes(run: Run) -> dict[str, Series]:
    """Give the series that tell one training from another: all of them, if none is a result."""
    results = {name: series for name, series in run.series.items() if not _SCHEDULE.search(name)}
    return results or run.series


@dataclass(slots=True)
class Match:
    """What became of one stored series."""

    name: str | None  # of the series that continues it
    places: Array  # of each stored point in that series, or MISSING
    same_axis: bool = True
    scattered: bool = False  # all its values are now results, steps or points of several series

    @property
    def found(self) -> Array:
        """Tell for each stored point whether the newer reading has it."""
        return np.asarray((self.places != MISSING) | self.scattered)


class Overlap:
    """A stored run, compared point by point with a run that may be the same training."""

    def __init__(self, stored: Run, new: Run) -> None:
        self.stored, self.new = stored, new
        self._new_names = [name for name in new.series if name not in stored.series]
        self.matches = {name: self._match(name, old) for name, old in stored.series.items()}

    def _match(self, name: str, old: Series) -> Match:
        best = Match(None, np.full(len(old.value), MISSING))
        if name in self.new.series:
            best = Match(name, places_by_step(old, self.new.series[name]))
        if best.found.all():
            return best
        for other in [*([name] if best.name else []), *self._renamed(name, old)]:
            fresh = self.new.series[other]
            tried = [Match(other, places_by_step(old, fresh))] if other != name else []
            common = min(len(old.value), len(fresh.value))
            if other != name or not np.array_equal(axis(old)[:common], axis(fresh)[:common]):
                tried.append(Match(other, places_by_order(old, fresh), same_axis=False))
            for match in tried:
                sure = match.found.all() or distinct(old.value[match.found]) > 1
                if sure and match.found.sum() > best.found.sum():
                    best = match
        if best.name != name or not best.found.any():
            best.scattered = self.holds_values(old.value)
        elif distinct(rest := old.value[~best.found]) > 2:  # as when `val/time` leaves `time`
            best.scattered = self.holds_values(rest)
        return best

    def _renamed(self, name: str, old: Series) -> list[str]:
        """The series with a similar name, and those under new names that share its values."""
        values, owners = self._new_values
        wanted = comparable(old.value[:_VALUES_LOOKED_UP])
        starts, stops = (np.searchsorted(values, wanted, side) for side in ("left", "right"))
        votes: Counter[int] = Counter()
        for start, stop in zip(starts, stops, strict=True):
            votes.update(set(owners[start:stop][:100].tolist()))
        sharing = [self._new_names[owner] for owner, _ in votes.most_common(_SERIES_TRIED)]
        alike = [other for key in _spellings(name) for other in self._by_spelling.get(key, [])]
        return [other for other in dict.fromkeys(alike[:_SERIES_TRIED] + sharing) if other != name]

    @cached_property
    def _new_values(self) -> tuple[Array, Array]:
        """The sorted values of the series under new names, and which of them each is from."""
        arrays = [comparable(self.new.series[name].value) for name in self._new_names]
        values = np.concatenate([np.empty(0, np.float32), *arrays])
        order = np.argsort(values)
        owners = np.repeat(np.arange(len(arrays)), [len(array) for array in arrays])
        return values[order], owners[order]

    @cached_property
    def _by_spelling(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for name in self.new.series:
            for key in _spellings(name):
                names[key].append(name)
        return names

    @cached_property
    def _moved_values(self) -> Array:
        results = np.array(list(self.new.summary.values()), float)
        return np.unique(np.concatenate([self._new_values[0], comparable(results)]))

    def holds_values(self, values: Array) -> bool:
        """Tell whether all these values are now results, under new names, or an axis."""
        wanted = comparable(values)
        if len(known := self._moved_values):
            nearest = np.searchsorted(known, wanted).clip(max=len(known) - 1)
            if np.array_equal(known[nearest], wanted):
                return True
        return any(np.array_equal(comparable(steps[: len(values)]), wanted) for steps in self._axes)

    @cached_property
    def _axes(self) -> list[Array]:
        columns = (column for one in self.new.series.values() for column in (one.step, one.epoch))
        return list({(len(c), c[-1]): c for c in columns if c is not None}.values())

    @cached_property
    def attempts(self) -> dict[int, int]:
        """Map each stored attempt that the newer reading still has to its number there."""
        shared: Counter[tuple[int, int]] = Counter()
        sizes: Counter[int] = Counter()
        for name, old in outcomes(self.stored).items():
            match = self.matches[name]
            for attempt in np.unique(old.attempt).tolist():
                places = match.places[old.attempt == attempt]
                sizes[attempt] += len(places) * bool(match.name)
                if match.name:
                    holders = _attempts_with(self.new.series[match.name], places[places != MISSING])
                    shared.update({(attempt, target): count for target, count in holders.items()})
        mapped: dict[int, int] = {}
        for (attempt, target), count in sorted(shared.items(), key=lambda one: (-one[1], one[0])):
            if target not in mapped.values() or 2 * count > sizes[attempt]:
                mapped.setdefault(attempt, target)
        return mapped or {max(sizes, default=0): 0}

    def lost(self, name: str) -> Array:
        """Tell which of a stored series' points counted until now, and are not in `new`."""
        old = self.stored.series[name]
        counted = ~old.superseded & np.isin(old.attempt, list(self.attempts))
        return np.asarray(counted & ~self.matches[name].found)

    @cached_property
    def news(self) -> dict[str, Array]:
        """Tell for each point of the newer reading whether the stored run lacks it."""
        news = {name: np.ones(len(one.value), bool) for name, one in self.new.series.items()}
        for match in self.matches.values():
            if match.name:
                known = match.places[match.places != MISSING]
                news[match.name][known] = False
                if (fresh := self.new.series[match.name]).attempt.any():
                    news[match.name] &= ~np.isin(points_of(fresh), points_of(fresh)[known])
        return news

    def went_further(self) -> bool:
        """Tell whether a stored curve has gone on, or a run without curves now has some."""
        continued = {match.name for match in self.matches.values() if match.name}
        return any(self.news[name][-1] for name in continued or self.news)

    def first_difference(self) -> str | None:
        """Name a metric that shows another training, or give None if it is the same one.

        The same training agrees with the record up to some step, or starts from a later one.
        """
        agreeing: list[tuple[float, int]] = []  # up to which step, and in how many values
        differing: dict[str, float] = {}  # from which step
        for name, old in outcomes(self.stored).items():
            steps, found = axis(old), self.matches[name].found
            clashes = np.flatnonzero(self._clashes(name))
            end = clashes[0] if len(clashes) else len(steps)
            agreed = np.flatnonzero(found[:end])
            variety = distinct(old.value[agreed])
            if variety and end < len(steps) and self._saved_between(steps[agreed[-1]], steps[end]):
                variety += 1
            if variety > 1 or (variety and end == len(steps)):
                agreeing.append((steps[agreed].max(), variety))
            elif end < len(steps):
                differing[name] = steps[end]
        if differing:
            agreeing = [(step, variety) for step, variety in agreeing if variety > 1]
        until = max(agreeing, default=(np.inf, 0))[0]
        against = [name for name, step in differing.items() if step <= until]
        if len(agreeing) > len(against):
            return None
        return next(iter(against or outcomes(self.stored)), None)

    def _clashes(self, name: str) -> Array:
        """The lost points at steps that the newer reading covers."""
        match, steps = self.matches[name], axis(self.stored.series[name])
        if match.name is None or not match.same_axis:
            return self.lost(name) & bool(match.name)
        covered = axis(self.new.series[match.name])
        return np.asarray(self.lost(name) & (covered.min() <= steps) & (steps <= covered.max()))

    def _saved_between(self, first: float, before: float) -> bool:
        steps = (saved.step for saved in [*self.stored.checkpoints, *self.new.checkpoints])
        return any(step is not None and first <= step < before for step in steps)

    def starts_later(self) -> bool:
        """Tell whether every curve begins well into the stored one, as after a lost log."""
        later = []
        for name in outcomes(self.stored).keys() & self.new.series.keys():
            before, now = axis(self.stored.series[name]), axis(self.new.series[name])
            interval = now[1] - now[0] if len(now) > 1 else 0
            head = before[0] + max(interval, (before.max() - before[0]) / 10)
            later.append(now[0] > before.max() or now[0] > max(head, before[:2].max()))
        return bool(later) and all(later)


def _attempts_with(series: Series, places: Array) -> dict[int, int]:
    """How many of these points each attempt has. Attempts may share their first stretch."""
    attempts = np.unique(series.attempt).tolist()
    if len(attempts) == 1 or not len(places):
        return {attempts[0]: len(places)} if len(places) else {}
    points = points_of(series)
    counts = {n: int(np.isin(points[places], points[series.attempt == n]).sum()) for n in attempts}
    return {attempt: count for attempt, count in counts.items() if count}


def _spellings(name: str) -> list[str]:
    """What `eval/loss` shares with `eval_loss`, and then with `loss`."""
    words = re.split(r"[/_. ]", name.lower())
    return [" ".join(words), f"*{words[-1]}"]
