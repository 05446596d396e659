"""Two copies of one series: recognising them, and making one of them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sitegen.assembly.points import concatenate, described_by, select
from sitegen.model import Floats, Series
from sitegen.readers.api import Precision
from sitegen.readers.common.rounding import rounding_error
from sitegen.same_value import same_value

AGREEMENT = 0.75  # the share of their common points that two copies have alike
_COARSEST = 0.0051  # two decimal places
Precisions = NDArray[np.int8]  # a `Precision` for each point
_Indices = NDArray[np.intp]


class Copy(NamedTuple):
    series: Series
    precision: Precisions


def agreement(one: Copy, other: Copy) -> float | None:
    """The share of their common steps with the same value. None if they cannot be compared."""
    a, b = one.series, other.series
    if a.unit != b.unit and "step" not in (a.unit, b.unit):
        return None
    here, there = _common(a, b)
    if len(here) or a.step is None or b.step is None:
        return float(_alike(one, here, other, there).mean())
    one_after_the_other = a.step.max() < b.step.min() or b.step.max() < a.step.min()
    return None if one_after_the_other else 0.0


def is_same_series(one: Copy, other: Copy) -> bool:
    share = agreement(one, other)
    if share is None:
        return one.series.unit == other.series.unit
    shorter, longer = sorted((one, other), key=_extent)
    loses_steps = longer.series.step is None and shorter.series.step is not None
    return share >= AGREEMENT and not loses_steps


def _extent(copy: Copy) -> tuple[int, bool]:
    return len(copy.series.value), copy.series.step is not None


def _alike(one: Copy, here: _Indices, other: Copy, there: _Indices) -> NDArray[np.bool_]:
    rounded = np.minimum(one.precision[here], other.precision[there]) == Precision.ROUNDED
    a, b = one.series.value[here], other.series.value[there]
    alike = same_value(a, b, rounded)
    if rounded.any() and not alike.all():  # a script may print fewer digits than most
        error = np.minimum(np.maximum(rounding_error(a), rounding_error(b)), _COARSEST)
        with np.errstate(invalid="ignore"):
            alike |= rounded & (np.abs(a - b) <= error)
    return alike


def _common(one: Series, other: Series) -> tuple[_Indices, _Indices]:
    """The points at the same steps. Where a step repeats, the last goes with the last."""
    shorter = min(len(one.value), len(other.value))
    if one.step is None or other.step is None:
        return np.arange(shorter), np.arange(shorter)
    if np.array_equal(one.step[:shorter], other.step[:shorter]):
        return np.arange(shorter), np.arange(shorter)
    _, here, there = np.intersect1d(_turns(one.step), _turns(other.step), True, True)
    return here, there


def _turns(step: Floats) -> NDArray[np.complex128]:
    """Each step, made unique by how many later points have it too."""
    order = np.argsort(step, kind="stable")
    later = np.empty(len(step))
    later[order] = np.searchsorted(step[order], step[order], "right") - np.arange(len(step))
    return np.asarray(step + 1j * later)


def join(ours: Copy, theirs: Copy) -> Copy:
    """The longer copy gives the order; the other adds digits, times and further points."""
    longer, shorter = (ours, theirs) if _extent(ours) >= _extent(theirs) else (theirs, ours)
    frame, filler = longer.series, shorter.series
    here, there = _common(frame, filler)
    alike = _alike(longer, here, shorter, there)
    finer = alike & (shorter.precision[there] > longer.precision[here])
    joined, precision = described_by(frame, [ours.series, theirs.series]), longer.precision.copy()
    joined.value = frame.value.copy()
    joined.value[here[finer]] = filler.value[there[finer]]
    precision[here[finer]] = shorter.precision[there[finer]]
    joined.epoch = _filled(frame.epoch, filler.epoch, len(frame.value), here, there)
    joined.time = _filled(frame.time, filler.time, len(frame.value), here, there)
    extra = np.ones(len(filler.value), np.bool_)
    extra[there[alike]] = False
    if not extra.any() or frame.step is None or filler.step is None:
        return Copy(joined, precision)
    # A point that the longer copy logged otherwise is from before a resume, and is kept as such.
    superseded = filler.superseded.copy()
    superseded[there[~alike]] = True
    reached = np.minimum.accumulate(frame.step[::-1])[::-1]
    slots = np.searchsorted(reached, filler.step[extra]) - 0.5
    order = np.argsort(np.concatenate([np.arange(len(reached)), slots]), kind="stable")
    added = select(replace(filler, superseded=superseded), extra)
    precision = np.concatenate([precision, shorter.precision[extra]])
    return Copy(select(concatenate([joined, added]), order), precision[order])


def _filled(
    own: Floats | None, other: Floats | None, length: int, here: _Indices, there: _Indices
) -> Floats | None:
    if other is None or (own is not None and not np.isnan(own).any()):
        return own
    filled = np.full(length, np.nan) if own is None else own.copy()
    filled[here] = np.where(np.isnan(filled[here]), other[there], filled[here])
    return None if np.isnan(filled).all() else filled
