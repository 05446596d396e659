"""Giving every printed line its place on one axis of steps or of epochs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from sitegen.model import Floats
from sitegen.readers.printed.neighbours import by_neighbours, in_sections, without_counters
from sitegen.readers.printed.rows import Group, latest, timeline

_MOSTLY = 0.8
ESTIMATED_STEPS = (
    "It counts steps within each epoch, and does not say how long an epoch is. "
    "Each epoch is drawn as long as the last step that was printed in any."
)


def place(groups: Sequence[Group], notes: list[str]) -> tuple[list[Group], list[Group]]:
    """The groups that have a position, and those with results that may have none.

    A placed group has `step` only if that is its axis, and its steps count across epochs.
    """
    groups = list(map(_with_true_counters, groups))
    counted = [group for group in groups if _shows_progress(group)]
    if any(group.is_measured and _has_named_counter(group) for group in counted):
        by_step = any(group.step is not None and group.has_result for group in counted)
        counted = [group for group in counted if _is_credible(group, by_step=by_step)]
    counted = _with_epochs(list(in_sections(counted, groups)))
    counted = list(_across_epochs(counted, notes))
    others = [g for g in groups if g.values and g.epoch is None and g.step is None]
    others = list(in_sections(others, groups))
    placed = counted + list(by_neighbours(others, counted))
    results = [group for group in others if group.is_measured]
    if not any(group.has_result for group in placed):
        placed = without_counters(results) or placed
    return placed, results


def _with_true_counters(group: Group) -> Group:
    """Take away what only looked like a counter: a time, an id, or a rank before each line."""
    if (step := group.step) is None:
        return group
    counts = bool((step == np.floor(step)).all())
    if counts and not group.step_word and group.steps is None:
        counts = len(step) > 1 and _rises(step)
    elif counts and group.epoch is not None and len(step) > 2:
        # One line an epoch with `steps: 391` gives the epoch's length, unless the steps add up.
        once_an_epoch = (np.diff(group.epoch) != 0).mean() > _MOSTLY
        counts = not once_an_epoch or bool((np.diff(step) > 0).mean() > _MOSTLY)
    return group if counts else replace(group, step=None, steps=None)


def _rises(values: Floats) -> bool:
    return bool(2 * np.count_nonzero(values[1:] > values[:-1]) >= len(values) - 1)


def _shows_progress(group: Group) -> bool:
    """Settings such as `epoch: 100` are printed once, or the same each time."""
    if group.epoch is None and group.step is None:
        return False
    if group.has_result:
        return True
    if group.epoch is not None:
        return group.epochs is not None or group.epoch.min() < group.epoch.max()
    step = group.position
    if not group.step_word and (group.steps is not None or len(group.values) != 1):
        return False  # a download, or a list
    falls = np.count_nonzero(step[1:] < step[:-1])
    return bool(step.min() < step.max() and falls <= (1 - _MOSTLY) * len(step))


def _has_named_counter(group: Group) -> bool:
    return group.epoch is not None or bool(group.step_word) or group.steps is not None


def _is_credible(group: Group, *, by_step: bool) -> bool:
    """Beside a training's own lines, a model's samples have numbered lists and `Step 1:` too."""
    if group.epoch is not None:
        return True
    if not _has_named_counter(group):
        return False
    recurs = len(group) > 2 and _rises(group.position)
    return group.is_measured or (recurs and bool(group.values or not by_step))


def _with_epochs(groups: list[Group]) -> list[Group]:
    """Steps lie in the epoch of the heading above them, or of the summary below them."""
    by_epoch = [group for group in groups if group.epoch is not None]
    if len(by_epoch) in (0, len(groups)):
        return groups
    line, epoch, epochs = timeline(by_epoch, "epoch", "epochs")
    padded, is_planned = np.r_[epoch[0] - 1, epoch, epoch[-1] + 1], not np.isnan(epochs).any()
    are_summaries = min(by_epoch, key=lambda group: group.line[0]).has_result

    def dated(group: Group) -> Group:
        index = latest(line, group.line)
        index += index[0] < 0 and are_summaries
        total = epochs[index.clip(0, len(epochs) - 1)] if is_planned else None
        return replace(group, epoch=padded[index + 1], epochs=total)

    return [dated(group) if group.epoch is None else group for group in groups]


def _across_epochs(groups: list[Group], notes: list[str]) -> Iterator[Group]:
    """Where steps start over in each epoch, count them from the start of training."""
    stepped = {group for group in groups if group.step is not None and group.epoch is not None}
    within = set(filter(_starts_over, stepped))
    if not within:
        yield from groups
        return
    first_epoch = min(1, *(group.epoch.min() for group in groups if group.epoch is not None))
    longest = max(group.position.max() + (group.position.min() == 0) for group in within)
    for group in groups:
        epoch, step = group.epoch, group.step
        is_brief = group in stepped and np.ptp(np.asarray(epoch)) == 0
        if epoch is None or step is None or not (group in within or is_brief):
            yield group
            continue
        if group.steps is None and group.values and ESTIMATED_STEPS not in notes:
            notes.append(ESTIMATED_STEPS)
        length = longest if group.steps is None else group.steps
        planned = None if group.epochs is None or group.steps is None else group.epochs * length
        yield replace(group, step=np.floor(epoch - first_epoch) * length + step, steps=planned)


def _starts_over(group: Group) -> bool:
    assert group.epoch is not None
    at_new_epoch = np.diff(group.position)[np.diff(np.floor(group.epoch)) > 0]
    return bool(2 * np.count_nonzero(at_new_epoch <= 0) > len(at_new_epoch))
