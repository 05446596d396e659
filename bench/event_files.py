"""Writes TensorBoard event files."""

import struct
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import google_crc32c
import numpy as np
from numpy.typing import NDArray
from tensorboard.compat.proto.event_pb2 import Event
from writers import START, Curves, rows, write

_NAME = "events.out.tfevents.1700000000.host.1.0"
_FIRST = Event(wall_time=START, file_version="brain.Event:2")
# What each byte adds to a CRC, so that NumPy can check all records of one length at once.
_CRC_TABLE = np.array(
    [google_crc32c.extend(2**32 - 1, bytes([n])) ^ 2**32 - 1 for n in range(256)], np.uint32
)


def scalars(folder: Path, series: Curves, jitter: float = 0) -> None:
    """Writes an event for each value, as PyTorch does. With `jitter`, no two have the same time."""
    values = np.array(list(series.values()), "<f4")
    points, random = values.shape[1], np.random.default_rng(int(values[0, 0].view("<u4")))
    pauses = random.uniform(0, jitter, values.T.shape)
    pauses[:, 0] += 0.25
    times = START + pauses.cumsum().reshape(pauses.shape).T
    pieces = [_framed(_FIRST)]
    # Between these edges, steps take the same number of bytes.
    for low, high in pairwise([*(n for n in (1, 2**7, 2**14, 2**21) if n <= points), points + 1]):
        own = zip(series, times[:, low - 1 : high - 1], values[:, low - 1 : high - 1], strict=True)
        pieces.append(np.hstack([_records(np.arange(low, high), *one) for one in own]).tobytes())
    write(folder / _NAME, pieces)


def _records(steps: NDArray, tag: str, times: NDArray, values: NDArray) -> NDArray[np.uint8]:
    """Returns a record a row: copies of one real record, each with its own numbers."""
    summary = {"value": [{"tag": tag, "simple_value": 1}]}
    first = _framed(Event(wall_time=1, step=steps[0], summary=summary))
    records = np.tile(np.frombuffer(first, np.uint8)[:, None], len(steps))
    records[13:21] = np.ascontiguousarray(times)[:, None].view(np.uint8).T
    for place in range((int(steps[0]).bit_length() + 6) // 7):
        records[22 + place] = records[22 + place] & 0x80 | steps >> 7 * place & 0x7F
    records[-8:-4] = values[:, None].view(np.uint8).T
    crc = np.full(len(steps), 2**32 - 1, np.uint32)
    for byte in records[12:-4]:
        crc = _CRC_TABLE.take(crc.astype(np.uint8) ^ byte) ^ crc >> 8
    records[-4:] = _masked(~crc)[:, None].view(np.uint8).T
    return records.T


def tensors(folder: Path, series: Curves) -> None:
    """Writes scalars as TensorFlow 2 does."""
    metadata = {"plugin_data": {"plugin_name": "scalars"}}
    logged = (
        (step, {"tag": name, "metadata": metadata, "tensor": _tensor(value)})
        for step, values in rows(series)
        for name, value in values.items()
    )
    _write_values(folder, logged)


def with_images(folder: Path, series: Curves, image: bytes, every: int) -> None:
    """Writes scalars with an image between them."""

    def logged() -> Iterator[tuple[int, dict]]:
        for step, values in rows(series):
            yield from ((step, {"tag": tag, "simple_value": v}) for tag, v in values.items())
            if step % every == 0:
                yield (
                    step,
                    {
                        "tag": "samples",
                        "image": {"encoded_image_string": image + bytes(step % 997)},
                    },
                )

    _write_values(folder, logged())


def _tensor(value: float) -> dict:
    return {"dtype": 1, "tensor_content": struct.pack("<f", value)}


def _write_values(folder: Path, logged: Iterator[tuple[int, dict]]) -> None:
    events = (Event(wall_time=START + n / 4, step=n, summary={"value": [v]}) for n, v in logged)
    write(folder / _NAME, [_framed(_FIRST), *map(_framed, events)])


def _masked(crc: int | NDArray) -> int | NDArray:
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF


def _framed(event: Event) -> bytes:
    payload = event.SerializeToString()
    parts = struct.pack("<Q", len(payload)), payload
    return b"".join(part + struct.pack("<I", _masked(google_crc32c.value(part))) for part in parts)
