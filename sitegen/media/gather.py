"""Gives a run that has just been read the media that are to be published with it."""

from collections import Counter
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from sitegen.analysis.analyse import analyse
from sitegen.assembly.labels import with_defaults
from sitegen.discovery.media import kind_of_file
from sitegen.discovery.source import RECORD, Source
from sitegen.media.albums import Filing
from sitegen.media.layouts import media_in
from sitegen.model import LoggedMedia, Run
from sitegen.settings import Settings
from sitegen.store.media_files import load_media


def with_media(run: Run, path: str, source: Source, settings: Settings) -> Run:
    """Returns the run with its albums and attachments. `path` is its key from `read_source`.

    Without `settings.media`, pictures, videos and samples are counted, and none is opened.
    """
    folder = Path(source.folder)
    is_own = path == source.names[1] or not source.path  # and not one run of a database
    linked = source.linked if is_own and run.notes else {}
    if RECORD in source.files:
        run = run if settings.media else _withheld(run)
        run.attachments = [one for one in run.attachments if one.link not in linked]
        run = load_media(run, folder)
    key = f"/{path.rpartition('/')[2]}/"
    names = [name for name in source.media if is_own or key in name]
    logged = _without_copies(run.logged_media, source, names)
    if not (logged or names or linked):
        return run
    filing = Filing(replace(run, logged_media=[]), folder, settings.media_budget)
    filing.add_attachments(linked)
    filing.add_histograms([media for media in logged if media.kind == "histogram"])
    private = [media for media in logged if media.kind != "histogram"]
    if settings.media:
        best_steps = cache(partial(_best_steps, run, settings))
        filing.add_albums([*private, *media_in(source, names)], best_steps)
    elif kinds := [*(media.kind for media in private), *map(kind_of_file, names)]:
        filing.run.media_withheld = dict(sorted(Counter(kinds).items()))
    return filing.finish()


def _without_copies(
    logged: list[LoggedMedia], source: Source, names: list[str]
) -> list[LoggedMedia]:
    """TRL writes its samples to files, and sends a poorer copy to each tracker."""
    tables = [name for name in names if kind_of_file(name) == "samples"]
    copied = {("samples", media.name) for media in media_in(source, tables)}
    return [media for media in logged if (media.kind, media.name) not in copied]


def _withheld(run: Run) -> Run:
    """A record's albums are published only when they are asked for again."""
    counts = Counter(run.media_withheld)
    for album in run.albums:
        if album.kind != "histogram":
            counts[album.kind] += len(album.items)
    albums = [album for album in run.albums if album.kind == "histogram"]
    return replace(run, albums=albums, media_withheld=dict(sorted((+counts).items())))


def _best_steps(run: Run, settings: Settings, unit: str) -> list[int]:
    """The headline's best step and the trainer's, where they may count in this unit."""
    whole = replace(settings, until=None)
    headline = analyse(with_defaults(run, settings.defaults), whole).card.headline
    best = [(one.step, one.unit) for one in run.checkpoints if one.best]
    if headline and headline.best:
        best.insert(0, (headline.best.step, headline.unit))
    return [step for step, own in best if step is not None and unit in (own, "step")]
