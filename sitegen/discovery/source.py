"""The files of one run, as discovery hands them to a worker."""

import hashlib
import os
from dataclasses import dataclass, field

from sitegen.decode.placeholders import remote_version
from sitegen.model import Unit
from sitegen.settings import Layer

RECORD = "record"  # the one format that holds a finished `Run`, not parts of one


@dataclass(slots=True)
class AppliedLayer:
    """A settings file, as it bears on one source."""

    layer: Layer
    name: str  # the file, from the source's folder
    path: str  # the source, from the file's folder
    own: bool  # it is this source's alone


@dataclass(slots=True)
class Member:
    """The logs of a run that lie in one place, which would be a run if they lay alone."""

    path: list[str]  # below RUNS; the id that it makes redirects to the run's
    folder: str  # from the source's folder, ending in a slash unless it is empty
    key: str = ""
    files: dict[str, list[str]] = field(default_factory=dict)  # by format; from `folder`
    split: str = ""  # the word that tells its metrics from the other members'
    line: str = ""  # members with the same word are launches that follow one another
    turn: int = 0  # its place in that line, where the paths do not give it
    only: str = ""  # of the runs that its files hold, the key of the one that is meant
    without: list[str] = field(default_factory=list)  # the keys of runs that are another source's
    # The prefix of its own RUNS argument, where that may be another. `folder` is then absolute.
    prefix: list[str] | None = None


@dataclass(slots=True)
class Placed:
    """A file with the results of an evaluation, and the checkpoint that it is of."""

    file: str  # from the source's folder
    format: str
    save: str  # the checkpoint's name; empty for the model that lies in the run's folder itself
    step: int | None
    unit: Unit
    model: str  # as the file names it
    why_alone: str  # a sentence, where there are runs and it belongs to none of them
    own_path: list[str]  # with the prefix; for its own run, should reading show that it needs one


@dataclass(slots=True)
class Source:
    """File names are relative to `folder`, with forward slashes.

    `id` is what the path gives. Reading may change it: a record and a `sitegen.yml` hold an id of
    their own, and a database adds one for each of its runs.
    """

    id: str
    folder: str  # absolute
    prefix: list[str]  # from NAME=PATH
    path: list[str]  # below RUNS, with `run_key` at its end; empty where RUNS is the run
    run_key: str = ""
    members: list[Member] = field(default_factory=list)  # the one that gives the id is first
    # These lie beside the logs, and no format claimed them.
    settings: list[str] = field(default_factory=list)
    results: list[str] = field(default_factory=list)
    weights: list[str] = field(default_factory=list)
    evaluations: list[Placed] = field(default_factory=list)  # they may lie anywhere in RUNS
    layers: list[AppliedLayer] = field(default_factory=list)  # the farthest first
    line_patterns: dict[str, str] = field(default_factory=dict)  # as in `Files`
    notes: str | None = None
    media: list[str] = field(default_factory=list)  # pictures, videos and files of samples
    linked: dict[str, str] = field(default_factory=dict)  # by their links in the notes
    watched: list[str] = field(default_factory=list)  # the media files that may be opened
    size: int = 0
    remarks: dict[str, str] = field(default_factory=dict)  # by `Part.key`: what RUNS lacks of it

    @property
    def key(self) -> str:
        return os.path.join(self.folder, self.run_key)

    @property
    def files(self) -> dict[str, list[str]]:
        """The claimed files, by format."""
        files: dict[str, list[str]] = {}
        for member in self.members:
            for kind, names in member.files.items():
                files.setdefault(kind, []).extend(member.folder + name for name in names)
        return files

    @property
    def former_paths(self) -> list[list[str]]:
        """The paths under which its other members would be runs of their own."""
        others = (one for one in self.members if one.path not in ([], self.path))
        return [(self.prefix if one.prefix is None else one.prefix) + one.path for one in others]

    @property
    def declared_ids(self) -> list[str]:
        """The ids that its settings files may give it."""
        said = [
            labels for one in self.layers for labels in (one.layer.labels, *one.layer.runs.values())
        ]
        return [
            name
            for labels in said
            for name in [labels.get("id"), *labels.get("aliases", ())]
            if name
        ]

    @property
    def names(self) -> tuple[str, str]:
        """The id, and the path as it is spelled on disk."""
        return self.id, "/".join(self.prefix + self.path)

    def file_names(self) -> list[str]:
        claimed = [name for names in self.files.values() for name in names]
        claimed += [one.file for one in self.evaluations]
        return list(
            filter(None, [*claimed, *self.settings, *self.results, *self.weights, self.notes])
        )

    def fingerprint(self) -> bytes:
        names = self.file_names() + self.watched
        states = [_state(os.path.join(self.folder, name)) for name in names]
        return hashlib.sha256(ascii((self, states)).encode()).digest()


def _state(path: str) -> tuple[int, ...] | str | None:
    """The change time also shows new permissions, and a rewrite that kept the old mtime."""
    if version := remote_version(path):
        return version
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns
