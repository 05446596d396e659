"""Ray Tune trials, RLlib's among them."""

import re
from collections.abc import Iterator
from typing import Any

from sitegen.decode.documents import flatten, json_lines, mapping
from sitegen.decode.table import Table, parse_table, table_from_rows
from sitegen.decode.text import read_console
from sitegen.model import Checkpoint, End
from sitegen.readers.api import Claim, Files, Format, Part
from sitegen.readers.common.crash import crash_in
from sitegen.readers.common.event_logs import EVENTS, read_events
from sitegen.readers.common.logged import (
    last_whole,
    load_settings,
    load_table,
    names_among,
    stated,
    table_series,
)
from sitegen.readers.common.tree import Folder
from sitegen.readers.common.weights import save_time

_LOGS = ("result.json", "progress.csv")
_FIRST_ROW_BYTES = 2**19  # RLlib's rows hold every episode's reward before the iteration
_SAVE = re.compile(r"checkpoint_(?:\d{1,15}|\d{4}-[-_.\d]+)")
_BOOKKEEPING = {
    *("pid", "trial_id", "experiment_id", "experiment_tag", "hostname", "date", "time_total_s"),
    *("time_since_restore", "iterations_since_restore", "timesteps_since_restore"),
}
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


def _is_log(head: bytes) -> bool:
    return b"training_iteration" in head and b"time_this_iter_s" in head


def _claim(folder: Folder) -> Iterator[Claim]:
    heads = (folder.peek(name, _FIRST_ROW_BYTES) for name in _LOGS)
    not_begun = {"params.json", "result.json"} <= folder.names and not folder.peek("result.json")
    if not_begun or any(map(_is_log, heads)):
        own = folder.find(*_LOGS, "params.json", "params.pkl", "error.txt", "error.pkl", EVENTS)
        saves = (child for name, child in folder.children.items() if _SAVE.fullmatch(name))
        yield Claim(folder, own + [file for save in saves for file in save.find_below("*")])


def _read(files: Files) -> list[Part]:
    """The JSON lines, the CSV and the events hold the same rows. The first is the fullest."""
    table = Table()
    for name, parse in zip(_LOGS, (_parse_rows, parse_table), strict=True):
        if name in files.names and not table.length:
            table = load_table(files, name, parse)
    config = load_settings(files, "params.json")
    config = config or flatten(mapping(table.texts.get("config", {}).get(0)))
    part = Part(config={key: _without_address(value) for key, value in config.items()})
    part.provenance = stated(seed=config.get("seed"))
    part.private_words = names_among(*table.texts.get("hostname", {}).values())
    step, time = table.pop("training_iteration"), table.pop("timestamp")
    if total := table.columns.get("time_total_s"):
        part.duration = float(total.values[-1])
    for name in list(table.columns):
        if name in _BOOKKEEPING or name.startswith("config/"):
            del table.columns[name]
    part.series = table_series(table, step, "iteration", time=time)
    is_rllib = any("episode_reward_mean" in n or "episode_return_mean" in n for n in part.series)
    part.trainer = "Ray RLlib" if is_rllib else "Ray Tune"
    part.end = _end(files, table)
    saved_at = {
        str(folder): last_whole([None if step is None else step[[row]]])
        for row, folder in reversed(table.texts.get("checkpoint_dir_name", {}).items())
    }
    part.checkpoints = _checkpoints(files, saved_at)
    return [part] if table.length else [part, *_events(files)]


def _parse_rows(text: str) -> Table:
    """Every row repeats the whole config, which is kept once, as the text of a column."""
    errors: list[str] = []
    config = {}

    def rows() -> Iterator[dict[str, Any]]:
        for row in json_lines(text, errors):
            config[0] = row.pop("config", None)
            yield row

    table = table_from_rows(rows())
    table.texts["config"], table.errors = config, errors
    return table


def _without_address(value: Any) -> Any:
    """A memory address in an object's repr would make every trial's settings differ."""
    return _ADDRESS.sub("", value) if isinstance(value, str) else value


def _events(files: Files) -> list[Part]:
    parts = read_events(files)
    for part in parts:
        named = {name.removeprefix("ray/tune/"): points for name, points in part.series.items()}
        part.series = {name: points for name, points in named.items() if name not in _BOOKKEEPING}
    return parts


def _end(files: Files, table: Table) -> End:
    if str(table.texts.get("done", {}).get(table.length - 1)).lower() == "true":
        return End("finished", "Ray marked its last result as done.")
    if "error.txt" in files.names:
        with files.reading("error.txt") as path:
            if crash := crash_in(read_console(path)):
                return End(crash.status, crash.evidence.replace("console output", "error.txt"))
        return End("failed", "Ray wrote error.txt.")
    return End()


def _checkpoints(files: Files, saved_at: dict[str, int | None]) -> list[Checkpoint]:
    """Ray 2.7 began to number the folders from 0, and to name each in the row that saved it."""
    members: dict[str, list[str]] = {folder: [] for folder in saved_at}
    for name in files.names:
        if _SAVE.fullmatch(folder := name.partition("/")[0]):
            members.setdefault(folder, []).append(name)
    by_number = not saved_at and not any(folder.endswith("_000000") for folder in members)
    saves = []
    for folder, names in sorted(members.items()):
        time, number = save_time(folder), folder.rpartition("_")[2]
        step = int(number) if by_number and number.isdigit() else saved_at.get(folder)
        saves.append(Checkpoint(folder, step, "iteration", time=time, size=files.size(names)))
    return saves


FORMAT = Format(
    name="ray",
    priority=720,
    title="Ray Tune",
    reads="each trial's `result.json` or `progress.csv`, RLlib's too; `params.json`; "
    "`error.txt`; checkpoint folders",
    read=_read,
    patterns=_LOGS,
    claim=_claim,
)
