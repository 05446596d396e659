"""The reader for any output with a step or an epoch and named numbers."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from sitegen.decode.console import Console
from sitegen.model import Unit
from sitegen.readers.api import Part, Precision
from sitegen.readers.printed.bars import settle_bars
from sitegen.readers.printed.ending import end_by_settings, plan_and_end
from sitegen.readers.printed.placing import place
from sitegen.readers.printed.rows import Group, read_groups, timeline
from sitegen.readers.printed.series import as_series, name_series
from sitegen.readers.printed.settings import accounts_in, settings_in
from sitegen.readers.printed.trainer_rows import is_trainer_row, trainer_parts
from sitegen.readers.printed.trainers import name_trainer
from sitegen.readers.printed.trainings import between, fresh_starts, without_copies
from sitegen.readers.printed.words import is_result

_YEAR_1973 = 94_694_400  # an earlier time was printed with no year


def read_printed(console: Console, notes: list[str], *, settings: bool = False) -> list[Part]:
    """One part for each training in the output. Sentences on how it was read go to `notes`."""
    groups = read_groups(console)
    rows = set(filter(is_trainer_row, groups))
    parts = trainer_parts(groups, console) if rows else {}
    if not any("loss" in group.values for group in rows):
        own = _trainings([group for group in groups if group not in rows], console, notes)
        if own and parts:  # a script prints its own losses, and leaves the rest to the Trainer
            script, trainer = [*own][-1], [*parts][-1]
            script.series |= {name: replace(p, row=None) for name, p in trainer.series.items()}
            script.summary |= trainer.summary
            script.end = trainer.end or script.end
        parts = own or parts
    _share_axes([*parts])
    if settings:
        _add_settings(parts, console)
    return [*parts]


def _add_settings(parts: dict[Part, range], console: Console) -> None:
    """A training's settings stand between the figures of the one before and its own."""
    before = -1
    for part, lines in parts.items():
        opening = console.between(before, lines[0])
        part.config = settings_in(opening) | part.config
        if part.config and part is next(reversed(parts)):
            opening += console.between(lines[-1], len(console))
        part.private_words |= accounts_in(opening) if part.config else set()
        end_by_settings(part)
        before = lines[-1]


def _trainings(groups: list[Group], console: Console, notes: list[str]) -> dict[Part, range]:
    """Each training, with the lines from its first figures to its last."""
    placed, results = place(settle_bars(groups), notes)
    if not any(group.values for group in placed):
        return {}
    for group in placed:
        group.has_no_axis = group.is_crowded and without_copies(group).is_crowded
    starts, unit = fresh_starts(placed), _unit(placed)
    parts: dict[Part, range] = {}
    for first, end in pairwise([0, *starts, len(console)]):
        own = list(map(without_copies, between(placed, first, end)))
        if any(group.values for group in own):
            part = _part(own, between(results, first, end), unit, console, end)
            part.begins = "fresh" if parts else None
            (line,) = timeline([group for group in own if group.has_result] or own)
            parts[part] = range(line[0], line[-1] + 1)
    if any(group.bar == "drawn" and "loss" in group.values for group in groups):
        for part in parts:
            part.trainer = "Keras"
    name_trainer([*parts])
    _set_clock([*parts])
    return parts


def _unit(groups: Sequence[Group]) -> Unit:
    """All steps share one axis: nanoGPT calls one count both `step` and `iter`."""
    counted = [group for group in groups if group.step is not None and not group.placed_by_others]
    if not counted or any(group.unit == "step" for group in counted):
        return "step"
    return max(counted, key=len).unit


def _part(
    groups: list[Group], results: list[Group], unit: Unit, console: Console, end: int
) -> Part:
    """A result that is printed once, after the last counter, belongs to no curve."""
    counted = [group for group in groups if not group.placed_by_others] or groups
    last = max(int(group.line[-1]) for group in counted)
    final = [group for group in results if group.line[0] > last and len(group) == 1]
    lines = {int(group.line[0]) for group in final}
    if any(np.ptp(group.position) for group in counted):
        groups = [group for group in groups if int(group.line[0]) not in lines]
    part = Part(as_series(name_series(groups), unit), precision=Precision.ROUNDED, format="printed")
    part.plan, part.end = plan_and_end(groups, unit, console.between(last, end))
    for group in final:
        part.summary |= {
            name: float(own[0]) for name, own in group.values.items() if is_result(name)
        }
    return part


def _share_axes(parts: Sequence[Part]) -> None:
    """A metric that has no whole steps in one training has none in any, so that it is one curve."""
    curves = [(name, points) for part in parts for name, points in part.series.items()]
    stepless = {name for name, own in curves if own.step is None or (own.step % 1).any()}
    for name, points in curves:
        if name in stepless and points.step is not None:
            points.step, points.epoch = (
                None,
                points.step if points.unit == "epoch" else points.epoch,
            )


def _set_clock(parts: Sequence[Part]) -> None:
    times = {
        id(p.time): p.time for part in parts for p in part.series.values() if p.time is not None
    }
    start = min((np.fmin.reduce(time) for time in times.values()), default=np.nan)
    for part in parts:
        part.clock = "local" if start > _YEAR_1973 else "elapsed"
    if start < _YEAR_1973:
        elapsed = {key: time - start for key, time in times.items()}
        for points in (points for part in parts for points in part.series.values()):
            points.time = elapsed.get(id(points.time))
