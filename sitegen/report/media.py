"""The sections of a run's page for samples, pictures, videos and histograms, and their data."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import msgspec
from markupsafe import Markup

from sitegen.analysis.analyse import Analysis
from sitegen.analysis.formatting import count_phrase, listing, number
from sitegen.model import Album, Run
from sitegen.report.scripts import data_script
from sitegen.report.templating import template
from sitegen.settings import Settings

_NOUNS = {"picture": "picture", "video": "video", "samples": "sample table"}
_SECTIONS = {
    "samples": "Samples",
    "video": "Videos",
    "picture": "Pictures",
    "histogram": "Histograms",
}
NOT_LOOKED_INSIDE = "Nobody has looked inside the pictures and videos: they may show names or faces"


@dataclass(slots=True)
class MediaSections:
    """Markdown for the page, and the scripts that it loads, by file name."""

    markdown: Markup
    files: dict[str, bytes]


def media_sections(analysis: Analysis) -> MediaSections:
    """Lays out the run's albums, and says what was found and is not published."""
    run, settings = analysis.recorded, analysis.settings
    albums = _until(analysis)
    if not albums and not run.media_withheld and not run.attachments:
        return MediaSections(Markup(), {})
    sections = {
        title: [(index, album) for index, album in enumerate(albums) if album.kind == kind]
        for kind, title in _SECTIONS.items()
    }
    markdown = template("media").render(
        run=run,
        sections={title: own for title, own in sections.items() if own},
        left_out=_left_out,
        withheld=counted_media(run.media_withheld),
        caution=settings.anonymous and shows_pictures(run) and NOT_LOOKED_INSIDE,
    )
    return MediaSections(Markup(markdown), _scripts(analysis, albums) if albums else {})


def shows_pictures(run: Run) -> bool:
    """Tells whether anything is published of the run that masking cannot read."""
    kinds = {album.kind for album in run.albums if album.items}
    return bool(run.attachments or kinds & {"picture", "video"})


def counted_media(counts: Mapping[str, int]) -> str:
    """Words counts by kind, as in "12 pictures and 1 video"."""
    phrases = [
        count_phrase(counts[kind], noun) for kind, noun in _NOUNS.items() if counts.get(kind)
    ]
    return listing(phrases) if phrases else ""


@dataclass(frozen=True, slots=True)
class MediaTally:
    """How many of a run's pictures, videos and sample tables went which way, by kind."""

    published: dict[str, int]
    over_budget: dict[str, int]
    withheld: dict[str, int]
    size: int  # of the record's media files

    @classmethod
    def of(cls, run: Run) -> "MediaTally":
        """Counts the run's albums, and the pictures and videos in its notes."""
        published = Counter(
            "video" if one.file.endswith((".mp4", ".webm")) else "picture"
            for one in run.attachments
        )
        over_budget: Counter[str] = Counter()
        for album in run.albums:
            published[album.kind] += len(album.items)
            over_budget[album.kind] += album.left_out
        size = sum(map(len, run.media_files.values()))
        return cls(dict(published), dict(over_budget), run.media_withheld, size)


def media_remark(tallies: Iterable[MediaTally], settings: Settings) -> str:
    """Says for a command's last line what became of the runs' media; empty if there are none."""
    tallies = list(tallies)
    published, over_budget, withheld = (
        sum((Counter(getattr(one, name)) for one in tallies), Counter[str]())
        for name in ("published", "over_budget", "withheld")
    )
    remarks = []
    if shown := counted_media(published):
        remarks.append(f"with {shown}")
    if rest := counted_media(over_budget):
        remarks.append(f"{rest} left out by --media-budget")
    if found := counted_media(withheld):
        remarks.append(f"{found} found, which --media would publish")
    if settings.anonymous and (published["picture"] or published["video"]):
        remarks.append(NOT_LOOKED_INSIDE.partition(":")[0].lower())
    return "; ".join(remarks)


def _until(analysis: Analysis) -> list[Album]:
    """The albums as they stood at `--until`. Those that count in another way cannot be cut."""
    until, lead = analysis.settings.until, analysis.lead
    if until is None or analysis.run.end is analysis.recorded.end:
        return analysis.recorded.albums
    albums = [
        replace(album, items=[one for one in album.items if _is_by(one.step, until)])
        if album.kind != "histogram"
        else album
        for album in analysis.recorded.albums
        if album.unit in ("step", lead and lead.unit)
    ]
    return [album for album in albums if album.items]


def _is_by(step: int | None, until: int) -> bool:
    return step is not None and step <= until


def _left_out(album: Album) -> str:
    """Says what the album lacks of what was logged."""
    cut = sum(item.cut for item in album.items)
    if album.kind == "histogram":
        return f"{album.items[0].rows} of its steps are shown, evenly spread." if cut else ""
    said = []
    if album.left_out:
        whole = count_phrase(len(album.items) + album.left_out, _NOUNS[album.kind])
        said.append(f"The run's media budget holds {number(len(album.items))} of {whole}.")
    if steps := album.steps_left_out:
        said.append(f"Left out: {count_phrase(len(steps), album.unit)}")
        said[-1] += f" from {steps[0]:,} to {steps[-1]:,}." if steps[1:] else f", {steps[0]:,}."
    if cut and album.kind == "picture":
        said.append(f"Scaled down: {count_phrase(cut, 'picture')}.")
    elif cut:
        said.append(f"Only the first rows are kept of {count_phrase(cut, 'table')}.")
    return " ".join(said)


def _scripts(analysis: Analysis, albums: list[Album]) -> dict[str, bytes]:
    """No id has a `~`, so no run can clash with one of these names."""
    contents, until = analysis.recorded.media_files, analysis.settings.until
    files: dict[str, bytes] = {}
    histograms: dict[int, Any] = {}
    for index, album in enumerate(albums):
        for item in album.items if album.kind in ("samples", "histogram") else ():
            table = msgspec.json.decode(contents[item.file])
            if album.kind == "samples":
                files[f"samples~{item.file.removesuffix('.json')}.js"] = data_script(table)
            else:
                histograms[index] = [
                    row for row in table["rows"] if until is None or row[0] <= until
                ]
    if histograms:
        files["histograms~.js"] = data_script(histograms)
    headline = analysis.card.headline
    best = headline and headline.best and {"step": headline.best.step, "unit": headline.unit}
    listed = [replace(album, steps_left_out=[]) for album in albums]
    return files | {"media~.js": data_script({"albums": listed, "best": best})}
