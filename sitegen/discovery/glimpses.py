"""A bounded look at how a log's curves begin and end, which is enough to know them elsewhere."""

import math
import re
import struct
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from sitegen.decode.header import find_header
from sitegen.decode.table import number
from sitegen.decode.text import Unreadable, clean_console, decode
from sitegen.readers.api import Files
from sitegen.readers.common.tree import File
from sitegen.readers.sb3.episodes import read_evaluations

Values = dict[str, list[float]]
_Pairs = Iterable[tuple[str, float | None]]

_WINDOW = 32_768
_WANDB_WINDOW = 8 * _WINDOW  # settings, console lines and system metrics lie among the rows
_LARGEST_ARCHIVE = 2**20
# Schedules, counters and speeds are alike in all the runs of a sweep, so they prove nothing.
MEASURED = re.compile(
    r"loss|acc|rew|return|score|err|perplex|ppl|norm|f1|auc|map|iou|dice|mse|mae|bleu|psnr|fid"
    r"|kl|nll|elbo|entropy|precision|recall|bpb|top.?\d|wer|^(?:train|val|test)$",
    re.IGNORECASE,
)
_PRINTS_A_RESULT = re.compile(r"(?:loss|acc|rew|return|score|train|val|epoch).{0,20}\d\.\d").search
_EPOCH_ROW = re.compile(r"^ *(\d+)/\d+ +[\d.]+g? +\d+\.\d", re.MULTILINE)  # as YOLO prints
_LINES, _LONGEST_LINE = 300, 2000
_CONSOLE_WINDOWS = 16  # how far other output is followed from either end
_NUMBER = r"-?\d[\d.]*(?:[eE][-+]?\d+)?"
_JSON_VALUE = re.compile(rf'"([^"\n]+)": ?(?:({_NUMBER})|\[([-+\d.eE,\s]+))')
_PRINTED_VALUE = re.compile(
    r"\b((?:(?:train|val|test|eval)[a-z]* )?[a-z][\w/@-]*+)[ :='\"|\[(]+(?:np\.\w+\()?"
    rf"({_NUMBER})"
)
_STORED_VALUE = re.compile(rb"^\d{10,} (%s)\s" % _NUMBER.encode(), re.MULTILINE)
_METRIC_DEPTH = 3
_JSON_START = re.compile(r'\s*[\[{]\s*["{]')
_EVENT_VALUE = re.compile(
    rb'\n.\n.([ -~]+?)(?:\x15|B.\x08\x01\x12\x00["*]\x04)(....)', re.DOTALL
)  # a tag, then a simple value or a float tensor
_EVENT_STEP = re.compile(
    rb"\t.{7}A(?:\x10([\x80-\xff]{0,8}[\0-\x7f]))?\*.\n.\n.[ -~]+?(?:\x15|B.\x08\x01)", re.DOTALL
)  # a time, the step unless it is 0, then a scalar
_WANDB_VALUE = re.compile(
    rb"[\n\x12].([ -~]+)\x82\x01.(%s)" % _NUMBER.encode(), re.DOTALL
)  # a key, then its value as JSON
_WANDB_DOUBLE = re.compile(rb"\n.[\n\x12]([\x01-\x7f])([ -~]{1,127})", re.DOTALL)


@dataclass(slots=True)
class Curve:
    """The values near a log's start, and those near its end. In a short log they are the same."""

    name: str
    opening: list[float]
    ending: list[float]


@dataclass(slots=True)
class Glimpse:
    """The curves of some logs. A value that is logged twice in a row counts once."""

    curves: list[Curve] = field(default_factory=list)
    whole: bool = True  # nothing lies between the openings and the endings


def glimpse(logs: Iterable[tuple[File, int]]) -> Glimpse:
    """Looks at both ends of each log, which is given with its size."""
    seen = Glimpse()
    launches: Values = defaultdict(list)
    for file, size in sorted(logs, key=lambda log: log[0].name):
        with suppress(Unreadable, ValueError):
            opening, ending = _ends(file, size)
            seen.whole &= opening is ending
            for name in dict.fromkeys([*opening, *ending]):
                if opening is ending and "tfevents" in file.name:  # each may hold a single point
                    launches[name] += opening[name]
                else:
                    ends = opening.get(name, []), ending.get(name, [])
                    seen.curves.append(Curve(_name(name), *ends))
    seen.curves += [Curve(name, values, values) for name, values in launches.items()]
    return seen


def event_steps(files: list[File]) -> list[Curve]:
    """The steps at the start of the first event file and at the end of the last, as one curve."""
    if not files:
        return []

    def steps(data: bytes) -> list[float]:
        varints = set(_EVENT_STEP.findall(data))
        return sorted(sum((byte & 127) << 7 * at for at, byte in enumerate(v)) for v in varints)

    first, last = (pick(files, key=lambda file: file.name) for pick in (min, max))
    tail = last.peek(_WINDOW, max(0, last.size() - _WINDOW))
    return [Curve("global_step", steps(first.peek(_WINDOW)), steps(tail))]


def is_stored_metric(file: File) -> bool:
    """Whether it is a measured curve in MLflow's file store, which has a file for each metric."""
    stores = (file.folder.up(levels) for levels in range(_METRIC_DEPTH))
    in_store = (one.name == "metrics" and "meta.yaml" in one.up().names for one in stores)
    return any(in_store) and bool(MEASURED.search(file.name))


def _ends(file: File, size: int) -> tuple[Values, Values]:
    window = _WANDB_WINDOW if file.name.endswith(".wandb") else _WINDOW
    whole = size <= 2 * window
    head = file.peek(2 * window if whole else window)
    scan: Callable[[bytes], _Pairs]
    if "tfevents" in file.name:
        scan = _event_pairs
    elif file.name.endswith(".wandb"):
        scan = _wandb_pairs
    elif is_stored_metric(file):
        scan = partial(_stored_pairs, file.name)
    elif file.name.endswith(".npz"):
        return (_evaluations(file) if size <= _LARGEST_ARCHIVE else {},) * 2
    elif _JSON_START.match(decode(head[:200])):
        scan = _json_pairs
    elif file.name.lower().endswith((".csv", ".tsv")):
        return _table_ends(head, b"" if whole else file.lines(window, size - window))
    else:
        return _printed_ends(file, size)
    opening = _gathered(scan(head))
    return opening, opening if whole else _gathered(scan(file.peek(window, size - window)))


def _gathered(pairs: _Pairs) -> Values:
    values: Values = defaultdict(list)
    for name, value in pairs:
        if value is not None and abs(value) < math.inf and values[name][-1:] != [value]:
            values[name].append(value)
    return values


def _evaluations(file: File) -> Values:
    """An archive cannot be read in part, so only a small one is looked at."""
    series = read_evaluations(Files(Path(file.folder.path), []), file.name).series
    return _gathered((name, value) for name, one in series.items() for value in one.value.tolist())


def _event_pairs(data: bytes) -> _Pairs:
    return ((tag.decode(), struct.unpack("<f", raw)[0]) for tag, raw in _EVENT_VALUE.findall(data))


def _wandb_pairs(data: bytes) -> Iterator[tuple[str, float | None]]:
    """Values are JSON text, or in later releases a double that follows its key as field 6."""
    yield from ((key.decode(), number(json.decode())) for key, json in _WANDB_VALUE.findall(data))
    for match in _WANDB_DOUBLE.finditer(data):
        at = match.start(2) + match[1][0]
        if data[at : at + 1] == b"\x31" and at < match.end() and at + 9 <= len(data):
            yield data[match.start(2) : at].decode(), struct.unpack_from("<d", data, at + 1)[0]


def _stored_pairs(name: str, data: bytes) -> _Pairs:
    return ((name, number(cell.decode())) for cell in _STORED_VALUE.findall(data))


def _json_pairs(data: bytes) -> _Pairs:
    found = _JSON_VALUE.findall(decode(data))
    return ((key, number(cell)) for key, one, many in found for cell in (one or many).split(","))


def _table_ends(head: bytes, tail: bytes) -> tuple[Values, Values]:
    text = decode(head)
    header = find_header(text)
    if header is None:
        return ({},) * 2

    def values(lines: list[str]) -> Values:
        rows = (line.replace('"', "").split(header.separator) for line in lines)
        cells = (pair for row in rows for pair in zip(header.names, row, strict=False))
        return _gathered((name, _cell(cell)) for name, cell in cells)

    lines = text[header.end :].split("\n")
    opening = values(lines[:-1] if tail else lines)
    return opening, values(decode(tail).split("\n")) if tail else opening


def _cell(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return number(text.replace(",", ".")) if text else None


def _printed_ends(file: File, size: int) -> tuple[Values, Values]:
    def first_with_curves(offsets: range, window: int, lines: slice) -> Values:
        epochs: list[float] = []
        for offset in offsets[:_CONSOLE_WINDOWS]:
            text = clean_console(file.lines(window, max(0, offset))).decode().lower()
            rows = [line for line in text.split("\n") if "." in line and _PRINTS_A_RESULT(line)]
            values = _gathered(pair for line in rows[lines] for pair in _printed_pairs(line))
            if any(len(own) > 2 and MEASURED.search(_name(key)) for key, own in values.items()):
                return values
            if len(epochs) < 2:
                epochs = sorted({*epochs, *map(float, _EPOCH_ROW.findall(text))})
        return {"epoch": epochs} if epochs else {}

    if size <= 2 * _WINDOW:
        return (first_with_curves(range(1), size, slice(None)),) * 2
    window = 2 * _WINDOW  # they overlap, so that one holds more than a row or two
    forwards, backwards = range(0, size, _WINDOW), range(size - window, -_WINDOW, -_WINDOW)
    opening = first_with_curves(forwards, window, slice(_LINES))
    return opening, first_with_curves(backwards, window, slice(-_LINES, None))


def _printed_pairs(line: str) -> _Pairs:
    """Each named number. The line's other names tell a validation's `loss` from a training's."""
    pairs = _PRINTED_VALUE.findall(line[:_LONGEST_LINE])
    kind = " ".join(name for name, _ in pairs)
    return ((f"{name}\n{kind}", number(cell.rstrip("."))) for name, cell in pairs)


def _name(key: str) -> str:
    return key.partition("\n")[0]
