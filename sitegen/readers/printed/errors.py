"""A job's second stream, which has the progress bars and the traceback that its output lacks."""

import re
from dataclasses import replace
from pathlib import Path

from sitegen.decode.console import Console
from sitegen.decode.text import read_console
from sitegen.model import End
from sitegen.readers.api import Part
from sitegen.readers.common.crash import crash_in
from sitegen.readers.printed.general import read_printed

_OUTPUT = re.compile(r"(?:(?<=[._-])|(?<=std))out(?=(?:\.txt|\.log)?$)|(?<=\.)o(?=\d+$)")
_ENDING = 20_000  # an earlier traceback was survived


def errors_of(name: str) -> str:
    """The name of the file of errors that goes with a job's output, as `7.err` with `7.out`."""
    other, found = _OUTPUT.subn(lambda word: "err"[: len(word[0])], name)
    return other if found else ""


def with_errors(parts: list[Part], output: Path, errors: Path) -> list[Part]:
    """The trainings of a job's output, with what its errors tell of their steps and their end."""
    text, last = read_console(errors), parts[-1]
    lacks_steps = all(points.step is None for points in last.series.values())
    if len(parts) == 1 and last.format == "huggingface" and lacks_steps:
        both = Console.of(f"{read_console(output)}\n{text}".encode())
        return read_printed(both, [], settings=True)
    end = last.end or End()
    if end.status != "finished" and (crash := crash_in(text[-_ENDING:])):
        last.end = replace(crash, step=end.step, unit=end.unit)
    return parts
