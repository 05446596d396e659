"""Remembers finished work between builds, in the user's cache folder."""

import hashlib
import os
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec
import platformdirs

Value = TypeVar("Value")

_DAY = 24 * 3600
KEPT_UNUSED = 30 * _DAY


def cache_folder() -> Path:
    return Path(os.environ.get("SITEGEN_CACHE") or platformdirs.user_cache_dir("sitegen"))


@dataclass(frozen=True, slots=True)
class Cache:
    """One file a name. A cache that is damaged, full or read-only only costs time."""

    folder: Path | None  # None switches it off
    version: bytes = b""  # of the code that does the work

    def get(self, name: str, inputs: bytes, kind: type[Value], make: Callable[[], Value]) -> Value:
        """What `make` gave for this name before, if that was for the same inputs."""
        value = self.find(name, inputs, kind)
        if value is None:
            value = make()
            self.put(name, inputs, value)
        return value

    def find(self, name: str, inputs: bytes, kind: type[Value]) -> Value | None:
        """The value stored for this name and these inputs, if it is there and whole."""
        if self.folder is None:
            return None
        path, key = _file(self.folder, name), self._key(inputs)
        with suppress(OSError):
            stored = path.read_bytes()
            body = memoryview(stored)[len(key) + 4 :]
            if stored.startswith(key) and stored.startswith(_header(key, body)):
                os.utime(path)
                return msgspec.msgpack.decode(body, type=kind)
        return None

    def put(self, name: str, inputs: bytes, value: object) -> None:
        """Stores the value in place of the name's last one. A checksum catches a torn write."""
        if self.folder is None:
            return
        with suppress(OSError, OverflowError, UnicodeEncodeError):
            packed = msgspec.msgpack.encode(value)
            with _file(self.folder, name).open("wb") as file:
                file.writelines([_header(self._key(inputs), packed), packed])

    def _key(self, inputs: bytes) -> bytes:
        return hashlib.sha256(self.version + inputs).digest()

    def prepare(self) -> None:
        """Make the folder and, once a day, drop the entries that no build has used for a month."""
        if self.folder is None:
            return
        stamp = self.folder / "pruned"
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            if stamp.exists() and stamp.stat().st_mtime > time.time() - _DAY:
                return
            stamp.touch()
            for entry in self.folder.iterdir():
                if entry.stat().st_mtime < time.time() - KEPT_UNUSED:
                    entry.unlink()


def _file(folder: Path, name: str) -> Path:
    return folder / hashlib.sha256(os.fsencode(name)).hexdigest()[:32]


def _header(key: bytes, body: bytes | memoryview) -> bytes:
    return key + zlib.crc32(body).to_bytes(4)
