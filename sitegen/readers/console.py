"""A trainer's console output that another tool has captured."""

from sitegen.readers import garage_console, lerobot_console, sb3_console
from sitegen.readers.core.contract import Files, Part
from sitegen.readers.huggingface_logs import read_printed_rows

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
