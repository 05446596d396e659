"""Giving every printed line its place on one axis of steps or of epochs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from sitegen.decode.table import Rows
from sitegen.model import Floats
from sitegen.readers.printed.rows import Group, latest, timeline
from sitegen.readers.printed.words import split_in

_MOSTLY = 0.8
_LARGEST_COUNT = 2.0**53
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
    counted = list(_in_sections(counted, groups))
    by_epoch = sorted((g for g in counted if g.epoch is not None), key=lambda g: g.line[0])
    counted = [_with_epochs(group, by_epoch) for group in counted]
    counted = list(_across_epochs(counted, notes))
    others = [g for g in groups if g.values and g.epoch is None and g.step is None]
    others = list(_in_sections(others, groups))
    placed = [found for group in others if (found := _by_neighbours(group, counted))]
    return counted + placed, [group for group in others if group.is_measured]


def _with_true_counters(group: Group) -> Group:
    """Take away what only looked like a counter: a time, an id, or a rank before each line."""
    if group.epoch is not None and not _is_count(group.epoch):
        group = replace(group, epoch=None, epochs=None)
    if (step := group.step) is None:
        return group
    counts = _is_count(step) and bool((step == np.floor(step)).all())
    if counts and not group.step_word and group.steps is None:
        counts = len(step) > 1 and _rises(step)
    elif counts and group.epoch is not None and len(step) > 2:
        counts = _rises(step) or not _rises(group.epoch)  # `Epoch 3, step 391` at each epoch's end
    return group if counts else replace(group, step=None, steps=None)


def _is_count(values: Floats) -> bool:
    return bool(values.min() >= -1 and values.max() < _LARGEST_COUNT)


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


def _with_epochs(group: Group, by_epoch: list[Group]) -> Group:
    """Steps lie in the epoch of the heading above them, or of the summary below them."""
    if group.epoch is not None or not by_epoch:
        return group
    line, epoch, epochs = timeline(by_epoch, "epoch", "epochs")
    index = latest(line, group.line)
    if index[0] < 0 and by_epoch[0].has_result:
        epoch, index = np.append(epoch, epoch[-1] + 1), index + 1
    else:
        epoch = np.append(epoch, epoch[0] - 1)
    total = None if np.isnan(epochs).any() else epochs[index.clip(0, len(epochs) - 1)]
    return replace(group, epoch=epoch[index], epochs=total)


def _across_epochs(groups: list[Group], notes: list[str]) -> Iterator[Group]:
    """Where steps start over in each epoch, count them from the start of training."""
    stepped = [group for group in groups if group.step is not None and group.epoch is not None]
    within = [group for group in stepped if _starts_over(group)]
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


def _in_sections(groups: list[Group], everyone: Sequence[Group]) -> Iterator[Group]:
    """Results right below a line such as `Validation:` are of that split."""
    headings = [g for g in everyone if g.split and not g.has_result]
    if not any(group.split != "train" for group in headings):
        yield from groups
        return
    (line,) = timeline(
        [g for g in everyone if g in headings or g.epoch is not None or g.step is not None]
    )
    for group in groups:
        above = np.append(line, -1)[latest(line, group.line - 1)]
        rest = np.ones(len(group), np.bool_)
        for split in ("val", "test") if _may_be_of_either_split(group) else ():
            below = np.isin(above, timeline([g for g in headings if g.split == split])[0])
            rest &= ~below
            if below.any():
                yield group.only(below).in_split(split, split)
        if rest.any():
            yield group.only(rest)


def _may_be_of_either_split(group: Group) -> bool:
    """Lines with an epoch of their own may be only if they are printed twice in it."""
    if group.split or group.step is not None or any(map(split_in, group.values)):
        return False
    return group.has_result and (group.epoch is None or bool((np.diff(group.epoch) == 0).any()))


def _by_neighbours(group: Group, counted: list[Group]) -> Group | None:
    """Lines with no counter are at the epoch or step printed before them, or else after them."""
    by_epoch = [other for other in counted if other.epoch is not None]
    by_step = [other for other in counted if other.step is not None]
    for anchors, axis in ((by_epoch, "epoch"), (by_step, "step")):
        if not anchors:
            continue
        line, position, epoch = timeline(anchors, axis, "epoch")
        position = np.floor(position)
        index = _anchors_of(group, line, position, anchors[0])
        turn = np.cumsum(np.append(0, position[1:] != position[:-1]))
        known = index >= 0
        places = len(np.unique(turn[index[known]]))
        once_each = places >= _MOSTLY * _distinct_lines(group.only(known))
        if axis == "epoch" and by_step and (places < 2 or not once_each):
            continue
        if not places or not _is_curve(group, places, int(turn[-1]) + 1, once_each=once_each):
            return None
        at = index[known]
        placed = replace(group.only(known), placed_by_others=True, unit=anchors[0].unit)
        placed.line = np.maximum(placed.line, line[at])
        if axis == "epoch":
            return replace(placed, epoch=position[at])
        return replace(placed, step=position[at], epoch=epoch[at] if by_epoch else None)
    return None


def _anchors_of(group: Group, lines: Rows, positions: Floats, first: Group) -> Rows:
    """For each line the counter above it, or the one below if all are printed ahead of theirs."""
    above = latest(lines, group.line)
    if above[0] >= 0 or above[-1] == len(lines) - 1 or not group.has_result:
        return above
    if not group.is_held_out:
        return above + 1
    # An evaluation before training also comes first. Evaluations are at round steps.
    roundness = [np.gcd.reduce(positions[at[1:]].astype(np.int64)) for at in (above, above + 1)]
    return above + 1 if first.has_result and roundness[1] >= roundness[0] else above


def _distinct_lines(group: Group) -> int:
    """Lines that several ranks print in a row count once."""
    changes = [column[1:] != column[:-1] for column in group.values.values()]
    return int(np.count_nonzero(np.any(changes, axis=0))) + 1


def _is_curve(group: Group, places: int, possible: int, *, once_each: bool) -> bool:
    """Other output has numbers too, so a line with no counter must come regularly."""
    if not group.is_measured:
        return once_each and places > 2 and 2 * places >= possible
    if places < 2 and possible > 1:
        return False
    return once_each or not group.is_held_out
