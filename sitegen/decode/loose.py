"""JSON that was copied out of its folder, perhaps with its path on a line above it."""

import re
from pathlib import Path
from typing import Any

from sitegen.decode.documents import parse_json
from sitegen.decode.text import read_text

_TITLE = re.compile(r'[^{\["]{1,1000}(?=[{\[])')
_OPENING = re.compile(rb'[^{\["]{0,1000}([{\[])')


def without_title(text: str) -> str:
    title = _TITLE.match(text)
    return text[title.end() :] if title else text


def read_titled_json(path: Path) -> Any:
    return parse_json(without_title(read_text(path)))


def opens_with(bracket: bytes, head: bytes) -> bool:
    opening = _OPENING.match(head)
    return opening is not None and opening[1] == bracket
