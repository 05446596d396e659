"""CSV and TSV as trainers write them and as people save them."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from sitegen.decode import limits
from sitegen.decode.documents import check_line_length, lines_left_out
from sitegen.decode.header import Header, find_header, header_names, is_number, split_cells
from sitegen.decode.table import GROUPED_BY_COMMAS, MISSING, Rows, Table, TableBuilder
from sitegen.decode.text import Unreadable

_DECIMAL_COMMA = re.compile(r"[-+]?(?:\d+|\d{1,3}(?:[. \xa0\u202f]\d{3})+),\d+(?:[eE][-+]?\d+)?")
_GROUPED_BY_POINTS = re.compile(r"[-+]?[1-9]\d{0,2}(?:[. \xa0\u202f]\d{3})+")
_TO_DECIMAL_POINT = str.maketrans(",", ".", ". \xa0\u202f")
_MOST_NOTES = 5
_SAMPLE = 65536  # characters that settle how a file writes its numbers


def parse_delimited(text: str, header: Header | None = None) -> Table:
    """Give a `header` that ends at 0 for a file that has none of its own."""
    header = header or find_header(text)
    if header is None:
        if "\n" in text.strip():
            raise Unreadable("It has no header with the names of its columns.")
        return Table()
    builder = TableBuilder()
    text = _without_cut_line(text, header, builder.table.notes)
    for names, body in _sections(text, header):
        misfits = _add_section(builder, names, body, header.separator)
        if misfits:
            cause = f"does not have the header's {len(names)} cells"
            offset = text.find(f"\n{misfits[0]}\n") + 1
            builder.table.errors.append(lines_left_out(text, offset, len(misfits), cause))
    table = builder.finish()
    table.notes += [
        f"In column {name}, {len(cells):,} of its cells held no number and gave no point."
        for name, cells in table.texts.items()
        if name in table.columns
    ][:_MOST_NOTES]
    return table


def _without_cut_line(text: str, header: Header, notes: list[str]) -> str:
    """A last line with no line end is either still being written, or saved so by an editor."""
    start = text.rfind("\n") + 1
    if start == len(text) or start < header.end:
        return text
    check_line_length(len(text) - start)
    cells = split_cells(text[start:], header.separator)
    above = text[max(header.end, start - _SAMPLE) : start].split("\n")[1:-1][-20:]
    rows = [split_cells(line, header.separator) for line in above]
    lengths = [len(row[-1]) for row in rows if len(row) == len(cells) and is_number(row[-1])]
    width = len(rows[-1]) if lengths else len(header.names)
    unfinished = cells[-1].endswith((".", "e", "E", "-", "+")) or text.count('"', start) % 2
    if len(cells) < width or unfinished:
        notes.append("Its last line is half-written and was left out.")
        return text[:start]
    if not lengths or len(cells[-1]) < max(lengths):
        notes.append("Its last line has no line end, so its last value may be cut short.")
    return text + "\n"


def _sections(text: str, header: Header) -> Iterator[tuple[list[str], str]]:
    """A resumed trainer appends a second header, perhaps with other columns."""
    names, start = header.names, header.end
    first_name = next(name for name in names if name and not is_number(name))
    found = text.find(first_name, start)
    while found >= 0:
        line_start, line_end = text.rfind("\n", 0, found), text.find("\n", found)
        cells = header_names(text[line_start + 1 : line_end], header.separator)
        if first_name in cells and (cells == names or not any(map(is_number, cells))):
            yield names, text[start:line_start]
            names, start = cells, line_end
        found = text.find(first_name, line_end)
    yield names, text[start:]


def _add_section(builder: TableBuilder, names: list[str], body: str, separator: str) -> list[str]:
    """Add the rows below one header, and return those that do not fit it."""
    sample = body[:_SAMPLE].strip("\n")
    if not sample:
        return []
    first = split_cells(sample.partition("\n")[0], separator)
    width = len(names)
    while width > len(first) and not names[width - 1]:
        width -= 1
    if not any(first[width:]):  # some writers end every row with a separator
        width = max(width, len(first))
    commas = separator != "," and any(map(_is_decimal_comma, re.split(r"[\n\t;|]", sample)))
    cells, misfits = _split(body, width, separator, commas)
    rows = np.arange(builder.table.length, builder.table.length + cells.num_rows)
    builder.table.length += cells.num_rows
    for name, column in zip(_distinct(names), cells.columns, strict=False):
        if not name or column.null_count == len(column):
            continue
        if column.type in (pa.float64(), pa.int64()):
            _add_numbers(builder, name, rows, column)
        else:
            texts = [None if cell is None else str(cell).strip() for cell in column.to_pylist()]
            builder.add_cells(name, rows, _plain_numbers(name, texts, separator, commas))
    return [line for line in misfits if any(map(is_number, split_cells(line, separator)))]


def _split(body: str, width: int, separator: str, commas: bool) -> tuple[Any, list[str]]:
    misfits: list[str] = []

    def skip(row: Any) -> str:
        misfits.append(row.text)
        return "skip"

    try:
        cells = arrow_csv.read_csv(
            pa.BufferReader(body.encode()),
            arrow_csv.ReadOptions(
                use_threads=False,
                block_size=limits.LINE_BYTES,
                column_names=[str(index) for index in range(width)],
            ),
            arrow_csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, invalid_row_handler=skip
            ),
            arrow_csv.ConvertOptions(
                null_values=MISSING,
                decimal_point="," if commas else ".",
                true_values=[],
                false_values=[],
                timestamp_parsers=["never"],  # a time stays text, as it was written
            ),
        )
    except pa.ArrowInvalid as error:
        size = limits.LINE_BYTES // limits.MEGABYTE
        raise Unreadable(f"It has an unclosed quote, or a row longer than {size} MB.") from error
    return cells, misfits


def _distinct(names: list[str]) -> Iterator[str]:
    seen: dict[str, int] = {}
    for name in names:
        seen[name] = seen.get(name, 0) + 1
        yield f"{name} ({seen[name]})" if name and seen[name] > 1 else name


def _add_numbers(builder: TableBuilder, name: str, rows: Rows, column: Any) -> None:
    if column.null_count:
        rows, column = rows[column.is_valid().to_numpy()], column.drop_null()
    builder.add_numbers(name, rows, column.to_numpy().astype(np.float64))


def _is_decimal_comma(cell: str) -> bool:
    """Only where the comma cannot be grouping thousands."""
    cell = cell.strip(' "')
    return bool(_DECIMAL_COMMA.fullmatch(cell)) and not GROUPED_BY_COMMAS.fullmatch(cell)


def _plain_numbers(name: str, cells: list[Any], separator: str, commas: bool) -> list[Any]:
    """Undo a spreadsheet's decimal commas and grouped thousands."""
    with_comma = [cell for cell in cells if cell and "," in cell]
    if commas or any(map(_is_decimal_comma, with_comma)) or (with_comma and separator == ";"):
        return [
            cell.translate(_TO_DECIMAL_POINT)
            if cell and (_DECIMAL_COMMA.fullmatch(cell) or _GROUPED_BY_POINTS.fullmatch(cell))
            else cell
            for cell in cells
        ]
    grouped = set(filter(GROUPED_BY_COMMAS.fullmatch, with_comma))
    if grouped and separator != "," and all(map(_DECIMAL_COMMA.fullmatch, grouped)):
        raise Unreadable(
            f"In column {name}, the comma of {min(grouped)} may mark decimals or thousands. "
            "Save the file with decimal points and no thousands separators."
        )
    return [cell.replace(",", "") if cell in grouped else cell for cell in cells]
