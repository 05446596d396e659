"""The records of a `.wandb` file, which lie as checksummed chunks in blocks of 32 KiB."""

import struct
import zlib
from collections.abc import Iterator
from typing import BinaryIO

from sitegen.decode.text import Unreadable

_MAGIC = b":W&B\xe1\xbe\x00"
_BLOCK_BYTES = 32768
_HEADER = struct.Struct("<IHB")  # the CRC-32 of type and data, the length, the type
_WHOLE, _FIRST, _LAST = 1, 2, 4


def records(file: BinaryIO, damaged: list[int]) -> Iterator[tuple[int, bytes]]:
    """Each intact record and its offset. Damage costs the rest of a block; a cut tail is none."""
    block = file.read(_BLOCK_BYTES)
    if not _MAGIC.startswith(block[: len(_MAGIC)]):
        raise Unreadable("It does not start as a W&B log does.")
    offset, at = 0, len(_MAGIC)
    pieces: list[bytes] = []
    while block:
        while at + _HEADER.size <= len(block):
            checksum, length, kind = _HEADER.unpack_from(block, at)
            start = at + _HEADER.size
            end = start + length
            if len(block) < end <= _BLOCK_BYTES:
                return
            if zlib.crc32(block[start - 1 : end]) != checksum:
                if block[at:].strip(b"\0") or len(block) == _BLOCK_BYTES:
                    damaged.append(offset + at)
                pieces = []
                break
            if kind == _WHOLE:
                yield offset + at, block[start:end]
            elif kind == _FIRST:
                pieces = [block[start:end]]
            elif pieces:
                pieces.append(block[start:end])
                if kind == _LAST:
                    yield offset + at, b"".join(pieces)
                    pieces = []
            at = end
        offset, at = offset + len(block), 0
        block = file.read(_BLOCK_BYTES) if len(block) == _BLOCK_BYTES else b""
