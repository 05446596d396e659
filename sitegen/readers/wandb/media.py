"""The pictures, videos, tables and histograms that a W&B history refers to."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

import numpy as np

from sitegen.decode.documents import flatten, parse_json
from sitegen.decode.text import Unreadable
from sitegen.model import Floats, LoggedMedia, MediaKind

if TYPE_CHECKING:
    from sitegen.readers.wandb.log import WandbLog

_KINDS: dict[str, MediaKind] = {
    "image-file": "picture",
    "images/separated": "picture",
    "video-file": "video",
    "table-file": "samples",
    "incremental-table-file": "samples",
    "html-file": "samples",
}
_LISTS = ("videos", "html")  # a value of such a type has a list of values under that key


def logged_media(log: "WandbLog", saved: Path, axes: Sequence[str]) -> list[LoggedMedia]:
    """Returns the media of one launch. `saved` is its `files` folder, and `axes` are its step keys.

    The number in a file's name is not its step, so the step comes from the history's row.
    """
    if not log.media:
        return []
    steps = {key: log.history.dense(key) for key in (*axes, "_step") if key in log.history.columns}
    rows: dict[int, dict[str, Any]] = defaultdict(dict)
    for row, name, json in log.media:
        with suppress(Unreadable):
            value = parse_json(json)
            if isinstance(value, dict):  # older versions log a value as one object
                rows[row] |= {f"{name}.{key}": item for key, item in value.items()}
            else:
                rows[row][name] = value
    found = []
    for row, values in rows.items():
        axis = next((key for key in steps if float(steps[key][row]).is_integer()), None)
        step = int(steps[axis][row]) if axis else None
        unit = "W&B step" if axis == "_step" and len(steps) > 1 else "step"
        for name in [key.removesuffix("._type") for key in values if key.endswith("._type")]:
            if ".masks." not in name and ".boxes." not in name:
                for kind, content, caption in _contents(values, f"{name}.", saved):
                    found.append(LoggedMedia(kind, name, step, content, caption, unit=unit))
    return found


def _contents(values: dict[str, Any], of: str, saved: Path) -> Iterator[tuple[MediaKind, Any, str]]:
    form = str(values.get(f"{of}_type"))
    if form == "histogram":
        yield (
            "histogram",
            partial(_histogram, values.get(f"{of}values"), values.get(f"{of}bins")),
            "",
        )
    elif form in _LISTS:
        for one in _listed(values.get(of + form)):
            yield from _contents(flatten(one) if isinstance(one, dict) else {}, "", saved)
    elif form in _KINDS:
        names = _listed(values.get(f"{of}filenames") or values.get(f"{of}path"))
        captions = _listed(values.get(f"{of}captions") or values.get(f"{of}caption"))
        for index, name in enumerate(names):
            parts = PurePosixPath(str(name).replace("\\", "/")).parts
            if parts[:1] == ("media",) and ".." not in parts:  # a log may name any file
                caption = captions[index] if index < len(captions) else None
                yield _KINDS[form], saved.joinpath(*parts), str(caption or "")


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _histogram(counts: Any, edges: Any) -> tuple[Floats, Floats]:
    return np.array(edges or [], float), np.array(counts or [], float)
