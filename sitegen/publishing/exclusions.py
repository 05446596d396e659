"""What `--exclude` means for a run that is already online."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from sitegen import pipeline
from sitegen.cached_runs import CachedRun
from sitegen.discovery.ids import matches_any
from sitegen.errors import SitegenError
from sitegen.settings import Settings
from sitegen.store.merge import Conflict, require_same_training
from sitegen.store.overlap import Overlap
from sitegen.store.transaction import StoredRun


def excluded_online(
    online: Sequence[StoredRun], settings: Settings, settled: Collection[str]
) -> tuple[list[str], list[str]]:
    """Give the ids of the excluded runs to take down, and of those that stay online.

    A run is taken down only if RUNS holds it: any other is somebody else's, or its only copy.
    `settled` are the ids that are being published or removed anyway.
    """
    online = [stored for stored in online if stored.id not in settled]
    if not (settings.exclude and online):
        return [], []
    own: dict[str, CachedRun] = {}
    if settings.runs:
        with suppress(SitegenError):  # no run in RUNS is excluded
            excluded = replace(settings, include=settings.exclude, exclude=(), strict=False)
            runs = pipeline.collect(excluded).runs
            own = {name: run for run in runs for name in (run.id, *run.outline.labels.aliases)}
    taken_down, staying = [], []
    for stored in online:
        names = (stored.id, *stored.aliases)
        if any(_is_same(stored, own[name]) for name in names if name in own):
            taken_down.append(stored.id)
        elif matches_any(settings.exclude, *names):
            staying.append(stored.id)
    return taken_down, staying


def _is_same(stored: StoredRun, run: CachedRun) -> bool:
    try:
        if stored.digest != run.digest:
            require_same_training(Overlap(stored.load(), run.load()))
    except (Conflict, SitegenError):
        return False
    return True
