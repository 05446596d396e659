"""Changes to the folder that holds an archive's records, which leave it whole at every moment."""

import os
import re
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from sitegen.errors import SitegenError
from sitegen.model import Run
from sitegen.store import record
from sitegen.store.media_files import delete_media, load_media, move_media

RUNS = "runs"
STAGING = ".sitegen-staging"
LOCK = ".sitegen-lock"
_ABANDONED_AFTER = 24 * 3600  # seconds
_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]*(?:/[A-Za-z0-9][A-Za-z0-9._-]*)*")


@dataclass(frozen=True, slots=True)
class StoredRun:
    """What a record's run.json says of itself. A damaged one has no digest and no checksum."""

    id: str
    folder: Path
    aliases: tuple[str, ...] = ()
    digest: str | None = None
    checksum: str | None = None

    def load(self) -> Run:
        """Read the whole record, and check it."""
        return load_media(record.read(self.folder), self.folder)


class Transaction:
    """The archive's next state. Nothing in `runs/` changes until every new file is on the disk."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.staging = root / STAGING / uuid.uuid4().hex
        # By lower-case id, because macOS and Windows keep `A` and `a` in one folder.
        self.runs: dict[str, StoredRun] = {}
        for stored in stored_runs(root):
            if (twin := self.runs.setdefault(stored.id.lower(), stored)) is not stored:
                raise SitegenError(
                    f"{twin.folder} and {stored.folder} both hold the run {stored.id}. Delete one."
                )
        self._homes = {stored.id: stored.folder for stored in self.runs.values()}
        self._before = set(self._homes.values())

    def put(self, run: Run, digest: str, checksum: str) -> None:
        """Stage the run's record, in place of any with the same id."""
        if run.id not in self._homes:
            self._homes[run.id] = self._vacant_folder(run.id)
        folder = self.staging / uuid.uuid4().hex
        for name, content in record.encode(run, digest).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("wb") as file:
                file.write(content)
                if self._before:  # after a power cut, a renamed file may otherwise be empty
                    file.flush()
                    os.fsync(file.fileno())
        aliases = tuple(run.labels.aliases)
        self.runs[run.id.lower()] = StoredRun(run.id, folder, aliases, digest, checksum)

    def drop(self, run_id: str) -> None:
        """Take a record out of the archive."""
        self.runs.pop(run_id.lower(), None)

    def _vacant_folder(self, run_id: str) -> Path:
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

    def commit(self) -> None:
        """Move the staged records into place, and only then delete the dropped ones."""
        homes = {stored.folder: self._homes[stored.id] for stored in self.runs.values()}
        moves = {staged: home for staged, home in homes.items() if staged != home}
        for home in moves.values():
            home.mkdir(parents=True, exist_ok=True)
        for staged, home in moves.items():
            parked = home / record.PARKED_POINTS
            media = move_media(staged, home)
            (staged / record.POINTS).replace(parked)
            (staged / record.FACTS).replace(home / record.FACTS)
            parked.replace(home / record.POINTS)
            delete_media(home, keep=media)
        for folder in self._before.difference(homes.values()):
            parked = folder / record.PARKED_POINTS
            with suppress(FileNotFoundError):
                (folder / record.POINTS).replace(parked)
            (folder / record.FACTS).unlink()
            parked.unlink(missing_ok=True)
            delete_media(folder, keep=[])
            with suppress(OSError):  # the folder holds other records, or the user's files
                os.removedirs(folder)


@contextmanager
def open_transaction(root: Path) -> Iterator[Transaction]:
    """Start a change, once no other process is changing the same archive."""
    try:
        root.mkdir(parents=True, exist_ok=True)
        # In the archive, since people who share one have different caches.
        with FileLock(root / LOCK, mode=0o666):
            transaction = Transaction(root)
            try:
                yield transaction
            finally:
                _clear_staging(transaction.staging)
    except OSError as error:
        raise SitegenError(
            f"Cannot write {error.filename or root}: {error.strerror or error}. "
            "No stored record was lost; fix that and run the command again."
        ) from error


def _clear_staging(own: Path) -> None:
    """Another's folder is spared while it is new: some clusters lock on one machine only."""
    with suppress(OSError):
        for folder in list(own.parent.iterdir()):
            if folder == own or folder.stat().st_mtime < time.time() - _ABANDONED_AFTER:
                shutil.rmtree(folder, ignore_errors=True)
        own.parent.rmdir()


def stored_runs(root: Path) -> Iterator[StoredRun]:
    """List an archive's records, after finishing any update that was cut short."""
    runs = root / RUNS
    for parked in sorted(runs.rglob(record.PARKED_POINTS)):
        _settle(parked)
    for file in sorted(runs.rglob(record.FACTS)):
        try:
            facts = record.read_facts(file.parent)
            aliases = tuple(map(str, facts["labels"]["aliases"]))
            yield StoredRun(
                str(facts["id"]), file.parent, aliases, facts["digest"], facts["checksum"]
            )
        except (SitegenError, KeyError, TypeError):
            if _begins_as_a_record(file):
                yield StoredRun(file.parent.relative_to(runs).as_posix(), file.parent)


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
