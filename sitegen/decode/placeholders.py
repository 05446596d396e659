"""Files that stand in for remote ones: they have the right size, and get their content on demand.

Whatever opens a run's file calls `fill` first. For an ordinary file, that does nothing.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol


class Filler(Protocol):
    """Knows the placeholders below one folder."""

    def fill(self, path: str, size: int | None) -> None: ...

    def version(self, path: str) -> str | None: ...


# By folder. Readers get only paths, so the fillers in use are known to the whole process.
_fillers: dict[str, Filler] = {}


@contextmanager
def filled_by(folder: str, filler: Filler) -> Iterator[None]:
    """Within the block, the files below the folder are filled when they are needed."""
    _fillers[folder] = filler
    try:
        yield
    finally:
        del _fillers[folder]


def fill(path: str | os.PathLike[str], size: int | None = None) -> None:
    """Makes sure that the file's first `size` bytes, or all of them, are on disk."""
    if _fillers and (filler := _filler_of(os.fspath(path))):
        filler.fill(os.fspath(path), size)


def remote_version(path: str) -> str | None:
    """What tells one content of a placeholder from the next. None for an ordinary file."""
    filler = _filler_of(path) if _fillers else None
    return filler.version(path) if filler else None


def _filler_of(path: str) -> Filler | None:
    return next((one for folder, one in list(_fillers.items()) if path.startswith(folder)), None)
