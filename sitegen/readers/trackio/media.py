"""The pictures, videos, tables and histograms in a Trackio run's rows."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from sitegen.decode.placeholders import fill
from sitegen.decode.text import read_bytes
from sitegen.model import Floats, LoggedMedia, MediaKind

_FILES: dict[str, MediaKind] = {"trackio.image": "picture", "trackio.video": "video"}


def is_rich(value: Any) -> bool:
    """Whether a logged value is one of Trackio's objects, or a list of them, and so no metric."""
    first = value[0] if type(value) is list and value else value
    return type(first) is dict and "_type" in first


def logged_media(name: str, value: Any, root: Path) -> Iterator[LoggedMedia]:
    """What a rich value holds, with no step yet. `root` is Trackio's folder."""
    for one in filter(is_rich, value if isinstance(value, list) else [value]):
        form, inline = str(one["_type"]), one.get("_value")
        if form == "trackio.histogram":
            yield LoggedMedia("histogram", name, None, partial(_histogram, one))
        elif form == "trackio.table" and isinstance(inline, list):
            yield LoggedMedia("samples", name, None, partial(_table, inline))
        elif form == "trackio.markdown":
            yield LoggedMedia("samples", name, None, partial(_table, [{"text": inline}]))
        elif form in _FILES:
            parts = PurePosixPath(str(one.get("file_path")).replace("\\", "/")).parts
            if not any(part in ("/", "..") or part.endswith(":") for part in parts):
                path = root.joinpath("media", *parts)
                size = os.path.getsize(path) if os.path.isfile(path) else 0
                caption = str(one.get("caption") or "")
                yield LoggedMedia(_FILES[form], name, None, partial(_file, path), caption, size)


def _histogram(value: dict[str, Any]) -> tuple[Floats, Floats]:
    return np.array(value.get("bins") or [], float), np.array(value.get("values") or [], float)


def _table(rows: list[Any]) -> list[dict[str, Any]]:
    """A cell that holds a picture would show only its file's name."""
    return [
        {name: cell for name, cell in row.items() if not is_rich(cell)}
        for row in rows
        if isinstance(row, dict)
    ]


def _file(path: Path) -> bytes:
    """Trackio's folder lies far from the run's, so no message may name a file by that path."""
    fill(path)
    return read_bytes(path)
