"""Reads each source into masked records once, and keeps them in the cache."""

import atexit
import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

from sitegen.assembly.labels import with_defaults
from sitegen.assembly.read import read_source
from sitegen.assembly.starts import starts_of
from sitegen.discovery.source import RECORD, Source
from sitegen.errors import SitegenError
from sitegen.media.gather import with_media
from sitegen.media.tally import MediaTally
from sitegen.model import Labels, Lineage, Problem, Run
from sitegen.privacy.redact import mask_run
from sitegen.privacy.site_wide import SiteMask
from sitegen.readers.registry import FORMATS
from sitegen.report.templating import THEME
from sitegen.settings import Settings
from sitegen.store import record
from sitegen.store.cache import Cache, cache_folder
from sitegen.store.media_files import is_media_file
from sitegen.store.points import load_converters

_LIBRARIES = ("markdown", "pyarrow")


@dataclass(slots=True)
class Outline:
    """What is known of a run without loading it."""

    id: str
    path: str  # below RUNS, as it is spelled on disk; never published
    formats: list[str]
    labels: Labels
    problems: list[Problem]
    lacks: set[str]
    masked: int  # how many private values were masked
    taught: frozenset[str]  # the identifying names that it gave away; never published
    text: str  # every text in the record, until the site's names have been sought in it
    media: MediaTally
    digest: str = ""
    starts: list[str] = field(default_factory=list)  # what it may have started from

    @property
    def names(self) -> list[str]:
        """Everything that `--include` and `--exclude` may call the run."""
        return [self.id, self.path, *self.labels.aliases]


@dataclass(slots=True, eq=False)
class CachedRun:
    """A masked run whose points stay on disk until they are asked for."""

    outline: Outline
    source: Source
    source_key: bytes  # changes whenever its files do
    reader: "Reader"
    held: Run | None = None  # the run itself, where there is no cache
    mask: SiteMask | None = None  # for the names in it that other runs gave away
    lineage: Lineage | None = None

    @property
    def id(self) -> str:
        return self.outline.id

    @property
    def digest(self) -> str:
        return self.outline.digest or record.digest(self.load())

    @property
    def fresh_problems(self) -> list[Problem]:
        """What went wrong in reading it now, and not when its stored record was made."""
        is_whole_record = RECORD in self.source.files and self.outline.formats != [RECORD]
        own_files = {one.name for one in self.source.layers} | {self.source.notes}
        return [
            one
            for one in self.outline.problems
            if not is_whole_record or one.file in own_files or is_media_file(one.file)
        ]

    @property
    def entry_name(self) -> str:
        """Its name in the cache, under which a later state replaces this one."""
        return f"{self.reader.entry_name(self.source)} {self.outline.path}"

    def masked_by(self, site: SiteMask) -> "CachedRun":
        """The same run without the names of the whole site."""
        outline = replace(self.outline, text="")
        mask = site.narrowed(f"{self.id}\n{self.outline.text}\n{site.settings.defaults}")
        if mask:
            shown = mask.run(Run(self.id, labels=outline.labels, problems=outline.problems))
            outline = replace(outline, id=shown.id, labels=shown.labels, problems=shown.problems)
            outline.digest = "" if site.settings.anonymous else outline.digest
        return replace(self, outline=outline, mask=mask)

    @property
    def key(self) -> bytes:
        """Changes whenever the record or its lineage does."""
        masked = self.mask.key() if self.mask else b""
        return self.source_key + masked + ascii(self.lineage).encode()

    def files(self) -> dict[str, bytes]:
        """The record's files."""
        if self.mask:
            return record.encode(self.load(), anonymous=self.reader.settings.anonymous)
        return self._cached_files()

    def _cached_files(self) -> dict[str, bytes]:
        """If the cache has lost them, the source is read again."""
        if stored := self.reader.records.find(self.entry_name, self.source_key, dict[str, bytes]):
            return stored
        for outline, run in self.reader.read(self.source):
            # A remote run cannot be fetched at this stage, and would come back damaged.
            if outline.path == self.outline.path and len(outline.problems) <= len(
                self.outline.problems
            ):
                return record.encode(run, anonymous=self.reader.settings.anonymous)
        self.reader.records.put(self.reader.entry_name(self.source), b"", None)
        raise SitegenError(f"{self.id} changed while it was being read. Try again.")

    def load(self) -> Run:
        """The run as it was read."""
        return self._masked(self._cached_run())

    def _masked(self, run: Run) -> Run:
        return self.mask.run(run) if self.mask else run

    def _cached_run(self) -> Run:
        if self.held:
            return self.held
        run = record.decode(self._cached_files())
        return replace(run, lacks=set(self.outline.lacks))

    def load_labelled(self) -> Run:
        """The run with its lineage and the project's labels, which no record keeps."""
        run = self._masked(with_defaults(self._cached_run(), self.reader.settings.defaults))
        return replace(run, lineage=self.lineage)


@dataclass(frozen=True, slots=True)
class Reader:
    """The job that turns one source into cached runs. It can be sent to a worker."""

    settings: Settings
    records: Cache  # one with no folder keeps the runs in memory

    def __call__(self, source: Source) -> list[CachedRun]:
        name = self.entry_name(source)
        inputs = name.encode() + source.fingerprint()
        if self.records.folder is None:
            return [CachedRun(one, source, inputs, self, run) for one, run in self.read(source)]

        def store() -> list[Outline]:
            outlines = []
            for outline, run in self.read(source):
                outline.digest = record.digest(run)
                encoded = record.encode(run, outline.digest, anonymous=self.settings.anonymous)
                self.records.put(f"{name} {outline.path}", inputs, encoded)
                outlines.append(outline)
            return outlines

        outlines = self.records.get(name, inputs, list[Outline], store)
        return [CachedRun(outline, source, inputs, self) for outline in outlines]

    def entry_name(self, source: Source) -> str:
        """The source, and the only settings that change what is read of it."""
        settings = self.settings
        media = settings.media and (settings.media_budget, settings.of_analysis())
        return ascii((source.id, source.key, settings.redact, settings.anonymous, media))

    def read(self, source: Source) -> Iterator[tuple[Outline, Run]]:
        """Reads and masks the source's runs."""
        for path, plain in read_source(source, self.settings).items():
            unmasked = with_media(plain, path, source, self.settings)
            masked = mask_run(unmasked, self.settings, stored=RECORD in source.files)
            run = masked.run
            outline = Outline(
                id=run.id,
                path=path,
                formats=run.formats,
                labels=run.labels,
                problems=run.problems,
                lacks=run.lacks,
                masked=masked.count,
                taught=masked.names,
                text=masked.text,
                media=MediaTally.of(run),
                starts=starts_of(run),
            )
            yield outline, run


def open_cache(settings: Settings, part: str) -> Cache:
    """One part of the user's cache, or a cache that keeps nothing under `--no-cache`."""
    if not settings.cache:
        return Cache(None)
    opened = Cache(cache_folder() / part, _code_version())
    opened.prepare()
    return opened


def record_cache(settings: Settings) -> Cache:
    """Where records wait for the rest of the command: the user's cache, or a temporary folder."""
    load_converters()
    opened = open_cache(settings, "records")
    if opened.folder and os.access(opened.folder, os.W_OK):
        return opened
    return Cache(_temporary_folder(), os.urandom(16))


@cache
def _temporary_folder() -> Path:
    folder = tempfile.mkdtemp(prefix="sitegen-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


@cache
def _code_version() -> bytes:
    """Changes with sitegen's code, its theme, its libraries and the versions of the formats."""
    code = [sorted(_code_files(folder)) for folder in (Path(__file__).parent, THEME)]
    formats = [(kind.name, kind.version) for kind in FORMATS]
    return hashlib.sha256(ascii((code, formats, [*map(version, _LIBRARIES)])).encode()).digest()


def _code_files(folder: Path) -> Iterator[tuple[str, int]]:
    for entry in os.scandir(folder):
        if entry.is_file():
            yield entry.path, entry.stat().st_mtime_ns
        elif entry.name != "__pycache__":
            yield from _code_files(Path(entry.path))
