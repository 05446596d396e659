"""Finding and converting all the numbers in a text at once, with no Python step for each."""

import numpy as np
from numpy.typing import NDArray

from sitegen.model import Floats

Bytes = NDArray[np.uint8]
Mask = NDArray[np.bool_]

_MARGIN = b"\n" * 3  # lets every byte look at its neighbours
_ENDS_WORD = np.array([chr(code).isalnum() or chr(code) in "_-)]" for code in range(128)] * 2)
_ENDS_WORD[128:] = False


def split_numbers(text: bytes) -> tuple[bytes, Floats]:
    """The text's shape, in which each number is `0` and padding is two spaces, and the numbers."""
    codes, inside, starts, ends = _find(text)
    spaces = codes == ord(" ")
    dropped = inside.copy()
    dropped[2:] |= spaces[2:] & spaces[1:-1] & spaces[:-2]
    dropped[starts] = False
    shape = codes.copy()
    shape[starts] = ord("0")
    kept = np.compress(~dropped, shape)[len(_MARGIN) : -len(_MARGIN)]
    return kept.tobytes(), _convert(np.compress(inside, codes), ends - starts)


def numerals(text: bytes) -> list[str]:
    """The numbers that `split_numbers` finds, as they are written."""
    codes, _, starts, ends = _find(text)
    return [codes[start:end].tobytes().decode() for start, end in zip(starts, ends, strict=True)]


def _find(text: bytes) -> tuple[Bytes, Mask, NDArray[np.intp], NDArray[np.intp]]:
    """The bytes, which of them belong to a number, and where each number starts and ends."""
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
    return codes, inside, edges[::2], edges[1::2]


def _convert(digits: Bytes, lengths: NDArray[np.intp]) -> Floats:
    """Arrow's buffers are used directly, because its conversion to NumPy imports pandas."""
    if not len(lengths):
        return np.empty(0)
    import pyarrow as pa

    offsets = np.zeros(len(lengths) + 1, np.int32)
    np.cumsum(lengths, out=offsets[1:])
    texts = pa.StringArray.from_buffers(len(lengths), pa.py_buffer(offsets), pa.py_buffer(digits))
    return np.frombuffer(texts.cast(pa.float64()).buffers()[1], np.float64, len(lengths))
