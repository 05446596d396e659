"""Finding the runs below RUNS, and a reason for every file that is passed over."""

import contextlib
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sitegen.discovery import records
from sitegen.discovery.annotations import Annotations
from sitegen.discovery.claims import claim_by_content, claim_by_name, take
from sitegen.discovery.ids import is_selected, make_id, matches_any, split_path
from sitegen.discovery.source import RECORD, Source
from sitegen.discovery.walk import SITE_MARKER, Skipped, Walker
from sitegen.errors import SitegenError
from sitegen.model import Problem
from sitegen.places import name_and_place
from sitegen.readers.api import Claim, Format
from sitegen.readers.common.tree import File, Folder
from sitegen.readers.common.weights import is_weights, models_among
from sitegen.readers.registry import FORMATS
from sitegen.settings import Settings

__all__ = ["Discovery", "Skipped", "Source", "discover"]

_WEIGHTS_DEPTH = 3
_Place = tuple[Folder, str]  # a run's folder and key
_Claimed = list[tuple[Format, Claim]]


@dataclass(slots=True)
class Discovery:
    sources: list[Source] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    excluded: list[Source] = field(default_factory=list)  # by their paths alone
    problems: list[Problem] = field(default_factory=list)  # of files that are in no run


def discover(settings: Settings, skip: Sequence[Path] = ()) -> Discovery:
    """`skip` holds folders that are being written, such as the site."""
    walker = Walker(skip)
    found = Discovery(skipped=walker.skipped)
    annotations = Annotations(settings.project)
    for argument in dict.fromkeys(settings.runs):
        prefix, path = split_argument(argument)
        runs = _runs_in_folder(walker, path) if os.path.isdir(path) else _lone_file(walker, path)
        runs_in = Counter(folder for folder, _ in runs)
        for (folder, key), claims in runs.items():
            source = _source(folder, key, claims, prefix, settings)
            files = [file for _, claim in claims for file in claim.files]
            annotations.attach(source, folder, files, runs_in)
            if not key or runs_in[folder] == 1:
                weights = take(_weights(folder, runs_in))
                source.weights = [_relative(file, folder) for file in weights]
            if _may_be_selected(source, claims, settings):
                found.sources.append(source)
            else:
                found.excluded.append(source)
                where = os.path.join(folder.path, key) if key else folder.path
                found.skipped.append(Skipped(where, "--include or --exclude leaves it out"))
        for folder in runs.folders:
            reason = "no format reads it"
            found.skipped += [Skipped(File(folder, name).path, reason) for name in folder.free]
    found.sources.sort(key=lambda source: (source.id, source.key))
    found.skipped.sort()
    return found


def split_argument(argument: str) -> tuple[list[str], str]:
    """`NAME=PATH` as the id's prefix and the path. A path may hold `=` too, as in `lr=0.1`."""
    name, place = name_and_place(argument)
    return split_path(name), place


class _Runs(defaultdict[_Place, _Claimed]):
    """The claims of each run in one tree."""

    def __init__(self, root: Folder) -> None:
        super().__init__(list)
        self.folders = list(root.walk())


def _runs_in_folder(walker: Walker, path: str) -> _Runs:
    runs = _Runs(walker.walk(path))
    is_site = os.path.exists(os.path.join(path, SITE_MARKER))
    claims = _claims(runs.folders, () if is_site else FORMATS, walker.skipped)
    hosts = {claim.folder for _, claim in claims if not claim.key and not claim.joins}
    for kind, claim in claims:
        joined = claim.joins is not None and claim.joins in hosts
        place = (claim.joins, "") if claim.joins and joined else (claim.folder, claim.key)
        runs[place].append((kind, claim))
    return runs


def _lone_file(walker: Walker, path: str) -> _Runs:
    parent, name = os.path.split(path)
    if not os.path.isfile(path):
        raise SitegenError(f"{path} is neither a folder nor a regular file.")
    folder = Folder(parent or os.curdir, "", names=frozenset([name]), free={name})
    runs = _Runs(folder)
    for claimed in _claims(runs.folders, FORMATS, walker.skipped):
        runs[folder, name].append(claimed)
    return runs


def _claims(folders: list[Folder], formats: Sequence[Format], skipped: list[Skipped]) -> _Claimed:
    by_name = list(claim_by_name(folders, [records.FORMAT, *formats], skipped))
    return by_name + list(claim_by_content(folders, formats, skipped) if formats else ())


def _source(
    folder: Folder, key: str, claims: _Claimed, prefix: list[str], settings: Settings
) -> Source:
    path = _names_between(None, folder) + split_path(key)
    run_id = make_id(prefix + (path or [folder.name]), settings)
    source = Source(run_id, os.path.abspath(folder.path), prefix, path, key)
    for kind, claim in claims:
        names = source.files.setdefault(kind.name, [])
        for file in claim.files:
            names.append(_relative(file, folder))
            if not is_weights(file.name):
                with contextlib.suppress(OSError):  # reading it will say what is wrong
                    source.size += os.path.getsize(file.path)
    for names in source.files.values():
        names.sort()
    return source


def _names_between(top: Folder | None, folder: Folder) -> list[str]:
    names = []
    while folder is not top and folder.parent:
        names.append(folder.name)
        folder = folder.parent
    return names[::-1]


def _relative(file: File, folder: Folder) -> str:
    names = _names_between(folder, file.folder)
    if os.path.join(folder.path, *names) != file.folder.path:  # it lies outside the run's folder
        return Path(os.path.relpath(file.path, folder.path)).as_posix()
    return "/".join([*names, file.name])


def _weights(folder: Folder, runs_in: Counter[Folder], below: str = "") -> Iterator[File]:
    if folder.free:
        yield from (File(folder, name) for name in models_among(below, folder.free))
    for name, child in folder.children.items():
        if below.count("/") < _WEIGHTS_DEPTH and child not in runs_in:
            yield from _weights(child, runs_in, f"{below}/{name}")


def _may_be_selected(source: Source, claims: _Claimed, settings: Settings) -> bool:
    """Spare the reading where the path alone decides."""
    if source.declared_ids or RECORD in source.files or any(claim.several for _, claim in claims):
        return not (source.path and matches_any(settings.exclude, *source.names))
    return is_selected(settings, *source.names)
