"""Works out which checkpoint of which run a results file is of. Nothing is guessed."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from sitegen.decode.placeholders import fill
from sitegen.decode.text import Unreadable
from sitegen.discovery.evaluation_names import RunName, name_words, spoken_of
from sitegen.discovery.names import parts_of
from sitegen.discovery.source import Source
from sitegen.readers.common.tree import File
from sitegen.readers.evaluations.saves import (
    GENERAL_WORDS,
    Save,
    counted,
    is_hub_name,
    lies_in_a_save,
    path_parts,
    split_save,
)
from sitegen.readers.evaluations.tool import Tool
from sitegen.run_paths import RunPaths

_NEAR = 3  # how many folders down in a run a file may lie that names no checkpoint


@dataclass(eq=False)
class ResultsFile:
    """A file of scores, and what becomes known of it."""

    tool: Tool
    file: File
    prefix: list[str]
    model: str = ""  # as the file names it
    save: Save = field(default_factory=Save)
    host: Source | None = None
    why_alone: str = ""

    @cached_property
    def folder(self) -> list[str]:
        """The parts of its folder's absolute path."""
        return path_parts(os.path.abspath(self.file.folder.path))

    @property
    def stem(self) -> str:
        """Its name without the extension."""
        return self.file.name.rpartition(".")[0]


class Hosts:
    """The runs that evaluations may belong to."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self._sources = sources
        runs_in = Counter(source.folder for source in sources)
        self._living: dict[tuple[str, ...], list[Source]] = defaultdict(list)
        for source in sources:
            for home in dict.fromkeys(map(tuple, _homes(source, runs_in[source.folder] == 1))):
                self._living[home].append(source)
        self._paths = RunPaths((home, one) for home, own in self._living.items() for one in own)

    def place(self, results: ResultsFile) -> None:
        """Sets the file's checkpoint and its host, or else why it has none."""
        results.model = _model_of(results)
        around, below = self._around(results)
        located = split_save([*below, results.stem])[1]
        if located.step is None:
            located = split_save(below)[1]
        located = located._replace(name=located.name.partition("/")[0])
        is_sure = lies_in_a_save(results.file.folder) or counted(results.stem) is not None
        if results.model:
            hosts = self._by_model(results, around, located if is_sure else Save())
        else:
            results.save, hosts = located, self._by_place(results, around, located, len(below))
        if len(hosts) == 1:
            results.host = hosts[0]
        elif hosts:
            results.why_alone = f"It fits {len(hosts)} runs alike."
        if not (results.host or results.save.name):
            results.save = located

    def _around(self, results: ResultsFile) -> tuple[list[Source], list[str]]:
        """Returns the nearest run that the file lies in, and the folders from there to it."""
        folder, shown = results.folder, len(parts_of(results.file.folder))
        for depth in range(len(folder), len(folder) - shown - 1, -1):
            if living := self._living.get(tuple(folder[:depth])):
                return living, folder[depth:]
        return [], folder[len(folder) - shown :]

    def _by_model(self, results: ResultsFile, around: list[Source], located: Save) -> list[Source]:
        parts = path_parts(results.model)
        run, save = split_save(parts)
        # A run's own name may look like a checkpoint's, as `dpo_from_step100` does.
        hosts = self._paths.meant_by(parts, results.folder, whole=is_hub_name(results.model))
        if hosts:
            save = Save()
        else:
            hosts = self._paths.meant_by(run, results.folder, whole=False) if save.name else []
        if len(hosts) > 1:
            hosts = [one for one in hosts if any(one is other for other in around)] or hosts
        results.save = save if save.step is not None or not located.name else located
        if around and located.name:
            elsewhere = hosts and not any(one is around[0] for one in hosts)
            if elsewhere or save.step not in (None, located.step):
                results.why_alone = f"It lies in {located.name}, but names another checkpoint."
                return []
            return around
        if not hosts and save.name and (around or not run):
            having = self._saves.get(save.name.partition("/")[0], [])
            hosts = [one for one in having if not around or one is around[0]]
        if not hosts and self._sources:
            results.why_alone = f"Its model, {results.model}, is no checkpoint of a run here."
        return hosts

    def _by_place(
        self, results: ResultsFile, around: list[Source], save: Save, depth: int
    ) -> list[Source]:
        shown = [*parts_of(results.file.folder), results.stem]
        if not save.name:
            if len(around) == 1 and depth <= _NEAR and id(around[0]) not in self._with_saves:
                return around
            results.why_alone = "Neither it nor its path names a checkpoint." * bool(self._sources)
            return []
        run = split_save(shown[-depth - 1 :])[0]
        words = [
            GENERAL_WORDS.sub("", word).strip("-_. ") for part in run for word in part.split("__")
        ]
        words = list(filter(None, words))
        if around and lies_in_a_save(results.file.folder) and not words:
            return around
        above = results.folder[: len(results.folder) - len(shown) + 1]
        for end in range(len(words), 0, -1):
            if named := self._paths.meant_by(words[:end], above, whole=False):
                return named
        having = (
            (name, source)
            for source in self._saves.get(save.step, [])
            for name in self._names[id(source)]
        )
        hosts = around or spoken_of(list(filter(name_words, words)), having)
        if not hosts and self._sources:
            results.why_alone = f"Its path names no run that has {save.name}."
        return hosts

    @cached_property
    def _names(self) -> dict[int, list[RunName]]:
        """Each run's names, one for each of its folders."""
        found = defaultdict(list)
        for home, sources in self._living.items():
            own = name_words(*home[-1:])
            for source in sources:
                found[id(source)].append(RunName(own, frozenset([*own, *name_words(*source.path)])))
        return found

    @cached_property
    def _saves(self) -> dict[object, list[Source]]:
        """The runs that have a checkpoint on disk, by its name and by its step."""
        found: dict[object, list[Source]] = defaultdict(list)
        for source in self._sources:
            saves = (split_save(name.split("/"))[1] for name in source.file_names())
            numbered = (one for one in saves if one.step is not None)
            for key in {key for one in numbered for key in (one.name.partition("/")[0], one.step)}:
                found[key].append(source)
        return found

    @cached_property
    def _with_saves(self) -> set[int]:
        return {id(source) for sources in self._saves.values() for source in sources}


def _homes(source: Source, is_alone: bool) -> Iterator[list[str]]:
    """Yields the folders that a path may name the run by: those of its logs and of its weights."""

    def absolute(name: str) -> list[str]:
        return path_parts(os.path.normpath(os.path.join(source.folder, name)))

    if source.run_key:
        yield absolute(os.path.splitext(source.run_key)[0])
    if not source.run_key or (is_alone and (len(source.path) > 1 or source.weights)):
        yield absolute("")
    yield from (absolute(member.folder) for member in source.members if not member.key)
    for name in (name for name in source.weights if name.startswith("../")):
        run, save = split_save(absolute(name))
        yield run if save.name else run[:-1]


def _model_of(results: ResultsFile) -> str:
    """Returns the model that the file names. If it is unreadable, reading its run says so."""
    if results.tool.model:
        with suppress(Unreadable, OSError):
            fill(results.file.path)
            return results.tool.model(results.tool.load(Path(results.file.path)))
    return ""
