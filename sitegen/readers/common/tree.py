"""The folders below RUNS, listed once, so that claiming files costs no further listing."""

from __future__ import annotations

import fnmatch
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

PEEK_BYTES = 16_384


@cache
def name_matcher(*globs: str) -> Callable[[str], object]:
    """A test for names that match any of the globs. Case counts, on every system."""
    return re.compile("|".join(map(fnmatch.translate, globs))).match


class File(NamedTuple):
    folder: Folder
    name: str

    @property
    def path(self) -> str:
        return f"{self.folder.path.rstrip(os.sep)}{os.sep}{self.name}"  # `join` is slower

    def peek(self, size: int = PEEK_BYTES) -> bytes:
        """The first bytes. A file that cannot be opened looks empty; reading it says why."""
        try:
            with open(self.path, "rb", buffering=0) as stream:
                return stream.read(size)
        except OSError:
            return b""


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
        """The first bytes of a file here, claimed or not; empty if there is none."""
        return File(self, name).peek(size) if name in self.names else b""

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
