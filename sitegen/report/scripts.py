"""Data as classic script files, the only kind that a page can load from `file://`."""

import base64
import hashlib
import zlib
from itertools import groupby
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from sitegen.store.strict_json import strict_json

# A page fetches a whole file to draw one plot. This much arrives and parses in a blink.
_FILE_BYTES = 256 * 1024
# Below this length, differences save too little to be worth trying.
_LONG_ARRAY = 512

Place = tuple[int, int]  # a file's number, and a position in it


def data_script(value: Any) -> bytes:
    """Makes a script that hands a value to the loader in `theme/scripts/data/load.js`."""
    quoted = msgspec.json.encode(strict_json(value).decode())
    return b"document.currentScript.payload=JSON.parse(" + quoted + b");\n"


class ArrayFiles:
    """Packs arrays into numbered files, in the order given. Equal arrays are stored once."""

    def __init__(self) -> None:
        self.files: list[list[str | dict[str, str]]] = [[]]
        self._filled = 0
        self._places: dict[bytes, Place] = {}

    def add(self, array: NDArray[Any]) -> Place:
        """Stores an array as doubles, and says where it is."""
        values = np.ascontiguousarray(array, dtype="<f8")
        key = hashlib.sha256(values.data).digest()
        if key not in self._places:
            differences = _differences(values)
            packed = _pack(values if differences is None else differences)
            if self._filled and self._filled + len(packed) > _FILE_BYTES:
                self.start_file()
            self._places[key] = (len(self.files) - 1, len(self.files[-1]))
            self.files[-1].append(packed if differences is None else {"differences": packed})
            self._filled += len(packed)
        return self._places[key]

    def start_file(self) -> None:
        """Makes further arrays go into a new file."""
        self.files.append([])
        self._filled = 0


def packed_size(array: NDArray[Any]) -> int:
    """Says how many bytes `ArrayFiles` takes for an array."""
    values = np.ascontiguousarray(array, dtype="<f8")
    differences = _differences(values)
    return len(_pack(values if differences is None else differences))


@np.errstate(all="ignore")
def _differences(values: NDArray[np.float64]) -> NDArray[np.float64] | None:
    """The gaps of a long, rising array such as a clock, if their sums give it back exactly."""
    if len(values) < _LONG_ARRAY or (np.diff(values[:64]) < 0).any():
        return None
    differences = np.diff(values, prepend=0)
    return differences if np.array_equal(differences.cumsum(), values) else None


def _pack(values: NDArray[np.float64]) -> str:
    """Exact doubles as a raw deflate stream: all their first bytes, all second bytes and so on."""
    planes = [plane.tobytes() for plane in values.view(np.uint8).reshape(-1, 8).T]
    blocks = []
    for is_noise, alike in groupby(planes, _is_noise):
        deflater = zlib.compressobj(0 if is_noise else 1, wbits=-9, memLevel=4, strategy=zlib.Z_RLE)
        blocks += [deflater.compress(b"".join(alike)), deflater.flush(zlib.Z_SYNC_FLUSH)]
    return base64.b64encode(b"".join([*blocks, deflater.flush()])).decode()


def _is_noise(plane: bytes) -> bool:
    """The last digits of a measurement do not compress, and trying takes most of the time."""
    sample = plane[-32:]
    return len(set(sample)) > 0.75 * len(sample)
