"""The placed lines of one training as named series."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from sitegen.decode.text import check_metric_count
from sitegen.model import Floats, Unit
from sitegen.readers.api import Points
from sitegen.readers.common.rounding import rounding_error
from sitegen.readers.printed.rows import Group, joined
from sitegen.readers.printed.words import goal_in, is_result, split_in

_Track = list[Group]  # groups whose lines of one name make one series
_MOST_COMPARED = 12  # keeps the work linear where a name is in thousands of kinds of line


def name_series(groups: Sequence[Group]) -> list[Group]:
    """The groups, with other names where one name stands for several curves."""
    users: dict[str, list[Group]] = defaultdict(list)
    for group in groups:
        for name in group.values:
            users[name].append(group)
    check_metric_count(len(users))
    renamed: dict[Group, dict[str, str]] = defaultdict(dict)
    for name, own in users.items():
        tracks = _tracks(name, own)
        for track, new in zip(tracks, _names(name, tracks), strict=True):
            for group in track:
                renamed[group][name] = new
    return [_renamed(group, renamed[group]) for group in groups]


def _renamed(group: Group, names: dict[str, str]) -> Group:
    values = {new: group.values[old] for old, new in names.items()}
    splits = {new: group.splits[old] for old, new in names.items() if old in group.splits}
    return replace(group, values=values, splits=splits, means={})


def _tracks(name: str, groups: list[Group]) -> list[_Track]:
    """Lines that give other values at the same places are another curve. An echo is none."""
    tracks: list[_Track] = []
    for group in sorted(groups, key=lambda group: (group.step is None, group.placed_by_others)):
        for track in tracks[-_MOST_COMPARED:]:
            if (track[0].step is None) != (group.step is None):
                continue
            others = track[:_MOST_COMPARED]
            taken = np.isin(group.position, np.concatenate([other.position for other in others]))
            if 2 * np.count_nonzero(taken) <= len(group) or not is_result(name):
                track.append(group)
                break
            known = np.concatenate([other.values[name] for other in others])
            if np.isin(group.values[name], known).all() or _rounds(group, others, name):
                break
            if len(track) == 1 and _rounds(track[0], [group], name):
                track[0] = group
                break
        else:
            tracks.append([group])
    return tracks


def _rounds(group: Group, others: list[Group], name: str) -> bool:
    """Whether the group gives the others' values rounded as a progress bar rounds them."""
    position = np.concatenate([other.position for other in others])
    order = np.argsort(position, kind="stable")
    at = order[(np.searchsorted(position[order], group.position, "right") - 1).clip(0)]
    own, theirs = group.values[name], np.concatenate([one.values[name] for one in others])[at]
    if (position[at] != group.position).any() or not np.isfinite([own, theirs]).all():
        return False
    third_digit = 10 ** (np.floor(np.log10(np.abs(own) + 1e-300)) - 2)
    is_close = np.abs(own - theirs) <= 0.51 * third_digit + rounding_error(theirs)
    is_coarser = _has_three_digits(own) and not _has_three_digits(theirs)
    return bool(is_close.all()) and is_coarser


def _has_three_digits(values: Floats) -> bool:
    """Whether none has more digits than tqdm shows."""
    return all(float(f"{value:.3g}") == value for value in values)


def _names(name: str, tracks: list[_Track]) -> Iterator[str]:
    by_step = [track for track in tracks if track[0].step is not None]
    by_epoch = tracks[len(by_step) :]
    for alike, stem in ((by_step, name), (by_epoch, f"{name}_epoch" if by_step else name)):
        headings = [track[0].heading for track in alike]
        tell_apart = len(set(headings)) == len(alike) > 1
        for number, heading in enumerate(headings, 1):
            if tell_apart:
                yield f"{heading} {stem}".lstrip()
            else:
                yield f"{stem} ({number})" if number > 1 else stem


def as_series(groups: Sequence[Group], unit: Unit) -> dict[str, Points]:
    """A series for each name. Names that the same groups have share their axes."""
    users: dict[str, list[Group]] = defaultdict(list)
    for group in sorted(groups, key=lambda group: group.line[0]):
        for name in group.values:
            users[name].append(group)
    names_of: dict[tuple[Group, ...], list[str]] = defaultdict(list)
    for name, own in users.items():
        names_of[tuple(own)].append(name)
    series = {}
    for sharing, names in names_of.items():
        has_epoch = any(group.epoch is not None for group in sharing)
        has_time = any(group.time is not None for group in sharing)
        rows = joined([_uniform(group, names, has_epoch, has_time) for group in sharing])
        row, is_crowded = rows.line.astype(float), all(group.has_no_axis for group in sharing)
        for name in names:
            points = Points(rows.values[name], rows.step, rows.epoch, rows.time, row, unit)
            if is_crowded:
                points.step, points.epoch = None, None
            elif rows.step is None:
                points.step, points.epoch, points.unit = rows.epoch, None, "epoch"
            points.split, points.goal = rows.splits.get(name) or split_in(name), goal_in(name)
            series[name] = points
    return {name: series[name] for name in users}


def _uniform(group: Group, names: list[str], has_epoch: bool, has_time: bool) -> Group:
    """The group with just these metrics, and NaN for an axis that only other groups have."""

    def axis(own: Floats | None, is_needed: bool) -> Floats | None:
        return np.full(len(group), np.nan) if own is None and is_needed else own

    values = {name: group.values[name] for name in names}
    bare = replace(group, epochs=None, steps=None, values=values, means={})
    return replace(bare, epoch=axis(group.epoch, has_epoch), time=axis(group.time, has_time))
