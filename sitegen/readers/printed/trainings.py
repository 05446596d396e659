"""Telling apart the trainings in one file, and counting once what several ranks print."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from sitegen.readers.printed.rows import Group, joined
from sitegen.readers.printed.words import is_result

_BY_CHANCE = 0.45  # two ranks repeat half the lines


def fresh_starts(groups: Sequence[Group]) -> list[int]:
    """The lines at which training starts from the beginning again. Resumes are left to assembly."""
    own = [group for group in groups if not group.placed_by_others]
    moving = [group for group in own if group.position.min() < group.position.max()]
    if not moving:
        return []
    lead = _lead(moving)
    position = lead.position
    drops = np.flatnonzero(position[1:] < position[:-1]) + 1
    if not len(drops):
        return []
    is_new = ~_repeats(lead) if lead.has_result else np.ones(len(lead), np.bool_)
    is_new |= np.isin(lead.line, [group.line[0] for group in moving])  # a changed script
    falls = [g.line[1:][np.diff(g.position) < 0] for g in moving] + [lead.line[drops]]
    fall_lines = np.sort(np.concatenate(falls))
    starts, begun = [], 0
    for drop, end in pairwise([*drops.tolist(), len(lead)]):
        if position[drop] > max(position[begun], 1):
            continue
        # A rank that lags prints the first steps again, with the same values.
        if (is_new[drop:end] & (position[drop:end] <= position[drop - 1])).any():
            starts.append(
                int(fall_lines[np.searchsorted(fall_lines, lead.line[drop - 1], "right")])
            )
            begun = drop
    return starts


def _lead(groups: list[Group]) -> Group:
    """The densest results, with any that another training before or after printed otherwise."""
    lead = max(groups, key=lambda group: (group.has_result, group.step is not None, len(group)))
    for other in groups:
        shared = [name for name in lead.values if name in other.values and is_result(name)]
        is_apart = other.line[-1] < lead.line[0] or lead.line[-1] < other.line[0]
        if shared and is_apart and (other.step is None) == (lead.step is None):
            lead = joined([_results(group, shared) for group in (lead, other)])
    return lead


def _results(group: Group, names: list[str]) -> Group:
    epoch = group.epoch if group.step is None else None
    values = {name: group.values[name] for name in names}
    return Group(group.line, epoch=epoch, step=group.step, values=values)


def between(groups: Sequence[Group], first: int, end: int) -> list[Group]:
    """The parts of the groups that lie from one line up to another."""
    cut = (group.only(slice(*np.searchsorted(group.line, [first, end]))) for group in groups)
    return list(filter(len, cut))


def without_copies(group: Group) -> Group:
    """The group without the lines that repeat an earlier one's position and results."""
    position = group.position
    if (position[1:] > position[:-1]).all():
        return group
    repeats = _repeats(group)
    distinct = group.only(~repeats)
    # Among the many lines of one epoch, a few are equal by chance.
    return group if distinct.is_crowded and repeats.mean() < _BY_CHANCE else distinct


def _repeats(group: Group) -> NDArray[np.bool_]:
    """Speeds and clocks differ between ranks, so they are not compared."""
    results = [column for name, column in group.values.items() if is_result(name)]
    keys = np.array([group.position, *(results or group.values.values())]).view(np.int64)
    order = np.lexsort(keys)
    ordered = keys[:, order]
    repeats = np.zeros(len(group), np.bool_)
    repeats[order[1:]] = (ordered[:, 1:] == ordered[:, :-1]).all(axis=0)
    return repeats
