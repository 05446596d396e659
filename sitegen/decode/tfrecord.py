"""The records of a TFRecord file, found and checked a block at a time.

A record is a u64 length, a masked CRC32C of the length, the payload, and a masked CRC32C of it.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, BinaryIO

import google_crc32c
import numpy as np
from numpy.typing import NDArray

from sitegen.decode import limits
from sitegen.decode.text import Unreadable

Offsets = NDArray[np.intp]

_BLOCK_BYTES = 2 * limits.MEGABYTE
_HEADER = struct.Struct("<QI")
HEADER_BYTES = _HEADER.size
_HEADER_FIELDS = np.dtype(
    {
        "names": ["length", "short", "checksum"],
        "formats": ["<u8", "<u2", "<u4"],
        "offsets": [0, 0, 8],
    }
)
_FRAME_BYTES = HEADER_BYTES + 4
_PADDING = 16  # lets a payload at the end of a block be read in whole 8-byte words
_MASK_OFFSET = 0xA282EAD8
_SHORT = 2**16
_WALL_TIME_KEY = 0x09
# A text followed by its own CRC xor this word puts the CRC register back to its initial value.
_RESET = 0x9BE09BAB
_NEUTRAL_HEADER = np.void(_HEADER.pack(0, google_crc32c.value(bytes(8)) ^ _RESET))


@dataclass(slots=True)
class Block:
    """Intact payloads, which lie in `data` at `starts`. `data` lies in the file at `offset`.

    The next block overwrites `data`.
    """

    data: NDArray[np.uint8]
    offset: int
    starts: Offsets
    lengths: Offsets


def at_every_byte(data: NDArray[np.uint8], dtype: str) -> NDArray[Any]:
    """A view whose item `i` is the value that starts at byte `i`."""
    return np.ndarray(len(data) - np.dtype(dtype).itemsize + 1, dtype, data, strides=(1,))


class Records:
    """Reads on past damage. Once read, `cut` tells of a short tail and `damaged` of lost parts."""

    def __init__(self, file: BinaryIO, size: int) -> None:
        self._file = file
        self._size = size
        self._lost = False  # between damage and the next intact header
        self.cut = False
        self.damaged: list[int] = []  # offsets in the file

    def __iter__(self) -> Iterator[Block]:
        offset, wanted = 0, _BLOCK_BYTES
        room = np.empty(0, np.uint8)  # reused, since fresh memory costs as much as reading into it
        while offset < self._size:
            self._file.seek(offset)
            size = min(wanted, self._size - offset) + _PADDING
            room = room if size <= len(room) else np.empty(size, np.uint8)
            data = room[:size]
            filled = self._file.readinto(data[:-_PADDING])  # type: ignore[attr-defined]
            if filled < len(data) - _PADDING:
                self._size = offset + filled
            headers, end, needed = self._frame(data, filled, offset)
            if len(headers):
                yield self._checked(data, offset, headers)
            if offset + end + needed > self._size:
                self.cut = offset + end < self._size and not self._lost
                return
            if needed > limits.RECORD_BYTES:
                size = limits.RECORD_BYTES // limits.MEGABYTE
                raise Unreadable(f"It has a record larger than the limit of {size:,} MB.")
            offset, wanted = offset + end, max(needed, _BLOCK_BYTES)

    def _frame(self, data: NDArray[np.uint8], filled: int, offset: int) -> tuple[Offsets, int, int]:
        """Where whole records start, where they end, and how many bytes the next one needs."""
        starts, ends = _short_records(data, filled)
        chain_ends = np.append(np.flatnonzero(ends[:-1] != starts[1:]), len(starts) - 1)
        found: list[Any] = [starts[:0]]
        at = 0
        while at + HEADER_BYTES <= filled:
            first = int(starts.searchsorted(at))
            if first < len(starts) and starts[first] == at:
                last = chain_ends[chain_ends.searchsorted(first)]
                found.append(starts[first : last + 1])
                at, self._lost = int(ends[last]), False
                continue
            length, checksum = _HEADER.unpack_from(data.data, at)
            if checksum != _masked(google_crc32c.value(data[at : at + 8].tobytes())):
                if not self._lost:
                    self.damaged.append(offset + at)
                self._lost = True
                at = int(starts[first]) if first < len(starts) else filled - HEADER_BYTES + 1
            elif at + length + _FRAME_BYTES > filled:
                return np.concatenate(found), at, length + _FRAME_BYTES
            else:
                found.append([at])
                at += length + _FRAME_BYTES
        return np.concatenate(found), at, HEADER_BYTES

    def _checked(self, data: NDArray[np.uint8], offset: int, headers: Offsets) -> Block:
        """One CRC call checks all records, once each stored CRC is made to reset the register."""
        words = at_every_byte(data, "<u4")
        lengths = words[headers].astype(np.intp)
        starts = headers + HEADER_BYTES
        ends = starts + lengths
        at_every_byte(data, f"V{HEADER_BYTES}")[headers] = _NEUTRAL_HEADER  # they are checked
        rotated = words[ends] - np.uint32(_MASK_OFFSET)
        words[ends] = (rotated << 15 | rotated >> 17) ^ np.uint32(_RESET)
        if google_crc32c.value(data[headers[0] : ends[-1] + 4]):
            spans = zip(starts.tolist(), ends.tolist(), strict=True)
            intact = np.array(
                [not google_crc32c.value(data[a : b + 4].tobytes()) for a, b in spans]
            )
            self.damaged += (offset + headers[~intact]).tolist()
            starts, lengths = starts[intact], lengths[intact]
        return Block(data, offset, starts, lengths)


def _short_records(data: NDArray[np.uint8], filled: int) -> tuple[Offsets, Offsets]:
    """Every place that looks like the header of a short event, and where that record ends."""
    starts = np.flatnonzero(data[HEADER_BYTES:filled] == _WALL_TIME_KEY)
    starts = starts[data.take(starts + 7) == 0]
    headers = at_every_byte(data, f"V{HEADER_BYTES}")[starts].view(_HEADER_FIELDS)
    ends = starts + headers["short"] + _FRAME_BYTES
    valid = headers["checksum"] == _length_checksums().take(headers["short"])
    valid &= (headers["length"] < _SHORT) & (ends <= filled)
    return (starts, ends) if valid.all() else (starts[valid], ends[valid])


@cache
def _length_checksums() -> NDArray[np.uint32]:
    """The stored checksum of every short length. A CRC is linear, so 17 calls give them all."""
    zero = google_crc32c.value(bytes(8))
    table = np.array([zero], np.uint32)
    while len(table) < _SHORT:
        bit = google_crc32c.value(len(table).to_bytes(8, "little")) ^ zero
        table = np.concatenate([table, table ^ np.uint32(bit)])
    checksums: NDArray[np.uint32] = _masked(table)
    return checksums


def _masked(crc: Any) -> Any:
    return ((crc >> 15 | crc << 17) + _MASK_OFFSET) & 0xFFFFFFFF
