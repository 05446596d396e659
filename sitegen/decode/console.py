"""Console output as lines, grouped by shape.

A line's shape is its text with every number replaced by `0`. A long log has few shapes, so a
reader works out what one line of each means, and takes the numbers of the others as columns.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from sitegen.decode import limits
from sitegen.decode.documents import check_line_length
from sitegen.decode.numerals import numerals, split_numbers
from sitegen.decode.table import Rows
from sitegen.decode.text import as_utf8, clean_console
from sitegen.model import Floats

_BLOCK = limits.MEGABYTE // 2  # its working arrays fit the processor's cache
_TAIL = 200_000
_LINE_END = re.compile(rb"[\r\n]")
_HALF_A_NUMBER = re.compile(rb"(?:(?<![\d.])\d+\.|\d[eE][-+]?|[:= ]-)$")


@dataclass(slots=True)
class Shape:
    """The lines that differ only in their numbers."""

    text: str
    lines: Rows

    def position_of(self, offset: int) -> int:
        """How many numbers stand before this place in the text."""
        return self.text.count("0", 0, offset)


class Console:
    """The lines of console output as `clean_console` gives them, but for a half-written last."""

    def __init__(self, data: bytes) -> None:
        self._data = as_utf8(data)
        self._spans = list(_block_spans(self._data))
        self._block_starts = [0]  # each block's first line
        self._latest: tuple[int, list[bytes]] = -1, []
        known: dict[bytes, int] = defaultdict(count().__next__)
        shape_of, numbers = [np.empty(0, np.int32)], []
        for index in range(len(self._spans)):
            shaped, values = split_numbers(self._block(index))
            shapes = shaped.removesuffix(b"\n").split(b"\n")
            shape_of.append(np.fromiter(map(known.__getitem__, shapes), np.int32, len(shapes)))
            numbers.append(values)
            self._block_starts.append(self._block_starts[-1] + len(shapes))
        self._shapes, self._shape_of = list(known), np.concatenate(shape_of)
        widths = np.array([shape.count(b"0") for shape in self._shapes], np.intp)[self._shape_of]
        self._first_number = np.cumsum(widths) - widths
        self._numbers = _joined(numbers)
        if len(self) and self._ends_in_half_a_line():
            self._shape_of = self._shape_of[:-1]

    def __len__(self) -> int:
        return len(self._shape_of)

    def shapes(self, wanted: Callable[[bytes, int], object]) -> Iterator[Shape]:
        """The shapes that pass a test of their text and their count, by first appearance."""
        order = np.argsort(self._shape_of, kind="stable")
        counts = np.bincount(self._shape_of)
        ends = np.cumsum(counts).tolist()
        for shape, times, end in zip(self._shapes, counts.tolist(), ends, strict=False):
            if wanted(shape, times):
                yield Shape(shape.decode(), order[end - times : end])

    def numbers(self, lines: Rows, position: int) -> Floats:
        """The number at one position, counted from 0, in each of these lines."""
        return self._numbers[self._first_number[lines] + position]

    def text(self, line: int) -> str:
        """One line. It is quickest to ask for lines in order."""
        index = bisect_right(self._block_starts, line) - 1
        if self._latest[0] != index:
            self._latest = index, self._block(index).split(b"\n")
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

    def _block(self, index: int) -> bytes:
        return clean_console(self._data[self._spans[index]])

    def _ends_in_half_a_line(self) -> bool:
        """With no line end, it is whole unless it stops in a number or short of a known shape."""
        if self._data.endswith((b"\n", b"\r")):
            return False
        if np.count_nonzero(self._shape_of == self._shape_of[-1]) > 1:
            return False
        last = self._shapes[-1].rstrip()
        if any(shape.rstrip() == last for shape in self._shapes[:-1]):
            return False
        stops_short = any(shape.startswith(last) for shape in self._shapes[:-1])
        return stops_short or bool(_HALF_A_NUMBER.search(self._data[-40:]))


def _block_spans(data: bytes) -> Iterator[slice]:
    start = 0
    while start < len(data):
        found = _LINE_END.search(data, start + _BLOCK)
        end = found.end() if found else len(data)
        check_line_length(end - start - _BLOCK)
        end += data[end - 1 : end + 1] == b"\r\n"
        yield slice(start, end)
        start = end


def _joined(pieces: list[Floats]) -> Floats:
    """Empties the list as it goes, so that the numbers are never in memory twice."""
    joined = np.empty(end := sum(map(len, pieces)))
    while pieces:
        piece = pieces.pop()
        joined[end - len(piece) : end] = piece
        end -= len(piece)
    return joined
