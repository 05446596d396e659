"""Moves numbers between NumPy and Arrow through their buffers.

Arrow's own converters import pandas, which takes a quarter of a small build's time.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

_KINDS = {pa.float64(): np.float64, pa.int64(): np.int64, pa.int32(): np.int32}


def to_numpy(array: Any) -> tuple[NDArray[Any], NDArray[np.bool_] | None]:
    """Returns an array's numbers or truth values, and which are not null if any is."""
    validity, content = array.buffers()
    own = slice(array.offset, array.offset + len(array))
    if array.type == pa.bool_():
        values = _unpacked(content, own)
    else:
        values = np.frombuffer(content, _KINDS[array.type], own.stop)[own]
    return values, _unpacked(validity, own) if array.null_count else None


def to_arrow(values: NDArray[Any], kind: Any, valid: NDArray[np.bool_] | None = None) -> Any:
    """Returns an array of this type, which is null wherever `valid` is false."""
    with np.errstate(invalid="ignore"):  # what stands for a null need not fit the type
        content = (
            _packed(values) if kind == pa.bool_() else np.ascontiguousarray(values, _KINDS[kind])
        )
    validity = None if valid is None or valid.all() else pa.py_buffer(_packed(valid))
    return pa.Array.from_buffers(kind, len(values), [validity, pa.py_buffer(content)])


def texts_to_arrow(texts: Sequence[str]) -> Any:
    """Returns an array of strings."""
    encoded = [text.encode() for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))
    return pa.StringArray.from_buffers(len(texts), *buffers)


def _packed(flags: NDArray[np.bool_]) -> NDArray[np.uint8]:
    return np.packbits(flags, bitorder="little")


def _unpacked(bits: Any, own: slice) -> NDArray[np.bool_]:
    flags = np.unpackbits(np.frombuffer(bits, np.uint8), count=own.stop, bitorder="little")
    return flags[own].view(np.bool_)
