"""Putting the stored points that a newer reading lacks back among its own."""

from dataclasses import replace
from typing import Any

import numpy as np

from sitegen.model import Run, Series
from sitegen.store.alignment import axis
from sitegen.store.overlap import Overlap
from sitegen.store.points import COLUMNS, Array, filled

_EARLIER = " (earlier)"  # ends the name of points that no longer fit their metric's axis


def rows_of(series: Series, rows: Array) -> Series:
    """Give the series with these rows only."""
    columns = {name: getattr(series, name) for name in COLUMNS}
    chosen: dict[str, Any] = {k: array[rows] for k, array in columns.items() if array is not None}
    return replace(series, **chosen)


def with_kept_points(overlap: Overlap, files_gone: bool) -> tuple[Run, Run]:
    """Give the stored and the new run with attempts numbered alike, and the new with all points.

    A point whose file is gone still counts. One that a resume has abandoned, or that the same
    files no longer yield, is superseded.
    """
    stored_numbers, new_numbers = _attempt_numbers(overlap)
    stored, new = _renumbered(overlap.stored, stored_numbers), _renumbered(overlap.new, new_numbers)
    resumed_at = min((_resumed_at(overlap, name) for name in stored.series), default=np.inf)
    series = dict(new.series)
    for name, old in stored.series.items():
        match, steps = overlap.matches[name], axis(old)
        still_read = np.isin(overlap.stored.series[name].attempt, list(overlap.attempts))
        kept = ~match.found | (~still_read & (not match.scattered))
        if not kept.any():
            continue
        # A log that starts later than it did was rotated, although its name is still there.
        rotated = np.cumsum(match.found) == 0 if match.name else False
        outdated = (steps >= resumed_at) | ~(rotated | np.bool_(files_gone))
        fresh = new.series.get(match.name or "")
        if fresh is not None and match.same_axis:
            outdated |= np.isin(steps, axis(fresh)[~fresh.superseded])
        lost = rows_of(replace(old, superseded=old.superseded | (outdated & still_read)), kept)
        if match.name and fresh is series[match.name] and match.same_axis and _alike(old, fresh):
            after = np.maximum.accumulate(match.places)[kept] + 1
            series[match.name] = _inserted(lost, after, fresh)
        else:
            while name in series:
                name += _EARLIER
            series[name] = lost
    return stored, replace(new, series=series)


def _alike(old: Series, new: Series) -> bool:
    return (old.step is None) == (new.step is None)  # a series has steps for all points or none


def _resumed_at(overlap: Overlap, name: str) -> float:
    """The step from which the newer reading has other points than the stored ones."""
    match, lost = overlap.matches[name], overlap.lost(name)
    if match.name is None or not match.same_axis or not lost.any():
        return np.inf
    fresh = overlap.new.series[match.name]
    news = overlap.news[match.name]
    counts = ~fresh.superseded & np.isin(fresh.attempt, list(overlap.attempts.values()))
    shared_until = axis(fresh)[counts & ~news].max(initial=-np.inf)
    first_new = axis(fresh)[counts & news & (axis(fresh) > shared_until)].min(initial=np.inf)
    abandoned = axis(overlap.stored.series[name])[lost]
    abandoned = abandoned[abandoned > shared_until]
    if first_new > abandoned.max(initial=-np.inf):
        return np.inf
    return float(min(first_new, abandoned.min()) if np.isfinite(shared_until) else first_new)


def _inserted(lost: Series, before: Array, fresh: Series) -> Series:
    """Each lost point goes before the fresh point with that index, within its attempt."""
    columns: dict[str, Any] = {
        name: np.insert(filled(fresh, name), before, filled(lost, name))
        for name in COLUMNS
        if getattr(lost, name) is not None or getattr(fresh, name) is not None
    }
    return rows_of(replace(fresh, **columns), np.argsort(columns["attempt"], kind="stable"))


def _attempt_numbers(overlap: Overlap) -> tuple[Array, Array]:
    """Final numbers for the stored and the new attempts. One with no files keeps its turn."""
    mapped = overlap.attempts
    new = [(number, 0) for number in range(_attempt_count(overlap.new))]
    stored, previous = [], -1
    for number in range(_attempt_count(overlap.stored)):
        previous = mapped.get(number, previous)
        stored.append((previous, 0 if number in mapped else number + 1))
    final = {place: number for number, place in enumerate(sorted({*stored, *new}))}
    return np.array([final[p] for p in stored], np.int32), np.array([final[p] for p in new], "i4")


def _attempt_count(run: Run) -> int:
    of_series = (int(series.attempt.max()) for series in run.series.values())
    return 1 + max([0, *of_series, *(saved.attempt for saved in run.checkpoints)])


def _renumbered(run: Run, numbers: Array) -> Run:
    if np.array_equal(numbers, np.arange(len(numbers))):
        return run
    series = {name: replace(one, attempt=numbers[one.attempt]) for name, one in run.series.items()}
    saves = [replace(saved, attempt=int(numbers[saved.attempt])) for saved in run.checkpoints]
    return replace(run, series=series, checkpoints=saves)
