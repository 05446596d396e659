"""A trainer's console output that another tool has captured."""

from collections.abc import Collection
from io import BytesIO

from sitegen.decode.console import Console
from sitegen.readers.api import Files, Part
from sitegen.readers.garage import console as garage_console
from sitegen.readers.lerobot import console as lerobot_console
from sitegen.readers.printed import is_training
from sitegen.readers.printed.general import read_printed
from sitegen.readers.printed.words import is_result, split_in
from sitegen.readers.sb3 import console as sb3_console


def console_parts(text: str, files: Files, name: str) -> list[Part]:
    """The trainings in the output that `read_console` gave, or in any stretch of it."""
    output = text.encode()
    if garage_console.is_console(output):
        return [garage_console.read_console_log(text, files, name)]
    if lerobot_console.is_console(output):
        return lerobot_console.read_console_log(BytesIO(output), files, name)
    if sb3_console.is_console(output):
        return [sb3_console.console_part(text)]
    parts = read_printed(Console.of(output), [])
    for part in parts:
        part.log = "console"
    return parts if any(map(is_training, parts)) else []


def additions(parts: list[Part], logged: Collection[str]) -> list[Part]:
    """What captured output adds to a tracker's own metrics, whose names are `logged`.

    A script may print a metric under any other name, so its own lines count only for a kind of
    result that the tracker has none of: one of training, or one of held-out data.
    """
    names = {spelling for name in logged for spelling in (name, name.rpartition("/")[2])}
    kinds = {_is_held_out(name) for name in logged if is_result(name)}
    for part in parts:
        part.series = {name: own for name, own in part.series.items() if name not in names}
        if part.format == "printed" and kinds:
            new = (
                name for name in part.series if is_result(name) and _is_held_out(name) not in kinds
            )
            part.series, part.summary = {name: part.series[name] for name in new}, {}
    return [part for part in parts if part.series or part.format != "printed"]


def _is_held_out(name: str) -> bool:
    return split_in(name) in ("val", "test")
