"""Files as bytes and as text, and the one exception for a file that cannot be read."""

import codecs
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from sitegen.decode import limits

_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_ESCAPE_CODE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")
# Every pattern starts with a literal, which keeps the search fast on a long log.
_PROGRESS_BAR = re.compile(r"%\|[^|\n]*\| *[\d.]+\w?/[\d.]+\w? \[[^\]\n]*\]")


class Unreadable(Exception):
    """A file cannot be read. The message gives the cause; the caller adds the file's name."""


def is_lfs_pointer(head: bytes) -> bool:
    return head.startswith(_LFS_POINTER)


def refuse_lfs_pointer(head: bytes) -> None:
    if is_lfs_pointer(head):
        raise Unreadable("This is a Git LFS pointer, not the file itself. Run `git lfs pull`.")


def check_metric_count(count: int) -> None:
    if count > limits.METRICS:
        raise Unreadable(f"It has more than {limits.METRICS:,} metrics, which is the limit.")


def damage_at(offsets: Sequence[int]) -> str | None:
    """The sentence for a binary log with damaged records at these offsets."""
    if not offsets:
        return None
    others = f" and in {len(offsets) - 1:,} more places" if len(offsets) > 1 else ""
    return f"It is damaged at byte {min(offsets):,}{others}. Its intact records were read."


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as file:
            refuse_lfs_pointer(file.peek(len(_LFS_POINTER)))
            yield file
    except OSError as error:
        raise Unreadable(f"It cannot be read: {error.strerror}.") from error


def read_bytes(path: Path, limit: int = limits.TEXT_BYTES) -> bytes:
    with opened(path) as file:
        size = os.fstat(file.fileno()).st_size
        if size > limit:
            raise Unreadable(f"It is larger than the limit of {limit // limits.MEGABYTE:,} MB.")
        return file.read(size)


def decode(data: bytes) -> str:
    """UTF-8 text with no byte-order mark, and with LF for every kind of line end."""
    text = data.decode("utf-8-sig", errors="replace")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text


def read_text(path: Path, limit: int = limits.TEXT_BYTES) -> str:
    data = read_bytes(path, limit)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise Unreadable("It is saved as UTF-16. Save it as UTF-8.")
    return decode(data)


def clean_console(text: str) -> str:
    """Drop colour codes, and end the line after a progress bar, where a log line may follow."""
    return _PROGRESS_BAR.sub("%\n", _ESCAPE_CODE.sub("", text))


def read_console(path: Path) -> str:
    return clean_console(read_text(path))
