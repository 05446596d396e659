"""Console output as lines, grouped by shape.

A line's shape is its text with every number replaced by `0`. A long log has few shapes, so a
reader works out what one line of each means, and takes the numbers of the others as columns.
"""

import re
from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from itertools import accumulate, count, islice
from typing import BinaryIO

import numpy as np

from sitegen.decode import limits
from sitegen.decode.documents import check_line_length
from sitegen.decode.numerals import numerals, split_numbers
from sitegen.decode.table import Rows
from sitegen.decode.text import as_utf8, clean_console, is_utf16
from sitegen.model import Floats

_BLOCK = limits.MEGABYTE // 2  # its working arrays fit the processor's cache
_BLOCKS_AT_ONCE = 8
_THREADS = 2
_PIECE_LINES = 8192
_TAIL = 200_000
_HALF_A_NUMBER = re.compile(rb"(?:(?<![\d.])\d+\.|\d[eE][-+]?|[:= ]-)$")


@dataclass(slots=True)
class Shape:
    """The lines that differ only in their numbers."""

    text: str
    lines: Rows

    def position_of(self, offset: int) -> int:
        """How many numbers stand before this place in the text."""
        return self.text.count("0", 0, offset)

    def pieces(self) -> Iterator["Shape"]:
        """Yields the lines in parts so small that their numbers fit the processor's cache."""
        for first in range(0, len(self.lines), _PIECE_LINES):
            yield Shape(self.text, self.lines[first : first + _PIECE_LINES])


class Console:
    """The lines of console output as `clean_console` gives them, but for a half-written last."""

    def __init__(self, stream: BinaryIO) -> None:
        """The stream must stay open, since the text of a line is read again when it is needed."""
        if is_utf16(stream.read(2)):
            stream.seek(0)
            stream = BytesIO(as_utf8(stream.read()))
        self._stream = stream
        self._offsets, self._block_starts = [0], [0]  # of each block: in bytes, and in lines
        self._latest: tuple[int, list[bytes]] = -1, []
        known: dict[bytes, int] = defaultdict(count().__next__)
        shape_of, numbers, block = array("i"), bytearray(), b""
        for block, (shaped, values) in _split_blocks(stream):
            shapes = shaped.removesuffix(b"\n").split(b"\n")
            shape_of.extend(map(known.__getitem__, shapes))
            numbers += values.data
            self._offsets.append(self._offsets[-1] + len(block))
            self._block_starts.append(len(shape_of))
        self._shapes, self._shape_of = list(known), np.frombuffer(shape_of, np.intc)
        widths = np.array([shape.count(b"0") for shape in self._shapes], np.intp)[self._shape_of]
        self._first_number = np.cumsum(widths) - widths
        self._numbers = np.frombuffer(numbers, np.float64)
        # A last line that stops at a digit may have lost more of them.
        self.unsure_line = len(self) - 1 if block[-1:].isdigit() else None
        if block and self._ends_in_half_a_line(block):
            self._shape_of = self._shape_of[:-1]

    @classmethod
    def of(cls, output: bytes) -> "Console":
        """The lines of output that is already in memory."""
        return cls(BytesIO(output))

    def __len__(self) -> int:
        return len(self._shape_of)

    def shapes(self, wanted: Callable[[bytes, int], object]) -> Iterator[Shape]:
        """The shapes that pass a test of their text and their count, by first appearance."""
        order, counts = self._by_shape
        for shape, times, end in zip(self._shapes, counts, accumulate(counts), strict=False):
            if wanted(shape, times):
                yield Shape(shape.decode(), order[end - times : end])

    @cached_property
    def _by_shape(self) -> tuple[Rows, list[int]]:
        return np.argsort(self._shape_of, kind="stable"), np.bincount(self._shape_of).tolist()

    def numbers(self, lines: Rows, position: int) -> Floats:
        """The number at one position, counted from 0, in each of these lines."""
        return self._numbers[self._first_number[lines] + position]

    def text(self, line: int) -> str:
        """One line. It is quickest to ask for lines in order."""
        index = bisect_right(self._block_starts, line) - 1
        if self._latest[0] != index:
            start, end = self._offsets[index : index + 2]
            self._stream.seek(start)
            self._latest = index, clean_console(self._stream.read(end - start)).split(b"\n")
        return self._latest[1][line - self._block_starts[index]].decode()

    def numerals(self, line: int) -> list[str]:
        """The numbers of one line, as they are written."""
        return numerals(self.text(line).encode())

    def between(self, first: int, end: int) -> str:
        """The lines after `first` and before `end`. Of a long stretch, only the last are given."""
        lines: list[str] = []
        length = 0
        for later in range(end - 1, first, -1):
            lines.append(self.text(later))
            if (length := length + len(lines[-1]) + 1) > _TAIL:
                break
        return "\n".join(lines[::-1])

    def _ends_in_half_a_line(self, block: bytes) -> bool:
        """With no line end, it is whole unless it stops in a number or short of a known shape."""
        if block.endswith((b"\n", b"\r")):
            return False
        if np.count_nonzero(self._shape_of == self._shape_of[-1]) > 1:
            return False
        last = self._shapes[-1].rstrip()
        if any(shape.rstrip() == last for shape in self._shapes[:-1]):
            return False
        stops_short = any(shape.startswith(last) for shape in self._shapes[:-1])
        return stops_short or bool(_HALF_A_NUMBER.search(block[-40:]))


def _split_blocks(stream: BinaryIO) -> Iterator[tuple[bytes, tuple[bytes, Floats]]]:
    """Yields each block with its shape and numbers. NumPy finds those of several side by side."""

    def split(block: bytes) -> tuple[bytes, tuple[bytes, Floats]]:
        return block, split_numbers(clean_console(block))

    blocks = _blocks(stream)
    yield from map(split, islice(blocks, _BLOCKS_AT_ONCE))  # most logs end before threads pay
    with ThreadPoolExecutor(_THREADS) as pool:
        while some := list(islice(blocks, _BLOCKS_AT_ONCE)):
            yield from pool.map(split, some)


def _blocks(stream: BinaryIO) -> Iterator[bytes]:
    """The stream's bytes in pieces that end with a line, but for the last."""
    stream.seek(0)
    rest = b""
    while read := stream.read(max(_BLOCK, len(rest))):
        block = rest + read
        end = block.rfind(b"\n") + 1 or block.rfind(b"\r", 0, -1) + 1
        rest = block[end:]
        check_line_length(len(rest))
        if end:
            yield block[:end]
    if rest:
        yield rest
