"""How a stored run takes in a newer reading of itself, without losing what it held."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from sitegen.model import Checkpoint, Run, Series
from sitegen.privacy.words import MASK
from sitegen.store.points import Array
from sitegen.store.strict_json import plain

# A second source may give the same value more exactly than float32 or a rounded log did.
_SAME_VALUE = 1e-4


class Conflict(Exception):
    """The two are not one run. The message says where they part."""


def merge(stored: Run, new: Run, *, trust_new: bool = False) -> Run:
    """The record that replaces `stored`. Raises Conflict if that would lose a stored point.

    With `trust_new`, settings, notes and labels that `new` lacks are given up.
    """
    if not trust_new:
        new = _with_annotations(stored, new)
    files_gone = any(source not in new.sources for source in stored.sources)
    files_added = any(source not in stored.sources for source in new.sources)
    several_grew = len(new.sources) > 1 and count_points(new) > count_points(stored)
    tolerance = _SAME_VALUE if files_added or several_grew else 0
    if any(problem not in new.problems for problem in stored.problems):
        stored = _with_cut_values_completed(stored, new)
    if not (stored.series and new.series):
        _require_same_settings(stored, new)
    if lost := _first_lost(stored, new, tolerance):
        has_news = _first_lost(new, stored, _SAME_VALUE)
        if files_gone and not has_news:
            # Checkpoint folders were deleted, and some of the history with them.
            return replace(stored, id=new.id, notes=new.notes, labels=new.labels)
        new = _with_points_of_deleted_checkpoints(stored, new)
        if _first_lost(stored, new, tolerance):
            raise Conflict(f"points of {lost} are {'different' if has_news else 'missing'}")
    went_further = count_points(new) > count_points(stored)
    new = replace(new, checkpoints=_merge_checkpoints(stored, new, went_further))
    if not went_further:
        new = replace(new, summary=_merge_summary(stored, new))
    if not (went_further or files_added or trust_new):
        _require_same_settings(stored, new)
    settings_may_be_lost = files_gone or not new.config or new.problems != stored.problems
    if not trust_new and (settings_may_be_lost or not went_further):
        new = _with_settings(stored, new)
    return _with_facts_of_deleted_files(stored, new, went_further) if files_gone else new


def continues(new: Run, old: Run) -> bool:
    """Whether `new` holds every point of `old`."""
    return bool(new.series) and not _first_lost(old, new, _SAME_VALUE)


def count_points(run: Run) -> int:
    return sum(len(series.value) for series in run.series.values())


def _with_annotations(stored: Run, new: Run) -> Run:
    """A copy of a run may lack notes.md and sitegen.yml."""
    if "notes" in new.lacks:
        new = replace(new, notes=stored.notes)
    if "labels" in new.lacks:
        labels = replace(stored.labels, path=new.labels.path, aliases=new.labels.aliases)
        tags = list(dict.fromkeys(stored.labels.tags + new.labels.tags))
        new = replace(
            new, labels=replace(labels, title=labels.title or new.labels.title, tags=tags)
        )
    return new


def _with_settings(stored: Run, new: Run) -> Run:
    return replace(
        new,
        config=_extended(new.config, stored.config),
        provenance=_extended(new.provenance, stored.provenance),
        optimizer=new.optimizer or stored.optimizer,
    )


def _require_same_settings(stored: Run, new: Run) -> None:
    """Where no new points show that the run went on, other settings mean another run."""
    for key in stored.config:
        before, now = plain(stored.config[key]), plain(new.config.get(key, stored.config[key]))
        if before != now and MASK not in f"{before}{now}":
            raise Conflict(f"the setting {key} is different")
    if stored.series or new.series or not (stored.optimizer and new.optimizer):
        return
    if plain(stored.optimizer) != plain(new.optimizer):
        raise Conflict("the optimizer's settings are different")


def _with_cut_values_completed(stored: Run, new: Run) -> Run:
    """A log that was read in mid-line may have given 0.12 for what then became 0.1234."""
    series = dict(stored.series)
    for name, old in stored.series.items():
        last = len(old.value) - 1
        if name in new.series and last < len(values := new.series[name].value):
            digits = str(old.value[last]).removesuffix(".0")
            if str(values[last]).startswith(digits):
                series[name] = replace(old, value=np.append(old.value[:last], values[last]))
    return replace(stored, series=series)


def _first_lost(old: Run, new: Run, tolerance: float) -> str | None:
    """A metric of `old` with a point that `new` lacks."""
    for name, series in old.series.items():
        if name in new.series and _holds(new.series[name], series, tolerance):
            continue
        # When more files are read, `loss` may become `train/loss`, or the reverse.
        ending = _last_word(name)
        renamed = (points for other, points in new.series.items() if _last_word(other) == ending)
        if name in new.series or not any(_holds(points, series, tolerance) for points in renamed):
            return name
    return None


def _last_word(name: str) -> str:
    return re.split(r"[/_. ]", name)[-1].lower()


def _holds(new: Series, old: Series, tolerance: float) -> bool:
    count = len(old.value)
    if len(new.value) < count or (new.step is None and old.step is not None):
        return False
    by_step = old.step is not None
    old_points, new_points = _points(old, by_step), _points(new, by_step)
    if np.array_equal(old_points, new_points[:count]):
        return True
    new_points.sort()
    after = np.searchsorted(new_points, old_points).clip(max=len(new_points) - 1)
    found = np.zeros(count, dtype=bool)
    finite = np.abs(old.value[np.isfinite(old.value)])
    typical = np.median(finite) if len(finite) else 0  # logs round to decimals, not to digits
    for near in (new_points[after], new_points[(after - 1).clip(min=0)]):
        same_value = np.isclose(near.imag, old_points.imag, tolerance, tolerance * typical)
        found |= same_value & (near.real == old_points.real)
    return bool(found.all())


def _points(series: Series, by_step: bool) -> Array:
    """As complex numbers, which NumPy sorts by step and then by value."""
    steps = series.step if by_step and series.step is not None else np.arange(len(series.value))
    return steps + 1j * np.nan_to_num(series.value, nan=3e307, posinf=6e307, neginf=-6e307)


def _with_points_of_deleted_checkpoints(stored: Run, new: Run) -> Run:
    """Some points, such as LeRobot's learning rate, are written inside a checkpoint only."""
    on_disk = {saved.step for saved in new.checkpoints if saved.size is not None}
    deleted = [saved.step for saved in stored.checkpoints if saved.step not in {None, *on_disk}]
    series = dict(new.series)
    for name, old in stored.series.items():
        fresh = series.get(name)
        if fresh is None or old.step is None or fresh.step is None:
            continue
        gone = np.isin(old.step, np.array(deleted, dtype=float)) & ~np.isin(old.step, fresh.step)
        if gone.any():
            order = np.argsort(np.concatenate([old.step[gone], fresh.step]), kind="stable")
            columns: dict[str, Any] = {
                column: np.concatenate([_filled(old, column)[gone], _filled(fresh, column)])[order]
                for column in ("value", "step", "epoch", "time", "attempt", "superseded")
                if getattr(old, column) is not None or getattr(fresh, column) is not None
            }
            series[name] = replace(fresh, **columns)
    return replace(new, series=series)


def _filled(series: Series, column: str) -> Array:
    values: Array | None = getattr(series, column)
    return np.full(len(series.value), np.nan) if values is None else values


def _merge_summary(stored: Run, new: Run) -> dict[str, float]:
    for name, value in stored.summary.items():
        if not np.isclose(new.summary.get(name, value), value, _SAME_VALUE, 0, equal_nan=True):
            raise Conflict(f"the result {name} is different")
    return _extended(new.summary, stored.summary)


def _extended(new: dict[str, Any], stored: dict[str, Any]) -> dict[str, Any]:
    return new | {key: value for key, value in stored.items() if key not in new}


def _merge_checkpoints(stored: Run, new: Run, went_further: bool) -> list[Checkpoint]:
    def identity(saved: Checkpoint) -> tuple[str, int | None, int]:
        return saved.name, saved.step, saved.attempt

    known = {identity(saved): saved for saved in stored.checkpoints}
    listed = [_merge_checkpoint(known.pop(identity(new), new), new) for new in new.checkpoints]
    # A file such as last.ckpt that is listed at another step was overwritten, not deleted.
    overwritten = {(saved.name, saved.attempt) for saved in listed}
    new_best = any(saved.best for saved in listed)
    deleted = [
        replace(saved, best=saved.best and not new_best, final=saved.final and not went_further)
        for saved in known.values()
        if (saved.name, saved.attempt) not in overwritten
    ]
    if not deleted:
        return listed
    place = {identity(saved): index for index, saved in enumerate(stored.checkpoints)}
    return sorted(deleted + listed, key=lambda saved: place.get(identity(saved), len(place)))


def _merge_checkpoint(stored: Checkpoint, new: Checkpoint) -> Checkpoint:
    weights_deleted = stored.size is not None and (new.size is None or new.size < stored.size)
    return replace(
        stored if weights_deleted else new,
        best=new.best,
        final=new.final,
        time=new.time or stored.time,
        values=_extended(new.values, stored.values),
    )


def _with_facts_of_deleted_files(stored: Run, new: Run, went_further: bool) -> Run:
    ended = not went_further and stored.end.status in ("finished", "failed")
    return replace(
        new,
        formats=new.formats + [name for name in stored.formats if name not in new.formats],
        started=new.started or stored.started,
        duration=new.duration if went_further else stored.duration or new.duration,
        plan=new.plan or stored.plan,
        end=stored.end if ended else new.end,
        sources=stored.sources + [source for source in new.sources if source not in stored.sources],
    )
