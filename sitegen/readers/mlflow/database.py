"""MLflow's SQLite database."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from sitegen.decode.sqlite import read_sqlite
from sitegen.decode.text import Unreadable, check_metric_count
from sitegen.readers.api import Points

_KIND = "an MLflow database"
_META = ("name", "status", "start_time", "end_time", "user_id")
_ACTIVE_RUNS = """
    FROM runs LEFT JOIN experiments USING (experiment_id)
    WHERE runs.lifecycle_stage IS NOT 'deleted' AND experiments.lifecycle_stage IS NOT 'deleted'
"""
_POINTS = """
    SELECT key, CASE WHEN is_nan THEN NULL ELSE value END, step, timestamp / 1000.0
    FROM metrics WHERE run_uuid = ? ORDER BY key, rowid
"""


@dataclass(slots=True)
class StoredRun:
    """A run as either store holds it. `meta` has the keys of `meta.yaml`."""

    meta: dict[str, Any]
    params: dict[str, str] = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)
    metrics: dict[str, Points] = field(default_factory=dict)


def holds_runs(path: str) -> bool:
    """A database that cannot be read may hold some, and reading it will say what is wrong."""
    query = f"SELECT 1 {_ACTIVE_RUNS} LIMIT 1"
    try:
        return bool(read_sqlite(Path(path), _KIND, lambda one: one.execute(query).fetchone()))
    except (Unreadable, OSError):
        return True


def read_database(path: Path) -> dict[str, StoredRun]:
    """The runs that are not deleted, by their ids."""
    return read_sqlite(path, _KIND, _runs)


def _runs(database: Any) -> dict[str, StoredRun]:
    columns = ", ".join(f"runs.{name}" for name in _META)
    rows = database.execute(f"SELECT run_uuid, {columns} {_ACTIVE_RUNS} ORDER BY run_uuid")
    runs = {row[0]: StoredRun(dict(zip(_META, row[1:], strict=True))) for row in rows}
    for table in ("params", "tags"):
        for run_id, key, value in database.execute(f"SELECT run_uuid, key, value FROM {table}"):
            if run_id in runs:
                getattr(runs[run_id], table)[key] = value or ""
    for run_id, run in runs.items():
        for name, points in groupby(database.execute(_POINTS, [run_id]), itemgetter(0)):
            run.metrics[name] = _points(points)
            check_metric_count(len(run.metrics))
    return runs


def _points(rows: Iterator[tuple[Any, ...]]) -> Points:
    value, step, time = np.array([row[1:] for row in rows], float).T.copy()
    infinite = np.abs(value) == sys.float_info.max  # which is how MLflow stores infinity
    value[infinite] *= np.inf
    return Points(value, step, time=time)
