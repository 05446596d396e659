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
_KEPT_UNUSED = 30 * _DAY


def cache_folder() -> Path:
    return Path(os.environ.get("SITEGEN_CACHE") or platformdirs.user_cache_dir("sitegen"))


@dataclass(frozen=True, slots=True)
class Cache:
    """One file a name. A cache that is damaged, full or read-only only costs time."""

    folder: Path | None  # None switches it off
    version: bytes = b""  # of the code that does the work

    def get(self, name: str, inputs: bytes, kind: type[Value], make: Callable[[], Value]) -> Value:
        """What `make` gave for this name before, if that was for the same inputs."""
        if self.folder is None:
            return make()
        path = self.folder / hashlib.sha256(os.fsencode(name)).hexdigest()[:32]
        key = hashlib.sha256(self.version + inputs).digest()
        with suppress(OSError):
            stored = path.read_bytes()
            body = memoryview(stored)[len(key) + 4 :]
            if stored.startswith(_header(key, body)):
                os.utime(path)
                return msgspec.msgpack.decode(body, type=kind)
        value = make()
        # The checksum catches a torn write, so no rename is needed.
        with suppress(OSError, OverflowError):
            packed = msgspec.msgpack.encode(value)
            with path.open("wb") as file:
                file.writelines([_header(key, packed), packed])
        return value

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
                if entry.stat().st_mtime < time.time() - _KEPT_UNUSED:
                    entry.unlink()


def _header(key: bytes, body: bytes | memoryview) -> bytes:
    return key + zlib.crc32(body).to_bytes(4)
