"""The lines in which LeRobot prints its training metrics, as columns."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sitegen.decode.console import Console, Shape
from sitegen.decode.table import Column, Rows, Table, number
from sitegen.decode.text import check_metric_count
from sitegen.decode.times import calendar_seconds
from sitegen.model import Floats

_LINE = re.compile(r"INFO (0-0-0 0:0:0) +\S+ +step:(0)([KMB]?)((?: [^\s:]++:\S++)++)")
_PAIR = re.compile(r" ([^\s:]+):(\S+)")
_SCALES = {"": 1.0, "K": 1e3, "M": 1e6, "B": 1e9}
_ROUNDED_COUNTS = ("smpl", "ep")
_LARGEST_LABEL = 1e12


@dataclass(slots=True)
class Progress:
    """A row for each line. `printed` is its step as printed, rounded to a multiple of `scale`."""

    line: Rows
    printed: Floats
    scale: Floats
    table: Table

    def between(self, first: int, end: int) -> "Progress":
        """The rows from one line up to another."""
        low, high = np.searchsorted(self.line, [first, end]).tolist()
        table = Table(high - low)
        for name, column in self.table.columns.items():
            own = slice(*np.searchsorted(column.rows, [low, high]))
            rows = column.rows[own] - low if low else column.rows[own]
            table.columns[name] = Column(rows, column.values[own])
        return Progress(self.line[low:high], self.printed[low:high], self.scale[low:high], table)


def is_evaluation(line: str) -> bool:
    """Whether a line of `step:` and pairs reports an evaluation, and not training."""
    return " eval_s:" in line or " success:" in line


def pairs_in(text: str) -> dict[str, str]:
    """The metrics among the `name:value` pairs of one line."""
    return {name: cell for name, cell in _PAIR.findall(text) if name not in _ROUNDED_COUNTS}


def read_progress(console: Console) -> Progress:
    """All the lines of training progress in the output."""
    shapes = console.shapes(lambda shape, _: b" step:0" in shape)
    found = [
        (s, match) for s in shapes if (match := _LINE.search(s.text)) and not is_evaluation(s.text)
    ]
    if found and found[-1][0].lines[0] == console.unsure_line:
        found[-1:] = _without_cut_pair(*found[-1], [match for _, match in found[:-1]])
    line = np.sort(np.concatenate([np.empty(0, np.intp), *(shape.lines for shape, _ in found)]))
    printed, scale = np.empty((2, len(line)))
    values: dict[str, Floats] = defaultdict(lambda: np.empty(len(line)))
    filled: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(line), np.bool_))
    for shape, match in ((piece, match) for whole, match in found for piece in whole.pieces()):
        rows = np.searchsorted(line, shape.lines)
        label = console.numbers(shape.lines, shape.position_of(match.start(2)))
        scale[rows] = _SCALES[match[3]]
        printed[rows] = label.clip(0, _LARGEST_LABEL) * _SCALES[match[3]]
        for name, column in _columns(console, shape, match):
            values[name][rows], filled[name][rows] = column, True
            check_metric_count(len(values))
    table, every_row = Table(len(line)), np.arange(len(line))
    for name, has in filled.items():
        own = slice(None) if has.all() else has
        table.columns[name] = Column(every_row[own], values[name][own])
    return Progress(line, printed, scale, table)


def _without_cut_pair(
    shape: Shape, match: re.Match[str], earlier: list[re.Match[str]]
) -> list[tuple[Shape, re.Match[str]]]:
    """A line of a new shape has lost its end, unless an earlier one ends with the same name."""
    last_names = {_PAIR.findall(one[4])[-1][0] for one in earlier}
    if _PAIR.findall(match[4])[-1][0] in last_names:
        return [(shape, match)]
    shorter = _LINE.search(shape.text.rpartition(" ")[0])
    return [(shape, shorter)] if shorter else []


def _columns(
    console: Console, shape: Shape, match: re.Match[str]
) -> Iterator[tuple[str, Floats | float]]:
    stamp = shape.position_of(match.start(1))
    yield "time", calendar_seconds(*(console.numbers(shape.lines, stamp + at) for at in range(6)))
    for pair in _PAIR.finditer(shape.text, *match.span(4)):
        name = pair[1]
        if name in _ROUNDED_COUNTS:
            continue
        if "0" in name:  # as in `l1_loss`
            spelled = iter(console.numerals(int(shape.lines[0]))[shape.position_of(pair.start()) :])
            name = "".join(next(spelled) if letter == "0" else letter for letter in name)
        if pair[2] in ("0", "0%"):
            yield name, console.numbers(shape.lines, shape.position_of(pair.start(2)))
        elif "0" not in pair[2] and (constant := number(pair[2])) is not None:
            yield name, constant
