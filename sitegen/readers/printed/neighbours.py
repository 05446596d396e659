"""What a printed line leaves out, taken from the lines around it: its split, its epoch or step."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from sitegen.decode.table import Rows
from sitegen.readers.printed.rows import Group, latest, timeline
from sitegen.readers.printed.words import split_in

_MOSTLY = 0.8
_FEWEST_WITHOUT_COUNTER = 10
_MOST_TURNS = 4


def in_sections(groups: Sequence[Group], everyone: Sequence[Group]) -> Iterator[Group]:
    """The groups, with results right below a line such as `Validation:` put in that split."""
    headings = [group for group in everyone if group.split and not group.has_result]
    if all(group.split == "train" for group in headings):
        yield from groups
        return
    counted = (group for group in everyone if group.epoch is not None or group.step is not None)
    (line,) = timeline(list({*headings, *counted}))
    opens = {
        split: np.append(
            np.isin(line, timeline([g for g in headings if g.split == split])[0]), False
        )
        for split in filter(None, {group.split for group in headings} - {"train"})
    }
    for group in groups:
        rest = np.ones(len(group), np.bool_)
        for split in sorted(opens) if _may_be_of_either_split(group) else ():
            below = opens[split][latest(line, group.line - 1)]
            rest &= ~below
            if below.any():
                yield group.only(below).in_split(split, split)
        if rest.any():
            yield group if rest.all() else group.only(rest)


def _may_be_of_either_split(group: Group) -> bool:
    """Lines with an epoch of their own may be only if they are printed twice in it."""
    if group.split or group.step is not None or any(map(split_in, group.values)):
        return False
    return group.has_result and (group.epoch is None or bool((np.diff(group.epoch) == 0).any()))


def by_neighbours(groups: Sequence[Group], counted: Sequence[Group]) -> Iterator[Group]:
    """Of groups with no counter, those that are curves, each line at its neighbour's position.

    What is printed once in each epoch goes by epoch, and all else by step if there are steps.
    """
    by_epoch = [group for group in counted if group.epoch is not None]
    by_step = [group for group in counted if group.step is not None]
    epochs = _Counters(by_epoch, "epoch") if by_epoch and groups else None
    steps = _Counters(by_step, "step") if by_step and groups else None
    finest = steps or epochs
    for group in (own for whole in groups for own in (finest.in_turns(whole) if finest else ())):
        counters = epochs if epochs and (not steps or epochs.has_one_each(group)) else steps
        if counters and counters.is_curve(group):
            yield counters.placed(group)


def without_counters(results: Sequence[Group]) -> list[Group]:
    """A long series of training losses is a curve even so. All its lines are at one place."""
    losses = (g for g in results if not g.is_held_out and "loss" in " ".join(g.values).lower())
    if max(map(len, losses), default=0) < _FEWEST_WITHOUT_COUNTER:
        return []
    recurring = (group for group in results if len(group) > 1)
    return [replace(g, epoch=np.zeros(len(g)), placed_by_others=True) for g in recurring]


class _Counters:
    """All the lines that give an epoch, or all that give a step."""

    def __init__(self, groups: Sequence[Group], axis: Literal["epoch", "step"]) -> None:
        self.axis, self.first = axis, min(groups, key=lambda group: group.line[0])
        self.line, position, self.epoch, self.time = timeline(groups, axis, "epoch", "time")
        self.position = np.floor(position)
        self.turn = np.cumsum(np.append(0, np.diff(self.position) != 0))

    def in_turns(self, group: Group) -> list[Group]:
        """An evaluation that prints one line twice, as for boxes and masks, has two curves."""
        _, counts = np.unique(latest(self.line, group.line), return_counts=True)
        times = int(counts[0])
        is_regular = len(counts) > 1 and 1 < times <= _MOST_TURNS and (counts[:-1] == times).all()
        if not is_regular or not (group.is_held_out or "@" in "".join(group.values)):
            return [group]
        return [group.only(slice(turn, None, times)) for turn in range(times)]

    def has_one_each(self, group: Group) -> bool:
        places = self._places(group)
        return places > 1 and places >= _MOSTLY * _distinct_lines(group)

    def is_curve(self, group: Group) -> bool:
        """Other output has numbers too, so a line with no counter must come regularly."""
        places, possible = self._places(group), int(self.turn[-1]) + 1
        once_each = places >= _MOSTLY * _distinct_lines(group.only(self._index(group) >= 0))
        if not group.is_measured:
            return once_each and places > 2 and 2 * places >= possible
        return places >= min(2, possible) and (once_each or not group.is_held_out)

    def placed(self, group: Group) -> Group:
        index = self._across_restarts(group, self._index(group))
        group, index = group.only(index >= 0), index[index >= 0]
        line = np.maximum(group.line, self.line[index])
        group = replace(group, line=line, placed_by_others=True, unit=self.first.unit)
        if self.axis == "epoch":
            return replace(group, epoch=self.position[index])
        epoch = None if self.first.epoch is None else self.epoch[index]
        return replace(group, step=self.position[index], epoch=epoch)

    def _across_restarts(self, group: Group, index: Rows) -> Rows:
        """A line between two trainings is of the one that it is nearer to in time."""
        if group.time is None:
            return index
        following = np.minimum(index + 1, len(self.line) - 1)
        starts_again = (self.position[following] < self.position[index]) & (index >= 0)
        is_nearer = np.abs(self.time[following] - group.time) < group.time - self.time[index]
        return np.where(starts_again & is_nearer, following, index)

    def _places(self, group: Group) -> int:
        index = self._index(group)
        return len(np.unique(self.turn[index[index >= 0]]))

    def _index(self, group: Group) -> Rows:
        """For each line the counter above it, or the one below if all come ahead of theirs."""
        above = latest(self.line, group.line)
        if above[0] >= 0 or above[-1] in (-1, len(self.line) - 1) or not group.has_result:
            return above
        if not group.is_held_out:
            return above + 1
        # An evaluation before training also comes first. Evaluations are at round steps.
        behind, ahead = (
            np.gcd.reduce(self.position[at[1:]].astype(int)) for at in (above, above + 1)
        )
        return above + 1 if self.first.has_result and ahead >= behind else above


def _distinct_lines(group: Group) -> int:
    """Lines that several ranks print in a row count once."""
    changes = [column[1:] != column[:-1] for column in group.values.values()]
    return int(np.count_nonzero(np.any(changes, axis=0))) + 1
