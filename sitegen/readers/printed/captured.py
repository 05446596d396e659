"""A trainer's console output that another tool has captured."""

from sitegen.readers.api import Files, Part
from sitegen.readers.garage import console as garage_console
from sitegen.readers.huggingface.logs import read_printed_rows
from sitegen.readers.lerobot import console as lerobot_console
from sitegen.readers.sb3 import console as sb3_console

_HEAD = 262_144


def console_parts(text: str, files: Files, name: str) -> list[Part]:
    """`text` has been through `clean_console`. Nothing is returned if no parser knows it."""
    head = text[:_HEAD].encode()
    if garage_console.is_console(head):
        return [garage_console.read_console_log(text, files, name)]
    if lerobot_console.is_console(head):
        return lerobot_console.read_console_log(text, files, name)
    if sb3_console.is_console(head):
        return [sb3_console.console_part(text)]
    return read_printed_rows(text)
