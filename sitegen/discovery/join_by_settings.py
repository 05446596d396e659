"""Joins a tracker's run to the trainer's output folder that its settings name."""

import re
from collections import defaultdict

from sitegen.discovery.finds import Find
from sitegen.discovery.names import home_of, parts_of
from sitegen.discovery.repeats import measured, shares_ending, shares_opening


def join_by_settings(finds: list[Find]) -> None:
    """Follows each `Claim.outputs`. A run inside a database joins as a find of its own."""
    by_name: dict[str, list[Find]] = defaultdict(list)
    for find in finds:
        if not find.key:
            by_name[find.folder.name].append(find)
    wanting: dict[Find, list[tuple[Find, str]]] = defaultdict(list)
    for find in (find for find in finds if not find.host):
        outputs = {key: path for _, claim in find.claims for key, path in claim.outputs.items()}
        for key, path in outputs.items():
            if host := _named(path, find, by_name):
                wanting[host].append((find, key))
    for host, trackers in wanting.items():
        for find, key in _of_this_training(host, trackers):
            if key:
                find.without.append(key)
            host.join(Find(find.folder, find.key, find.claims, inner=key) if key else find)


def _named(path: str, tracker: Find, by_name: dict[str, list[Find]]) -> Find | None:
    """The path is of the training machine, so the folder whose path ends most like it is meant."""
    parts = [part for part in re.split(r"[/\\]+", path) if part not in ("", ".", "..")]
    working_folder = parts_of(home_of(tracker.folder))

    def likeness(find: Find) -> tuple[bool, int]:
        own = parts_of(find.folder)
        pairs = list(zip(reversed(own), reversed(parts), strict=False))
        alike = next((at for at, (a, b) in enumerate(pairs) if a != b), len(pairs))
        within = own[: len(working_folder)] == working_folder
        return within and len(own) - alike <= len(working_folder), alike

    candidates = by_name.get(parts[-1], []) if parts else []
    ranked = sorted(((likeness(find), at) for at, find in enumerate(candidates)), reverse=True)
    if not ranked or (len(ranked) > 1 and ranked[0][0] == ranked[1][0]):
        return None
    (from_working_folder, alike), at = ranked[0]
    return candidates[at] if from_working_folder or alike > 1 else None


def _of_this_training(host: Find, trackers: list[tuple[Find, str]]) -> list[tuple[Find, str]]:
    """A folder is often reused, and then holds only one of the trainings that name it.

    Curves say which. Where there are none to compare, it is the last one.
    """
    if not _has_curves(host):
        return trackers[-1:]
    unknown = [(find, key) for find, key in trackers if key or not _has_curves(find)]
    known = [find for find, key in trackers if (find, key) not in unknown]
    for shares in (shares_ending, shares_opening):
        if matching := [(find, "") for find in known if shares(find.glimpse, host.glimpse)]:
            return matching if shares is shares_ending else matching[-1:]
    return [one for one in unknown if one == trackers[-1]]


def _has_curves(find: Find) -> bool:
    return any(len(curve.opening) > 2 for curve in measured(find.glimpse))
