"""The next state of the published site: the branch's records, with the new runs among them."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from sitegen import pipeline
from sitegen.cached_runs import CachedRun
from sitegen.errors import SitegenError
from sitegen.publishing.changed_pages import Edition, changed_pages
from sitegen.publishing.exclusions import excluded_online
from sitegen.publishing.group_links import GROUPS, published_groups, without_removed
from sitegen.publishing.hosting import checked_size, refuse_too_many_media
from sitegen.publishing.kept_files import write_kept
from sitegen.publishing.kept_settings import KeptSettings
from sitegen.publishing.pages_url import pages_url
from sitegen.publishing.write_ups import FOLDER, WriteUps, update_write_ups
from sitegen.settings import Settings
from sitegen.site.build import build_site
from sitegen.site.output import MARKER
from sitegen.store import record, redacted_words
from sitegen.store.archive import update_archive
from sitegen.store.branch import Blob, Branch
from sitegen.store.git import push_url
from sitegen.store.guard import KEPT_SETTINGS, SOURCE
from sitegen.store.media_files import is_media_file
from sitegen.store.outcome import Outcome
from sitegen.store.strict_json import strict_json
from sitegen.store.transaction import RUNS, StoredRun, stored_runs

_NOT_A_SITE = {"CNAME", ".nojekyll", ".gitignore", ".gitattributes", ".gitkeep"}


@dataclass(frozen=True, slots=True)
class Request:
    """What one `sitegen publish` asks for."""

    runs: Sequence[CachedRun]
    settings: Settings
    remove: Sequence[str] = ()  # ids of runs, or paths of write-ups
    overwrite: bool = False
    forget: Collection[str] = ()  # names of kept settings, or "redact"


@dataclass(slots=True)
class Draft:
    """A site that is ready to be committed, and how it differs from the published one."""

    outcome: Outcome  # of the runs
    changes: list[tuple[str, str]]  # what happens to each run, write-up and setting, and its name
    renumbered: list[str]  # the other pages whose numbers change
    still_online: list[str]  # the runs that `--exclude` matches, and that are not in RUNS
    url: str | None
    written: dict[str, Path]
    kept: dict[str, Blob]  # files of the branch that are not sitegen's, such as CNAME
    size: int


def make_draft(
    request: Request,
    branch: Branch,
    head: str | None,
    files: dict[str, Blob],
    archive: Path,
    scratch: Path,
) -> Draft:
    """Build the next site in `scratch`. `files` are those of the branch's commit `head`.

    The folder `archive` is made to hold the branch's records, and then the new ones.
    """
    ours = _our_files(branch, files)
    records = {path: files[path] for path in files if _is_record_file(path)}
    for path, file in _files_below(archive / RUNS, f"{RUNS}/"):
        if path not in records:
            file.unlink()
    branch.extract(records, archive)
    branch.extract({path: files[path] for path in files if path.startswith(f"{SOURCE}/")}, scratch)
    online = list(stored_runs(archive))
    read = partial(_read_published, branch, files)
    before = Edition(read, {run.id: run.digest for run in online}, published_groups(scratch, read))

    write_ups = update_write_ups(scratch, request.settings, request.remove, branch.repository, head)
    remove = [name for name in request.remove if name not in write_ups.actions]
    outcome, still_online = _update_runs(request, remove, online, archive, scratch)
    outcome.warnings += write_ups.warnings
    chosen = KeptSettings.updated(scratch / KEPT_SETTINGS, request.settings, request.forget)
    settings = _site_settings(chosen, request.settings, archive, scratch, outcome)
    settings = replace(settings, site_url=settings.site_url or _default_url(branch, files))
    site = scratch / "site"
    known = {name for run in stored_runs(archive) for name in (run.id, *run.aliases)}
    groups = _build(settings, site, outcome, write_ups, without_removed(before.groups, known))
    if outcome.digests:
        write_kept(scratch / GROUPS, groups)
    else:
        (scratch / GROUPS).unlink(missing_ok=True)
    _refuse_lost_records(archive, site, branch)

    after = Edition(partial(_read_built, site), outcome.digests, groups)
    renumbered = changed_pages(before, after, write_ups.untouched, chosen.changed)
    changes = [
        *outcome.changes(),
        *((action, name) for name, action in write_ups.actions.items()),
        *(_setting_change(name, chosen) for name in sorted(chosen.changed)),
    ]
    written = dict(_files_below(site)) | dict(_files_below(scratch / SOURCE, f"{SOURCE}/"))
    kept = {path: files[path] for path in files.keys() - ours - records.keys()}
    _refuse_overwriting(kept, written, branch)
    size = checked_size(written, kept, outcome.warnings)
    if request.settings.media and size > sum(blob.size for blob in files.values()):
        refuse_too_many_media(size, written, [run.id for run in request.runs])
    return Draft(outcome, changes, renumbered, still_online, settings.site_url, written, kept, size)


def _update_runs(
    request: Request, remove: list[str], online: list[StoredRun], archive: Path, scratch: Path
) -> tuple[Outcome, list[str]]:
    settled = {*remove, *(run.id for run in request.runs)}
    taken_down, still_online = excluded_online(online, request.settings, settled)
    outcome = update_archive(
        archive,
        request.runs,
        request.settings,
        overwrite=request.overwrite,
        remove=remove + taken_down,
        forget_words="redact" in request.forget,
        forget_media="media" in request.forget,
        words_file=scratch / SOURCE / redacted_words.FILE_NAME,
    )
    return outcome, [run_id for run_id in still_online if run_id in outcome.digests]


def _setting_change(name: str, chosen: KeptSettings) -> tuple[str, str]:
    value = chosen.get(name)
    return ("unset", name) if value is None else ("set", f"{name}: {strict_json(value).decode()}")


def _read_published(branch: Branch, files: dict[str, Blob], path: str) -> bytes | None:
    return branch.read(files[path]) if path in files else None


def _read_built(site: Path, path: str) -> bytes | None:
    return (site / path).read_bytes() if (site / path).is_file() else None


def _default_url(branch: Branch, files: dict[str, Blob]) -> str | None:
    cname = branch.read(files["CNAME"]).decode("utf-8-sig", "replace") if "CNAME" in files else ""
    return pages_url(push_url(branch.repository, branch.remote), cname)


def _our_files(branch: Branch, files: dict[str, Blob]) -> set[str]:
    if MARKER not in files and KEPT_SETTINGS not in files and files.keys() - _NOT_A_SITE:
        raise SitegenError(
            f"{branch} holds another site, which publishing would overwrite. Choose a different "
            "--branch, or add the runs to that site with the MkDocs plugin."
        )
    listed = os.fsdecode(branch.read(files[MARKER])).splitlines() if MARKER in files else []
    return {
        MARKER,
        ".nojekyll",
        *listed,
        *(path for path in files if path.startswith(f"{SOURCE}/")),
    }


def _is_record_file(path: str) -> bool:
    is_named_so = path.rpartition("/")[2] in (record.FACTS, record.POINTS) or is_media_file(path)
    return path.startswith(f"{RUNS}/") and is_named_so


def _files_below(folder: Path, prefix: str = "") -> Iterator[tuple[str, Path]]:
    for parent, _, names in os.walk(folder):
        inside = Path(parent).relative_to(folder).as_posix()
        for name in names:
            yield prefix + (name if inside == "." else f"{inside}/{name}"), Path(parent, name)


def _site_settings(
    chosen: KeptSettings, given: Settings, archive: Path, scratch: Path, outcome: Outcome
) -> Settings:
    """The kept settings, less any whose runs are gone, for building from the archive."""
    docs = str(scratch / FOLDER) if (scratch / FOLDER).exists() else None
    placed = partial(replace, runs=(str(archive),), docs=docs, jobs=given.jobs, cache=given.cache)
    if outcome.digests and (inherited := chosen.inherited()):
        cards = pipeline.collect(placed(chosen.settings(leaving_out=inherited))).cards()
        outcome.warnings += [
            f"The site's {name} fits no run now, and is dropped."
            for name in chosen.drop_unmatched(cards)
        ]
    chosen.save()
    # The branch holds only media that somebody published on purpose, and they stay.
    return placed(chosen.settings(), media=True)


def _build(
    settings: Settings,
    site: Path,
    outcome: Outcome,
    write_ups: WriteUps,
    groups: dict[str, list[str]],
) -> dict[str, list[str]]:
    """Build the site and note its warnings. Gives the earlier groups with the present ones."""
    if not outcome.digests:
        site.mkdir()
        (site / ".nojekyll").touch()
        return {}
    generated = build_site(settings, site, former_groups=groups, lenient_pages=write_ups.untouched)
    outcome.warnings += generated.all_warnings()
    return groups | {g.id: [card.id for card in g.cards] for g in generated.results.groups}


def _refuse_lost_records(archive: Path, site: Path, branch: Branch) -> None:
    """The site may be a run's only copy, so each record must have come through the build."""
    for file in sorted((archive / RUNS).rglob(record.FACTS)):
        run_id = file.parent.relative_to(archive / RUNS).as_posix()
        if cause := _loss(file.parent, site / RUNS / run_id):
            raise SitegenError(
                f"Publishing would lose the run {run_id} on {branch}. {cause} "
                f"To give it up, add --remove {run_id}."
            )


def _loss(stored: Path, built: Path) -> str | None:
    has_page = (built / record.FACTS).exists()
    if has_page and (built / record.FACTS).read_bytes() == (stored / record.FACTS).read_bytes():
        return None
    # A newer sitegen may mask more, and so write another run.json for the same points.
    try:
        points = _count_points(stored)
    except SitegenError as error:
        return str(error)
    intact = has_page and _count_points(built) == points
    return None if intact else "Its page could not be built."


def _count_points(folder: Path) -> int:
    return sum(len(series.value) for series in record.read(folder).series.values())


def _refuse_overwriting(kept: dict[str, Blob], written: dict[str, Path], branch: Branch) -> None:
    for path in sorted(kept.keys() & written.keys()):
        raise SitegenError(f"{path} on {branch} is not sitegen's and is in the way. Move it.")
