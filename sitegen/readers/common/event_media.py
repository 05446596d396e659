"""The pictures, texts and histograms of an event file, as media that can be opened later."""

import re
from functools import partial
from pathlib import Path

from sitegen.decode.event_media import Summary, read_histogram, read_picture, read_texts
from sitegen.model import LoggedMedia

_READERS = {"picture": read_picture, "samples": read_texts, "histogram": read_histogram}
# Trainers log their settings as text, and the page shows those as settings.
_SETTINGS = re.compile(r"param|\bargs\b|config|cfg|settings", re.IGNORECASE)


def event_media(path: Path, summaries: list[Summary]) -> list[LoggedMedia]:
    """Returns the media of one event file, for `Part.media`."""
    return [
        LoggedMedia(
            one.kind,
            one.tag.removesuffix("/text_summary"),
            one.step,
            partial(_READERS[one.kind], path, one),
            size=one.size,
        )
        for one in summaries
        if not (one.kind == "samples" and _SETTINGS.search(one.tag))
    ]
