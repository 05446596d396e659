"""What the user adds to a run: `sitegen.yml` and `notes.md`."""

import difflib
from typing import Any

from sitegen.decode.documents import read_yaml
from sitegen.decode.limits import MEGABYTE
from sitegen.decode.text import Unreadable, read_text
from sitegen.model import Run
from sitegen.readers.api import Files

_KEYS = ("title", "tags", "headline", "goal", "id", "aliases", "group")
_NOTES_BYTES = 4 * MEGABYTE


def add_notes(run: Run, files: Files, name: str) -> None:
    with files.reading(name) as path:
        run.notes = read_text(path, _NOTES_BYTES)
        run.lacks.discard("notes")


def add_labels(run: Run, files: Files, name: str) -> None:
    """A faulty entry costs only itself. `id` and `aliases` are left as they were typed."""
    with files.reading(name) as path:
        for key, value in read_yaml(path).items():
            with files.reading(name):
                _apply(run, str(key), value)
        run.lacks.discard("labels")


def _apply(run: Run, key: str, value: Any) -> None:
    if key not in _KEYS:
        raise Unreadable(f"`{key}` is not a setting; {_suggestion(key)}")
    if value is None:
        return
    labels: Any = run.labels
    if key in ("tags", "aliases"):
        items = value if isinstance(value, list) else _text(key, value).split(",")
        texts = [*getattr(labels, key), *(_text(key, item) for item in items)]
        setattr(labels, key, list(dict.fromkeys(filter(None, texts))))
    elif key == "goal":
        if (goal := _text(key, value).lower()) not in ("min", "max"):
            raise Unreadable(f"`goal` is `{value}`; write `min` or `max`.")
        labels.goal = goal
    elif key == "group" and value is False:
        labels.group = False
    elif key == "id":
        run.id, labels.path = _text(key, value).strip("/"), None
    else:
        setattr(labels, key, _text(key, value))


def _text(key: str, value: Any) -> str:
    """YAML reads `1.10` as 1.1 and `007` as 7, which would change a link without a word."""
    if not isinstance(value, str) and (type(value) is not int or key in ("id", "aliases")):
        raise Unreadable(f"`{key}` must be text; put it in quotes.")
    return str(value).strip()


def _suggestion(key: str) -> str:
    if near := difflib.get_close_matches(key.lower(), _KEYS, n=1):
        return f"did you mean `{near[0]}`?"
    return f"choose from {', '.join(_KEYS)}."
