"""Finding and converting all the numbers in a text at once, with no Python step for each."""

import numpy as np
from numpy.typing import NDArray

from sitegen.model import Floats

Bytes = NDArray[np.uint8]
Mask = NDArray[np.bool_]

_MARGIN = b"\n" * 3  # lets every byte look at its neighbours
_NOT_UTF8 = 0xFF
_EVERY_OTHER_BIT = b"\x55"
_ENDS_WORD = np.array([chr(code).isalnum() or chr(code) in "_-)]" for code in range(128)] * 2)
_ENDS_WORD[128:] = False


def split_numbers(text: bytes) -> tuple[bytes, Floats]:
    """Returns the shape of UTF-8 text, and its numbers.

    In the shape, each number is `0` and padding is two spaces.
    """
    codes, dropped, edges = _find(text)
    spaces = codes == ord(" ")
    dropped[2:] |= spaces[2:] & spaces[1:-1] & spaces[:-2]
    shape = codes | dropped.view(np.uint8) * np.uint8(_NOT_UTF8)
    shape[edges[::2]] = ord("0")
    kept = shape[len(_MARGIN) : -len(_MARGIN)].tobytes().translate(None, bytes([_NOT_UTF8]))
    return kept, _convert(codes, edges)


def numerals(text: bytes) -> list[str]:
    """Returns the numbers that `split_numbers` finds, as they are written."""
    codes, _, edges = _find(text)
    return [codes[start:end].tobytes().decode() for start, end in edges.reshape(-1, 2)]


def _find(text: bytes) -> tuple[Bytes, Mask, NDArray[np.intp]]:
    """Returns the bytes, which of them belong to a number, and each number's start and end."""
    codes = np.frombuffer(_MARGIN + text + _MARGIN, np.uint8)
    digit = codes - np.uint8(ord("0")) < 10
    inside = digit.copy()
    points = np.flatnonzero((codes[:-1] == ord(".")) & digit[1:])
    before = codes[points - 1]
    points = points[
        digit[points - 1] | (before == ord("-")) | ~(_ENDS_WORD[before] | (before == ord(".")))
    ]
    inside[points] = True
    minus = np.flatnonzero((codes[:-1] == ord("-")) & inside[1:])
    inside[minus[~_ENDS_WORD[codes[minus - 1]]]] = True
    powers = np.flatnonzero((codes[1:] | np.uint8(32) == ord("e")) & digit[:-1]) + 1
    signed = (codes[powers + 1] == ord("-")) | (codes[powers + 1] == ord("+"))
    with_digits = digit[powers + 1 + signed]
    powers, signed = powers[with_digits], signed[with_digits]
    inside[powers] = inside[powers + signed] = True
    edges = np.flatnonzero(inside[1:] != inside[:-1]) + 1
    # In a version or a hash, a second point or exponent begins another number.
    marks = np.sort(np.concatenate([points, powers]), kind="stable")
    is_point = codes[marks] == ord(".")
    extra = marks[1:][
        (np.diff(np.searchsorted(edges, marks, "right")) == 0) & (is_point[1:] | ~is_point[:-1])
    ]
    if len(extra):
        inside[extra] = False
        edges = np.flatnonzero(inside[1:] != inside[:-1]) + 1
    return codes, inside, edges


def _convert(codes: Bytes, edges: NDArray[np.intp]) -> Floats:
    """Has Arrow parse the numbers where they lie, as strings with a null between each two.

    Its buffers are used directly, because its conversion to NumPy imports pandas.
    """
    if not len(edges):
        return np.empty(0)
    import pyarrow as pa

    count = len(edges) - 1
    buffers = edges.astype(np.int64, copy=False), codes, _EVERY_OTHER_BIT * (count // 8 + 1)
    texts = pa.LargeStringArray.from_buffers(count, *map(pa.py_buffer, buffers))
    return np.frombuffer(texts.cast(pa.float64()).buffers()[1], np.float64, count)[::2].copy()
