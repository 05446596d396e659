"""Lines that the user describes with a pattern, under `logs:` in `sitegen.yml`."""

import re
from collections.abc import Iterator

from sitegen.decode.table import GROUPED_BY_COMMAS, Table, number, table_from_rows
from sitegen.decode.text import Unreadable

AXES = ("step", "epoch")


def check_pattern(pattern: str) -> None:
    """Raise a `ValueError`, whose text is a sentence, if the pattern could read no metric."""
    try:
        groups = set(re.compile(pattern).groupindex)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"The pattern is not a regular expression: {error}.") from error
    if "name" in groups and "value" not in groups:
        raise ValueError("The pattern has a group `name`, so it needs a group `value` too.")
    if not groups.difference(AXES):
        raise ValueError(r"The pattern needs a named group for a metric, such as (?P<loss>\S+).")


def parse_by_pattern(text: str, pattern: str) -> Table:
    """A row for each match in the lines of a text, and a column for each named group."""
    table = table_from_rows(_rows(text, re.compile(pattern)))
    if not table.columns.keys() - AXES:
        raise Unreadable("The pattern under `logs:` in sitegen.yml finds no number in its lines.")
    return table


def _rows(text: str, pattern: re.Pattern[str]) -> Iterator[dict[str, float]]:
    """A match with no step or epoch has the latest. One that repeats the last is another rank's."""
    position: dict[str, float] = {}
    previous = None
    for match in (match for line in text.split("\n") for match in pattern.finditer(line)):
        cells = {name: cell for name, cell in match.groupdict().items() if cell}
        if "name" in cells:
            cells[cells.pop("name").strip()] = cells.pop("value", "")
        row = {name: value for name, cell in cells.items() if (value := _number(cell)) is not None}
        position |= {name: row[name] for name in AXES if name in row}
        if (row := row | position) != previous or not position:
            yield row
        previous = row


def _number(cell: str) -> float | None:
    cell = cell.strip().rstrip(",;")
    return number(cell.replace(",", "") if GROUPED_BY_COMMAS.fullmatch(cell) else cell)
