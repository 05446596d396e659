"""Joining the media that the parts of one attempt logged."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sitegen.model import LoggedMedia, MediaKind
from sitegen.readers.api import Part


def join_media(parts: Sequence[Part]) -> list[LoggedMedia]:
    """Of two parts with one name at one step, as after a resume, the later one counts.

    Logs of one format that run side by side, as `train/` and `val/` do, each keep their own.
    """
    logs_with = defaultdict(set)
    for part in parts:
        for name in {media.name for media in part.media}:
            logs_with[part.format, name].add(part.log)
    joined: dict[tuple[MediaKind, str, int | None], list[LoggedMedia]] = {}
    for part in parts:
        own = defaultdict(list)
        for media in part.media:
            if len(logs_with[part.format, media.name]) > 1:
                media = replace(media, name=f"{part.log.removesuffix('/events')}/{media.name}")
            own[media.kind, media.name, media.step].append(media)
        joined |= own
    return [media for same_step in joined.values() for media in same_step]
