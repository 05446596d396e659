"""Finds the folders in which a script opened an event file and never logged to it."""

import re

from sitegen.discovery.finds import Find

_DIGITS = re.compile(r"\d+")
_HEADER_BYTES = 128
REASON = "its event files hold nothing, as in other folders here"


def blank_runs(runs: list[Find]) -> list[Find]:
    """The runs to leave out, since they have neither points nor settings.

    One alone, or all together, may have only just begun. One that is numbered like a run with
    points is a seed that was lost, which a comparison must know of.
    """
    blank = dict.fromkeys(filter(_is_blank, runs))
    if not 1 < len(blank) < len(runs):
        return []
    series = {_without_numbers(run) for run in runs if run not in blank}
    return [run for run in blank if _without_numbers(run) not in series]


def _is_blank(run: Find) -> bool:
    if run.kind.name != "tensorboard" or run.stands_alone or ".hydra" in run.folder.children:
        return False
    files = (file for find in run.everyone() for file in find.files)
    return all(
        "tfevents" in file.name and file.size() <= _HEADER_BYTES and _is_header(file.peek())
        for file in files
    )


def _is_header(content: bytes) -> bool:
    """A record is its length in eight bytes, two checksums of four, and its content."""
    return b"brain.Event" in content and int.from_bytes(content[:8], "little") + 16 == len(content)


def _without_numbers(run: Find) -> str:
    return _DIGITS.sub("", "/".join(run.path))
