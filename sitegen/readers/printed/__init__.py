"""Logs that a training printed: any lines with a step or an epoch and named numbers."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from sitegen.decode.console import Console
from sitegen.decode.line_pattern import AXES, parse_by_pattern
from sitegen.decode.text import Unreadable, opened_within, read_console
from sitegen.readers.api import Files, Format, Part, Points, Precision
from sitegen.readers.common.crash import crash_in
from sitegen.readers.common.logged import table_series
from sitegen.readers.printed.errors import errors_of, with_errors
from sitegen.readers.printed.general import read_printed
from sitegen.readers.printed.trainers import DIALECTS
from sitegen.readers.printed.words import is_measurement, is_result

_DECIMAL = re.compile(rb"\.[0-9]")
_LETTERS = b"aoprsAOPRS\xe6"  # each word below has one, and a file of plain numbers has none
_WORDS = ("loss", "acc(?!el|es|ep|o)", "reward", "return", "score", "mse", "auc", "ppl", "损失")
# One search for each word is many times faster than one search for any of them.
_FIGURES = [
    re.compile(pattern.encode())
    for pattern in (
        *(
            rf"{word}[^\n]{{0,60}}?[ :=(\[\t'-][0-9]{{1,12}}\.[0-9]+(?![.][0-9]|[0-9])"
            for word in _WORDS
        ),
        r"ep(?:och|isode)[^a-z0-9]{0,12}[0-9][^\n]{0,200}?[0-9]\.[0-9]",
        r"epoch[ \t|][^\n]{0,200}\n[\s|]*+[0-9][^\n]{0,200}?[0-9]\.[0-9]",
        r" train [0-9]{1,12}\.[0-9]",
    )
]
_WHOLE_REWARD = re.compile(rb"pisod[^\n]{0,60}?(?:eward|eturn|core)\W{1,4}[0-9]")
_OTHER_KIND = re.compile(
    r"(?:readme|change(?:s|log)|licen[sc]e|notes?|todo)(?:\..*)?|.*\.(?:jsonl?|ndjson|csv|tsv)",
    re.IGNORECASE,
)
_SHORT, _SAMPLE = 4_096, 6
_LOSS = re.compile(rb"oss[':= ]{1,4}[0-9]+\.[0-9]{2}")
_JSON = re.compile(rb'\s*(?:\[\s*)?\{\s*"')
_NO_JSON = re.compile(rb"\n\[?\w")  # a log may open with its settings as JSON


def looks_like_log(chunk: bytes) -> bool:
    """A quick test of whether some line in these bytes gives a figure of a training."""
    if not any(map(chunk.__contains__, _LETTERS)):
        return False
    if not _DECIMAL.search(chunk):
        return bool(_WHOLE_REWARD.search(chunk))
    lower = chunk.lower()
    return any(pattern.search(lower) for pattern in (*_FIGURES, _WHOLE_REWARD))


def _recognises(name: str, chunk: bytes) -> bool:
    is_json = _JSON.match(chunk) and not _NO_JSON.search(chunk)
    if _OTHER_KIND.fullmatch(name) or is_json or not looks_like_log(chunk):
        return False
    try:
        samples = filter(None, (pick(chunk) for pick in (_first_losses, _telling_lines)))
        return any(any(map(is_training, read_printed(Console.of(one), []))) for one in samples)
    except Unreadable:
        return True  # reading it will tell the user which limit it passes


def _first_losses(chunk: bytes) -> bytes:
    """A few lines that give a loss. Most logs are known by these, at a fraction of the cost."""
    lines = []
    for loss in islice(_LOSS.finditer(chunk), _SAMPLE if len(chunk) >= _SHORT else 0):
        start, end = chunk.rfind(b"\n", 0, loss.start()) + 1, chunk.find(b"\n", loss.end()) + 1
        lines.append(chunk[start:end])
    return b"".join(dict.fromkeys(lines)) if len(lines) > 2 else b""


def _telling_lines(chunk: bytes) -> bytes:
    """The lines that recur with other numbers, or name an epoch.

    The rest, such as source code and settings, would take most of the time and decide nothing.
    """
    if len(chunk) < _SHORT:
        return chunk
    lines, forms = chunk.split(b"\n"), chunk.translate(None, b"0123456789 -").split(b"\n")
    spellings = Counter(dict(zip(map(bytes.strip, lines), forms, strict=True)).values())
    kept = (
        line
        for line, form in zip(lines[:-1], forms, strict=False)
        if spellings[form] > 1 or b"poch" in form or b"\r" in form[:-1]
    )
    return b"\n".join([*kept, lines[-1]])


def is_training(part: Part) -> bool:
    """Whether what was read is a training, and not other output that happens to count."""
    return bool(part.trainer or part.format != "printed") or any(
        _is_learning_curve(name, points) for name, points in part.series.items()
    )


def _is_learning_curve(name: str, points: Points) -> bool:
    if points.step is None:
        return len(points.value) > 2 and is_measurement(name, points.value)
    moves = points.step.min() < points.step.max()
    by_epoch = points.unit in ("epoch", "episode") or points.epoch is not None
    if is_measurement(name, points.value):
        return moves or (points.unit == "epoch" and "loss" in name.lower())
    is_figure = is_result(name) or (
        (points.value != points.value.round()).any() and "time" not in name.lower()
    )
    return by_epoch and moves and len(points.step) > 2 and is_figure


def _read(files: Files) -> Iterator[Part]:
    for name in (name for name in files.names if name not in map(errors_of, files.names)):
        with files.reading(name) as path:
            notes: list[str] = []
            if pattern := files.line_patterns.get(name):
                parts = [_read_by_pattern(read_console(path), pattern)]
            else:
                with opened_within(path) as stream:
                    parts = read_printed(Console(stream), notes, settings=True)
            if parts and errors_of(name) in files.names:
                with files.reading(errors_of(name)) as errors:
                    parts = with_errors(parts, path, errors)
            for note in notes:
                files.problem(name, note, "note")
            for part in parts:
                part.log = name
            yield from parts


def _read_by_pattern(text: str, pattern: str) -> Part:
    table = parse_by_pattern(text, pattern)
    step, epoch = (table.pop(name) if name in table.columns else None for name in AXES)
    series = table_series(table, step, epoch=epoch)
    return Part(series, precision=Precision.ROUNDED, end=crash_in(text))


FORMAT = Format(
    name="printed",
    priority=100,
    version=3,
    title="Printed log",
    reads="any console output with a step or an epoch and named numbers: your own script's, the "
    "Trainer's, Keras', verl's, nanoGPT's and [more](printed-logs.md)",
    read=_read,
    recognises=_recognises,
    dialects=DIALECTS,
)
