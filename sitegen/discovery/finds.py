"""The logs that formats have claimed at one place, before and after they are joined into runs."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cached_property

from sitegen.discovery.glimpses import Glimpse, glimpse, is_stored_metric
from sitegen.discovery.ids import split_path
from sitegen.discovery.names import parts_of
from sitegen.readers.api import TRACKERS, TRAINERS, Claim, Format
from sitegen.readers.common.tree import File, Folder

_NO_LOG = re.compile(r"token|vocab|merges|config|args|param|meta|index|requirements")
_LOG = re.compile(
    r"tfevents|\.(?:wandb|csv|tsv|jsonl|ndjson|log|out|err|txt|npz)$"
    r"|(?:state|history|metrics|scalars|result|progress|log|summary)\.json$"
)
_CONSOLE = re.compile(r"\.(?:txt|text|log|out|err|stdout|stderr|[oe]?\d+)$", re.IGNORECASE)
_LOGS_GLIMPSED, _SMALL_LOGS_GLIMPSED, _SMALL_LOG = 4, 64, 4096


@dataclass(eq=False)
class Find:
    """The claims on one folder and key. It is a run, unless it is joined to another find."""

    folder: Folder
    key: str = ""
    claims: list[tuple[Format, Claim]] = field(default_factory=list)
    guests: list[Find] = field(default_factory=list)
    host: Find | None = None
    split: str = ""  # the word that tells its metrics from those of the others in its run
    line: str = ""  # finds with the same word are launches that follow one another
    turn: int = 0  # its place in that line, where the paths do not give it
    stands_alone: bool = False  # it may host others, but never joins one
    is_copy: bool = False  # its host has all that it has
    inner: str = ""  # it stands for only this run of a database
    without: list[str] = field(default_factory=list)  # the runs of a database that joined others

    @property
    def kind(self) -> Format:
        """The format with the highest priority among its own claims, or else its guests'."""
        kinds = [kind for kind, _ in self.claims] or [guest.kind for guest in self.guests]
        return max(kinds, key=lambda kind: kind.priority)

    @property
    def path(self) -> list[str]:
        return parts_of(self.folder) + split_path(self.key) + split_path(self.inner)

    @property
    def files(self) -> list[File]:
        return [file for _, claim in self.claims for file in claim.files]

    @property
    def is_loose(self) -> bool:
        """Whether it is one file, which goes by its name."""
        return self.key in self.folder.names

    @property
    def is_printed(self) -> bool:
        return self.is_loose and self.kind.name != "table" and bool(_CONSOLE.search(self.key))

    @property
    def is_tracked(self) -> bool:
        """Whether a tracker keeps it, under an id of the tracker's making."""
        return self.kind.priority in TRACKERS and bool(self.inner or self.key) and not self.is_loose

    @property
    def is_trainers(self) -> bool:
        """Whether it is a trainer's own output folder."""
        return not self.key and self.kind.priority in TRAINERS

    @cached_property
    def logs(self) -> dict[File, int]:
        """Its files that may hold curves, each with its size, the largest first."""
        files = [
            file
            for file in self.files
            if file.name == self.key
            or (_LOG.search(file.name) and not _NO_LOG.search(file.name))
            or is_stored_metric(file)
        ]
        return dict(sorted(((file, file.size()) for file in files), key=lambda pair: -pair[1]))

    @property
    def kinds_of_log(self) -> set[str]:
        """The endings of its logs' names."""
        return {"events" if "tfevents" in f.name else f.name.rpartition(".")[2] for f in self.logs}

    @cached_property
    def glimpse(self) -> Glimpse:
        """How the curves in its largest logs begin and end. Checkpoints repeat one file name."""
        distinct: dict[str, tuple[File, int]] = {}
        for find in self.everyone():
            for file, size in find.logs.items():
                distinct.setdefault(file.name, (file, size))
        logs = list(distinct.values())
        small = [log for log in logs[_LOGS_GLIMPSED:] if log[1] <= _SMALL_LOG]
        return glimpse(logs[:_LOGS_GLIMPSED] + small[-_SMALL_LOGS_GLIMPSED:])

    def everyone(self) -> list[Find]:
        """This find and all that have been joined to it."""
        return [self, *(one for guest in self.guests for one in guest.everyone())]

    def join(self, guest: Find) -> None:
        """Makes the guest a part of this find's run, if it is free to be one."""
        if not guest.stands_alone and not guest.host and guest not in self.lineage():
            guest.host = self
            self.guests.append(guest)

    def lineage(self) -> list[Find]:
        """This find, its host, that one's host, and so on."""
        return [self, *(self.host.lineage() if self.host else ())]
