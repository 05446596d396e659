"""The next state of the published site: the branch's records, with the new runs among them."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from sitegen.cached_runs import CachedRun
from sitegen.errors import SitegenError, Unmatched
from sitegen.publishing.pages_url import pages_url
from sitegen.settings import Settings, parse_settings
from sitegen.site.build import build_site
from sitegen.site.output import MARKER
from sitegen.site.write_ups import with_public_title, write_up_sources
from sitegen.store import record, redacted_words
from sitegen.store.archive import Outcome, update_archive
from sitegen.store.branch import Blob, Branch
from sitegen.store.git import push_url
from sitegen.store.guard import KEPT_SETTINGS, SOURCE
from sitegen.store.transaction import RUNS

FILE_LIMIT = 100 * 2**20  # GitHub refuses a push with a larger file
SITE_LIMIT = 10**9  # of GitHub Pages
_WARN_AT = 0.8

_WRITE_UPS = f"{SOURCE}/docs"
_KEPT = ("title", "site_url", "headline", "goal", "group_by", "groups")
_NOT_A_SITE = {"CNAME", ".nojekyll", ".gitignore", ".gitattributes", ".gitkeep"}


@dataclass(frozen=True, slots=True)
class Request:
    runs: Sequence[CachedRun]
    settings: Settings
    remove: Sequence[str] = ()  # ids of runs, or paths of write-ups
    overwrite: bool = False


@dataclass(slots=True)
class Draft:
    outcome: Outcome  # of the runs
    write_ups: dict[str, str]  # what happens to each file that changes
    url: str | None
    written: dict[str, Path]
    kept: dict[str, Blob]  # files of the branch that are not sitegen's, such as CNAME
    size: int

    def changes(self) -> list[tuple[str, str]]:
        """Each run and write-up that changes, and how."""
        actions = [*self.outcome.actions.items(), *self.write_ups.items()]
        return [(name, action) for name, action in actions if action != "unchanged"]


def make_draft(
    request: Request, branch: Branch, files: dict[str, Blob], archive: Path, scratch: Path
) -> Draft:
    """`files` are the branch's. `archive` is made to hold their records, and the new ones."""
    ours = _our_files(branch, files)
    records = {path: files[path] for path in files if _is_record_file(path)}
    for path, file in _files_below(archive):
        if path not in records:
            file.unlink()
    branch.extract(records, archive)
    branch.extract({path: files[path] for path in files if path.startswith(f"{SOURCE}/")}, scratch)

    write_ups = _update_write_ups(request, scratch / _WRITE_UPS)
    remove = [name for name in request.remove if name not in write_ups]
    outcome = update_archive(
        archive,
        request.runs,
        request.settings,
        overwrite=request.overwrite,
        remove=remove,
        words_file=scratch / SOURCE / redacted_words.FILE_NAME,
    )
    site = scratch / "site"
    forgotten: list[str] = []
    while True:
        settings = _site_settings(request.settings, archive, scratch, forgotten)
        settings = replace(settings, site_url=settings.site_url or _default_url(branch, files))
        try:
            _build(settings, site, outcome)
            break
        except Unmatched as error:  # the runs that an earlier publisher chose it for are gone
            if getattr(request.settings, error.setting):
                raise
            forgotten += [error.setting, *["goal"] * (error.setting == "headline")]
            outcome.warnings.append(f"The site's {error.setting} fits no run now, and is dropped.")
    _refuse_lost_records(archive, site, branch)
    written = dict(_files_below(site)) | dict(_files_below(scratch / SOURCE, f"{SOURCE}/"))
    kept = {path: files[path] for path in files.keys() - ours - records.keys()}
    _refuse_overwriting(kept, written, branch)
    size = _checked_size(written, kept, outcome.warnings)
    return Draft(outcome, write_ups, settings.site_url, written, kept, size)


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
    return path.startswith(f"{RUNS}/") and path.rpartition("/")[2] in (record.FACTS, record.POINTS)


def _files_below(folder: Path, prefix: str = "") -> Iterator[tuple[str, Path]]:
    for parent, _, names in os.walk(folder):
        inside = Path(parent).relative_to(folder).as_posix()
        for name in names:
            yield prefix + (name if inside == "." else f"{inside}/{name}"), Path(parent, name)


def _update_write_ups(request: Request, folder: Path) -> dict[str, str]:
    """Like runs, write-ups published earlier stay until they are removed by name."""
    changes = {}
    stored = dict(_files_below(folder))
    for name in stored.keys() & set(request.remove):
        stored[name].unlink()
        changes[name] = "removed"
    sources = write_up_sources(request.settings)
    if request.settings.redact and folder.exists():  # the words go from the earlier ones too
        sources = write_up_sources(replace(request.settings, runs=(), docs=str(folder))) | sources
        for name in stored.keys() - sources.keys() - changes.keys():
            stored[name].unlink()
            changes[name] = "removed"
    for name, content in sources.items():
        if name not in changes and (name not in stored or stored[name].read_bytes() != content):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
            changes[name] = "updated" if name in stored else "added"
    return dict(sorted(changes.items()))


def _site_settings(given: Settings, archive: Path, scratch: Path, forgotten: list[str]) -> Settings:
    """What an earlier publisher chose holds until another value is given."""
    file = scratch / KEPT_SETTINGS
    try:
        stored = (
            msgspec.json.decode(file.read_bytes(), type=dict[str, Any]) if file.exists() else {}
        )
    except msgspec.DecodeError as error:
        raise SitegenError(
            f"{KEPT_SETTINGS} on the branch is damaged ({error}). Fix it."
        ) from error
    stored = {key: value for key, value in stored.items() if key not in forgotten}
    given = with_public_title(replace(given, title=given.title or stored.get("title")))
    if given.headline:
        stored.pop("goal", None)  # it was the direction of the earlier headline
    default = Settings()
    stored |= {
        key: getattr(given, key) for key in _KEPT if getattr(given, key) != getattr(default, key)
    }
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(msgspec.json.format(msgspec.json.encode(stored, order="sorted")) + b"\n")
    write_ups = scratch / _WRITE_UPS
    return parse_settings(
        {key: stored[key] for key in _KEPT if key in stored}
        | {"runs": str(archive), "jobs": given.jobs, "cache": given.cache}
        | {"docs": str(write_ups) if write_ups.exists() else None}
    )


def _build(settings: Settings, site: Path, outcome: Outcome) -> None:
    if not outcome.digests:
        site.mkdir()
        (site / ".nojekyll").touch()
        return
    generated = build_site(settings, site)
    changed = {run_id for run_id, action in outcome.actions.items() if action != "unchanged"}
    generated.problems = [pair for pair in generated.problems if pair[0] in changed]
    outcome.warnings += generated.all_warnings()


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


def _checked_size(written: dict[str, Path], kept: dict[str, Blob], warnings: list[str]) -> int:
    sizes = {path: file.stat().st_size for path, file in written.items()}
    largest = max(sizes, key=sizes.__getitem__)
    if sizes[largest] > FILE_LIMIT:
        raise SitegenError(
            f"{largest} has {sizes[largest] / 2**20:.0f} MB, and git hosting refuses files over "
            f"{FILE_LIMIT / 2**20:.0f} MB. Leave it out; for a run, use --exclude."
        )
    size = sum(sizes.values()) + sum(blob.size for blob in kept.values())
    if size > SITE_LIMIT * _WARN_AT:
        warnings.append(
            f"The site has {size / 10**6:.0f} MB, and GitHub Pages serves at most 1 GB. "
            "Publish further runs from another repository."
        )
    return size
