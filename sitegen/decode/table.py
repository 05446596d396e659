"""The tabular core: logged rows as float64 columns, in which missing and NaN differ."""

import re
import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sitegen.decode import limits
from sitegen.decode.documents import TOO_DEEP, json_lines, parse_json
from sitegen.decode.text import Unreadable, check_metric_count
from sitegen.model import Floats

Rows = NDArray[np.intp]

# What str() makes of a one-element tensor, array or list is still that number, as is 51%.
_NUMBER = re.compile(
    r"\s*(?:(?:tensor|array|np\.\w+|tf\.Tensor)\(|(?=[^,]*$))\[?"
    r"([-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|inf(?:inity)?))"
    r"\]?(?:(?:, \w+=.*)?\)| ?%)?\s*",
    re.IGNORECASE | re.ASCII,
)
_JSON_ROW = re.compile(r'^[ \t]*\{[ \t]*"', re.MULTILINE)
_LATE_JSON_ROW = re.compile(r'\n\{"[^"\n]+":')
_JSON_LIST = re.compile(r"\s*\[\s*\{")
_JSON_COLUMNS = re.compile(r'\s*\{\s*"[^"\n]*": ?\[')
_SECOND_ROW = re.compile(r"\n\{")
GROUPED_BY_COMMAS = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
MISSING = ("", "NA", "N/A", "n/a", "#N/A", "None", "null", "NULL", "-")


@dataclass(slots=True)
class Column:
    """The numbers of one column, and the rows that hold them, in ascending order.

    Columns that are filled in the same rows mostly share one `rows` array.
    """

    rows: Rows
    values: Floats


@dataclass(slots=True)
class Table:
    """`texts` has the cells that are not numbers, by row. They are never published as metrics."""

    length: int = 0
    columns: dict[str, Column] = field(default_factory=dict)
    texts: dict[str, dict[int, Any]] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)  # sentences on what was lost
    notes: list[str] = field(default_factory=list)  # sentences on how the file was read

    def find(self, *names: str) -> str | None:
        """The numeric column with the first of these names, in upper or lower case."""
        known = {name.lower(): name for name in self.columns}
        found = (name if name in self.columns else known.get(name.lower()) for name in names)
        return next(filter(None, found), None)

    def dense(self, name: str) -> Floats:
        """One value a row, NaN where there is none. For axes, where NaN means nothing else."""
        column = self.columns[name]
        if len(column.rows) == self.length:
            return column.values
        values = np.full(self.length, np.nan)
        values[column.rows] = column.values
        return values

    def pop(self, *names: str) -> Floats | None:
        """Take the column that `find` gives out of the table, as `dense` gives it."""
        name = self.find(*names)
        if name is None:
            return None
        values = self.dense(name)
        del self.columns[name]
        return values


def number(cell: Any) -> float | None:
    """The number in a cell, which may be written as text. None for anything else."""
    if type(cell) is float:
        return cell
    if type(cell) is int:
        return float(cell) if cell.bit_length() < 1024 else None
    if type(cell) is list and len(cell) == 1:  # such as the rate of one parameter group
        return number(cell[0])
    match = _NUMBER.fullmatch(cell) if isinstance(cell, str) and len(cell) < 200 else None
    return float(match[1]) if match else None


class TableBuilder:
    """Collects columns piece by piece, in any order of rows."""

    def __init__(self) -> None:
        self.table = Table()
        self._pieces: dict[str, list[Column]] = {}

    def add_numbers(self, name: str, rows: Rows, values: Floats) -> None:
        if len(rows):
            self._pieces.setdefault(name, []).append(Column(rows, values))
            check_metric_count(len(self._pieces))

    def add_cells(self, name: str, rows: Rows, cells: Sequence[Any], depth: int = 0) -> None:
        """Add cells of any type. The keys of a nested mapping become columns `name/key`."""
        values = _all_numbers(cells)
        if values is not None:
            self.add_numbers(name, rows, values)
            return
        numbers: dict[int, float] = {}
        nested: dict[int, dict[str, Any]] = {}
        for row, cell in zip(rows.tolist(), cells, strict=True):
            if isinstance(cell, dict):
                nested[row] = cell
            elif (value := number(cell)) is not None:
                numbers[row] = value
            elif cell is not None and cell not in MISSING:
                self.table.texts.setdefault(name, {})[row] = cell
        self.add_numbers(name, np.fromiter(numbers, np.intp), np.fromiter(numbers.values(), float))
        self.add_rows(nested.items(), f"{name}/", depth + 1)

    def add_rows(
        self, rows: Iterable[tuple[int, Mapping[str, Any]]], prefix: str = "", depth: int = 0
    ) -> None:
        """Rows with the same keys are converted together, a column at a time."""
        if depth > limits.NESTING:
            raise Unreadable(TOO_DEEP)
        shapes: dict[tuple[str, ...], tuple[list[int], list[Any]]] = {}
        index = -1
        for index, row in rows:
            keys = tuple(row)
            shape = shapes.get(keys)
            if shape is None:
                check_metric_count(len(keys))
                shape = shapes[keys] = [], []
            shape[0].append(index)
            shape[1].extend(row.values())
        self.table.length = max(self.table.length, index + 1)
        for keys, (indices, cells) in shapes.items():
            at = np.array(indices, np.intp)
            for position, key in enumerate(keys):
                self.add_cells(prefix + key, at, cells[position :: len(keys)], depth)

    def finish(self) -> Table:
        for name, pieces in self._pieces.items():
            column = pieces[0] if len(pieces) == 1 else _joined(pieces)
            # A column of words in which a few look like numbers, such as hashes, is no metric.
            if len(column.rows) >= len(self.table.texts.get(name, ())):
                self.table.columns[name] = column
        return self.table


def _all_numbers(cells: Sequence[Any]) -> Floats | None:
    if cells and type(cells[0]) is bool:
        return None
    try:
        return np.frombuffer(struct.pack(f"{len(cells)}d", *cells))
    except (struct.error, OverflowError):
        return None


def _joined(pieces: list[Column]) -> Column:
    rows = np.concatenate([piece.rows for piece in pieces])
    order = np.argsort(rows, kind="stable")
    return Column(rows[order], np.concatenate([piece.values for piece in pieces])[order])


def table_from_rows(rows: Iterable[Any]) -> Table:
    """Rows as JSON gives them. Null is missing, and an entry that is no mapping is no row."""
    builder = TableBuilder()
    builder.add_rows(enumerate(row for row in rows if isinstance(row, dict)))
    return builder.finish()


def is_json_list(text: str) -> bool:
    return bool(_JSON_LIST.match(text))


def is_json_columns(text: str) -> bool:
    """One list a metric, as Keras's `History` has them."""
    return bool(_JSON_COLUMNS.match(text)) and not _SECOND_ROW.search(text.lstrip())


def rows_of_columns(document: dict[str, Any]) -> Iterator[dict[str, Any]]:
    columns = {name: cells for name, cells in document.items() if isinstance(cells, list) and cells}
    if len(set(map(len, columns.values()))) > 1:
        raise Unreadable("Its lists differ in length, so their rows are not known.")
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def is_json_lines(text: str) -> bool:
    """Whether a line opens a JSON object. Any amount of other output may stand above it."""
    return bool(_JSON_ROW.search(text, 0, 65536) or ("{" in text and _LATE_JSON_ROW.search(text)))


def parse_table(text: str) -> Table:
    """CSV, TSV, JSON lines, or JSON with a list of rows or of columns, told apart by content."""
    if is_json_list(text):
        return table_from_rows(parse_json(text))
    if is_json_columns(text):
        return table_from_rows(rows_of_columns(parse_json(text)))
    if is_json_lines(text):
        errors: list[str] = []
        table = table_from_rows(json_lines(text, errors))
        table.errors += errors
        return table
    from sitegen.decode.delimited import parse_delimited  # it imports pyarrow

    return parse_delimited(text)
