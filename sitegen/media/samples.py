"""Puts samples from any source into the one form that a record keeps.

That is JSON with `columns` and `rows`. A cell is null, a number, a truth value, a text, or a
conversation: a list of objects with `role` and `content`.
"""

import json
import math
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import msgspec

from sitegen.decode.documents import parse_json
from sitegen.decode.text import Unreadable
from sitegen.media.pictures import Prepared
from sitegen.media_names import content_name
from sitegen.model import MediaItem

LONGEST_TEXT = 100_000
_MOST_COLUMNS = 100
_MESSAGES_AS_JSON = re.compile(r'\[\s*\{\s*"(?:role|content)"')
_INLINE_FILE = re.compile(r"data:[\w/+.-]+;base64,[\w+/=]+")


def prepare_samples(rows: Iterable[dict[str, Any]], room: int) -> Prepared:
    """Returns the item and the file for as many of the first rows as fit in `room` bytes."""
    kept: list[dict[str, Any]] = []
    cut = False
    for row in rows:
        cells = {_text(name): _cell(value) for name, value in row.items()}
        room -= len(msgspec.json.encode(list(cells.values())))
        if cut := room < 0 and bool(kept):
            break
        kept.append(cells)
    columns = list(dict.fromkeys(name for row in kept for name in row))[:_MOST_COLUMNS]
    table = {"columns": columns, "rows": [[row.get(name) for name in columns] for row in kept]}
    content = msgspec.json.encode(table)
    name = content_name(content, "json")
    return MediaItem(name, rows=len(kept), cut=cut), {name: content}


def _cell(value: Any) -> Any:
    if isinstance(value, str) and _MESSAGES_AS_JSON.match(value):
        with suppress(Unreadable, UnicodeError):
            value = parse_json(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if value is None or (isinstance(value, int) and abs(value) < 2**53):
        return value
    if isinstance(value, list) and value and all(map(_is_message, value)):
        return [{"role": _text(one["role"]), "content": _said(one)} for one in value]
    return _text(value)


def _is_message(value: Any) -> bool:
    return isinstance(value, dict) and "role" in value


def _said(message: dict[str, Any]) -> str:
    """A message's content, with whatever else it holds, such as reasoning or calls of tools."""
    content = message.get("content")
    parts = content if isinstance(content, list) else [content]
    texts = [
        part.get("text") or f"[{part.get('type', 'part')}]" if isinstance(part, dict) else part
        for part in parts
    ]
    further = {key: value for key, value in message.items() if key not in ("role", "content")}
    texts += [f"{key}: {_text(value)}" for key, value in further.items() if value]
    return _text("\n".join(_text(text) for text in texts if text))


def _text(value: Any) -> str:
    if isinstance(value, dict) and "_type" in value:
        value = f"[{value['_type']}]"  # a picture in a tracker's table
    if not isinstance(value, str):
        value = json.dumps(value, ensure_ascii=False, default=lambda one: f"[{type(one).__name__}]")
    text = _INLINE_FILE.sub("[file]", value) if ";base64," in value else str(value)
    if len(text) > LONGEST_TEXT:
        # Half a token would escape masking, so the cut goes before the last word.
        text = text[:LONGEST_TEXT]
        text = text[: max(text.rfind(" "), text.rfind("\n"), LONGEST_TEXT - 1000)] + " […]"
    return text if text.isascii() else text.encode(errors="replace").decode()
