"""Joins a training that went on in a new file or folder to the run that it continues."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from sitegen.discovery.finds import Find
from sitegen.discovery.glimpses import Curve, event_steps
from sitegen.discovery.names import in_order, parts_of
from sitegen.readers.common.table_sniffing import is_axis
from sitegen.readers.common.tree import File, Folder, name_matcher

_LAUNCH_MARK = re.compile(
    r"[-_. ]*(?:\d{4}-?\d\d-?\d\d[-_T\d]*\d|\d{4}-\d\d-\d\d|\d{5,}"
    r"|(?:resumed?|continued?|cont|restart(?:ed)?|part)(?![a-z])[-_]?\d*)",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"(?:[-_.]?\d{1,2}| ?\(\d{1,2}\))(?=\.\w+$)")
_IS_SETTINGS = name_matcher(
    *(f"*{word}*.{end}" for word in ("args", "config", "opt", "params") for end in ("json", "y*ml"))
)
_STARTS_FROM = re.compile(
    rb"""(?:resume|restore|ckpt|checkpoint|load|weights)\w{0,30}["']?(?: ?[:=]| from:?) *["']?"""
    rb"""([^\s"',]{0,300}[/\\][^\s"',)]{0,300})"""
)
_MOST_NEIGHBOURS = 50


def join_resumed_files(finds: list[Find]) -> None:
    """Files named alike but for a date or a number are one run where one takes over the steps."""
    families: dict[tuple[Folder, str, str], list[Find]] = defaultdict(list)
    for find in finds:
        if find.is_loose and not find.host:
            # Where all are numbered they are seeds or folds, so the first must have no number.
            first = _NUMBERED.sub("", find.key)
            name = first if first in find.folder.names else find.key
            families[find.folder, _LAUNCH_MARK.sub("", name), find.kind.name].append(find)
    for family in (family for family in families.values() if len(family) > 1):
        family.sort(key=lambda find: in_order(find.key))
        following: dict[Find, list[Find]] = defaultdict(list)
        for at, find in enumerate(family):
            earlier = family[max(0, at - _MOST_NEIGHBOURS) : at] if at and _late(find) else []
            if before := next((one for one in earlier[::-1] if _resumes(find, one)), None):
                following[before].append(find)
        for before, later in following.items():
            for find in later:
                if _LAUNCH_MARK.search(find.key) or _is_only_sequel(later, before):
                    before.line = find.line = before.line or before.key
                    before.join(find)


def join_resumed_folders(runs: list[Find]) -> None:
    """A run continues the one whose folder or checkpoint its settings name, if the steps go on."""
    by_name: dict[str, list[Find]] = defaultdict(list)
    for run in runs:
        by_name[run.folder.name].append(run)
    following: dict[Find, list[Find]] = defaultdict(list)
    runs_in = Counter(run.folder for run in runs)
    for run in runs if len(runs_in) > 1 else ():
        paths = _starting_points(run, has_own_folder=runs_in[run.folder] == 1)
        named = {_holder(path, by_name) for path in paths} - {run}
        continued = [before for before in named if before and _resumes(run, before)]
        if len(continued) == 1:
            following[continued[0]].append(run)
    pairs = [(one, later[0]) for one, later in following.items() if _is_only_sequel(later, one)]
    for before, run in pairs:
        before.join(run)
    launches = {run for pair in pairs if pair[1].host for run in pair}
    for run in launches:
        for find in _own_logs(run, launches):
            find.turn = len(run.lineage())
            find.line = find.line or "/".join(find.path[len(run.path) :]) or "launches"


def _own_logs(run: Find, launches: set[Find]) -> list[Find]:
    guests = (guest for guest in run.guests if guest not in launches)
    return [run, *(find for guest in guests for find in guest.everyone())]


def _starting_points(run: Find, *, has_own_folder: bool) -> Iterator[str]:
    """The paths of weights or folders that its settings, saved or printed, say it loaded."""
    folders = (
        [run.folder, *filter(None, [run.folder.children.get(".hydra")])] if has_own_folder else []
    )
    files = [File(one, name) for one in folders for name in filter(_IS_SETTINGS, one.names)]
    files += [find.files[0] for find in run.everyone() if find.is_printed]
    for file in files[:_MOST_NEIGHBOURS]:
        yield from (path.decode(errors="replace") for path in _STARTS_FROM.findall(file.lines()))


def _holder(path: str, by_name: dict[str, list[Find]]) -> Find | None:
    """The path is of the training machine, so the run whose folder matches most of it is meant."""
    parts = re.split(r"[/\\]+", path)
    likeness: dict[Find, int] = {}
    for end, name in enumerate(parts, 1):
        for run in by_name.get(name, ()) if name else ():
            pairs = list(zip(parts_of(run.folder)[::-1], parts[:end][::-1], strict=False))
            likeness[run] = next((at for at, (a, b) in enumerate(pairs) if a != b), len(pairs))
    most = max(likeness.values(), default=0)
    best = [run for run, alike in likeness.items() if alike == most]
    return best[0] if len(best) == 1 else None


def _is_only_sequel(later: list[Find], before: Find) -> bool:
    """Several that go on from one run are branches, and so is one that stops short of its end."""
    return len(later) == 1 and any(
        axis.ending and axis.ending[-1] > other.ending[-1]
        for axis, other in _shared_axes(later[0], before)
    )


def _axes(find: Find) -> list[Curve]:
    events = [file for one in find.everyone() for file in one.logs if "tfevents" in file.name]
    curves = [*find.glimpse.curves, *event_steps(events)]
    return [curve for curve in curves if is_axis(curve.name) and curve.opening]


def _late(find: Find) -> list[Curve]:
    """Its counters that rise, and begin later than those of a fresh training would."""
    late = []
    for curve in _axes(find):
        first, *later = curve.opening
        rising = all(a < b for a, b in pairwise(curve.opening))
        if rising and first > (1.5 * (later[0] - first) if later else 1):
            late.append(curve)
    return late


def _shared_axes(find: Find, earlier: Find) -> list[tuple[Curve, Curve]]:
    late = _late(find)
    theirs = {curve.name: curve for curve in _axes(earlier) if curve.ending} if late else {}
    return [(axis, theirs[axis.name]) for axis in late if axis.name in theirs]


def _resumes(find: Find, earlier: Find) -> bool:
    """Whether a counter begins in the later part of the earlier log's, or right after it."""
    for axis, other in _shared_axes(find, earlier):
        start, stop, taken_over = other.opening[0], other.ending[-1], axis.opening[0]
        steps = axis.opening[:2] if len(axis.opening) > 1 else other.ending[-2:]
        interval = max(steps[-1] - steps[0], 1)
        if start + 0.25 * (stop - start) < taken_over <= stop + 2 * interval:
            return True
    return False
