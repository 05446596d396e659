"""Masks the text inside a run's media files: tables of samples, SVG drawings and linked text."""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import msgspec

from sitegen.media_names import with_contents
from sitegen.model import Run
from sitegen.privacy.drawings import inert_svg
from sitegen.privacy.keys import names_a_secret
from sitegen.privacy.rewrite import renamed
from sitegen.privacy.scan import Scan
from sitegen.privacy.words import MASK, Words

Text = Callable[[str], str]

_ESCAPED = re.compile(r'\\(["\\])')  # as JSON spells a quote or a backslash in a password


def text_files(run: Run) -> list[str]:
    """Lists the run's media files that hold text."""
    tables = (item.file for one in run.albums if one.kind == "samples" for item in one.items)
    names = {*tables, *(name for name in run.media_files if name.endswith((".svg", ".txt")))}
    return sorted(names & run.media_files.keys())


def mask_media_shapes(run: Run, for_review: bool) -> tuple[Run, Scan]:
    """Masks what has a private shape, and returns the scan that knows what that gave away."""
    scan = Scan(for_review)

    @cache  # a prompt is repeated for each of its completions
    def mask(text: str) -> str:
        masked = scan.text(text, "prose")
        scan.seen.clear()
        return masked

    return _masked(run, dict.fromkeys(text_files(run), mask)), scan


def mask_media_words(run: Run, words: Words, salted: Text = str) -> Run:
    """Masks these names and secrets. Most files hold none of them, and are not parsed."""
    masks: dict[str, Text] = {}
    for name in text_files(run):
        text = _ESCAPED.sub(r"\1", run.media_files[name].decode())
        if (present := words.within(text)) or salted(text) != text:
            masks[name] = cache(partial(_without, present, salted))
    return _masked(run, masks)


def _without(words: Words, salted: Text, text: str) -> str:
    return words.mask(salted(text))


def _masked(run: Run, masks: dict[str, Text]) -> Run:
    by_ending = {"svg": inert_svg, "json": _table, "txt": _plain}
    masked = {
        name: by_ending[name.partition(".")[2]](run.media_files[name], mask)
        for name, mask in masks.items()
    }
    changed = {name: new for name, new in masked.items() if new != run.media_files[name]}
    return with_contents(run, changed) if changed else run


def _plain(content: bytes, mask: Text) -> bytes:
    return mask(content.decode()).encode()


def _table(content: bytes, mask: Text) -> bytes:
    table = msgspec.json.decode(content)
    secret = [names_a_secret(column) for column in table["columns"]]
    rows = [
        [
            MASK if hide and cell else _cell(cell, mask)
            for cell, hide in zip(row, secret, strict=True)
        ]
        for row in table["rows"]
    ]
    columns = list(renamed(table["columns"], mask).values())
    return msgspec.json.encode({"columns": columns, "rows": rows})


def _cell(cell: Any, mask: Text) -> Any:
    if isinstance(cell, list):
        return [{key: mask(text) for key, text in message.items()} for message in cell]
    return mask(cell) if isinstance(cell, str) else cell
