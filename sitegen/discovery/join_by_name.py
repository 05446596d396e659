"""Joins the logs whose paths name one training, unless they are rivals for being its log."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from sitegen.discovery.finds import Find
from sitegen.discovery.glimpses import Curve
from sitegen.discovery.names import (
    Name,
    home_of,
    hydra_job,
    is_project,
    is_within,
    name_of,
    split_word,
)
from sitegen.discovery.repeats import measured, shares_ending, shares_opening
from sitegen.readers.common.event_logs import split_of_folder
from sitegen.readers.common.table_sniffing import is_axis, letters
from sitegen.readers.common.tree import Folder
from sitegen.same_value import same_value

_COUNTED_LAUNCH = re.compile(r"[A-Za-z][A-Za-z0-9]*[A-Z]_(\d+)")  # as in PPO_2
_OTHER_LAUNCH = re.compile(r"version_\d+|\d{4}-?\d\d-?\d\d[-_T\d:.]*")
_MOST_LOGS_A_RUN = 24
_GIVEN_UP = 0.5  # a launch whose log is less than this share of the longest one's


def join_by_name(finds: list[Find], taken: set[Folder]) -> list[Find]:
    """Returns the new finds that were made to host others. `taken` folders have a run already."""
    made: list[Find] = []
    for name in (_name, _name_without_launch):
        groups: dict[Name, list[Find]] = defaultdict(list)
        for find in (find for find in finds + made if not find.host):
            groups[name(find)].append(find)
        for group in groups.values():
            if len(group) > 1 and (host := _join(group, taken)):
                made.append(host)
                taken.add(host.folder)
    for group in _hydra_jobs(finds + made):
        if host := _join(group, taken):
            made.append(host)
            taken.add(host.folder)
    _join_evaluators(finds + made)
    return made


def _hydra_jobs(finds: list[Find]) -> Iterator[list[Find]]:
    """Hydra makes a folder for each job, so one log of each format in it is of one training."""
    jobs: dict[Folder, list[Find]] = defaultdict(list)
    for find in finds:
        if not find.host and (job := hydra_job(find.folder)) and not is_project(job):
            jobs[job].append(find)
    return (own for own in jobs.values() if 1 < len(own) == len({one.kind.name for one in own}))


def names_of(find: Find) -> set[Name]:
    """What the find's path names, with and without the part that a tool added for one launch."""
    return {_name(find), _name_without_launch(find)}


def _name(find: Find) -> Name:
    return name_of(find.folder, find.key) if find.is_loose else (*name_of(find.folder), *_id(find))


def _id(find: Find) -> Name:
    return (f"/{find.key}",) if find.key else ()


def _name_without_launch(find: Find) -> Name:
    if find.is_tracked:
        return name_of(find.folder)
    return name_of(find.folder.up()) if _is_launch(find) else _name(find)


def _is_launch(find: Find) -> bool:
    """Whether a tool named it by counting or dating its launches."""
    name = find.folder.name
    named_so = _COUNTED_LAUNCH.fullmatch(name) or _OTHER_LAUNCH.fullmatch(name)
    return find.is_tracked or bool(named_so and not find.key)


def _join(group: list[Find], taken: set[Folder]) -> Find | None:
    members, given_up = _with_one_launch(group)
    if not 1 < len(members) <= _MOST_LOGS_A_RUN:
        return None
    rivals = {one for pair in combinations(members, 2) if _are_rivals(*pair) for one in pair}
    members = [find for find in members if find not in rivals]
    alone = [find for find in members if find.stands_alone]
    members = [find for find in members if len(alone) == 1 or find not in alone]
    if len(members) < 2:
        return None
    top = _common_folder(members)
    for find in members:
        find.split = _split(find, top)
    for main in (find for find in members if given_up and _count(find) is not None):
        for find in (main, *given_up):
            find.line, find.split = "launches", ""
        members = members + given_up
    host = _host(members, top, taken)
    for find in members:
        host.join(find)
    return None if host in members else host


def _with_one_launch(group: list[Find]) -> tuple[list[Find], list[Find]]:
    """The finds that may be one run, and earlier or later attempts at it.

    Several launches of one tool are several trainings, and nothing says which the other logs are
    of. But where launches are counted, the other logs were written over by the last real one.
    """
    launches = list(filter(_is_launch, group))
    launched = Counter(find.kind.name for find in launches)
    members = [find for find in group if not _is_launch(find) or launched[find.kind.name] == 1]
    counted = [find for find in launches if _count(find) is not None and find not in members]
    if not members or len({(find.folder.parent, _tool(find)) for find in counted}) != 1:
        return members, []
    sizes = {find: sum(find.logs.values()) for find in counted}
    enough = _GIVEN_UP * max(sizes.values())
    main = max((find for find in counted if sizes[find] >= enough), key=lambda f: _count(f) or 0)
    home = home_of(main.folder.up())
    one_seed = "seed" in home.name.lower()
    attempts = [find for find in counted if find is not main and (one_seed or sizes[find] < enough)]
    return [*members, main], [] if is_project(home) and not one_seed else attempts


def _count(find: Find) -> int | None:
    counted = None if find.key else _COUNTED_LAUNCH.fullmatch(find.folder.name)
    return int(counted[1]) if counted else None


def _tool(find: Find) -> str:
    return find.folder.name.rpartition("_")[0]


def _are_rivals(one: Find, other: Find) -> bool:
    """Whether two logs cannot be of one training, since both play the same part in it."""
    top = _common_folder([one, other])
    other_part = one.kind.scatters_logs and one.kinds_of_log.isdisjoint(other.kinds_of_log)
    if one.kind is not other.kind or other_part:
        if one.is_trainers and other.is_trainers and one.kind is not other.kind:
            return True
        in_one_output = _names_the_run(top, one) and top.parent and not is_project(top)
        return not in_one_output and _contradict(one, other)
    if not (one.is_loose or other.is_loose) and one.is_trainers and not one.kind.scatters_logs:
        return True
    if not one.glimpse.curves or not other.glimpse.curves:
        return not one.kinds_of_log.isdisjoint(other.kinds_of_log)
    theirs = {curve.name: curve for curve in other.glimpse.curves if not is_axis(curve.name)}
    shared = [(curve, theirs[curve.name]) for curve in one.glimpse.curves if curve.name in theirs]
    if shared and (one.is_loose or other.is_loose) and all(_agree(*pair) for pair in shared):
        return False
    splits = {split_of_folder(_split(find, top)) for find in (one, other)}
    # A lone `test` beside a log with no split is more often a trial of the script.
    apart = len(splits) == 2 and splits not in ({None, "test"}, {None, "train"})
    names = [curve.name for curve, _ in shared if curve.name != "Value"]  # an export's one column
    return bool(names) and not (apart and not split_word(names))


def _contradict(one: Find, other: Find) -> bool:
    names = [
        {letters(curve.name) for curve in measured(find.glimpse) if len(curve.opening) > 2}
        for find in (one, other)
    ]
    seen = one.glimpse, other.glimpse
    return bool(names[0] & names[1]) and not shares_opening(*seen) and not shares_ending(*seen)


def _agree(one: Curve, other: Curve) -> bool:
    ends = [np.array(curve.opening[:3] + curve.ending[-1:]) for curve in (one, other)]
    return len(ends[0]) == len(ends[1]) and bool(same_value(ends[0], ends[1], True).all())


def _split(find: Find, top: Folder) -> str:
    """The split that its path below `top` names, or that all its files do."""
    folders = [folder.name for folder in _upwards(find.folder, top)][::-1]
    of_files = {split_word([file.name]) for file in find.logs if "tfevents" not in file.name}
    return (of_files.pop() if len(of_files) == 1 else "") or split_word(folders)


def _upwards(folder: Folder, top: Folder) -> Iterator[Folder]:
    while folder is not top and folder.parent:
        yield folder
        folder = folder.parent


def _common_folder(finds: list[Find]) -> Folder:
    top = finds[0].folder
    while top.parent and not all(is_within(find.folder, top) for find in finds):
        top = top.parent
    return top


def _names_the_run(folder: Folder, find: Find) -> bool:
    return name_of(folder) in names_of(find)


def _host(members: list[Find], top: Folder, taken: set[Folder]) -> Find:
    """The find whose id the run takes: the folder that they share, else the chief among them."""
    folders = [find for find in members if not find.key]
    fixed = [find for find in members if find.stands_alone]
    for find in fixed + [find for find in folders if find.folder is top]:
        return find
    has_own = len(folders) == 1 or top in taken or is_project(top)
    if not has_own and _names_the_run(top, members[0]):
        return Find(top)
    return max(members, key=lambda one: (not one.key, one.kind.priority, sum(one.logs.values())))


def _join_evaluators(finds: list[Find]) -> None:
    """Tables under any name in a trainer's `eval/` or `test/` folder are its evaluations."""
    trainers = {find.folder: find for find in finds if find.is_trainers}
    for find in finds:
        held_out = split_of_folder(split_word([find.folder.name])) in ("val", "test")
        if find.is_loose and not find.host and not find.is_printed and held_out:
            above = _upwards(find.folder, home_of(find.folder))
            host = next((trainers[f.up()] for f in above if f.up() in trainers), None)
            if host and not is_project(host.folder):
                find.split = split_word([find.folder.name])
                host.join(find)
