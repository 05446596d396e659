"""The dicts that the Hugging Face Trainer prints, which have epochs but no steps."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from sitegen.decode.console import Console
from sitegen.decode.table import Rows, Table, TableBuilder
from sitegen.model import End, Floats, Plan
from sitegen.readers.api import Part, Precision, end_by_plan
from sitegen.readers.common.crash import crash_in
from sitegen.readers.huggingface.rows import history_part, name_trainer
from sitegen.readers.printed.rows import Group, timeline
from sitegen.readers.printed.trainer_steps import steps_by_bars
from sitegen.readers.printed.trainings import between, without_copies

_OWN_NAMES = frozenset(("learning_rate", "eval_runtime", "train_runtime"))
_BAR_TITLES = ("", "Train", "Training")
_CLOCKS = ("percentage", "elapsed_time", "remaining_time")


def is_trainer_row(group: Group) -> bool:
    """Whether these lines are the Trainer's, by its names and its epoch after the metrics."""
    return group.is_dict and group.epoch is not None and not _OWN_NAMES.isdisjoint(group.values)


def trainer_parts(groups: Sequence[Group], console: Console) -> dict[Part, range]:
    """Each launch, with steps where the progress bars give them, and the lines of its rows."""
    rows = [group for group in groups if group.is_dict and group.epoch is not None]
    bars = [group for group in groups if group.bar == "tqdm" and group.heading in _BAR_TITLES]
    parts = {}
    for first, end in pairwise([0, *_launches(rows), len(console)]):
        own = [without_copies(group) for group in between(rows, first, end)]
        line, epoch, step, planned = timeline(own, "epoch", "step", "steps")
        total = planned[-1]
        if np.isnan(step).all():
            is_training = np.isin(line, timeline([g for g in own if "loss" in g.values])[0])
            step, total = steps_by_bars(line, epoch, is_training, between(bars, first, end))
        part = _part(_table(own, line, epoch, step), total)
        parts[part] = range(line[0], line[-1] + 1)
        if not (part.end and part.end.status == "finished"):
            part.end = _end(part, step, crash_in(console.between(int(line[-1]), end)))
    if any(group.step_word.endswith("max_steps") for group in rows):
        next(iter(parts)).trainer = "ms-swift"
    name_trainer([*parts])
    return parts


def _launches(rows: Sequence[Group]) -> Iterator[int]:
    """A launch begins where training rows go back in epoch, or follow a closing row."""
    training = [without_copies(group) for group in rows if "loss" in group.values]
    closing = [without_copies(group) for group in rows if _is_closing(group)]
    line, epoch = timeline(training + closing, "epoch")
    every_line, every_epoch = timeline(rows, "epoch")
    has_closed = np.isin(line[:-1], timeline(closing)[0])
    for at in np.flatnonzero((np.diff(epoch) < 0) | has_closed).tolist():
        # An evaluation may follow the launch's last row, and the next one's bars follow that.
        gap = slice(*np.searchsorted(every_line, line[at : at + 2]))
        yield int(every_line[gap][every_epoch[gap] >= epoch[at]][-1]) + 1


def _is_closing(group: Group) -> bool:
    return group.values.keys() >= {"train_loss", "train_runtime"} and "loss" not in group.values


def _table(rows: Sequence[Group], line: Rows, epoch: Floats, step: Floats) -> Table:
    builder = TableBuilder()
    builder.table.length = len(line)
    for group in rows:
        for name, values in group.values.items():
            if name not in _CLOCKS:
                builder.add_numbers(name, np.searchsorted(line, group.line), values)
    for name, axis in (("epoch", epoch), ("step", step)):
        known = np.flatnonzero(~np.isnan(axis))
        builder.add_numbers(name, known, axis[known])
    return builder.finish()


def _part(table: Table, total: float) -> Part:
    part = history_part(table)
    part.format, part.precision = "huggingface", Precision.ROUNDED
    part.plan = Plan(int(total), "update") if total > 0 else None
    return part


def _end(part: Part, step: Floats, crash: End | None) -> End | None:
    if np.isnan(step[-1]):
        return crash
    end = end_by_plan(int(step[-1]), part.plan, "update")
    return (
        replace(crash, step=end.step, unit=end.unit) if crash and end.status != "finished" else end
    )
