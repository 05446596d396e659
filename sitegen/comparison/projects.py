"""Telling unrelated projects apart, among runs that are judged by one quantity."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from sitegen.analysis.config import differing, is_incidental
from sitegen.analysis.names import words
from sitegen.comparison.leftovers import TOOLS_FOLDERS
from sitegen.comparison.member import Member
from sitegen.comparison.methods import stated_method
from sitegen.comparison.stems import stems, without

Seeds = Sequence[Member]  # the runs of one entry

# A folder is tried against this many of the projects beside it, which keeps the work linear.
_NEIGHBOURS = 24
_MOST_CHANGES = 5


@dataclass(slots=True, eq=False)
class _Project:
    entries: list[Seeds] = field(default_factory=list)
    tasks: set[str] = field(default_factory=set)
    methods: set[str] = field(default_factory=set)  # and the names of its runs
    keys: set[str] = field(default_factory=set)
    metrics: set[str] = field(default_factory=set)
    folder: str = ""  # its name beside the projects that it is compared with
    titled: bool = False
    is_one_run: bool = False  # or one group, with no further name below that of the folder
    is_choice: bool = False  # that name is a time, a counter or a setting, and so no project's
    is_search: bool = False  # a search with an objective of its own, as an Optuna study is

    def add(self, other: "_Project") -> None:
        self.entries += other.entries
        self.tasks |= other.tasks
        self.methods |= other.methods
        self.keys |= other.keys
        self.metrics |= other.metrics
        self.is_search |= other.is_search


def folder_of(ids: Sequence[str]) -> list[str]:
    """Returns the parts of the deepest folder that holds all these runs."""
    levels = zip(*(run_id.split("/")[:-1] for run_id in ids), strict=False)
    return [names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels)]


def find_projects(entries: Sequence[Seeds]) -> list[list[Seeds]]:
    """Splits entries into projects. Those in one folder stay together; folders need a tie."""
    placed = [(folder_of([member.card.id for member in seeds]), seeds) for seeds in entries]
    return [project.entries for project in _below(placed, 0)]


def _below(placed: list[tuple[list[str], Seeds]], depth: int) -> list[_Project]:
    here, inside = _Project(), defaultdict(list)
    for folder, seeds in placed:
        if len(folder) == depth:
            here.add(_of_entry(seeds))
        else:
            inside[folder[depth]].append((folder, seeds))
    here.is_one_run = len(here.entries) == 1
    found = [here] if here.entries else []
    for some in inside.values():
        beside = found[-_NEIGHBOURS:]  # projects that one folder kept apart stay apart
        for project in _below(some, depth + 1):
            if len(inside) > 1 or here.entries:
                _name(project, depth)
            tied = [other for other in beside if _are_tied(other, project)]
            for other in tied[1:]:
                tied[0].add(other)
                found.remove(other)
                beside.remove(other)
            if tied:
                tied[0].add(project)
            else:
                found.append(project)
    return found


def _of_entry(seeds: Seeds) -> _Project:
    first = seeds[0]
    name = without(first.stem, first.task) if first.task else first.stem
    names = {stated_method(first), name.rpartition("/")[2], first.title}
    if len(seeds) == 1 and not first.task:
        names.add(first.card.path.rpartition("/")[2])
    tasks = {first.task} if first.task else set()
    metrics = {metric for member in seeds for metric in member.card.last}
    methods, is_search = set(filter(None, names)), "optuna" in first.card.formats
    return _Project([seeds], tasks, methods, set(first.card.config), metrics, is_search=is_search)


def _name(project: _Project, depth: int) -> None:
    first = project.entries[0][0]
    parts = first.card.path.split("/")
    project.folder = parts[depth]
    project.titled = any(first.card.folder_titles[len(parts) - depth - 2 :][:1])
    below = stems(["/".join(parts[depth + 1 :])], [first.seed])[0].split("/")
    named = [part for part in below if part not in TOOLS_FOLDERS and not re.search(r"[\d=]", part)]
    project.is_one_run = len(project.entries) == 1 and not any(named)
    stem = stems([project.folder], [None])[0].lower()
    values = {value.lower() for value in first.card.config.values() if isinstance(value, str)}
    project.is_choice = not stem or "=" in stem or bool(values & {stem, *words(stem)})


def _are_tied(one: _Project, other: _Project) -> bool:
    if one.tasks & other.tasks:
        return True
    if one.is_search or other.is_search:
        return False
    share_a_name = not one.methods.isdisjoint(other.methods)
    if one.tasks and other.tasks:
        unnamed = not (one.methods or other.methods)
        return share_a_name or (unnamed and _overlap(one.keys, other.keys))
    if not (_overlap(one.keys, other.keys) and _overlap(one.metrics, other.metrics)):
        return False
    is_lone = (one.is_one_run or other.is_one_run) and not (one.tasks or other.tasks)
    if is_lone and _is_a_variant(one.entries[0][0].card.config, other.entries[0][0].card.config):
        return True
    if one.titled and other.titled:
        return False
    if is_lone and one.is_one_run and other.is_one_run:
        share_a_name = False  # all that they have below their folders is a tool's naming
    numbered_alike = re.sub(r"\d+", "", one.folder) == re.sub(r"\d+", "", other.folder)
    return share_a_name or numbered_alike or (one.is_choice and other.is_choice)


def _is_a_variant(one: dict[str, Any], other: dict[str, Any]) -> bool:
    """Says whether one run could be the other with a few settings changed.

    One trainer gives every project the same settings and metrics, so their names prove little.
    """
    shared = sum(not is_incidental(key) for key in one.keys() & other.keys())
    return len(differing([one, other])) <= min(max(2, shared // 2), _MOST_CHANGES)


def _overlap(one: set[str], other: set[str]) -> bool:
    """Says whether two sets of settings' or metrics' names could come from one program."""
    return 2 * len(one & other) > min(len(one), len(other)) or min(len(one), len(other)) < 2
