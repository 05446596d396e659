"""One training stored in several logs: pairing their attempts, and showing each series once."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sitegen.ingest.attempts import Attempt
from sitegen.ingest.points import concatenate, described_by, select
from sitegen.model import Floats, Series
from sitegen.readers.core.contract import Precision

_Indices = NDArray[np.intp]
_AGREEMENT = 0.75  # the share of common points that two copies of one series have alike
_METRICS_COMPARED = 20
_LAUNCH_SLACK = 5.0  # seconds by which the logs of one launch may open apart


def merge_logs(logs: list[list[Attempt]]) -> tuple[list[Attempt], bool]:
    """The run's attempts in order, and whether that order is known. The first log's names win."""
    merged: list[Attempt] = []
    for index, attempts in enumerate(logs):
        for turn, attempt in enumerate(attempts):
            if all(part.ordered for other in attempts for part in other.parts):
                attempt.turns = {index: turn}
        partners = _pair(merged, attempts)
        for attempt in attempts:
            if attempt in partners:
                _absorb(partners[attempt], attempt)
            else:
                merged.append(attempt)
    for index in range(len(logs)):
        if all(index in attempt.turns for attempt in merged):
            return sorted(merged, key=lambda attempt: attempt.turns[index]), True
    if len(merged) < 2 or all(attempt.start is not None for attempt in merged):
        return sorted(merged, key=lambda attempt: attempt.start or 0), True
    return sorted(merged, key=lambda attempt: attempt.reach), False


def _pair(known: list[Attempt], new: list[Attempt]) -> dict[Attempt, Attempt]:
    """Values decide where they can. Otherwise times do, and without those, last goes with last."""
    scores = {(a, b): _likeness(a, b) for a in reversed(known) for b in reversed(new)}
    partners: dict[Attempt, Attempt] = {}
    for (a, b), score in sorted(scores.items(), key=lambda item: item[1] or (0, 0), reverse=True):
        if score and score[0] >= _AGREEMENT and b not in partners and a not in partners.values():
            partners[b] = a
    for b in reversed(new):
        # One trainer's logs that disagree are of two trainings. Another tool may count otherwise.
        free = [
            a
            for a in known
            if a not in partners.values()
            and (scores[a, b] is None or a.parts[0].format != b.parts[0].format)
        ]
        if free and b not in partners:
            latest = np.inf if b.start is None else b.start + _LAUNCH_SLACK
            begun = [a for a in free if a.start is None or a.start <= latest]
            partners[b] = begun[-1] if begun else free[0]
    return partners


def _likeness(a: Attempt, b: Attempt) -> tuple[float, float] | None:
    """How well their values agree, and then their lengths. None if nothing can be compared."""
    shares, fits = [], []
    for theirs, ours in _namesakes(a, b):
        one, other = a.series[ours], b.series[theirs]
        share = _agreement(one, other, min(a.precision[ours], b.precision[theirs]))
        lengths = len(one.value), len(other.value)
        if share is not None and (share < 1 or min(lengths) == 1 or _varies(one.value)):
            shares.append(share)
            fits.append(min(lengths) / max(lengths))
        if len(shares) == _METRICS_COMPARED:
            break
    return (float(np.mean(shares)), float(np.mean(fits))) if shares else None


def _varies(values: Floats) -> bool:
    return bool((values != values[0]).any())


def _namesakes(a: Attempt, b: Attempt) -> Iterator[tuple[str, str]]:
    """Loggers respell names: `eval_loss` as `eval/loss`, `loss` as `train/loss`."""
    spellings = {_letters(name): name for name in a.series if name not in b.series}
    for name in b.series:
        ours = name if name in a.series else spellings.get(_letters(name))
        if ours is not None:
            yield name, ours


def _letters(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.removeprefix("train/"))


def _agreement(one: Series, other: Series, precision: Precision) -> float | None:
    """The share of their common steps with the same value. None if one ends before the other."""
    if one.unit != other.unit and "step" not in (one.unit, other.unit):
        return None
    here, there = _common(one, other)
    if len(here):
        return float(_close(one.value[here], other.value[there], precision).mean())
    assert one.step is not None and other.step is not None
    apart = one.step.max() < other.step.min() or other.step.max() < one.step.min()
    return None if apart else 0.0


def _close(one: Floats, other: Floats, precision: Precision) -> NDArray[np.bool_]:
    relative, absolute = (1e-3, 6e-4) if precision == Precision.ROUNDED else (1e-5, 1e-12)
    return np.isclose(one, other, relative, absolute, equal_nan=True)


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


def _absorb(into: Attempt, other: Attempt) -> None:
    namesakes = dict(_namesakes(into, other))
    for name, series in other.series.items():
        precision = other.precision[name]
        ours = namesakes.get(name)
        if ours and _is_copy(into.series[ours], series, min(into.precision[ours], precision)):
            into.series[ours] = _join(into.series[ours], into.precision[ours], series, precision)
            into.precision[ours] = min(into.precision[ours], precision)
            continue
        while name in into.series:
            name = f"{other.parts[0].log or other.parts[0].format}/{name}"
        into.series[name], into.precision[name] = series, precision
    into.parts += other.parts
    into.spans += other.spans
    into.turns |= other.turns


def _is_copy(one: Series, other: Series, precision: Precision) -> bool:
    share = _agreement(one, other, precision)
    if share is None:
        return one.unit == other.unit
    stepped, bare = (one, other) if other.step is None else (other, one)
    loses_steps = bare.step is None and stepped.step is not None
    return share >= _AGREEMENT and not (loses_steps and len(bare.value) > len(stepped.value))


def _join(ours: Series, our_precision: Precision, theirs: Series, precision: Precision) -> Series:
    """The longer copy gives the order; the other adds digits, times and further points."""
    ours_leads = (len(ours.value), ours.step is not None) >= (
        len(theirs.value),
        theirs.step is not None,
    )
    frame, filler = (ours, theirs) if ours_leads else (theirs, ours)
    here, there = _common(frame, filler)
    alike = _close(frame.value[here], filler.value[there], min(our_precision, precision))
    joined = described_by(frame, [ours, theirs])
    if (our_precision >= precision) != ours_leads:
        joined.value = frame.value.copy()
        joined.value[here[alike]] = filler.value[there[alike]]
    joined.epoch = _filled(frame.epoch, filler.epoch, len(frame.value), here, there)
    joined.time = _filled(frame.time, filler.time, len(frame.value), here, there)
    extra = np.ones(len(filler.value), np.bool_)
    extra[there[alike]] = False
    if not extra.any() or frame.step is None or filler.step is None:
        return joined
    # A point that the longer copy logged otherwise is from before a resume, and is kept as such.
    superseded = filler.superseded.copy()
    superseded[there[~alike]] = True
    reached = np.minimum.accumulate(frame.step[::-1])[::-1]
    slots = np.searchsorted(reached, filler.step[extra]) - 0.5
    order = np.argsort(np.concatenate([np.arange(len(reached)), slots]), kind="stable")
    added = select(replace(filler, superseded=superseded), extra)
    return select(concatenate([joined, added]), order)


def _filled(
    own: Floats | None, other: Floats | None, length: int, here: _Indices, there: _Indices
) -> Floats | None:
    if other is None or (own is not None and not np.isnan(own).any()):
        return own
    filled = np.full(length, np.nan) if own is None else own.copy()
    filled[here] = np.where(np.isnan(filled[here]), other[there], filled[here])
    return None if np.isnan(filled).all() else filled
