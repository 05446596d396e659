"""Where the tags and numbers lie in one serialised TensorBoard `Event`.

The protobuf library gives values but not their places, so this walks the wire format itself.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

_VARINT, _FIXED64, _BYTES, _FIXED32 = 0, 1, 2, 5
_SESSION_START = b"\x01"
_STRING = 7
_MEDIA_FIELDS = {4: b"image", 5: b"histo"}
_RAW_TYPES = {1: "<f4", 2: "<f8", 3: "<i4", 4: "u1", 5: "<i2", 6: "i1", 9: "<i8", 10: "u1"}
_RAW_TYPES |= {14: "bfloat16", 17: "<u2", 19: "<f2", 22: "<u4", 23: "<u8"}
_WIDTHS = {kind: 2 if kind == "bfloat16" else int(kind[-1]) for kind in _RAW_TYPES.values()}
_FLOAT_FIELDS = {5: "<f4", 6: "<f8"}
_VARINT_FIELDS = {7, 10, 11, 13, 16, 17}


class Malformed(Exception):
    """The bytes are not an event."""


@dataclass(slots=True)
class Number:
    """`kind` is the type of the value, whose bits are stored as they are or as a varint."""

    at: slice
    kind: str
    varint: bool = False

    def read(self, rows: NDArray[np.uint8]) -> NDArray[Any]:
        """Returns a copy of this number in each row, a row being one event."""
        content = rows[:, self.at]
        if self.varint:
            narrow = content.shape[1] <= 4  # half the width takes half the time
            bits = np.zeros(len(rows), "<u4" if narrow else "<u8")
            for byte in content.T[::-1]:
                bits <<= 7
                bits |= byte & 0x7F
            content = bits.astype("<u8")[:, None].view(np.uint8)[:, : _WIDTHS[self.kind]]
        if self.kind == "bfloat16":
            return (content.view("<u2")[:, 0].astype(np.uint32) << 16).view(np.float32)
        return content.view(self.kind)[:, 0].copy()


@dataclass(slots=True)
class Layout:
    """It fits every event of its length that agrees with `pattern` in the bits of `mask`."""

    mask: bytearray
    pattern: bytes = b""
    wall_time: Number | None = None
    step: Number | None = None
    scalars: list[tuple[slice, Number]] = field(default_factory=list)  # the tag and its value
    texts: list[tuple[slice, slice]] = field(default_factory=list)
    media: list[tuple[slice, bytes, slice]] = field(default_factory=list)  # tag, form and content
    hparams: list[slice] = field(default_factory=list)
    starts_session: bool = False


def fields(data: bytes, within: slice) -> Iterator[tuple[int, int, slice]]:
    """The number, wire type and place of each field of a message."""
    at, end = within.start, within.stop
    while at < end:
        key, start = _varint(data, at, end)
        wire = key & 7
        if wire == _VARINT:
            at = _varint(data, start, end)[1]
        elif wire == _BYTES:
            length, start = _varint(data, start, end)
            at = start + length
        elif wire in (_FIXED64, _FIXED32):
            at = start + (8 if wire == _FIXED64 else 4)
        else:
            raise Malformed
        if at > end:
            raise Malformed
        yield key >> 3, wire, slice(start, at)


def _varint(data: bytes, at: int, end: int) -> tuple[int, int]:
    value = shift = 0
    while at < end and shift < 70:
        byte = data[at]
        at += 1
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value, at
        shift += 7
    raise Malformed


def _messages(data: bytes, within: slice, wanted: int) -> list[slice]:
    return [at for number, wire, at in fields(data, within) if (number, wire) == (wanted, _BYTES)]


def find_layout(event: bytes) -> Layout:
    layout = Layout(bytearray(b"\xff") * len(event))
    for number, wire, at in fields(event, slice(0, len(event))):
        if (number, wire) == (1, _FIXED64):
            layout.wall_time = _free_number(layout, Number(at, "<f8"))
        elif (number, wire) == (2, _VARINT):
            layout.step = _free_number(layout, Number(at, "<i8", varint=True))
        elif (number, wire) == (5, _BYTES):
            for value in _messages(event, at, 1):
                _add_value(layout, event, value)
        elif (number, wire) == (7, _BYTES):
            status = [event[place] for key, _, place in fields(event, at) if key == 1]
            layout.starts_session = status == [_SESSION_START]
        elif wire == _BYTES:
            _free(layout, at)
    layout.mask += bytes(-len(event) % 8)
    layout.pattern = event.ljust(len(layout.mask), b"\0")
    return layout


def _free(layout: Layout, at: slice, kept_bits: bytes = b"\0") -> slice:
    """Let these bytes differ between the events of one layout."""
    layout.mask[at] = kept_bits * (at.stop - at.start)
    return at


def _free_number(layout: Layout, number: Number) -> Number:
    _free(layout, number.at, b"\x80" if number.varint else b"\0")
    return number


def _add_value(layout: Layout, event: bytes, value: slice) -> None:
    tag = tensor = content = slice(0, 0)
    scalar: Number | None = None
    plugin = b""
    media: tuple[bytes, slice] | None = None
    for number, wire, at in fields(event, value):
        if (number, wire) == (2, _FIXED32):
            scalar = Number(at, "<f4")
        elif wire != _BYTES:
            continue
        elif number == 1:
            tag = _free(layout, at)
        elif number == 8:
            tensor = at
        elif number in _MEDIA_FIELDS:
            media = _MEDIA_FIELDS[number], _free(layout, at)
        elif number == 9:
            for plugin_data in _messages(event, at, 1):
                plugin = b"".join(event[name] for name in _messages(event, plugin_data, 1))
                content = next(iter(_messages(event, plugin_data, 2)), content)
        else:
            _free(layout, at)
    if plugin == b"hparams":
        layout.hparams.append(_free(layout, content))
        return
    element = scalar or _only_element(event, tensor)
    if isinstance(element, Number) and (scalar or plugin in (b"", b"scalars")):
        layout.scalars.append((tag, _free_number(layout, element)))
        return
    if media or tensor.stop:
        form, place = media or (plugin, tensor)
        layout.media.append((tag, form, place))
    if isinstance(element, slice) and plugin in (b"", b"text"):
        layout.texts.append((tag, _free(layout, element)))
    else:
        _free(layout, tensor)


def _only_element(event: bytes, tensor: slice) -> Number | slice | None:
    """The number or string in a tensor of one element."""
    dtype = 0
    elements: list[tuple[int, slice]] = []
    for number, wire, at in fields(event, tensor):
        if (number, wire) == (1, _VARINT):
            dtype = event[at.start]
        elif (number, wire) == (2, _BYTES):
            sizes = (event[dimension] for dimension in _messages(event, at, 2))
            if any(size[:2] != b"\x08\x01" for size in sizes):
                return None
        elif number > 3:
            elements.append((number, at))
    if len(elements) != 1:
        return None
    number, at = elements[0]
    if dtype == _STRING:
        return at if number == 8 else None
    kind = _RAW_TYPES.get(dtype)
    if kind and number in _VARINT_FIELDS:
        alone = _varint(event, at.start, at.stop)[1] == at.stop
        return Number(at, kind, varint=True) if alone else None
    kind = kind if number == 4 else _FLOAT_FIELDS.get(number)
    return Number(at, kind) if kind and _WIDTHS[kind] == at.stop - at.start else None


def parse_hparams(content: bytes) -> dict[str, Any]:
    """The settings in the hparams plugin's `session_start_info`."""
    settings: dict[str, Any] = {}
    for session in _messages(content, slice(0, len(content)), 3):
        for entry in _messages(content, session, 1):
            name = b"".join(content[at] for at in _messages(content, entry, 1))
            for value in _messages(content, entry, 2):
                for number, wire, at in fields(content, value):
                    settings[name.decode(errors="replace")] = _setting(number, wire, content[at])
    return dict(sorted(settings.items()))  # protobuf writes a map in any order


def _setting(number: int, wire: int, content: bytes) -> Any:
    if wire == _FIXED64:
        (value,) = struct.unpack("<d", content)
        return int(value) if value.is_integer() and abs(value) < 2**53 else value
    if number == 3:
        return content.decode(errors="replace")
    return content == b"\x01" if number == 4 else None
