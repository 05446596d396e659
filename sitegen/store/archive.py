"""Add runs to a folder of records, under rules that keep every citation checkable."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Literal

from sitegen.errors import SitegenError
from sitegen.model import Revision, Run
from sitegen.privacy.redact import redact
from sitegen.settings import Settings
from sitegen.store import record, redacted_words
from sitegen.store.merge import Conflict, continues, merge
from sitegen.store.shelf import Entry, Shelf, open_shelf

Action = Literal["added", "updated", "replaced", "unchanged", "removed"]
_CONFLICTS_NAMED = 5


@dataclass(slots=True)
class Outcome:
    actions: dict[str, Action] = field(default_factory=dict)  # by id
    warnings: list[str] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)  # of every record in the archive


def update_archive(
    folder: Path,
    runs: Sequence[Run],
    settings: Settings,
    *,
    overwrite: bool = False,
    remove: Iterable[str] = (),
    words_file: Path | None = None,
) -> Outcome:
    """Takes all the runs or none. `overwrite` lets a run replace a record that differs from it."""
    words_file = words_file or folder / redacted_words.FILE_NAME
    brings_text = bool(runs or settings.docs or settings.title or settings.redact)
    with open_shelf(folder) as shelf:
        if brings_text and not overwrite:
            redacted_words.require_earlier_words(words_file, settings)
        update = _Update(shelf, settings, overwrite)
        for run_id in dict.fromkeys(remove):
            update.remove(run_id)
        conflicts = []
        for run in update.with_stored_runs_to_mask(runs) if settings.redact else runs:
            try:
                update.add(run)
            except Conflict as conflict:
                conflicts.append(f"{run.id} ({conflict})")
        if conflicts:
            raise SitegenError(_refusal(conflicts))
        shelf.commit()
        if brings_text:
            redacted_words.remember_words(words_file, settings)
    return replace(update.outcome, ids=sorted(entry.id for entry in update.entries.values()))


def _refusal(conflicts: list[str]) -> str:
    more = len(conflicts) - _CONFLICTS_NAMED
    named = ", ".join(conflicts[:_CONFLICTS_NAMED]) + (f" and {more} more" if more > 0 else "")
    return (
        f"Nothing was changed, because the stored record does not match {named}. Keep both by "
        "giving the new runs a prefix with NAME=PATH, or overwrite the record with --replace."
    )


class _Update:
    def __init__(self, shelf: Shelf, settings: Settings, overwrite: bool) -> None:
        self.shelf = shelf
        self.settings = settings
        self.overwrite = overwrite
        self.outcome = Outcome()
        # By lower-case id, because macOS and Windows keep `A` and `a` in one folder.
        self.entries: dict[str, Entry] = {}
        self.aliases: dict[str, str] = {}
        self.digests: dict[str | None, str] = {}
        for entry in shelf.entries():
            if twin := self.entries.get(entry.id.lower()):
                raise SitegenError(
                    f"{twin.folder} and {entry.folder} both hold the run {entry.id}. Delete one."
                )
            self._index(entry)

    def _index(self, entry: Entry) -> None:
        self.entries[entry.id.lower()] = entry
        self.aliases.update((alias.lower(), entry.id.lower()) for alias in entry.aliases)
        self.digests.setdefault(entry.digest, entry.id)

    def _find(self, name: str) -> Entry | None:
        return self.entries.get(name.lower()) or self.entries.get(
            self.aliases.get(name.lower(), "")
        )

    def remove(self, run_id: str) -> None:
        entry = self._find(run_id)
        if entry is None:
            near = get_close_matches(run_id, [entry.id for entry in self.entries.values()], n=3)
            hint = f" Did you mean {' or '.join(near)}?" if near else ""
            raise SitegenError(f"There is no run {run_id} to remove.{hint}")
        self._drop(entry)
        self.outcome.actions[entry.id] = "removed"

    def _drop(self, entry: Entry) -> None:
        self.shelf.drop(self.entries.pop(entry.id.lower()).folder)

    def with_stored_runs_to_mask(self, runs: Sequence[Run]) -> list[Run]:
        """A word that is to be removed goes from the earlier records too, ids included."""
        by_id = {run.id: run for run in runs}
        for entry in list(self.entries.values()):
            if entry.checksum is None:
                continue  # damaged, which adding or building reports
            masked = redact(record.read(entry.folder), self.settings)[0]
            if masked.id != entry.id:
                self.remove(entry.id)
                if masked.id in by_id and continues(by_id[masked.id], masked):
                    by_id[masked.id] = merge(masked, by_id[masked.id], trust_new=self.overwrite)
                elif masked.id in by_id:
                    raise SitegenError(
                        f"Without the --redact words, {entry.id} has the id of another run. "
                        "Remove one of them, or set `id` in its sitegen.yml."
                    )
                by_id.setdefault(masked.id, masked)
            elif record.facts(masked)["checksum"] != entry.checksum:
                self._index(replace(entry, aliases=tuple(masked.labels.aliases)))
                by_id.setdefault(masked.id, masked)
        return list(by_id.values())

    def add(self, run: Run) -> None:
        if self.outcome.actions.get(run.id) == "removed":
            raise SitegenError(f"{run.id} is both added and removed. Leave it out with --exclude.")
        earlier = list(dict.fromkeys(filter(None, map(self._find, [run.id, *run.labels.aliases]))))
        run = _under_its_names(run, earlier)
        action: Action = "updated" if earlier else "added"
        for entry in earlier:
            if entry.id in self.outcome.actions:
                raise SitegenError(
                    f"{run.id} and another of these runs both go by the id {entry.id}. "
                    "Change `id` or `aliases` in sitegen.yml, or leave one out with --exclude."
                )
            try:
                run = self._continued(entry, run)
            except Conflict:
                if not self.overwrite:
                    raise
                action = "replaced"
        self._store(run, earlier, action)

    def _continued(self, entry: Entry, run: Run) -> Run:
        try:
            stored = record.read(entry.folder)
        except SitegenError as error:
            raise Conflict(str(error).rstrip(".")) from error
        # Masked again, or a word that is now to be removed could come back from the old record.
        merged = merge(redact(stored, self.settings)[0], run, trust_new=self.overwrite)
        if merged.notes != run.notes:
            self.outcome.warnings.append(
                f"{run.id} has no notes.md now, so its stored notes stay. An empty one clears them."
            )
        revisions = [
            *stored.earlier,
            Revision(entry.digest or "", _last_step(stored)),
            *run.earlier,
        ]
        current = record.digest(merged)
        by_digest = {old.digest: old for old in revisions if old.digest not in ("", current)}
        return replace(merged, earlier=list(by_digest.values()))

    def _store(self, run: Run, earlier: list[Entry], action: Action) -> None:
        digest = record.digest(run)
        checksum = record.facts(run, digest)["checksum"]
        same_id = self.entries.get(run.id.lower())
        for entry in earlier:
            if entry is not same_id:
                self._drop(entry)
        if same_id and same_id.checksum == checksum and action == "updated":
            self.outcome.actions[run.id] = "unchanged"
            return
        folder = same_id.folder if same_id else self.shelf.vacant_folder(run.id)
        self.shelf.stage(folder, record.encode(run, digest))
        self.outcome.actions[run.id] = action
        twin = self.digests.get(digest, run.id)
        if twin != run.id and twin.lower() in self.entries and (run.series or run.summary):
            self.outcome.warnings.append(f"{run.id} holds the same data as {twin}.")
        self._index(Entry(run.id, folder, tuple(run.labels.aliases), digest, checksum))


def _under_its_names(run: Run, earlier: list[Entry]) -> Run:
    """Every id that the run has had stays an alias, so that no link dies."""
    run_id, path = run.id, run.labels.path
    for entry in earlier:
        if entry.id != run.id and entry.id.lower() == run.id.lower():
            raise SitegenError(
                f"{run.id} differs from the stored {entry.id} only by case, which macOS and "
                "Windows ignore. Give it a prefix with NAME=PATH, or set `id` in its sitegen.yml."
            )
        if run.id in entry.aliases and entry.id not in run.labels.aliases:
            run_id, path = entry.id, None  # these files predate the renaming
    names = [name for entry in earlier for name in (*entry.aliases, entry.id)]
    aliases = [name for name in dict.fromkeys(names + run.labels.aliases) if name != run_id]
    return replace(run, id=run_id, labels=replace(run.labels, path=path, aliases=aliases))


def _last_step(run: Run) -> int | None:
    steps = (series.step for series in run.series.values())
    return max((int(step.max()) for step in steps if step is not None), default=None)
