"""Gives each run the settings, final results and weights that lie beside its logs."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from sitegen.discovery.claims import take
from sitegen.discovery.finds import Find
from sitegen.discovery.join_by_name import names_of
from sitegen.discovery.names import Name, home_of, hydra_job, is_project, name_of, name_of_saves
from sitegen.readers.common.tree import File, Folder
from sitegen.readers.common.weights import is_save_folder, models_among

_WEIGHTS_DEPTH = 3
_DOCUMENTS = (".json", ".yaml", ".yml")
_SETTINGS = re.compile(r"(?<![a-z])(?:config|cfg|args|h?params|hyperparam|opt\b|settings)", re.I)
_RESULTS = re.compile(r"(?<![a-z])(?:metrics|results?|scores|summary|eval|test).*\.json$", re.I)
_HYDRA = ("config.yaml", "overrides.yaml")


@dataclass(slots=True)
class Beside:
    """The files of one run that no format claimed."""

    settings: list[File] = field(default_factory=list)
    results: list[File] = field(default_factory=list)
    weights: list[File] = field(default_factory=list)


def files_beside(runs: list[Find], folders: list[Folder]) -> dict[Find, Beside]:
    """A file goes to the one run in whose folder it lies, or whose name its path has."""
    runs_in = Counter(run.folder for run in runs)
    beside = {run: Beside() for run in runs}
    by_name: dict[Name, set[Find]] = defaultdict(set)
    for run in runs:
        beside[run].settings = _hydra_settings(run)
        for find in run.everyone():
            for words in names_of(find):
                by_name[words].add(run)
            if not find.key or (find is run and runs_in[find.folder] == 1):
                beside[run].weights += take(_weights(find.folder, runs_in))
    own_folders = {find.folder for run in runs for find in run.everyone() if not find.key}

    def owner(name: Name, folder: Folder) -> Beside | None:
        named = by_name.get(name, ())
        if len(named) != 1:
            return None
        # What lies among source code is the project's, and may have been edited since.
        home = home_of(folder)
        of_project = name == name_of(home) and home not in own_folders and is_project(home)
        return None if of_project else beside[next(iter(named))]

    for folder in (folder for folder in folders if folder.free):
        for name in sorted(name for name in folder.free if name.endswith(_DOCUMENTS)):
            is_settings = bool(_SETTINGS.search(name))
            wanted = is_settings or _RESULTS.search(name)
            if wanted and (to := owner(name_of(folder, name), folder)):
                (to.settings if is_settings else to.results).extend(take([File(folder, name)]))
        if models := models_among(folder.name, folder.free):
            saves = folder.up() if is_save_folder(folder.name) else folder
            words = name_of_saves(saves)
            if to := owner(words, saves if words else saves.up(1_000)):
                to.weights += take(File(folder, name) for name in models)
    return beside


def _hydra_settings(run: Find) -> list[File]:
    """Hydra makes a folder for each job, so its settings are those of every run below it."""
    folder = hydra_job(run.folder)
    if folder is None or (folder is not run.folder and is_project(folder)):
        return []
    hydra = folder.children[".hydra"]
    hydra.free.difference_update(_HYDRA)
    return [File(hydra, name) for name in _HYDRA if name in hydra.names]


def _weights(folder: Folder, runs_in: Counter[Folder], below: str = "") -> Iterator[File]:
    if folder.free:
        yield from (File(folder, name) for name in models_among(below, folder.free))
    for name, child in folder.children.items():
        if below.count("/") < _WEIGHTS_DEPTH and child not in runs_in:
            yield from _weights(child, runs_in, f"{below}/{name}")
