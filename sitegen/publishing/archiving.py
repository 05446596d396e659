"""`sitegen archive`: add runs to a folder of records that is ready to be committed."""

from collections.abc import Collection
from pathlib import Path

from sitegen import pipeline
from sitegen.errors import SitegenError
from sitegen.media.tally import media_remark
from sitegen.media_names import FOLDER
from sitegen.settings import Settings
from sitegen.site.output import MARKER
from sitegen.store import record, redacted_words
from sitegen.store.archive import update_archive
from sitegen.store.atomic import write_atomically
from sitegen.store.git import ask_git
from sitegen.store.outcome import Outcome
from sitegen.store.transaction import LOCK, RUNS, STAGING

NEVER_ANONYMOUS = (
    "An archive is never anonymous, since that would lose data. Archive the runs as they are, "
    "then use `sitegen build ARCHIVE --anonymous`."
)
# The nearest .gitignore wins, so these undo a project's `runs/`, `*.parquet` or `checkpoint-*`.
_GIT_RULES = (
    "# Written by sitegen: the records are committed, whatever else the project ignores.",
    "!/.gitignore",
    f"!/{redacted_words.FILE_NAME}",
    f"!/{RUNS}/",
    f"!/{RUNS}/**/",
    f"!/{RUNS}/**/{record.FACTS}",
    f"!/{RUNS}/**/{record.POINTS}",
    f"!/{RUNS}/**/{FOLDER}/*",
    f"/{LOCK}",
    f"/{STAGING}/",
)


def archive_runs(
    settings: Settings, output: Path, *, replace: bool = False, forget: Collection[str] = ()
) -> Outcome:
    """Add the runs that the settings name to the archive in `output`, all of them or none.

    `replace` overwrites the records of other trainings under the same ids. With "redact" in
    `forget`, words that were removed earlier need not be given again. With "media", the
    runs lose their stored pictures, videos and samples.
    """
    if settings.anonymous:
        raise SitegenError(NEVER_ANONYMOUS)
    _refuse_unsafe(output, settings)
    collection = pipeline.collect(settings, skip=[output])
    outcome = update_archive(
        output,
        collection.runs,
        settings,
        overwrite=replace,
        forget_words="redact" in forget,
        forget_media="media" in forget,
    )
    outcome.warnings[:0] = collection.warnings()
    outcome.media = media_remark((run.outline.media for run in collection.runs), settings)
    _keep_in_git(output)
    if rule := _ignoring_rule(output):
        outcome.warnings.append(
            f"git ignores the whole of {output} ({rule}), so no record would be committed. "
            f"Remove that rule, or use `git add --force {output}`, before you delete the raw runs."
        )
    return outcome


def _refuse_unsafe(output: Path, settings: Settings) -> None:
    if output.is_file():
        raise SitegenError(f"{output} is a file. Name a folder with -o.")
    if (output / MARKER).is_file():
        raise SitegenError(
            f"{output} is a site, which the next build replaces. Name another folder with -o."
        )
    for path in pipeline.paths_of(settings):
        if path.resolve() == output.resolve() or path.resolve().is_relative_to(
            (output / RUNS).resolve()
        ):
            raise SitegenError(
                f"The records would be written among the runs in {path}, which are only read. "
                "Name another folder with -o."
            )


def _keep_in_git(archive: Path) -> None:
    file = archive / ".gitignore"
    lines = file.read_bytes().splitlines() if file.exists() else []
    if missing := [rule.encode() for rule in _GIT_RULES if rule.encode() not in lines]:
        write_atomically(file, b"\n".join([*lines, *missing, b""]))


def _ignoring_rule(archive: Path) -> str | None:
    """The file, line and pattern by which git passes over the archive's own folder."""
    query = ["check-ignore", "--no-index", "--", RUNS]
    if ask_git(archive, *query) is None:
        return None
    return (ask_git(archive, query[0], "--verbose", *query[1:]) or "").partition("\t")[0]
