"""The lines of a printed log that say the same kind of thing, gathered as columns."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sitegen.decode.console import Console, Shape
from sitegen.decode.table import Rows
from sitegen.decode.text import check_metric_count
from sitegen.decode.times import calendar_seconds
from sitegen.model import Floats, Split, Unit
from sitegen.readers.api import selected
from sitegen.readers.printed.columns import headed_rows
from sitegen.readers.printed.layout import Cell, Counter, Layout, layout_of
from sitegen.readers.printed.phrases import MOST_NUMBERS
from sitegen.readers.printed.words import is_measurement, is_result, split_in

_TELLING = re.compile(
    rb"(?:loss|acc|reward|return|score|err|epoch|step|iter|episode|val|test|%\|\||\xe6\x8d\x9f)"
    rb"[^0]{0,30}0|^ *0\s+\w+\s+0 *$|^[^0]{0,20}[:=] *0\S{0,3} *$"
)
_SECTION = re.compile(rb"\W*+(?:\w++\W++)?(?:train|val|eval|test)\w*+(?:\W++\w++){0,3}\W*")
_LONGEST_SHAPE = 500_000
_MOST_SPELLINGS = 200  # more, and the number in a name is a counter or an id
_LARGEST_COUNT = 1e13  # beyond it, a line is garbled
_AXES = ("line", "epoch", "epochs", "step", "steps", "time")


@dataclass(slots=True, eq=False)
class Group:
    """Lines with the same counters and metrics. Every array has one value a line."""

    line: Rows
    epoch: Floats | None = None
    epochs: Floats | None = None  # the planned total
    step: Floats | None = None
    steps: Floats | None = None  # the total, of the run or of one epoch
    time: Floats | None = None
    values: dict[str, Floats] = field(default_factory=dict)
    means: dict[str, Floats] = field(default_factory=dict)
    splits: dict[str, Split] = field(default_factory=dict)
    split: Split | None = None
    heading: str = ""
    bar: str = ""
    unit: Unit = "step"
    step_word: str = ""
    is_dict: bool = False
    has_no_axis: bool = False  # its position only orders it among the others
    placed_by_others: bool = False  # its lines have no counter, and take their neighbours'

    def __len__(self) -> int:
        return len(self.line)

    @property
    def has_result(self) -> bool:
        """Whether it has a loss, a score or a reward."""
        return any(map(is_result, self.values))

    @property
    def is_measured(self) -> bool:
        """Whether it has a result that prose would not: `cost 5` and `error 2` are not enough."""
        return any(is_measurement(name, values) for name, values in self.values.items())

    @property
    def is_held_out(self) -> bool:
        """Whether any of its names is of validation or test data."""
        return any(split_in(name) in ("val", "test") for name in self.values)

    @property
    def position(self) -> Floats:
        """The step, or else the epoch, of a group that has either."""
        position = self.epoch if self.step is None else self.step
        assert position is not None
        return position

    @property
    def is_crowded(self) -> bool:
        """Whether it has several lines at each place, because they print no step of their own."""
        if self.step is not None and not self.placed_by_others:
            return False
        position = self.position
        places = np.count_nonzero(position[1:] != position[:-1]) + 1
        return bool(2 * places <= len(self) and (position == np.floor(position)).all())

    def only(self, index: Any) -> "Group":
        """The lines that a slice, a mask or a list of indices selects."""
        axes = selected({name: getattr(self, name) for name in _AXES}, index)
        values, means = selected(self.values, index), selected(self.means, index)
        return replace(self, **axes, values=values, means=means)

    def in_split(self, split: Split, word: str) -> "Group":
        """The group with `word` before each name that does not tell its split."""
        names = {name: name if split_in(name) else f"{word} {name}" for name in self.values}
        values = {names[name]: column for name, column in self.values.items()}
        splits = {new: split for old, new in names.items() if new != old}
        return replace(self, values=values, means={}, splits=splits, split=split)


def read_groups(console: Console) -> list[Group]:
    """The groups of the log, in the order of their first lines."""
    alike: dict[object, list[Group]] = defaultdict(list)
    headed = {shape.text: (layout, shape.lines) for shape, layout in headed_rows(console)}
    shapes = (shape for shape in console.shapes(_is_worth_reading) if shape.text not in headed)
    for found in (headed.values(), *(_layouts(console, shape) for shape in shapes)):
        for layout, lines in found:
            says_something = layout.metrics or layout.epoch or layout.step or layout.split
            if says_something and len(group := _group(console, layout, lines)):
                alike[_kind(layout)].append(group)
    return sorted(map(joined, alike.values()), key=lambda group: group.line[0])


def _is_worth_reading(shape: bytes, times: int) -> bool:
    """Prose has as many shapes as lines, so a shape seen once must have a telling word."""
    if len(shape) > _LONGEST_SHAPE or shape.count(b"0") > MOST_NUMBERS:
        return False
    if b"0" not in shape:
        return b"nan" in shape or (len(shape) < 100 and bool(_SECTION.fullmatch(shape.lower())))
    return times > 1 or bool(_TELLING.search(shape.lower()))


def _layouts(console: Console, shape: Shape) -> Iterator[tuple[Layout, Rows]]:
    """One shape has several layouts where its names differ in a number, as `top1` and `top5` do."""
    lines = shape.lines
    layout = layout_of(shape.text, partial(console.numerals, int(lines[0])))
    if layout.rank is not None:
        rank = console.numbers(lines, layout.rank)
        lines = lines[rank == rank.min()]
    spelled = [console.numbers(lines, place) for place in layout.spelling]
    varying = [numbers for numbers in spelled if (numbers != numbers[0]).any()]
    if not varying:
        yield layout, lines
        return
    _, first, which = np.unique(varying, return_index=True, return_inverse=True, axis=1)
    for index, at in enumerate(first if len(first) <= _MOST_SPELLINGS else ()):
        own = layout_of(shape.text, partial(console.numerals, int(lines[at])))
        yield own, lines[which.ravel() == index]


def _kind(layout: Layout) -> object:
    counters = [
        counter and (counter.word, not counter.total) for counter in (layout.epoch, layout.step)
    ]
    names = tuple(layout.metrics), tuple(layout.means)
    return *counters, names, layout.split, layout.heading, layout.bar, bool(layout.stamp)


def _group(console: Console, layout: Layout, lines: Rows) -> Group:
    def column(cell: Cell) -> Floats:
        if not cell.places:
            return np.full(len(lines), cell.scale)
        values = console.numbers(lines, cell.places[0])
        for place in cell.places[1:]:
            values = values * 1000 + np.copysign(console.numbers(lines, place), values)
        return values if cell.scale == 1 else values * cell.scale

    def counted(counter: Counter | None) -> tuple[Floats | None, Floats | None]:
        if counter is None:
            return None, None
        return column(counter.value), column(counter.total) if counter.total else None

    check_metric_count(len(layout.metrics))
    group = Group(lines, *counted(layout.epoch), *counted(layout.step))
    if layout.stamp:
        group.time = calendar_seconds(*(console.numbers(lines, place) for place in layout.stamp))
    group.values = {name: column(cell) for name, cell in layout.metrics.items()}
    group.means = {name: column(cell) for name, cell in layout.means.items()}
    group.splits, group.split = layout.splits, layout.split
    group.heading, group.bar, group.is_dict = layout.heading, layout.bar, layout.is_dict
    if layout.step:
        group.unit, group.step_word = layout.step.unit, layout.step.word.lower()
    counters = [
        own for own in (group.epoch, group.epochs, group.step, group.steps) if own is not None
    ]
    is_sound = np.all([(own >= -1) & (own < _LARGEST_COUNT) for own in counters], axis=0)
    return group if is_sound.all() else group.only(is_sound)


def joined(groups: Sequence[Group]) -> Group:
    """Groups with the same columns as one, in the order of their lines."""
    first = groups[0]
    if len(groups) == 1:
        return first
    order = np.argsort(np.concatenate([group.line for group in groups]), kind="stable")

    def join(columns: list[Any]) -> Any:
        return None if columns[0] is None else np.concatenate(columns)[order]

    return replace(
        first,
        **{name: join([getattr(group, name) for group in groups]) for name in _AXES},
        values={name: join([group.values[name] for group in groups]) for name in first.values},
        means={name: join([group.means[name] for group in groups]) for name in first.means},
    )


def timeline(groups: Sequence[Group], *columns: str) -> tuple[NDArray[Any], ...]:
    """The lines of all these groups in order, with some columns. A missing column is NaN."""
    line = np.concatenate([np.empty(0, np.intp), *(group.line for group in groups)])
    order = np.argsort(line, kind="stable")

    def column(name: str) -> Floats:
        pieces = [(getattr(group, name), len(group)) for group in groups]
        filled = [np.full(length, np.nan) if own is None else own for own, length in pieces]
        return np.concatenate([np.empty(0), *filled])[order]

    return line[order], *map(column, columns)


def latest(lines: Rows, at: Rows) -> Rows:
    """For each line of `at`, the index of the last of `lines` up to it, or -1."""
    return np.searchsorted(lines, at, "right") - 1
