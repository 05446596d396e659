"""Says why a file is in no run, and how a log that no format knows could be read."""

import os
import re
from collections import Counter

from sitegen.decode.header import find_header
from sitegen.decode.text import Unreadable, clean_console, decode, is_lfs_pointer
from sitegen.discovery.walk import Skipped
from sitegen.readers.common.table_sniffing import first_rows, mentions_axis, step_columns
from sitegen.readers.common.tree import File, Folder

_CONSOLE_NAME = re.compile(r"\.(?:log|out|err|stdout|stderr|[oe]\d+)$", re.IGNORECASE)
_LOG_WORD = re.compile(r"log(?!o|in)|metric|histor|progress|result|loss|slurm|nohup", re.I)
_TEXT_ENDINGS = (".txt", ".csv", ".tsv", ".json", ".jsonl", ".ndjson")
_NUMBER = re.compile(r"(?<![A-Za-z\d.])-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?")
_MEASUREMENT = re.compile(r"(?:loss|reward|return)\b[^\w\n]{1,6}-?\d+\.\d")
_LAST_WORD = re.compile(r"([A-Za-z][A-Za-z0-9_]*)[^A-Za-z0-9_]*$")
_WIDE = 200_000
_FEWEST_LINES = 8
_LONGEST_LINE = 500


def is_named_like_a_log(name: str) -> bool:
    """Whether people would take a file of this name for a log."""
    return bool(
        _CONSOLE_NAME.search(name) or (name.endswith(_TEXT_ENDINGS) and _LOG_WORD.search(name))
    )


def loss_of(file: File, head: bytes, log_name: bool) -> Skipped | None:
    """Why this file, which no format knows, may be a run that is missing from the site."""
    if is_lfs_pointer(head):
        reason = "it is a Git LFS pointer; run `git lfs pull`"
        return Skipped(file.path, reason, is_loss=log_name)
    if not head and not os.access(file.path, os.R_OK):
        return Skipped(file.path, "it cannot be read: permission denied", is_loss=True)
    try:
        if len(head) > _WIDE and mentions_axis(head):
            find_header(decode(head))  # it refuses a table that is past a limit
    except Unreadable as error:
        return Skipped(file.path, str(error).rstrip(".").replace("It", "it", 1), is_loss=True)
    printed = log_name and not file.name.endswith(_TEXT_ENDINGS[1:])
    if printed and (lines := _repeated_lines(head)) and _pattern(lines):
        reason = "it looks like a log, but no format reads its lines; see `sitegen list --skipped`"
        return Skipped(file.path, reason, is_loss=True)
    return None


def look_closer(path: str) -> tuple[str, str]:
    """For a file in no run: a reason that its content gives, and a pattern that would read it."""
    file = File(Folder(os.path.dirname(path), ""), os.path.basename(path))
    if not (is_named_like_a_log(file.name) or file.name.endswith(_TEXT_ENDINGS)):
        return "", ""
    head = file.lines()
    if (rows := first_rows(head)) and step_columns(rows[0]):
        return "it is a data set, not a training's log", ""
    lines = [] if file.name.endswith(_TEXT_ENDINGS[1:]) else _repeated_lines(head, _NUMBER)
    return "", _pattern(lines) if lines else ""


def _repeated_lines(head: bytes, wanted: re.Pattern[str] = _MEASUREMENT) -> list[str]:
    """The largest set of lines that differ only in their numbers, if there are enough."""
    text = clean_console(head).decode()
    if not wanted.search(text.lower()):  # quicker than a pattern that ignores case
        return []
    short = (line for line in text.split("\n") if len(line) < _LONGEST_LINE)
    lines = [line for line in short if wanted.search(line.lower())]
    shapes = ["".join(_NUMBER.sub("0", line).split()) for line in lines]
    worded = Counter(shape for shape in shapes if re.search(r"[^\W\d]", shape))
    shape, count = worded.most_common(1)[0] if worded else ("", 0)
    alike = [line for line, own in zip(lines, shapes, strict=True) if own == shape]
    return alike if count >= _FEWEST_LINES else []


def _pattern(lines: list[str]) -> str:
    """A pattern for these lines: the number that counts up is the step, fractions are values."""
    columns = list(zip(*map(_NUMBER.findall, lines), strict=False))
    words = _NUMBER.split(lines[0])
    counters = [at for at, cells in enumerate(columns) if _counts(cells)]
    values = [at for at, cells in enumerate(columns) if "." in cells[0] and len(set(cells)) > 1]
    if not counters or not values:
        return ""
    names = {counters[-1]: "step"}
    for at in values:
        word = _LAST_WORD.search(words[at])
        names[at] = word[1] if word and word[1] not in names.values() else f"value{at}"
    pieces = []
    for at in range(min(names), max(names) + 1):
        before = r"\s*".join(map(re.escape, re.split(r"\s+", words[at])))
        pieces += [before, rf"(?P<{names[at]}>[-+.\de]+)" if at in names else r"[-+.\de]+"]
    return "".join(pieces)


def _counts(cells: tuple[str, ...]) -> bool:
    steps = [int(cell) for cell in cells if cell.isdigit()]
    return len(steps) == len(cells) and steps == sorted(steps) and steps[0] < steps[-1]
