"""How a record names its pictures, videos and samples: by their content."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import replace

from sitegen.model import Run

FOLDER = "media"  # beside run.json
FILE_NAME = re.compile(r"[0-9a-f]{20}\.(?:png|jpg|gif|webp|svg|mp4|webm|json|txt)")


def content_name(content: bytes, ending: str) -> str:
    """Returns the name that a file with this content has in every record."""
    return f"{hashlib.sha256(content).hexdigest()[:20]}.{ending}"


def named_files(run: Run) -> list[str]:
    """Lists the files that the run's albums and attachments name, each once."""
    items = [item for album in run.albums for item in album.items]
    names = [name for item in items for name in (item.file, item.thumbnail) if name]
    return list(dict.fromkeys(names + [one.file for one in run.attachments]))


def with_contents(run: Run, contents: Mapping[str, bytes]) -> Run:
    """Returns the run with new content in these files, which thereby get new names."""
    names = {old: content_name(new, old.partition(".")[2]) for old, new in contents.items()}

    def renamed(name: str) -> str:
        return names.get(name, name)

    return replace(
        run,
        albums=[
            replace(album, items=[replace(item, file=renamed(item.file)) for item in album.items])
            for album in run.albums
        ],
        attachments=[replace(one, file=renamed(one.file)) for one in run.attachments],
        media_files={
            renamed(name): contents.get(name, content) for name, content in run.media_files.items()
        },
    )
