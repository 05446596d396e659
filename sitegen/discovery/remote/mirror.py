"""A local copy of an origin in which every file has its size, and only needed ones have content."""

import os
import posixpath
import re
import shutil
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import msgspec

from sitegen.discovery.remote.filesystems import REQUESTS_AT_ONCE
from sitegen.discovery.remote.layout import folders_above, safe_name
from sitegen.discovery.remote.origin import Member, Origin, chunks
from sitegen.errors import SitegenError
from sitegen.readers.common.weights import is_weights
from sitegen.store.atomic import write_atomically

_WEIGHTS_HEAD_BYTES = 2**18  # enough for nearly any safetensors header
_NUMBER = re.compile(r"\d+")


class _Copy(msgspec.Struct, array_like=True):
    """How much of one member is on disk."""

    member: str
    size: int
    version: str | None
    filled: int = 0  # bytes from its start


class _State(msgspec.Struct):
    version: str | None = None  # the origin's
    copies: dict[str, _Copy] = {}  # by name in the mirror
    links: dict[str, str] = {}


class Mirror:
    """Fills placeholders from any thread. `explained` turns the origin's errors into ours."""

    def __init__(
        self,
        origin: Origin,
        home: Path,
        name: str,
        explained: Callable[[], AbstractContextManager[None]],
    ) -> None:
        self._origin, self._explained, self._own_name = origin, explained, name
        self._state_file = home / "state"
        self.folder = home / "files" / name  # a RUNS that is itself a run takes this name
        self._state = _State()
        with suppress(OSError, msgspec.DecodeError):
            self._state = msgspec.json.decode(self._state_file.read_bytes(), type=_State)
        self._locks: dict[str, threading.Lock] = {}
        self._alike: dict[str, tuple[list[str], int]] = {}
        self._foreseen: set[str] = set()
        self._pool = ThreadPoolExecutor(REQUESTS_AT_ONCE)

    @property
    def names(self) -> list[str]:
        return list(self._state.copies)

    @property
    def is_one_file(self) -> bool:
        """Whether the origin is a file, and not a folder."""
        return [copy.member for copy in self._state.copies.values()] == [""]

    def update(self) -> None:
        """Lists the origin, and empties the placeholders of the members that have changed."""
        with self._explained():
            version, old = self._origin.version(), self._state
            is_same = version and version == old.version
            if not (is_same and all(map(self._is_intact, old.copies.items()))):
                members = self._origin.members()
                # Until it is saved again no file is trusted: a killed command may leave any.
                self._state_file.unlink(missing_ok=True)
                self._state = _State()
                self._state = self._laid_out(members, old, version)
        by_shape: dict[tuple[int, str], list[str]] = defaultdict(list)
        for name in sorted(self._state.copies):
            shape = by_shape[name.count("/"), _shape(name)]
            self._alike[name] = shape, len(shape)
            shape.append(name)

    def close(self) -> None:
        """Notes what has been fetched, for the next command."""
        self._pool.shutdown(cancel_futures=True)
        with suppress(OSError, UnicodeEncodeError):
            write_atomically(self._state_file, msgspec.json.encode(self._state))

    def version(self, path: str) -> str | None:
        """Returns what tells this content of the file from another."""
        copy = self._state.copies.get(self._name(path))
        return f"{copy.size} {copy.version or os.urandom(8).hex()}" if copy else None

    def fill(self, path: str, size: int | None) -> None:
        """Fetches the file's first `size` bytes, or all of them, unless they are here."""
        name = self._name(path)
        if name not in self._state.copies:
            return
        if size is not None and (name in self._foreseen or self._lacks(name, size)):
            self._foresee(name, size)
        self._fetch(name, size)

    def _foresee(self, name: str, size: int) -> None:
        """Discovery looks at one file after another, and next at the same file of the next runs."""
        alike, place = self._alike[name]
        for other in alike[place + 1 : place + 1 + REQUESTS_AT_ONCE]:
            if other not in self._foreseen and self._lacks(other, size):
                self._foreseen.add(other)
                self._pool.submit(self._fetch, other, size)  # a failure recurs if it is needed

    def _name(self, path: str) -> str:
        return Path(os.path.relpath(os.path.realpath(path), self.folder)).as_posix()

    def _lacks(self, name: str, size: int | None) -> bool:
        copy = self._state.copies[name]
        return copy.filled < (copy.size if size is None else min(size, copy.size))

    def _fetch(self, name: str, size: int | None) -> None:
        copy = self._state.copies[name]
        with self._locks.setdefault(name, threading.Lock()), self._explained():
            if not self._lacks(name, size):
                return
            end = copy.size if size is None else min(size, copy.size)
            # Asking for one byte too many shows whether the file has grown since the listing.
            asked = self._origin.read(copy.member, copy.filled, end + (end == copy.size))
            reached = self._write(name, copy.filled, asked)
            if reached != end and (size_now := self._origin.size(copy.member)) != copy.size:
                copy.size, copy.version, copy.filled, end = size_now, None, 0, size_now
                self._empty(name, end)
                reached = self._write(name, 0, self._origin.read(copy.member, 0, end))
            if reached != end:
                raise SitegenError(f"{name} arrived with {reached:,} of its {end:,} bytes")
            copy.filled = end

    def _write(self, name: str, start: int, content: Iterable[bytes]) -> int:
        with (self.folder / name).open("r+b") as file:
            file.seek(start)
            file.writelines(content)
            return file.tell()

    def _empty(self, name: str, size: int) -> None:
        """Makes the file a hole of this size, which takes no room on disk."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            file.truncate(size)

    def _is_intact(self, named: tuple[str, _Copy]) -> bool:
        with suppress(OSError):
            return os.path.getsize(self.folder / named[0]) == named[1].size
        return False

    def _laid_out(self, members: Iterable[Member], old: _State, version: str | None) -> _State:
        for link in old.links:  # so that nothing is written through one
            (self.folder / link).unlink(missing_ok=True)
        if isinstance(members, list):
            self._remove(old, keep={self._place(member) for member in members})
        else:  # its files come with the listing, so there is none to keep
            self._remove(old, keep=set())
        state = _State(version)
        for member in members:
            if not (name := self._place(member)):
                continue
            if member.link is not None:
                state.links[name] = posixpath.normpath(member.link)
            else:
                state.copies[name] = self._copy(name, member, old.copies.get(name))
        self._link(state)
        return state

    def _place(self, member: Member) -> str | None:
        return safe_name(member.name or self._own_name)

    def _remove(self, old: _State, keep: set[str | None]) -> None:
        if keep.isdisjoint(old.copies):
            shutil.rmtree(self.folder, ignore_errors=True)
            self.folder.mkdir(parents=True, exist_ok=True)
            return
        for name in old.copies.keys() - keep:
            (self.folder / name).unlink(missing_ok=True)
            with suppress(OSError):  # it holds other files
                for folder in folders_above(name):
                    (self.folder / folder).rmdir()

    def _copy(self, name: str, member: Member, known: _Copy | None) -> _Copy:
        copy = _Copy(member.name, member.size, member.version)
        same = known and member.version and (known.size, known.version) == (copy.size, copy.version)
        if known and same and self._is_intact((name, known)):
            return known
        self._empty(name, member.size)
        if member.content:
            count = _WEIGHTS_HEAD_BYTES if is_weights(name) else member.size
            copy.filled = self._write(name, 0, chunks(member.content, count))
        return copy

    def _link(self, state: _State) -> None:
        """Makes the links that lead to another member. All others lead nowhere in a copy."""
        folders = {folder for name in state.copies for folder in folders_above(name)}
        for name, target in state.links.items():
            is_free = state.links.keys().isdisjoint(folders_above(name))
            if is_free and (target in state.copies or target in folders):
                with suppress(OSError):  # its name is taken, or Windows allows no links
                    (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (self.folder / name).symlink_to(self.folder / target)
        state.links = {k: v for k, v in state.links.items() if (self.folder / k).is_symlink()}


def _shape(name: str) -> str:
    """The file's name without what differs from run to run: numbers, and an event file's host."""
    return _NUMBER.sub("0", posixpath.basename(name)).partition(".0.")[0]
