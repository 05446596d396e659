"""Joining the media that the parts of one attempt logged."""

from collections import defaultdict
from collections.abc import Sequence

from sitegen.model import LoggedMedia, MediaKind
from sitegen.readers.api import Part


def join_media(parts: Sequence[Part]) -> list[LoggedMedia]:
    """Of two parts with one name at one step, as after a resume, the later one counts."""
    joined: dict[tuple[MediaKind, str, int | None], list[LoggedMedia]] = {}
    for part in parts:
        own = defaultdict(list)
        for media in part.media:
            own[media.kind, media.name, media.step].append(media)
        joined |= own
    return [media for same_step in joined.values() for media in same_step]
