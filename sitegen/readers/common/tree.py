"""The folders below RUNS, listed once, so that claiming files costs no further listing."""

from __future__ import annotations

import fnmatch
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from sitegen.decode.placeholders import fill
from sitegen.decode.text import as_utf8

PEEK_BYTES = 16_384
_WIDEST, _FEWEST_ROWS = 2**23, 4
_FIRST_LINE = re.compile(rb"[^\r\n]*")
_READING = os.O_RDONLY | getattr(os, "O_BINARY", 0)


@cache
def name_matcher(*globs: str) -> Callable[[str], object]:
    """A test for names that match any of the globs. Case counts, on every system."""
    return re.compile("|".join(map(fnmatch.translate, globs))).match


class File(NamedTuple):
    """A file in the listed tree. Discovery looks into files only through its methods."""

    folder: Folder
    name: str

    @property
    def path(self) -> str:
        return f"{self.folder.path.rstrip(os.sep)}{os.sep}{self.name}"  # `join` is slower

    def peek(self, size: int = PEEK_BYTES, offset: int = 0) -> bytes:
        """At most `size` bytes. A file that cannot be opened looks empty; reading it says why."""
        path = self.path
        fill(path, offset + size)
        try:
            descriptor = os.open(path, _READING)  # a file object would double the cost
            try:
                if offset:
                    os.lseek(descriptor, offset, os.SEEK_SET)
                return os.read(descriptor, size)
            finally:
                os.close(descriptor)
        except OSError:
            return b""

    def lines(self, size: int = PEEK_BYTES, offset: int = 0) -> bytes:
        """As `peek`, for text: it begins at a line, and ASCII words can be searched in it."""
        if not offset:
            return as_utf8(self.peek(size))
        mark = self.peek(2)
        if as_utf8(mark) != mark:
            return as_utf8(mark + self.peek(size, offset // 2 * 2)).partition(b"\n")[2]
        return _FIRST_LINE.sub(b"", self.peek(size, offset), count=1)

    def rows(self, size: int = PEEK_BYTES) -> bytes:
        """As `lines`, but of a very wide table as much more as its first rows need."""
        head = self.lines(size)
        while len(head) >= size // 2 - 1 and size < _WIDEST and head.count(b"\n") < _FEWEST_ROWS:
            size *= 8
            head = self.lines(size)
        return head

    def size(self) -> int:
        """The file's bytes, or 0 if it is gone."""
        try:
            return os.path.getsize(self.path)
        except OSError:
            return 0


@dataclass(slots=True, eq=False)
class Folder:
    """`parent` is None at RUNS. `names` has every file, `free` those that are not yet claimed."""

    path: str
    name: str
    parent: Folder | None = field(default=None, repr=False)
    names: frozenset[str] = frozenset()
    free: set[str] = field(default_factory=set)
    children: dict[str, Folder] = field(default_factory=dict, repr=False)

    def find(self, *globs: str) -> list[File]:
        """The unclaimed files here that match, in name order."""
        return [File(self, name) for name in sorted(filter(name_matcher(*globs), self.free))]

    def find_below(self, *globs: str, depth: int = 3) -> list[File]:
        """As `find`, here and up to `depth` folders down."""
        return [file for folder in self.walk(depth) for file in folder.find(*globs)]

    def peek(self, name: str, size: int = PEEK_BYTES) -> bytes:
        """The first bytes of a text file here, claimed or not; empty if there is none."""
        return File(self, name).lines(size) if name in self.names else b""

    def up(self, levels: int = 1) -> Folder:
        """An enclosing folder, but never one above RUNS."""
        folder = self
        for _ in range(levels):
            folder = folder.parent or folder
        return folder

    def walk(self, depth: int = 1_000) -> Iterator[Folder]:
        """This folder and those below it, parents first, in name order."""
        stack = [(self, depth)]
        while stack:
            folder, left = stack.pop()
            yield folder
            if left:
                stack.extend((child, left - 1) for child in reversed(folder.children.values()))
