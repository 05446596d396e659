"""The folder that holds an archive's records, changed so that it is whole at every moment."""

import hashlib
import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock

from sitegen.errors import SitegenError
from sitegen.store import record
from sitegen.store.cache import cache_folder

RUNS = "runs"
_STAGING = ".sitegen-staging"
_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]*(?:/[A-Za-z0-9][A-Za-z0-9._-]*)*")


@dataclass(frozen=True, slots=True)
class Entry:
    """What a stored run.json says of itself. Its points have not been checked."""

    id: str
    folder: Path
    aliases: tuple[str, ...] = ()
    digest: str | None = None
    checksum: str | None = None


class Shelf:
    """Changes are staged, and nothing else is touched until all of them are on the disk."""

    def __init__(self, root: Path) -> None:
        self.root = root
        # Its own, since another user of a shared folder has another lock.
        self._staging = root / _STAGING / uuid.uuid4().hex
        self._staged: list[Path] = []
        self._dropped: list[Path] = []

    def entries(self) -> Iterator[Entry]:
        for parked in sorted((self.root / RUNS).rglob(record.PARKED_POINTS)):
            _settle(parked)
        for file in sorted((self.root / RUNS).rglob(record.FACTS)):
            try:
                facts = record.read_facts(file.parent)
                aliases = tuple(map(str, facts["labels"]["aliases"]))
                yield Entry(
                    str(facts["id"]), file.parent, aliases, facts["digest"], facts["checksum"]
                )
            except (SitegenError, KeyError, TypeError):
                if _begins_as_a_record(file):
                    yield Entry(file.parent.relative_to(self.root / RUNS).as_posix(), file.parent)

    def vacant_folder(self, run_id: str) -> Path:
        if not _ID.fullmatch(run_id):
            raise SitegenError(f"{run_id!r} cannot be a run's id. Set `id` in its sitegen.yml.")
        folder = self.root / RUNS / run_id
        for name in (record.FACTS, record.POINTS):
            if os.path.lexists(folder / name):
                raise SitegenError(
                    f"{folder / name} is in the way: it is not part of the record of {run_id}. "
                    "Move it, or choose another folder."
                )
        return folder

    def stage(self, folder: Path, files: dict[str, bytes]) -> None:
        self._staging.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            with (self._staging / f"{len(self._staged)}.{name}").open("wb") as file:
                file.write(content)
                if folder.exists():  # after a power cut, a renamed file may otherwise be empty
                    file.flush()
                    os.fsync(file.fileno())
        self._staged.append(folder)

    def drop(self, folder: Path) -> None:
        self._dropped.append(folder)

    def commit(self) -> None:
        for folder in self._staged:
            folder.mkdir(parents=True, exist_ok=True)
        for number, folder in enumerate(self._staged):
            parked = folder / record.PARKED_POINTS
            (self._staging / f"{number}.{record.POINTS}").replace(parked)
            (self._staging / f"{number}.{record.FACTS}").replace(folder / record.FACTS)
            parked.replace(folder / record.POINTS)
        for folder in self._dropped:
            parked = folder / record.PARKED_POINTS
            with suppress(FileNotFoundError):
                (folder / record.POINTS).replace(parked)
            (folder / record.FACTS).unlink()
            parked.unlink(missing_ok=True)
            with suppress(OSError):  # the folder holds other records, or the user's files
                os.removedirs(folder)


def lock_for(folder: Path) -> BaseFileLock:
    """Kept in the cache, so that no lock file is ever committed."""
    name = hashlib.sha256(os.fsencode(os.path.normcase(folder.resolve()))).hexdigest()[:32]
    locks = cache_folder() / "locks"
    try:
        locks.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SitegenError(
            f"Cannot make {locks}: {error.strerror}. Set SITEGEN_CACHE to a writable folder."
        ) from error
    return FileLock(locks / name)


@contextmanager
def open_shelf(root: Path) -> Iterator[Shelf]:
    """Waits until no other process has the same folder open."""
    try:
        with lock_for(root):
            try:
                yield Shelf(root)
            finally:
                shutil.rmtree(root / _STAGING, ignore_errors=True)
    except OSError as error:
        raise SitegenError(
            f"Cannot write {error.filename or root}: {error.strerror or error}. "
            "No stored record was lost; fix that and run the command again."
        ) from error


def _settle(parked: Path) -> None:
    """Finish or undo an update that was cut short."""
    try:
        record.restore(record.read_facts(parked.parent), parked)
    except SitegenError:
        parked.unlink()
    else:
        parked.replace(parked.with_name(record.POINTS))


def _begins_as_a_record(file: Path) -> bool:
    """Tells a damaged record from somebody's own run.json."""
    with file.open("rb") as stream:
        head = stream.read(4096)
    return b"sitegen_record" in head or (not head and file.with_name(record.POINTS).exists())
