"""Add runs to a folder of records, under rules that lose no point and no address."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from sitegen.errors import SitegenError
from sitegen.settings import Settings
from sitegen.store import redacted_words
from sitegen.store.intake import Intake, masked_again, stage
from sitegen.store.outcome import Outcome
from sitegen.store.succession import Loadable
from sitegen.store.transaction import Transaction, open_transaction


def update_archive(
    folder: Path,
    runs: Sequence[Loadable],
    settings: Settings,
    *,
    overwrite: bool = False,
    remove: Iterable[str] = (),
    forget_words: bool = False,
    forget_media: bool = False,
    words_file: Path | None = None,
) -> Outcome:
    """Take in all the runs or none, holding one at a time in memory.

    `overwrite` lets a run replace the record of another training, and touches no other record.
    With `forget_media`, the runs' records lose their pictures, videos and samples.
    """
    words_file = words_file or folder / redacted_words.FILE_NAME
    brings_text = bool(runs or settings.docs or settings.title or settings.redact or forget_words)
    with open_transaction(folder) as transaction:
        if brings_text and not forget_words:
            redacted_words.require_earlier_words(words_file, settings)
        outcome = Outcome()
        for run_id in dict.fromkeys(remove):
            _remove(run_id, transaction, outcome)
        if settings.redact:
            _mask_stored_runs(transaction, settings, outcome)
        if forget_media:
            _drop_media(runs, transaction, outcome)
        Intake(runs, transaction, settings, outcome, overwrite).add_all()
        transaction.commit()
        if brings_text:
            redacted_words.remember_words(words_file, settings)
    digests = {stored.id: stored.digest for stored in transaction.runs.values()}
    return replace(outcome, digests=dict(sorted(digests.items())))


def _remove(run_id: str, transaction: Transaction, outcome: Outcome) -> None:
    stored = transaction.runs
    found = [stored[run_id.lower()]] if run_id.lower() in stored else []
    found = found or [old for old in stored.values() if run_id in old.aliases]
    if not found:
        near = get_close_matches(run_id, [old.id for old in stored.values()], n=3)
        hint = f" Did you mean {' or '.join(near)}?" if near else ""
        raise SitegenError(f"There is no run {run_id} to remove.{hint}")
    for old in found:
        transaction.drop(old.id)
        outcome.actions[old.id] = "removed"


def _drop_media(runs: Sequence[Loadable], transaction: Transaction, outcome: Outcome) -> None:
    for old in filter(None, (transaction.runs.get(run.id.lower()) for run in runs)):
        stored = old.load()
        albums = [album for album in stored.albums if album.kind == "histogram"]
        stage(replace(stored, albums=albums), "updated", transaction, outcome)


def _mask_stored_runs(transaction: Transaction, settings: Settings, outcome: Outcome) -> None:
    """A word that is to be removed goes from the earlier records too, ids included."""
    for old in list(transaction.runs.values()):
        if old.checksum is None:
            continue  # damaged, which adding or building reports
        masked = masked_again(old, settings)
        if masked.id != old.id:
            if masked.id.lower() in transaction.runs:
                raise SitegenError(
                    f"Without the --redact words, {old.id} has the id of another run. "
                    "Remove one of them, or set `id` in its sitegen.yml."
                )
            _remove(old.id, transaction, outcome)
        stage(masked, "updated" if masked.id == old.id else "added", transaction, outcome)
        if outcome.actions[masked.id] == "unchanged":
            del outcome.actions[masked.id]  # it is not one of the user's runs
