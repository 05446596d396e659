"""Array work on series that attempts and merging share."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sitegen.model import Floats, Series
from sitegen.readers.api import Points, selected

COLUMNS = ("value", "step", "epoch", "time", "attempt", "superseded")
NO_STEP = " (no step)"  # a series has steps for all its points or for none
_LARGEST_STEP = 2.0**63


@lru_cache(maxsize=16)
def _zeros(length: int) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
    """Shared between series, so that the record hashes and stores them once."""
    return np.zeros(length, np.int32), np.zeros(length, np.bool_)


def as_series(points: Points) -> Series:
    attempt, superseded = _zeros(len(points.value))
    axes = points.step, points.epoch, points.time
    return Series(
        points.value,
        *axes,
        attempt,
        superseded,
        unit=points.unit,
        split=points.split,
        goal=points.goal,
        tracked=points.tracked,
    )


def axis_of(series: Series | Points) -> Floats | None:
    return series.epoch if series.step is None else series.step


def select(series: Series, index: Any) -> Series:
    return replace(series, **selected({name: getattr(series, name) for name in COLUMNS}, index))


def concatenate(pieces: Sequence[Series]) -> Series:
    if len(pieces) == 1:
        return pieces[0]
    columns: dict[str, Any] = {}
    for name in COLUMNS:
        arrays = [getattr(piece, name) for piece in pieces]
        if any(array is not None for array in arrays):
            filled = (
                np.full(len(piece.value), np.nan) if array is None else array
                for piece, array in zip(pieces, arrays, strict=True)
            )
            columns[name] = np.concatenate(list(filled))
    return described_by(replace(pieces[0], **columns), pieces)


def described_by(series: Series, sources: Sequence[Series]) -> Series:
    """The series with all that any of the sources knows about its meaning."""
    return replace(
        series,
        unit=next((one.unit for one in sources if one.unit != "step"), "step"),
        split=next((one.split for one in sources if one.split), None),
        goal=next((one.goal for one in sources if one.goal), None),
        tracked=any(one.tracked for one in sources),
    )


def time_span(series: Iterable[Series | Points]) -> tuple[float, float] | None:
    times = {id(one.time): one.time for one in series if one.time is not None}.values()
    if not times:
        return None
    return float(min(map(np.fmin.reduce, times))), float(max(map(np.fmax.reduce, times)))


def tidy(series: dict[str, Points]) -> dict[str, Points]:
    """Hold what a reader returned to the model's rules, whatever its file contained."""
    whole: dict[int, bool] = {}
    known: dict[int, Floats | None] = {}
    tidied: dict[str, Points] = {}
    for name, points in series.items():
        if not len(points.value):
            continue
        for axis in (points.epoch, points.time):
            if axis is not None and id(axis) not in known:
                known[id(axis)] = _finite(axis)
        if points.step is not None and id(points.step) not in whole:
            whole[id(points.step)] = bool(_is_whole(points.step).all())
        epoch, time = known.get(id(points.epoch)), known.get(id(points.time))
        as_given = epoch is points.epoch and time is points.time
        clean = points if as_given else replace(points, epoch=epoch, time=time)
        tidied |= {name: clean} if whole.get(id(points.step), True) else _split_off(name, clean)
    return tidied


def _finite(axis: Floats) -> Floats | None:
    finite = np.isfinite(axis)
    return axis if finite.all() else np.where(finite, axis, np.nan) if finite.any() else None


def _is_whole(step: Floats) -> NDArray[np.bool_]:
    return np.asarray((np.abs(step) < _LARGEST_STEP) & (step == np.floor(step)))


def _split_off(name: str, points: Points) -> dict[str, Points]:
    """Fractions are epochs or no steps at all. Points that lack a step become their own series."""
    assert points.step is not None
    has_step = _is_whole(points.step)
    if not has_step.any() or (~has_step & np.isfinite(points.step)).any():
        counts_epochs = points.unit == "epoch" and points.epoch is None
        epoch = _finite(points.step) if counts_epochs else points.epoch
        return {name: replace(points, step=None, epoch=epoch)}
    stepless = replace(points.only(~has_step), step=None)
    return tidy({name: points.only(has_step), name + NO_STEP: stepless})
