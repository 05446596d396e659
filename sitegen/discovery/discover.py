"""Finds the runs below RUNS, and a reason for every file that is passed over."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from sitegen.decode.sqlite import JOURNALS
from sitegen.discovery import records
from sitegen.discovery.annotations import Annotations
from sitegen.discovery.beside import Beside, files_beside
from sitegen.discovery.claims import claim_by_content, claim_by_name, claim_by_pattern
from sitegen.discovery.evaluated import ResultsFile
from sitegen.discovery.evaluations import place_evaluations, set_aside
from sitegen.discovery.finds import Find
from sitegen.discovery.ids import is_selected, make_id, matches_any, split_path
from sitegen.discovery.join_trackio import join_trackio
from sitegen.discovery.joins import runs_of
from sitegen.discovery.media import attach_media
from sitegen.discovery.names import in_order
from sitegen.discovery.selection import may_be_selected
from sitegen.discovery.source import Member, Source
from sitegen.discovery.walk import SITE_MARKER, Skipped, Walker
from sitegen.discovery.without_logs import runs_without_logs
from sitegen.errors import SitegenError
from sitegen.model import Problem
from sitegen.places import name_and_place
from sitegen.readers.common.tree import File, Folder
from sitegen.readers.common.weights import is_weights
from sitegen.readers.registry import FORMATS
from sitegen.settings import Settings
from sitegen.settings_file import FILE_NAMES

__all__ = ["Discovery", "Skipped", "Source", "discover"]

UNREAD = "no format reads it"


@dataclass
class Discovery:
    """The sources of the runs, and what became of everything else."""

    sources: list[Source] = field(default_factory=list)
    excluded: list[Source] = field(default_factory=list)  # by their paths alone
    problems: list[Problem] = field(default_factory=list)  # of files that are in no run
    refused: list[Skipped] = field(default_factory=list)
    folders: list[Folder] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)  # on folders to add to RUNS

    @cached_property
    def skipped(self) -> list[Skipped]:
        """Every file and folder that is in no run, by path."""
        unread = (File(folder, name) for folder in self.folders for name in folder.free)
        return sorted([*self.refused, *(Skipped(file.path, UNREAD) for file in unread)])


def discover(settings: Settings, skip: Sequence[Path] = ()) -> Discovery:
    """Walks each RUNS argument. `skip` holds folders that are being written, such as the site."""
    walker = Walker(skip)
    found = Discovery(refused=walker.skipped)
    annotations = Annotations(settings.project)
    results: list[ResultsFile] = []
    for argument in dict.fromkeys(settings.runs):
        prefix, path = split_argument(argument)
        known = len(found.refused)
        root = walker.walk(path) if os.path.isdir(path) else _folder_of_lone_file(path)
        results += _add_runs(found, root, prefix, settings, annotations)
        found.problems += _losses(found.refused[known:], root, prefix, settings)
    hosts = found.sources + found.excluded
    found.sources += place_evaluations(results, hosts, settings, annotations)
    found.advice = join_trackio(found.sources, found.excluded, settings)
    found.refused += attach_media(found.sources + found.excluded, found.folders, settings.media)
    found.sources.sort(key=lambda source: (source.id, source.key))
    return found


def split_argument(argument: str) -> tuple[list[str], str]:
    """`NAME=PATH` as the id's prefix and the path. A path may hold `=` too, as in `lr=0.1`."""
    name, place = name_and_place(argument)
    return split_path(name), place


def _folder_of_lone_file(path: str) -> Folder:
    """A nameless folder that holds only this file."""
    parent, name = os.path.split(path)
    if not os.path.isfile(path):
        raise SitegenError(f"{path} is neither a folder nor a regular file.")
    return Folder(parent or os.curdir, "", names=frozenset([name]), free={name})


def _add_runs(
    found: Discovery, root: Folder, prefix: list[str], settings: Settings, annotations: Annotations
) -> list[ResultsFile]:
    """Adds the runs below one RUNS argument. Its results files may be of any argument's runs."""
    folders = list(root.walk())
    found.folders += folders
    is_site = bool(root.name) and os.path.exists(os.path.join(root.path, SITE_MARKER))
    formats = () if is_site else FORMATS
    has_patterns = (settings.project and settings.project.logs) or any(
        not folder.names.isdisjoint(FILE_NAMES) for folder in folders
    )
    claims = list(claim_by_pattern(folders, formats, annotations)) if has_patterns else []
    patterns = {
        claim.files[0].path: annotations.line_pattern(claim.files[0]) for _, claim in claims
    }
    claims += claim_by_name(folders, [records.FORMAT, *formats], found.refused)
    claims += claim_by_content(folders, formats, found.refused) if formats else ()
    claims, results = set_aside(claims, prefix)
    if len(root.names) == 1 and not root.name:
        runs = [Find(root, next(iter(root.names)), claims)] if claims else []
    else:
        runs = runs_of(claims, found.refused)
    besides = files_beside(runs, folders)
    if formats and (bare := runs_without_logs(folders, runs)):
        besides |= files_beside(bare, [run.folder for run in bare])
    runs_in = Counter(run.folder for run in besides)
    for run, beside in besides.items():
        source = _source(run, beside, prefix, settings, patterns)
        annotations.attach(source, run.folder, run.files, runs_in)
        if may_be_selected(source, run, settings):
            found.sources.append(source)
        else:
            found.excluded.append(source)
            where = os.path.join(run.folder.path, run.key) if run.key else run.folder.path
            found.refused.append(Skipped(where, "--include or --exclude leaves it out"))
    return results


def _source(
    run: Find,
    beside: Beside,
    prefix: list[str],
    settings: Settings,
    patterns: dict[str, str | None],
) -> Source:
    folder = run.folder
    run_id = make_id(prefix + (run.path or [folder.name]), settings)
    source = Source(run_id, os.path.abspath(folder.path), prefix, run.path, run.key)
    source.settings, source.results, source.weights = (
        [_relative(file, folder) for file in files]
        for files in (beside.settings, beside.results, beside.weights)
    )
    if not folder.name and run.key:  # a database that is given alone grows in a journal beside it
        source.watched += [run.key + ending for ending in JOURNALS]
    guests = sorted(run.everyone()[1:], key=lambda find: in_order("/".join(find.path)))
    for find in (run, *guests):
        names = make_id(prefix + find.path, settings), "/".join(prefix + find.path)
        if find is not run and matches_any(settings.exclude, *names):
            continue
        member = Member(find.path, _relative(File(find.folder, ""), folder), find.key)
        member.split, member.line, member.turn = find.split, find.line, find.turn
        member.only, member.without = find.inner, find.without
        for kind, claim in () if find.is_copy else find.claims:
            for file in claim.files:
                name = _relative(file, find.folder)
                member.files.setdefault(kind.name, []).append(name)
                source.size += 0 if is_weights(name) else find.logs.get(file) or file.size()
                if patterns and (pattern := patterns.get(file.path)):
                    source.line_patterns[member.folder + name] = pattern
        for names_of_format in member.files.values():
            names_of_format.sort()
        source.members.append(member)
    return source


def _relative(file: File, folder: Folder) -> str:
    """The file's path from the folder, with forward slashes."""
    names = [file.name]
    at: Folder | None = file.folder
    while at and at is not folder:
        names.append(at.name)
        at = at.parent
    if at is None and folder.parent:
        return f"../{_relative(file, folder.parent)}"
    return "/".join(reversed(names))


def _losses(
    skipped: list[Skipped], root: Folder, prefix: list[str], settings: Settings
) -> list[Problem]:
    """The problems for what may be a run but could not be read, unless it is not wanted."""
    problems = []
    for lost in sorted(one for one in skipped if one.is_loss):
        path = Path(os.path.relpath(lost.path, root.path)).parts
        if is_selected(settings, "/".join([*prefix, *path])):
            sentence = f"{lost.reason[0].upper()}{lost.reason[1:]}."
            problems.append(Problem(Path(lost.path).as_posix(), sentence))
    return problems
