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
_ENCODINGS = ["utf_16", "cp1252"]  # what Windows writes where it does not write UTF-8
_ENCODING_SAMPLE = 65_536
_ESCAPE_CODE = re.compile(rb"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")
# Every pattern starts with a literal, which keeps the search fast on a long log.
_RUBBED_OUT = {b"\x08": re.compile(rb"\x08\x08*"), b"\x00": re.compile(rb"\x00\x00*")}
_PROGRESS_BAR = re.compile(rb"%\|[^|\n]*\|( *[\d.]+\w?/[\d.]+\w? \[[^\]\n]{0,1000}+\])\n?")


class Unreadable(Exception):
    """A file cannot be read. The message gives the cause; the caller adds the file's name."""


def is_lfs_pointer(head: bytes) -> bool:
    """Whether a file holds Git LFS's stand-in, and not its content."""
    return head.startswith(_LFS_POINTER)


def refuse_lfs_pointer(head: bytes) -> None:
    """Raise `Unreadable`, with the cure, for a Git LFS pointer."""
    if is_lfs_pointer(head):
        raise Unreadable("This is a Git LFS pointer, not the file itself. Run `git lfs pull`.")


def check_metric_count(count: int) -> None:
    """Raise `Unreadable` if one file may not hold so many metrics."""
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
    """Open a file for reading bytes. A failure becomes `Unreadable`."""
    try:
        with path.open("rb") as file:
            refuse_lfs_pointer(file.peek(len(_LFS_POINTER)))
            yield file
    except OSError as error:
        raise Unreadable(f"It cannot be read: {error.strerror}.") from error


@contextmanager
def opened_within(path: Path, limit: int = limits.TEXT_BYTES) -> Iterator[BinaryIO]:
    """As `opened`, for a file that may be no larger than `limit`."""
    with opened(path) as file:
        if os.fstat(file.fileno()).st_size > limit:
            raise Unreadable(f"It is larger than the limit of {limit // limits.MEGABYTE:,} MB.")
        yield file


def read_bytes(path: Path, limit: int = limits.TEXT_BYTES) -> bytes:
    """The whole file, unless it is larger than `limit`."""
    with opened_within(path, limit) as file:
        return file.read()


def decode(data: bytes) -> str:
    """The text of UTF-8, UTF-16 or cp1252 bytes, with LF for every kind of line end."""
    text = data.decode("utf-8-sig", errors="replace")
    # UTF-8 with a few broken letters, as when two processes write at once, is still UTF-8.
    if text.count("\ufffd") > len(data) - len(text) or is_utf16(data):
        text = data.decode(_encoding(data), errors="replace").removeprefix("\ufeff")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text


def _encoding(data: bytes) -> str:
    from charset_normalizer import from_bytes  # nearly every file is UTF-8

    sample = data[: min(len(data), _ENCODING_SAMPLE) // 2 * 2]
    best = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=1.0).best()
    return best.encoding if best else "utf-8"


def is_utf16(data: bytes) -> bool:
    """Whether a file that starts with these bytes is marked as UTF-16."""
    return data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def as_utf8(head: bytes) -> bytes:
    """A file's bytes such that ASCII words can be searched in them. Only UTF-16 changes."""
    return decode(head).encode() if is_utf16(head) else head


def read_text(path: Path, limit: int = limits.TEXT_BYTES) -> str:
    """The whole file as `decode` gives it."""
    return decode(read_bytes(path, limit))


def clean_console(output: bytes) -> bytes:
    """Console output in UTF-8, without colour codes, and with a line for each redraw.

    A progress bar is drawn as `%||` and ends its line, since a log line may follow it.
    """
    if not output.isascii() or b"\r" in output:
        output = decode(output).encode()
    if b"\x1b" in output:
        output = _ESCAPE_CODE.sub(b"", output)
    for mark, pattern in _RUBBED_OUT.items():
        if mark in output:
            output = pattern.sub(b"\n", output)
    if b"%" in output:
        output = _PROGRESS_BAR.sub(lambda bar: b"%||" + bar[1] + b"\n", output)
    return output


def read_console(path: Path) -> str:
    """The text of a whole file, as `clean_console` gives it."""
    return clean_console(read_bytes(path)).decode()
