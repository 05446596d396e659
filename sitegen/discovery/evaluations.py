"""Gives each results file to the run that it evaluates, or makes runs of those that have none."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from sitegen.discovery.annotations import Annotations
from sitegen.discovery.evaluated import Hosts, ResultsFile
from sitegen.discovery.ids import make_id, matches_any
from sitegen.discovery.names import parts_of
from sitegen.discovery.source import Member, Placed, Source
from sitegen.readers.api import Claim, Format
from sitegen.readers.common.tree import Folder
from sitegen.readers.evaluations import TOOLS
from sitegen.readers.evaluations.saves import (
    counted,
    is_save,
    named_for_save,
    names_above,
    path_parts,
    split_save,
    without_lead,
)
from sitegen.settings import Settings

Claims = list[tuple[Format, Claim]]


def set_aside(claims: Claims, prefix: list[str]) -> tuple[Claims, list[ResultsFile]]:
    """Splits the claims into those that make runs, and the results files."""
    files = [
        ResultsFile(TOOLS[kind.name], claim.files[0], prefix)
        for kind, claim in claims
        if kind.name in TOOLS
    ]
    return [pair for pair in claims if pair[0].name not in TOOLS], files


def place_evaluations(
    files: Sequence[ResultsFile],
    sources: Sequence[Source],
    settings: Settings,
    annotations: Annotations,
) -> list[Source]:
    """Adds the files to their hosts, and returns a source for each model that has no host.

    `sources` includes those that are left out, whose evaluations are left out with them.
    """
    if not files:
        return []
    hosts, taken = Hosts(sources), {source.names[1] for source in sources}
    crowds = Counter(one.file.folder for one in files)
    by_model: dict[tuple[Folder, tuple[str, ...], str], list[ResultsFile]] = defaultdict(list)
    unwanted = []
    for one in sorted(files, key=lambda one: one.file.path):
        folder = [*one.prefix, *parts_of(one.file.folder)]
        if matches_any(settings.exclude, "/".join([*folder, one.file.name])) and folder:
            # As a run of its own it is left out, like anything else that the pattern matches.
            own = (*parts_of(one.file.folder), one.file.name)
            unwanted.append(_source(one.file.folder.up(1_000), own, [one], settings))
            continue
        hosts.place(one)
        if one.host:
            is_free = folder and crowds[one.file.folder] == 1 and "/".join(folder) not in taken
            alone = folder if is_free else [*folder, one.file.name]
            _add(one.host, one, list(_public(alone, one)))
        else:
            model = "/".join(split_save(path_parts(one.model))[0]) or _named_for(one)
            by_model[one.file.folder.up(1_000), _without_saves(one.file.folder), model].append(one)
    paths = {key: _public(_path(key[1], some), some[0]) for key, some in by_model.items()}
    wanted = Counter((key[0], path) for key, path in paths.items())
    made = []
    for (root, stem, model), some in by_model.items():
        path = paths[root, stem, model]
        names = "/".join([*some[0].prefix, *(path or [root.name])])
        if wanted[root, path] > 1 or names in taken or not (path or root.name):
            path = next(_further_names(path, model, some[0], taken))
        made.append(_source(root, path, some, settings))
        taken.add(made[-1].names[1])
    runs_in = Counter(source.folder for source in [*sources, *made])
    for source, (root, _, _) in zip(made, by_model, strict=True):
        home = _deepest(root, source.path)[0]
        annotations.attach(source, home, [], Counter({home: runs_in[source.folder]}))
    return made + unwanted


def _add(source: Source, one: ResultsFile, own_path: list[str]) -> None:
    name = Path(os.path.relpath(one.file.path, source.folder)).as_posix()
    save = one.save
    facts = save.name, save.step, save.unit, one.model, one.why_alone, own_path
    source.evaluations.append(Placed(name, one.tool.name, *facts))
    source.size += one.file.size()


def _public(path: Sequence[str], one: ResultsFile) -> tuple[str, ...]:
    return tuple(filter(None, without_lead("/".join(path), one.model).split("/")))


def _named_for(one: ResultsFile) -> str:
    """Returns what stands before the step in a file's name: `a` for `a_step1.json`."""
    found = counted(one.stem)
    return found[0] if found else ""


def _without_saves(folder: Folder) -> tuple[str, ...]:
    """Returns the path that the folders of one model's checkpoints have in common."""
    if folder.parent is None:
        return ()
    found = named_for_save(folder.name, names_above(folder))
    own = folder.name if not is_save(folder) else found[0] if found else ""
    return (*_without_saves(folder.parent), *filter(None, [own]))


def _path(stem: tuple[str, ...], some: list[ResultsFile]) -> tuple[str, ...]:
    """Files in one folder have its id, unless that is only a checkpoint's name."""
    folder = some[0].file.folder
    own = tuple(parts_of(folder))
    together = all(one.file.folder is folder for one in some)
    return own if together and own[: len(stem)] != stem else stem


def _further_names(
    path: tuple[str, ...], model: str, first: ResultsFile, taken: set[str]
) -> Iterator[tuple[str, ...]]:
    """Yields paths for a model that shares its folder: with its name, or else its first file's."""
    for name in filter(None, [model.rpartition("/")[2]]):
        if "/".join([*first.prefix, *path, name]) not in taken:
            yield (*path, name)
    yield _public((*parts_of(first.file.folder), first.file.name), first)


def _deepest(root: Folder, path: Sequence[str]) -> tuple[Folder, str]:
    """Returns the deepest folder of the path that exists, and the rest of the path."""
    folder, rest = root, list(path)
    while rest and rest[0] in folder.children:
        folder = folder.children[rest.pop(0)]
    return folder, "/".join(rest)


def _source(
    root: Folder, path: tuple[str, ...], some: list[ResultsFile], settings: Settings
) -> Source:
    home, key = _deepest(root, path)
    prefix = some[0].prefix
    run_id = make_id([*prefix, *(path or [root.name])], settings)
    source = Source(run_id, os.path.abspath(home.path), prefix, list(path), key)
    source.members.append(Member(list(path), "", key))
    for one in some:
        _add(source, one, [])
    return source
