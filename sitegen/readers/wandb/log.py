"""A `.wandb` file: one launch's history, settings and exit."""

from array import array
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from google.protobuf.message import DecodeError

from sitegen.decode.documents import flatten, parse_json
from sitegen.decode.table import Table, TableBuilder, number
from sitegen.decode.text import Unreadable, check_metric_count, damage_at, opened
from sitegen.model import Goal
from sitegen.readers.wandb.chunks import records
from sitegen.readers.wandb.schema import HistoryItem, Record

_VALUE_JSON = b"\x82\x01"  # the key of the field that ends a history item
_OF_MEDIA = ("._type", ".path", ".filenames", ".caption", ".captions", ".bins", ".values")
_GOALS: dict[int, Goal] = {1: "min", 2: "max"}


@dataclass(slots=True)
class WandbLog:
    """Nested names are joined by dots. `metadata` has the keys of `wandb-metadata.json`."""

    history: Table = field(default_factory=Table)
    config: dict[str, Any] = field(default_factory=dict)
    summary: dict[str, Any] = field(default_factory=dict)
    metadata: dict[str, Any] = field(default_factory=dict)
    step_metrics: dict[str, str] = field(default_factory=dict)  # by name, or by a prefix and *
    goals: dict[str, Goal] = field(default_factory=dict)
    media: list[tuple[int, str, str]] = field(default_factory=list)  # a row, a name and its JSON
    name: str = ""
    tags: list[str] = field(default_factory=list)
    started: float | None = None
    resumed: bool = False
    resumed_offline: bool = False  # W&B's own step starts again from 0, until it is synced
    preempted: bool = False
    exit_code: int | None = None
    damage: str | None = None


def read_wandb(path: Path) -> WandbLog:
    history = _History()
    log = WandbLog(media=history.media)
    damaged: list[int] = []
    with opened(path) as file:
        for offset, content in records(file, damaged):
            try:
                record = Record.FromString(content)
                if record.HasField("history"):
                    history.add(record.history)
                else:
                    _add_facts(log, record)
            except DecodeError:
                damaged.append(offset)
    log.history, log.damage = history.table(), damage_at(damaged)
    return log


def without_media(values: dict[str, Any]) -> dict[str, Any]:
    """An image, table or histogram is logged as a mapping with a `_type`, sizes and counts."""
    media = tuple(name.removesuffix("_type") for name in values if name.endswith("._type"))
    return {name: value for name, value in values.items() if not name.startswith(media)}


def _name(item: Any) -> str:
    return item.key or ".".join(item.nested_key)


def _values(name: str, json: str) -> dict[str, Any]:
    try:
        return flatten({name: parse_json(json)})
    except Unreadable:
        return {}


def _update(values: dict[str, Any], changes: Any) -> None:
    for item in changes.update:
        values |= _values(_name(item), item.value_json)
    for item in changes.remove:
        values.pop(_name(item), None)


def _add_facts(log: WandbLog, record: Any) -> None:
    for field_type, message in record.ListFields():
        match field_type.name:
            case "config":
                _update(log.config, message)
            case "summary":
                _update(log.summary, message)
            case "exit":
                log.exit_code = None if message.not_complete else message.code
            case "preempting":
                log.preempted = True
            case "metric":
                _define_metric(log, message)
            case "run":
                _update(log.config, message.config)
                log.name, log.tags = message.name or log.name, list(message.tags)
                log.started = log.started or message.start.seconds or None
                log.resumed |= message.resumed
                log.resumed_offline |= message.resume and not message.resumed
                _add_metadata(log, message, "entity", "host")
            case "environment":
                _add_metadata(log, message, "python", "program", "codePath", "host", "username")
                log.metadata.setdefault("args", list(message.args))


def _add_metadata(log: WandbLog, message: Any, *names: str) -> None:
    log.metadata |= {name: value for name in names if (value := getattr(message, name))}
    if message.git.commit:
        log.metadata["git"] = {"commit": message.git.commit, "remote": message.git.remote}


def _define_metric(log: WandbLog, metric: Any) -> None:
    name = metric.name or metric.glob
    if metric.step_metric:
        log.step_metrics[name] = metric.step_metric
    if metric.goal in _GOALS:
        log.goals[name] = _GOALS[metric.goal]
    elif metric.summary.min != metric.summary.max:
        log.goals[name] = "min" if metric.summary.min else "max"


class _History:
    """Rows name their keys in a new order each time, so values are gathered by name."""

    def __init__(self) -> None:
        self.media: list[tuple[int, str, str]] = []
        self._length = 0
        self._columns: dict[str, array[float]] = {}  # a row's number and its value, in turn
        self._by_head: dict[bytes, array[float]] = {}  # by the bytes that spell an item's name

    def add(self, history: Any) -> None:
        row = float(self._length)
        self._length += 1
        if history.HasField("step"):
            self._column("_step").extend((row, history.step.number))
        for item in history.items:
            head, _, json = item.partition(_VALUE_JSON)
            try:
                column, value = self._by_head[head], float(json[1:])
            except (KeyError, ValueError):
                self._add_item(row, item)
            else:
                column.append(row)
                column.append(value)

    def _add_item(self, row: float, content: bytes) -> None:
        """An item whose name is new, or whose value is more than a number written as JSON."""
        item = HistoryItem.FromString(content)
        name, json = _name(item), item.value_json or item.json
        if name.endswith(_OF_MEDIA) or '"_type"' in json:
            self.media.append((int(row), name, json))
        if item.HasField("number") or item.HasField("integer"):
            values = {name: item.number or item.integer}
        else:
            values = {} if json.startswith("[") else _values(name, json)
        for key, cell in values.items():
            column = self._column(key)  # even if it stays empty, since `_type` marks media
            if (value := number(cell)) is not None:
                column.extend((row, value))
        head, _, tail = content.partition(_VALUE_JSON)
        if name in values and tail[1:] == json.encode() != b"":
            self._by_head[head] = self._columns[name]

    def _column(self, name: str) -> "array[float]":
        if name not in self._columns:
            self._columns[name] = array("d")
            check_metric_count(len(self._columns))
        return self._columns[name]

    def table(self) -> Table:
        builder = TableBuilder()
        builder.table.length = self._length
        for name, column in sorted(without_media(self._columns).items()):
            rows, values = np.frombuffer(column).reshape(-1, 2).T
            last = np.diff(rows, append=np.inf) > 0  # `_step` may stand twice in a row
            builder.add_numbers(name, rows[last].astype(np.intp), values[last])
        return builder.finish()
