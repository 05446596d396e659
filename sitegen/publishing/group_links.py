"""The members of every group that a branch has published, so that links to it keep working."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from sitegen.publishing.kept_files import read_kept
from sitegen.store.guard import SOURCE

GROUPS = f"{SOURCE}/groups.json"
_FIRST_RELEASE_DATA = "assets/sitegen/board.js"


def published_groups(scratch: Path, read: Callable[[str], bytes | None]) -> dict[str, list[str]]:
    """Give the run ids that each group had when it was last published, by the group's id."""
    if (scratch / GROUPS).exists() or not (script := read(_FIRST_RELEASE_DATA)):
        return read_kept(scratch / GROUPS, dict[str, list[str]])
    # The first release kept them only in the browser's data: JSON, quoted in a call.
    quoted = script.partition(b"(")[2].rpartition(b")")[0]
    return {group["id"]: group["members"] for group in json.loads(json.loads(quoted))["groups"]}


def without_removed(groups: Mapping[str, Sequence[str]], known: set[str]) -> dict[str, list[str]]:
    """Keep only the `known` run ids: a removed one may hold a word that had to go."""
    left = {name: [run for run in members if run in known] for name, members in groups.items()}
    gone = {run for members in groups.values() for run in members} - known
    return {
        name: members
        for name, members in sorted(left.items())
        if members and name.partition("~")[2] not in gone
    }
