"""Tables that hold several runs: in rows that a column tells apart, or side by side."""

import re
from collections import defaultdict
from typing import Any

import numpy as np

from sitegen.decode.table import Table
from sitegen.model import Floats
from sitegen.readers.common.logged import Metrics
from sitegen.readers.common.table_sniffing import letters

RunSettings = tuple[tuple[str, Any], ...]

FEWEST_ROWS_A_RUN = 2
_RUN_COLUMNS = (
    *("runid", "runname", "run", "experiment", "trial", "seed", "fold"),
    *("model", "modelname", "method", "algorithm", "optimizer"),
)
_BAND = re.compile(r"__(?:MIN|MAX)$")


def pop_runs(table: Table, axis: Floats | None) -> dict[RunSettings, list[int]]:
    """The rows of each run, by the settings that name it. Empty for a table of one run."""
    if axis is None or (axis[1:] > axis[:-1]).all():
        return {}
    labels: dict[str, list[Any]] = {}
    for name in dict.fromkeys([*table.texts, *table.columns]):
        if letters(name) in _RUN_COLUMNS:
            cells = _cells(table, name)
            if len(cells) == table.length and len(set(cells)) > 1:
                labels[name] = cells
    runs: dict[RunSettings, list[int]] = {}
    for row, values in enumerate(zip(*labels.values(), strict=True)):
        runs.setdefault(tuple(zip(labels, values, strict=True)), []).append(row)
    if len(runs) * FEWEST_ROWS_A_RUN > table.length:
        return {}
    for name in labels:
        table.columns.pop(name, None)
    return runs


def _cells(table: Table, name: str) -> list[Any]:
    cells: dict[int, Any] = {row: str(cell) for row, cell in table.texts.get(name, {}).items()}
    if column := table.columns.get(name):
        for row, value in zip(column.rows.tolist(), column.values.tolist(), strict=True):
            cells[row] = int(value) if value.is_integer() else str(value)
    return [cells[row] for row in sorted(cells)]


def series_by_rows(series: Metrics, runs: list[list[int]]) -> list[Metrics]:
    """Each run's own points, given the rows of each. Together they are all the table's rows."""
    run_of_row = np.zeros(sum(map(len, runs)), np.intp)
    for run, rows in enumerate(runs):
        run_of_row[rows] = run
    own: list[Metrics] = [{} for _ in runs]
    for name, points in series.items():
        run_of_point = run_of_row[np.asarray(points.row, np.intp)]
        order = np.argsort(run_of_point, kind="stable")
        for at in np.split(order, np.flatnonzero(np.diff(run_of_point[order])) + 1):
            if len(at):
                own[run_of_point[at[0]]][name] = points.only(at)
    return own


def series_by_columns(series: Metrics) -> dict[str, Metrics]:
    """The runs of a chart that W&B exported, by name. Empty for any other table.

    It has a column `<run> - <metric>` for each line, and two more for the band around it.
    """
    runs: dict[str, Metrics] = defaultdict(dict)
    lines = {name: points for name, points in series.items() if not _BAND.search(name)}
    if len(lines) < len(series) and all(" - " in name for name in lines):
        for name, points in lines.items():
            run, _, metric = name.rpartition(" - ")
            if not metric.startswith("_"):
                runs[run][metric] = points
    return runs
