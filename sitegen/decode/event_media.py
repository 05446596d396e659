"""Where an event file's pictures, texts and histograms lie, and how to read one of them later."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from sitegen.decode.event_layout import Malformed, fields
from sitegen.decode.text import Unreadable, opened
from sitegen.model import Floats, MediaKind

_KINDS: dict[bytes, MediaKind] = {
    b"image": "picture",
    b"images": "picture",
    b"text": "samples",
    b"histo": "histogram",
    b"histograms": "histogram",
}
_ENCODED_IMAGE, _STRINGS, _SHAPE = 4, 8, 2


class Summary(NamedTuple):
    """One logged value. `form` is its plugin, or else the field that held it."""

    offset: int  # of its bytes in the file
    size: int
    tag: str
    step: int
    form: bytes

    @property
    def kind(self) -> MediaKind:
        return _KINDS[self.form]


class Summaries:
    """Notes the places of the values that are not scalars, and keeps none of their bytes."""

    def __init__(self) -> None:
        self._noted: list[Summary] = []

    def add(self, tag: bytes, form: bytes, content: memoryview, offset: int, step: int) -> None:
        """Notes a value whose `content` lies at `offset`. A tensor may hold several pictures."""
        places = [slice(0, len(content))]
        if form in (b"image", b"images", b""):
            wanted = _ENCODED_IMAGE if form == b"image" else _STRINGS
            found = [at for number, _, at in _fields(content) if number == wanted]
            if form == b"image":
                places = found
            elif len(found) > 2 and all(bytes(content[at]).isdigit() for at in found[:2]):
                places, form = found[2:], b"images"  # after the width and the height
        name = tag.decode(errors="replace")
        self._noted += (
            Summary(offset + at.start, at.stop - at.start, name, step, form) for at in places
        )

    def in_logged_order(self) -> list[Summary]:
        """Lists them. A writer may name the plugin only on a tag's first value."""
        forms = {one.tag: one.form for one in self._noted if one.form}
        named = (one._replace(form=one.form or forms.get(one.tag, b"")) for one in self._noted)
        return sorted(one for one in named if one.form in _KINDS)


def _fields(content: bytes | memoryview) -> list[tuple[int, int, slice]]:
    return list(fields(content, slice(0, len(content))))  # type: ignore[arg-type]


def read_picture(path: Path, summary: Summary) -> bytes:
    """Returns the bytes of a value, which for a picture are its file."""
    with opened(path) as file:
        file.seek(summary.offset)
        return file.read(summary.size)


def _parts(path: Path, summary: Summary) -> dict[int, list[bytes]]:
    content = read_picture(path, summary)
    parts: dict[int, list[bytes]] = {}
    try:
        for number, _, at in _fields(content):
            parts.setdefault(number, []).append(content[at])
    except Malformed as error:
        raise Unreadable(f"It is damaged at byte {summary.offset:,}.") from error
    return parts


def read_texts(path: Path, summary: Summary) -> list[dict[str, str]]:
    """Returns a text as one row, a list of texts as a row each, and a matrix as a table."""
    parts = _parts(path, summary)
    texts = [text.decode(errors="replace") for text in parts.get(_STRINGS, ())]
    shape = b"".join(parts.get(_SHAPE, ()))
    sizes = [shape[at] for _, _, at in _fields(shape)]
    width = sizes[1][1] if len(sizes) == 2 and len(sizes[1]) == 2 else 1
    names = ["text"] if width == 1 else [f"text {n + 1}" for n in range(width)]
    return [dict(zip(names, texts[at:], strict=False)) for at in range(0, len(texts), width)]


def read_histogram(path: Path, summary: Summary) -> tuple[Floats, Floats]:
    """Returns the edges of a histogram's buckets, and their counts."""
    parts = {number: b"".join(pieces) for number, pieces in _parts(path, summary).items()}
    if summary.form == b"histo":
        low, high = (np.frombuffer(parts.get(number, bytes(8)), "<f8")[0] for number in (1, 2))
        right, counts = (np.frombuffer(parts.get(number, b""), "<f8") for number in (6, 7))
        return np.concatenate([[low], right]).clip(low, high), counts
    numbers = parts.get(4) or parts.get(5) or parts.get(6, b"")
    buckets = np.frombuffer(numbers, "<f4" if parts[1] == b"\x01" else "<f8").reshape(-1, 3)
    return np.concatenate([buckets[:1, 0], buckets[:, 1]], dtype=float), buckets[:, 2].astype(float)
