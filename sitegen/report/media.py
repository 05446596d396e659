"""The sections of a run's page for samples, pictures, videos and histograms, and their data."""

from dataclasses import dataclass, replace
from typing import Any

import msgspec
from markupsafe import Markup

from sitegen.analysis.analyse import Analysis
from sitegen.analysis.formatting import count_phrase, number
from sitegen.media.tally import NOT_LOOKED_INSIDE, NOUNS, MediaTally, counted_media
from sitegen.model import Album
from sitegen.report.scripts import data_script
from sitegen.report.templating import template

_SECTIONS = {
    "samples": "Samples",
    "video": "Videos",
    "picture": "Pictures",
    "histogram": "Histograms",
}


@dataclass(slots=True)
class MediaSections:
    """Markdown for the page, and the scripts that it loads, by file name."""

    markdown: Markup
    files: dict[str, bytes]


def media_sections(analysis: Analysis) -> MediaSections:
    """Lays out the run's albums, and says what was found and is not published."""
    run, settings = analysis.recorded, analysis.settings
    albums = media_albums(analysis)
    if not albums and not run.media_withheld and not run.attachments:
        return MediaSections(Markup(), {})
    sections = {
        title: [(index, album) for index, album in enumerate(albums) if album.kind == kind]
        for kind, title in _SECTIONS.items()
    }
    markdown = template("media").render(
        sections={title: own for title, own in sections.items() if own},
        left_out=_left_out,
        withheld=counted_media(run.media_withheld),
        caution=settings.anonymous and MediaTally.of(run).has_pictures and NOT_LOOKED_INSIDE,
    )
    return MediaSections(Markup(markdown), _scripts(analysis, albums) if albums else {})


def media_albums(analysis: Analysis) -> list[Album]:
    """Returns the albums as they stood at `--until`, less those that count in another way."""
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
        whole = count_phrase(len(album.items) + album.left_out, NOUNS[album.kind])
        kept = number(len(album.items))
        said.append(f"The run's media budget of {album.budget} MB holds {kept} of {whole}.")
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
    checkpoints = [
        {"name": one.name, "step": one.step, "unit": one.unit}
        for one in analysis.run.checkpoints
        if one.step is not None and one.attempt == analysis.attempt
    ]
    index_script = data_script({"albums": listed, "best": best, "checkpoints": checkpoints})
    return files | {"media~.js": index_script}
