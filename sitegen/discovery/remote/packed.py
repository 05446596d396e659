"""Zip and tar files as origins."""

import posixpath
import stat
import tarfile
import threading
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from typing import IO

from sitegen.discovery.remote.origin import Member, chunks
from sitegen.errors import SitegenError
from sitegen.readers.common.weights import is_weights

MOST_MEMBERS = 1_000_000
# Logs pack to a fiftieth at best. Weights do not count, since they are never unpacked.
ALWAYS_UNPACKED_BYTES = 10**9
MOST_TIMES_ITS_SIZE = 200
_LONGEST_LINK = 4096
_ENTRY_MARK = b"PK\1\2"


@dataclass
class _Packed:
    """An archive on this disk or another."""

    open_file: Callable[[], IO[bytes]]
    packed_size: int
    packed_version: str | None
    closing: ExitStack
    is_local: bool = False

    def version(self) -> str | None:
        return self.packed_version

    def _within_limits(self, members: Iterable[Member]) -> Iterator[Member]:
        limit = max(ALWAYS_UNPACKED_BYTES, MOST_TIMES_ITS_SIZE * self.packed_size)
        unpacked = 0
        for count, member in enumerate(members, 1):
            unpacked += 0 if is_weights(member.name) else member.size
            if count > MOST_MEMBERS:
                raise SitegenError(f"it holds more than the limit of {MOST_MEMBERS:,} files")
            if unpacked > limit:
                raise SitegenError(f"it unpacks to more than its limit of {limit // 10**6:,} MB")
            yield member


class Zip(_Packed):
    """Its members are unpacked one by one, as they are needed."""

    @cached_property
    def _archive(self) -> zipfile.ZipFile:
        return zipfile.ZipFile(self.closing.enter_context(self.open_file()))

    def members(self) -> Iterable[Member]:
        files = [info for info in self._archive.infolist() if not info.is_dir()]
        return list(self._within_limits(map(self._member, files)))

    def _member(self, info: zipfile.ZipInfo) -> Member:
        if _ENTRY_MARK in info.comment:  # a wrong length has swallowed the entries after it
            raise SitegenError("its list of files is damaged")
        link = None
        if self.is_local:  # opening it finds damage to its entry, which would hide the file
            self._archive.open(info).close()
        if stat.S_ISLNK(info.external_attr >> 16):
            target = b"".join(self.read(info.filename, 0, _LONGEST_LINK)).decode(errors="replace")
            link = posixpath.join(posixpath.dirname(info.filename), target)
        return Member(info.filename, info.file_size, str(info.CRC), link)

    def read(self, name: str, start: int, end: int) -> Iterator[bytes]:
        with self._archive.open(name) as stream:
            stream.seek(start)
            yield from chunks(stream, end - start)

    def size(self, name: str) -> int:
        return self._archive.getinfo(name).file_size


class Tar(_Packed):
    """It can only be read from its start, so its members are unpacked while it is listed."""

    _one_reader = threading.Lock()

    def members(self) -> Iterable[Member]:
        return self._within_limits(self._members())

    def _members(self) -> Iterator[Member]:
        with self.open_file() as file, tarfile.open(fileobj=file) as archive:
            sizes: dict[str, int] = {}
            for info in archive:
                if info.isfile():
                    sizes[info.name] = info.size
                    content = archive.extractfile(info)
                    yield Member(info.name, info.size, self.packed_version, content=content)
                elif info.issym():
                    target = posixpath.join(posixpath.dirname(info.name), info.linkname)
                    yield Member(info.name, 0, None, target)
                elif info.islnk():  # a second name of an earlier member
                    yield Member(info.name, sizes[info.linkname], self.packed_version)
            _require_end(archive)

    @cached_property
    def _archive(self) -> tarfile.TarFile:
        return tarfile.TarFile.open(fileobj=self.closing.enter_context(self.open_file()))

    def read(self, name: str, start: int, end: int) -> Iterator[bytes]:
        with self._one_reader:
            if stream := self._archive.extractfile(name):
                stream.seek(start)
                yield from chunks(stream, end - start)

    def size(self, name: str) -> int:
        return self._archive.getmember(name).size


def _require_end(archive: tarfile.TarFile) -> None:
    """tarfile takes a cut or damaged header for the end. The true end is blocks of zeros."""
    assert archive.fileobj
    archive.fileobj.seek(archive.offset)
    # Reading to the end also checks the compression's own checksum.
    rest = archive.fileobj.read(16 * 2**20)
    if len(rest) < tarfile.BLOCKSIZE or any(rest[: tarfile.BLOCKSIZE]):
        raise SitegenError("it is cut short or damaged")
