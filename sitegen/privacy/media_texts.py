"""Masks the text inside a run's media files: its tables of samples, and its SVG drawings."""

from collections.abc import Callable
from functools import cache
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


def text_files(run: Run) -> list[str]:
    """Lists the run's media files that hold text."""
    tables = (item.file for one in run.albums if one.kind == "samples" for item in one.items)
    names = {*tables, *(name for name in run.media_files if name.endswith(".svg"))}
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


def mask_media_words(run: Run, words: Words) -> Run:
    """Masks these names and secrets. Most files hold none of them, and are not parsed."""
    present = {name: words.within(run.media_files[name].decode()) for name in text_files(run)}
    return _masked(run, {name: cache(own.mask) for name, own in present.items() if own})


def _masked(run: Run, masks: dict[str, Text]) -> Run:
    changed = {}
    for name, mask in masks.items():
        content = run.media_files[name]
        masked = inert_svg(content, mask) if name.endswith(".svg") else _table(content, mask)
        if masked != content:
            changed[name] = masked
    return with_contents(run, changed) if changed else run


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
