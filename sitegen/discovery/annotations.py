"""Finds the settings files and the notes that apply to each run."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from sitegen.decode.placeholders import fill
from sitegen.discovery.ids import matches_any
from sitegen.discovery.source import AppliedLayer, Source
from sitegen.readers.common.tree import File, Folder
from sitegen.settings import OF_ONE_RUN, Layer
from sitegen.settings_file import FILE_NAMES, read_layer, shared_part

_NOTES = ("notes.md", "NOTES.md", "Notes.md")


class Annotations:
    """The settings files of one discovery, each read once."""

    def __init__(self, project: Layer | None) -> None:
        self._project = project
        self._project_path = project and os.path.abspath(project.file)
        self._read: dict[str, Layer] = {}
        self._first_reached: dict[str, Source] = {}

    def attach(
        self, source: Source, folder: Folder, files: Iterable[File], runs_in: Counter[Folder]
    ) -> None:
        """Gives the source its notes and its layers of labels, from the farthest to the nearest.

        In a folder of several runs, a run's own files bear its name, as in `a.notes.md`.
        """
        homes = [(folder, f"{os.path.splitext(source.run_key)[0]}.")] if source.run_key else []
        if source.run_key:
            inner = dict.fromkeys(file.folder for file in files)
            homes += [(home, "") for home in inner if home.parent is folder and home not in runs_in]
        if notes := _first([*homes, (folder, "")], _NOTES):
            source.notes = _from(folder, notes.path)
        alone = not source.run_key or runs_in[folder] == 1
        own = _first(homes + [(folder, "")] * alone, FILE_NAMES)
        shared = [file for file in _settings_above(folder) if file != own]
        found = {os.path.abspath(file.path) for file in [*shared, *filter(None, [own])]}
        if self._project and self._project_path not in found:
            self._apply(source, shared_part(self._project), folder, own=False)
        for file in shared:
            layer = self._shared(file)
            # The file of a run that holds further runs names that run alone.
            if runs_in[file.folder] == 1:
                layer = layer.without("title", *OF_ONE_RUN)
            self._apply(source, layer, folder, own=False)
        if own:
            self._apply(source, self._layer(own), folder, own=True)

    def line_pattern(self, file: File) -> str | None:
        """The user's pattern for this printed log, from the nearest `logs` entry that names it."""
        layers = [self._project, *map(self._layer, _settings_above(file.folder))]
        for layer in filter(None, reversed(layers)):
            for glob, pattern in layer.logs.items():
                if matches_any([glob], file.name, _below(layer, file.path)):
                    return pattern
        return None

    def _layer(self, file: File) -> Layer:
        if self._project and os.path.abspath(file.path) == self._project_path:
            return self._project
        if file.path not in self._read:
            fill(file.path)
            self._read[file.path] = read_layer(Path(file.path))
        return self._read[file.path]

    def _shared(self, file: File) -> Layer:
        """A fault in a file that many runs depend on stops the command."""
        layer = self._layer(file)
        layer.refuse_faults()
        return shared_part(layer) if layer is self._project else layer

    def _apply(self, source: Source, layer: Layer, folder: Folder, *, own: bool) -> None:
        if self._first_reached.setdefault(layer.file, source) is not source and not own:
            layer.refuse_one_name_for_several()
        if layer.labels or layer.runs or own:
            name, path = _from(folder, layer.file), _below(layer, source.key)
            source.layers.append(AppliedLayer(layer, name, path, own))


def _settings_above(folder: Folder) -> Iterator[File]:
    """The settings files from RUNS down to this folder."""
    if folder.parent:
        yield from _settings_above(folder.parent)
    if file := _first([(folder, "")], FILE_NAMES):
        yield file


def _first(homes: list[tuple[Folder, str]], names: Iterable[str]) -> File | None:
    for home, stem in homes:
        for name in names:
            if stem + name in home.names:
                home.free.discard(stem + name)
                return File(home, stem + name)
    return None


def _from(folder: Folder, path: str) -> str:
    return Path(os.path.relpath(path, folder.path)).as_posix()


def _below(layer: Layer, path: str) -> str:
    """The path as it is spelled from the folder of the layer's file."""
    return Path(os.path.relpath(path, os.path.dirname(layer.file) or os.curdir)).as_posix()
