"""Finding the header and the separator of a CSV or TSV file from its first lines."""

import csv
import re
from dataclasses import dataclass
from itertools import islice

from sitegen.decode.documents import check_line_length
from sitegen.decode.table import MISSING, number
from sitegen.decode.text import check_metric_count

_SEPARATORS = ",\t;|"
_LINES_SEARCHED = 30
_NUMBER_ROW = re.compile(r"\n\d++[,\t;][-+.\deE,\t; ]++\n")
_FILLED_LINE = re.compile(r'^[ \t,;|"]*+[^\n].*', re.MULTILINE)


@dataclass(slots=True)
class Header:
    names: list[str]  # trimmed; empty for a column with no name
    separator: str
    end: int  # where the header's line ends in the text


def split_cells(line: str, separator: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:  # one cell is longer than the csv module allows
        cells = line.split(separator)
    return [cell.strip() for cell in cells]


def header_names(line: str, separator: str) -> list[str]:
    return split_cells(line.lstrip("\ufeff").removeprefix("# "), separator)


def is_number(cell: str) -> bool:
    return number(cell.replace(",", ".")) is not None


def find_header(text: str) -> Header | None:
    """The header, below any titles, comments or other output."""
    header, has_rows = _header_from(text, 0)
    if not has_rows and (row := _NUMBER_ROW.search(text)):
        late, has_rows = _header_from(text, text.rfind("\n", 0, row.start()) + 1)
        header = late if has_rows else header
    if header:
        check_metric_count(len(header.names))
    return header


def _header_from(text: str, start: int) -> tuple[Header | None, bool]:
    """The line with the most names among the next few, and whether a row of numbers follows it."""
    best: Header | None = None
    most = 0
    for line in islice(_FILLED_LINE.finditer(text, start), _LINES_SEARCHED):
        check_line_length(line.end() - line.start())
        if line[0].startswith("#{"):
            continue
        separator = max(_SEPARATORS, key=lambda mark: _width(line[0], mark))
        names = header_names(line[0], separator)
        if best and _is_row(line[0], best):
            return best, True
        count = sum(name not in MISSING and not is_number(name) for name in names)
        if len(names) > 1 and count >= max(most, 1):
            best, most = Header(names, separator, line.end()), count
    return best, False


def _width(line: str, separator: str) -> tuple[int, bool]:
    """On a tie the comma loses, since names hold commas more often than tabs or semicolons."""
    return len(split_cells(line, separator)) if separator in line else 1, separator != ","


def _is_row(line: str, header: Header) -> bool:
    """A line of numbers under a line of names. `seed,3` under `model,resnet` is a preamble."""
    cells = split_cells(line, header.separator)
    filled = [cell for cell in cells if cell]
    numbers = sum(map(is_number, filled))
    named = sum(map(bool, header.names))
    return named >= len(filled) - 1 and numbers > (len(filled) == 2 and not is_number(filled[0]))
