"""The rows of one Trackio project, from its database and from the inbox that feeds it."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from sitegen.decode.documents import flatten, json_lines, mapping, parse_json
from sitegen.decode.placeholders import fill
from sitegen.decode.sqlite import columns_of, read_sqlite
from sitegen.decode.text import Unreadable, read_text
from sitegen.readers.api import Files

FRAGMENT = "[0-9]" * 8 + ".jsonl"
ENDS = 8  # an outline has so many rows of each end of a launch

_FRAGMENT_NAME = re.compile(r"(?:(.*)/)?\d{8}\.jsonl")
_CONSOLE_NAME = re.compile(r"(?:.*/)?console-.*-([0-9a-f]{8})[0-9a-f]*-\d+\.log")


class Row(NamedTuple):
    """One call of `trackio.log`."""

    step: int | None
    timestamp: str | None
    metrics: str | bytes | dict[str, Any]  # the database has them as JSON
    log_id: str | None

    def values(self) -> dict[str, Any]:
        """What was logged, by name."""
        return self.metrics if isinstance(self.metrics, dict) else mapping(parse_json(self.metrics))


@dataclass(slots=True)
class Launch:
    """What Trackio keeps under one run id. A training that was resumed may have several."""

    id: str
    name: str
    config: dict[str, Any] = field(default_factory=dict)  # flat
    rows: list[Row] = field(default_factory=list)  # in logged order
    fragments: list[str] = field(default_factory=list)  # its files in the inbox
    damage: str = ""  # a sentence, if its settings cannot be read


def readable(rows: Iterable[Row]) -> Iterator[dict[str, Any]]:
    """What the rows logged, without any that is damaged."""
    for row in rows:
        with suppress(Unreadable):
            yield row.values()


def database_name(project: str) -> str:
    """The name that Trackio gives a project's database."""
    letters = "".join(letter for letter in project if letter.isalnum() or letter in "-_")
    return f"{letters or 'default'}.db"


def outline(files: Files) -> list[Launch]:
    """Every launch, the earliest first, with its settings and only its first and last rows."""
    launches: dict[str, Launch] = {}
    if files.key in files.names:
        with files.reading(files.key) as path:
            launches = read_sqlite(path, "a Trackio database", _outline_database)
    writers = defaultdict(list)
    for name in files.names:
        if fragment := _FRAGMENT_NAME.fullmatch(name):
            writers[fragment[1]].append(name)
    for names in sorted(writers.values(), key=lambda names: _opening_time(files, names)):
        opening = list(islice(_records(files, names), ENDS))
        closing = list(islice(_records(files, names[::-1], backwards=True), ENDS))[::-1]
        for record in opening + closing:
            run_id = _id_of(record)
            launch = launches.setdefault(run_id, Launch(run_id, str(record.get("run"))))
            launch.config = flatten(mapping(record.get("config"))) or launch.config
            launch.rows.append(_row(record))
        for run_id in {_id_of(record) for record in opening + closing}:
            launches[run_id].fragments += names
    return sorted(launches.values(), key=lambda one: (str(one.rows[0].timestamp), one.id))


def all_rows(files: Files, launches: Collection[Launch]) -> dict[str, list[Row]]:
    """The rows of these launches, by id. One that is in both the database and the inbox is one."""
    rows: dict[str, list[Row]] = {launch.id: [] for launch in launches}
    if files.key in files.names and launches:
        with files.reading(files.key) as path:
            rows = read_sqlite(path, "a Trackio database", partial(_stored_rows, list(rows)))
    for launch in (launch for launch in launches if launch.fragments):
        own = rows[launch.id]
        seen = {row.log_id for row in own}
        for record in _records(files, launch.fragments):
            row = _row(record)
            if _id_of(record) == launch.id and (row.log_id is None or row.log_id not in seen):
                seen.add(row.log_id)
                own.append(row)
        files.opened.add(launch.fragments[0].rpartition("/")[0].rpartition("/")[0] or ".")
    return rows


def console_logs(names: Iterable[str]) -> dict[str, str]:
    """The last piece of captured output, for each `console_key`."""
    return {match[1]: name for name in names if (match := _CONSOLE_NAME.fullmatch(name))}


def console_key(launch: Launch) -> str:
    """What the names of a launch's captured output hold."""
    return hashlib.sha256(launch.id.encode()).hexdigest()[:8]


def _id_column(database: Any, table: str) -> str:
    """Before runs had ids, their names told them apart."""
    return "run_id" if "run_id" in columns_of(database, table) else "run_name"


def _rows_query(database: Any) -> str:
    log_id = "log_id" if "log_id" in columns_of(database, "metrics") else "NULL"
    return f"SELECT step, timestamp, metrics, {log_id} FROM metrics"


def _outline_database(database: Any) -> dict[str, Launch]:
    """Row numbers come from the index, so only a few rows of each launch are opened."""
    key, select = _id_column(database, "metrics"), _rows_query(database)
    launches = {}
    for (run_id,) in database.execute(f"SELECT DISTINCT {key} FROM metrics").fetchall():
        ids = f"SELECT id FROM metrics WHERE {key} = ?1 ORDER BY id"
        ends = f"id IN ({ids} LIMIT {ENDS}) OR id IN ({ids} DESC LIMIT {ENDS})"
        rows = list(
            map(Row._make, database.execute(f"{select} WHERE {ends} ORDER BY id", [run_id]))
        )
        named = database.execute(f"SELECT run_name FROM metrics WHERE {key} = ? LIMIT 1", [run_id])
        if rows:
            launches[str(run_id)] = Launch(str(run_id), str(named.fetchone()[0]), rows=rows)
    if columns_of(database, "configs"):
        query = f"SELECT {_id_column(database, 'configs')}, config FROM configs"
        for run_id, config in database.execute(query):
            if run_id in launches:
                _add_settings(launches[run_id], config)
    return launches


def _add_settings(launch: Launch, config: str | bytes) -> None:
    try:
        launch.config = flatten(mapping(parse_json(config)))
    except Unreadable as error:
        launch.damage = f"The settings of its run are left out. {error}"


def _stored_rows(run_ids: list[str], database: Any) -> dict[str, list[Row]]:
    query = f"{_rows_query(database)} WHERE {_id_column(database, 'metrics')} = ? ORDER BY id"
    return {one: list(map(Row._make, database.execute(query, [one]))) for one in run_ids}


def _records(files: Files, names: list[str], backwards: bool = False) -> Iterator[dict[str, Any]]:
    """The logged rows in these files of the inbox. The dashboard may delete one at any time."""
    for name in names:
        records, errors = [], list[str]()
        with files.catching(name):
            if (path := files.folder / name).exists():
                fill(path)
                records = list(json_lines(read_text(path), errors))
        for message in errors:
            files.problem(name, message)
        ordered = records[::-1] if backwards else records
        yield from (record for record in ordered if record.get("kind") == "metric")


def _opening_time(files: Files, names: list[str]) -> str:
    return str(next(_records(files, names), {}).get("timestamp"))


def _id_of(record: dict[str, Any]) -> str:
    return str(record.get("run_id") or record.get("run"))


def _row(record: dict[str, Any]) -> Row:
    metrics, log_id = mapping(record.get("metrics")), record.get("log_id")
    return Row(record.get("step"), record.get("timestamp"), metrics, log_id and str(log_id))
