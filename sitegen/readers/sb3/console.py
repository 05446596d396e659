"""The tables that Stable-Baselines3 prints, and writes to `log.txt`, with three digits."""

import re
from collections.abc import Iterator

from sitegen.decode.table import Table, table_from_rows
from sitegen.readers.api import Part, Precision
from sitegen.readers.common.logged import table_series

_STEP_ROW = re.compile(rb"\| {4}total[_ ]timesteps +\| \d")
_RULE_OR_ROW = re.compile(r"^(?:-{9}|\| ( *)([^|\n]*)\|([^|\n]*)\|)", re.MULTILINE)


def is_console(head: bytes) -> bool:
    """Whether these bytes hold a table that Stable-Baselines3 printed."""
    return b"| time/ " in head and bool(_STEP_ROW.search(head))


def console_part(text: str) -> Part:
    """The curves in the tables of console output."""
    part = progress_part(table_from_rows(_rows(text)), "console")
    part.precision, part.format = Precision.ROUNDED, "sb3"
    return part


def progress_part(table: Table, log: str) -> Part:
    """The logger's rows, whichever output they were read from."""
    step = table.pop("time/total_timesteps", "time/total timesteps")
    elapsed = table.pop("time/time_elapsed")
    return Part(table_series(table, step, "environment step", time=elapsed), log, clock="elapsed")


def _rows(text: str) -> Iterator[dict[str, float]]:
    """A table counts only once its closing rule is written."""
    row: dict[str, float] = {}
    group = ""
    for line in _RULE_OR_ROW.finditer(text):
        indent, key, value = line.groups()
        if key is None:
            if "time/total_timesteps" in row or "time/total timesteps" in row:
                yield row
            row = {}
        elif not indent and not value.strip():
            group = key.strip()
        else:
            try:
                row[(group if indent else "") + key.strip()] = float(value)
            except ValueError:
                continue
