"""What the numbers in the lines of one shape mean: which count progress, and which are metrics."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from sitegen.decode.table import GROUPED_BY_COMMAS
from sitegen.model import Split, Unit
from sitegen.readers.printed.phrases import (
    MARK,
    N,
    Phrase,
    marked,
    message_of,
    phrases,
    positions,
    without_prefix,
)
from sitegen.readers.printed.words import REMARK, counter_unit, is_result, split_in

_STAMP = re.compile(rf"({N}[-/])?{N}[-/]{N}[ T_,]+{N}:{N}:{N}")
_RANK = re.compile(rf"(?i)(?:^|[^\w ] *)(?:(?:local_|global_)?rank[ :=_]*|default)({N})")
_TQDM = re.compile(rf"(?:{N}%(?:\|\|)? *)?({N})/({N}) \[{N}:[^,\]]*,[^,\]]*")
_DRAWN_BAR = re.compile(rf"\[[=>.#\- ]{{5,}}\]|━{{5,}}|^ *{N}/{N} - (?={N}m?s)|{N}[mu]?s/step - ")
_FRACTION = re.compile(rf"(?<![(\S])({N})/({N})(?!\S)")
_EPOCH_AND_BATCH = re.compile(rf"^[\s|:\-]*\[ *({N}), *({N})\]")
_BARE_ROW = re.compile(rf" *({N})\s+([A-Za-z_]+)\s+({N}|nan|inf) *")
_RESULT_AT = re.compile(r"(.+) (?:at|after|in|for|on|of) (epoch|step|iter\w*|batch|episode)", re.I)
_PROSE = re.compile(r"(?i)\b(?:the|an?|we|you|she|he|they|is|are) | (?:from|to|at|in)$|^from ")
_SPLIT_ALONE = re.compile(r"(?i)(?:train|val|eval|test)(?:id|ing|idation|uation)?")
_SCALES = {"k": 1e3, "K": 1e3, "M": 1e6, "B": 1e9}
_LONGEST_NAME, _LONGEST_BARE_NAME, _LONGEST_HEADING = 6, 4, 3  # in words
_MOST_LETTERS = 120


@dataclass(frozen=True, slots=True)
class Cell:
    """Where a value stands among a line's numbers. Several places are groups of thousands."""

    places: tuple[int, ...]
    scale: float = 1.0  # with no places, the value itself


@dataclass(frozen=True, slots=True)
class Counter:
    """A number that counts progress, as in `Epoch 3/10`."""

    value: Cell
    total: Cell | None = None
    unit: Unit = "step"
    word: str = ""  # as printed; empty if only its place says that it counts


@dataclass(slots=True)
class Layout:
    """The meaning of one shape of line."""

    epoch: Counter | None = None
    step: Counter | None = None
    metrics: dict[str, Cell] = field(default_factory=dict)
    means: dict[str, Cell] = field(default_factory=dict)  # the 0.6 of `loss 0.5 (0.6)`
    splits: dict[str, Split] = field(default_factory=dict)  # where a name does not say it
    split: Split | None = None  # of the whole line
    heading: str = ""  # the words before the first metric
    bar: str = ""  # "tqdm" or "drawn", where the line is a progress bar at `step`
    is_dict: bool = False  # a Python dict, as the Trainer prints
    stamp: tuple[int, ...] = ()  # perhaps the year; then month, day, hour, minute and second
    rank: int | None = None
    spelling: set[int] = field(default_factory=set)  # numbers within names, as in `top5`


def layout_of(shape: str, numerals: Callable[[], list[str]]) -> Layout:
    """Work out a shape's layout. `numerals` gives the numbers of one such line as written."""
    return _Reading(cache(numerals)).read(marked(shape))


class _Reading:
    def __init__(self, numerals: Callable[[], list[str]]) -> None:
        self.numerals = numerals
        self.layout = Layout()
        self.carried: Split | None = None  # `Val loss: 1, acc: 2` are both of validation
        self.loose: set[str] = set()  # names that may be prose before a number

    def read(self, line: str) -> Layout:
        layout = self.layout
        if row := _BARE_ROW.fullmatch(line):
            layout.step = Counter(cell_of(row[1]), word="step")
            layout.metrics[row[2]] = cell_of(row[3])
            return layout
        layout.is_dict = "{'" in line and ", 'epoch': " in line
        if "/Unknown " in line:  # Keras' bar, before it knows the length of an epoch
            return layout
        if stamp := _STAMP.search(line, 0, 200):
            layout.stamp = positions(stamp[0])
        if rank := _RANK.search(line, 0, 200):
            layout.rank, line = positions(rank[1])[0], line.replace(rank[0], "|", 1)
        self._read_phrases(list(phrases(self._without_frame(line))))
        if not any(map(is_result, layout.metrics)):
            layout.metrics = {k: v for k, v in layout.metrics.items() if k not in self.loose}
        return layout

    def _without_frame(self, line: str) -> str:
        """Take out the counters that only their place shows: a bar's, or `[1, 200]`."""
        layout, line = self.layout, without_prefix(line)
        if bar := _TQDM.search(line):
            layout.bar = "tqdm"
        elif _DRAWN_BAR.search(line) and (bar := _FRACTION.search(line)):
            layout.bar = "drawn"
        if bar:
            layout.step = Counter(cell_of(bar[1]), cell_of(bar[2]))
            line = line.replace(bar[0], "|", 1)
        message = message_of(line)
        if not bar and (pair := _EPOCH_AND_BATCH.match(message)):
            layout.epoch = Counter(cell_of(pair[1]), unit="epoch", word="epoch")
            layout.step = Counter(cell_of(pair[2]), word="batch")
            message = message[pair.end() :]
        return message

    def _read_phrases(self, found: Sequence[Phrase]) -> None:
        layout, opens_line = self.layout, True
        is_alone = sum(bool(phrase.value) for phrase in found) == 1
        for phrase, following in zip(found, [*found[1:], Phrase()], strict=False):
            if REMARK.search(phrase.words) and not any(map(is_result, layout.metrics)):
                if phrase.value and phrase.assigned and (layout.epoch or layout.step):
                    continue
                layout.epoch = layout.step = layout.split = None
                layout.metrics = {}
                return
            if not phrase.value:
                self._add_heading(phrase.words)
                continue
            if _SPLIT_ALONE.fullmatch(phrase.words):
                if phrase.total and phrase.bracket:  # `Test: [10/79]`
                    self._add_heading(phrase.words)
                    phrase.words = ""
                elif following.total and following.bracket and not following.words:
                    phrase.words += " epoch"  # timm's `Train: 3 [50/100]`
            if phrase.words:
                if (turned := _RESULT_AT.fullmatch(phrase.words)) and is_result(turned[1]):
                    phrase.words = turned[2]
                    self._add_heading(turned[1])
                    if following.value and not following.words:
                        following.words, following.assigned = turned[1], True
                unit = counter_unit(
                    phrase.words, leads=not (is_alone or layout.metrics or layout.step)
                )
                if not (unit and self._add_counter(phrase, unit)):
                    self._add_metric(phrase)
            elif following.joined and not following.value and is_result(following.words):
                self._add_metric(replace(phrase, words=following.words))
            else:
                self._add_unnamed(phrase, opens_line=opens_line)
            opens_line = False

    def _add_heading(self, words: str) -> None:
        layout = self.layout
        if split := split_in(words):
            self.carried = split
        if not layout.metrics:
            layout.split = split or layout.split
            if words.count(" ") < _LONGEST_HEADING and not MARK.search(words):
                layout.heading = words[:_MOST_LETTERS]

    def _add_counter(self, phrase: Phrase, unit: Unit) -> bool:
        layout = self.layout
        if not MARK.match(phrase.value) or phrase.unit not in ("", *_SCALES):
            return False
        total = self._value(phrase.total) if phrase.total else None
        value = self._value(phrase.value, phrase.unit) or cell_of(phrase.value[0])
        counter = Counter(value, total, unit, phrase.words.rpartition(" ")[2])
        if unit == "epoch" and not layout.epoch:
            layout.epoch = counter
        elif unit != "epoch" and not (layout.step and layout.step.word):
            layout.step = layout.step if layout.bar else counter
        else:
            return unit == "epoch" or bool(layout.step and unit == layout.step.unit)
        if not layout.metrics and (split := split_in(phrase.words)):
            layout.split = self.carried = split
        return True

    def _add_unnamed(self, phrase: Phrase, *, opens_line: bool) -> None:
        """`[3/10]` counts steps, or epochs if a second follows. So may a line's first number."""
        layout = self.layout
        if not MARK.fullmatch(phrase.value) or phrase.unit or layout.bar:
            return
        counter = Counter(
            cell_of(phrase.value), self._value(phrase.total) if phrase.total else None
        )
        if not (opens_line or (phrase.total and (phrase.bracket == "[" or not layout.metrics))):
            return
        if not layout.step:
            layout.step = counter
        elif not layout.step.word and not layout.epoch and not layout.metrics:
            layout.epoch, layout.step = replace(layout.step, unit="epoch"), counter

    def _add_metric(self, phrase: Phrase) -> None:
        layout, name = self.layout, phrase.words
        longest = _LONGEST_NAME if phrase.assigned else _LONGEST_BARE_NAME
        if name.count(" ") >= longest or len(name) > _MOST_LETTERS or phrase.unit == ".e":
            return
        if _PROSE.search(name) or (phrase.unit in ("s", "ms") and is_result(name)):
            return
        if MARK.search(name):
            layout.spelling.update(positions(name))
            name = MARK.sub(lambda mark: self.numerals()[positions(mark[0])[0]], name)
        written = phrase.value
        if phrase.total and is_result(name):
            written = phrase.aside  # `Accuracy: 90/100 (90%)`
        if not written or not (cell := self._value(written, phrase.unit)):
            return
        name = self._in_split(name)
        if name not in layout.metrics:
            layout.metrics[name] = cell
            if phrase.aside and not phrase.total and (mean := self._value(phrase.aside)):
                layout.means[name] = mean
            if not phrase.assigned:
                self.loose.add(name)

    def _in_split(self, name: str) -> str:
        """The name, after the split that it is of where only the words before it say so."""
        layout = self.layout
        if own := split_in(name):
            self.carried = own if " " in name else layout.split
            return name
        split = self.carried if is_result(name) else layout.split
        if split in ("val", "test"):
            name = f"{split} {name}"
        if split:
            layout.splits[name] = split
        return name

    def _value(self, written: str, unit: str = "") -> Cell | None:
        """None where commas do not group thousands, since they may be decimal or part a list."""
        cell = cell_of(written)
        if len(cell.places) > 1:
            numerals = [self.numerals()[place] for place in cell.places]
            if not GROUPED_BY_COMMAS.fullmatch(",".join(numerals)):
                return Cell(cell.places[:1]) if "." in numerals[0] else None
        return replace(cell, scale=_SCALES[unit]) if unit in _SCALES and cell.places else cell


def cell_of(written: str) -> Cell:
    """The cell for the marks of one number, or for `nan` or `inf`."""
    places = positions(written)
    return Cell(places) if places else Cell((), float(written))
