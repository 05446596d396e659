"""garage, and its forerunner rllab and cousin rlkit, which log in the same way."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from sitegen.decode.documents import flatten, mapping, read_json
from sitegen.decode.text import is_lfs_pointer, read_console
from sitegen.model import Checkpoint, Floats, Plan
from sitegen.readers.api import Claim, Files, Format, Part, Points, end_by_plan
from sitegen.readers.common.event_logs import EVENTS, read_events
from sitegen.readers.common.logged import count, load_table
from sitegen.readers.common.tree import File, Folder
from sitegen.readers.common.weights import is_weights, size_on_disk
from sitegen.readers.garage.console import is_console, read_console_log, table_part

_LOG, _TABLE = "debug.log", "progress.csv"
_SETTINGS = ("params.json", "variant.json")
_JSON = (*_SETTINGS, "metadata.json", "experiment.json")
_SNAPSHOTS = ("params.pkl", "itr_*.pkl")
_OWN_COLUMNS = re.compile(
    rb"TotalEnvSteps|NumTrajs|AverageDiscountedReturn|num steps total|Number of env steps total",
    re.IGNORECASE,
)
_PLANNED = ("n_epochs", "num_epochs", "n_itr")
_NUMBERED = re.compile(r"itr_(\d{1,15})\.pkl")


def _is_table(head: bytes) -> bool:
    """Console tables have these names too, but not between separators on one line."""
    lines = head.splitlines()[:5]
    header = next((line for line in lines if _OWN_COLUMNS.search(line)), b"")
    return sum(map(header.count, b",;\t")) > 1 and b"{" not in header and b" | " not in header


def _claim(folder: Folder) -> Iterator[Claim]:
    """Ray also writes `params.json` and `progress.csv`, but always beside a `result.json`."""
    table = folder.peek(_TABLE)
    unread = _TABLE in folder.names and (not table.strip() or is_lfs_pointer(table))
    has_settings = not folder.names.isdisjoint(_SETTINGS) and "result.json" not in folder.names
    launched = "variant.json" in folder.names and _LOG in folder.names
    if _is_table(table) or is_console(folder.peek(_LOG)) or launched or (unread and has_settings):
        files = folder.find(_LOG, _TABLE, *_JSON, *_SNAPSHOTS, EVENTS)
        copies = [file for file in folder.find("*.log", "*.txt", "*.out") if _is_output(file)]
        yield Claim(folder, files + copies)


def _is_output(file: File) -> bool:
    return is_console(file.peek())


def _read(files: Files) -> Iterator[Part]:
    known = files.named(_TABLE, *_JSON, *_SNAPSHOTS, EVENTS)
    tables, logs = files.named(_TABLE), [name for name in files.names if name not in known]
    if _is_table(files.loose_head()):
        tables, logs = files.names, []
    parts = [replace(table_part(load_table(files, name)), log="progress") for name in tables]
    events = read_events(files)
    exact = [step for part in parts + events if (step := _densest(part).step) is not None]
    for name in logs:
        with files.reading(name) as path:
            steps = np.concatenate(exact) if exact else None
            parts.append(read_console_log(read_console(path), files, name, steps))
            parts[-1].log = name  # the shell's capture of the console repeats debug.log
    run = Part(log="settings", trainer=next((p.trainer for p in parts if p.series), "garage"))
    _read_settings(files, run)
    _adopt(events, parts)
    _add_end(run, parts)
    run.checkpoints = [_snapshot(files, name, parts) for name in filter(is_weights, files.names)]
    yield from parts + events
    yield run


def _densest(part: Part) -> Points:
    return max(part.series.values(), key=lambda p: len(p.value), default=Points(np.empty(0)))


def _adopt(events: list[Part], parts: list[Part]) -> None:
    """Event files spell a key's spaces and `#` as `_`."""
    keys = {re.sub(r"[ #]", "_", key): key for part in parts for key in part.series}
    by_steps = any(_densest(part).unit == "environment step" for part in parts)
    for part in events:
        part.series = {keys.get(tag, tag): points for tag, points in part.series.items()}
        for points in part.series.values() if by_steps else ():
            points.unit = "environment step"


def _read_settings(files: Files, run: Part) -> None:
    for name in files.named(*_JSON):
        with files.reading(name) as path:
            document = mapping(read_json(path))
            if name.endswith(_SETTINGS):
                run.config |= flatten(document)
            elif name.endswith("experiment.json"):
                run.config = _experiment_settings(document) | run.config
            else:
                named = {"commit": document.get("githash"), "command": document.get("launcher")}
                run.provenance |= {key: value for key, value in named.items() if value}
    planned = [value for key, value in run.config.items() if key.rpartition(".")[2] in _PLANNED]
    if planned and (epochs := count(planned[0])):
        run.plan = Plan(epochs, "iteration" if run.trainer == "rllab" else "epoch")


def _experiment_settings(dump: dict[str, Any]) -> dict[str, Any]:
    """The plain values of a dump of the trainer, which also holds its networks and paths."""
    algorithm = mapping(dump.get("_algo"))
    settings = _plain(mapping(dump.get("_train_args")), "") | _plain(algorithm, "algo.")
    named = {
        "algo": str(algorithm.get("$type", "")).rpartition(".")[2] or None,
        "seed": dump.get("_seed"),
        "snapshot_mode": mapping(dump.get("_snapshotter")).get("_snapshot_mode"),
    }
    return settings | {key: value for key, value in named.items() if isinstance(value, str | int)}


def _plain(fields: dict[str, Any], prefix: str) -> dict[str, Any]:
    return {
        prefix + key.lstrip("_"): value
        for key, value in fields.items()
        if isinstance(value, str | int | float) and not key.startswith("$")
    }


def _epochs(points: Points) -> Floats | None:
    return points.epoch if points.unit == "environment step" else points.step


def _add_end(run: Part, parts: list[Part]) -> None:
    """Epochs count from 0. A table by environment steps has one row for each."""
    if run.plan is None or any(part.end and part.end.status != "unknown" for part in parts):
        return
    done = None
    for points in map(_densest, parts):
        if (epochs := _epochs(points)) is not None and np.isfinite(epochs[-1]):
            done = int(epochs[-1]) + 1
        elif done is None and points.step is not None:
            done = len(points.value)
    if done is not None:
        for part in parts:
            part.end = None
        run.end = end_by_plan(done, run.plan, run.plan.unit)


def _snapshot(files: Files, name: str, parts: list[Part]) -> Checkpoint:
    """`Saved` is logged in every epoch whatever is kept, so only files count."""
    save = Checkpoint(name, size=size_on_disk(files, [name]))
    if not (numbered := _NUMBERED.search(name)):
        save.note = "Each save overwrites it, so its step is not known."
        return save
    save.step, save.unit = int(numbered[1]), "epoch"
    for points in map(_densest, parts):
        epochs = _epochs(points)
        rows = [] if epochs is None else np.flatnonzero(epochs == int(numbered[1])).tolist()
        if rows and points.step is not None and np.isfinite(points.step[rows[-1]]):
            save.step, save.unit = int(points.step[rows[-1]]), points.unit
    return save


FORMAT = Format(
    name="garage",
    priority=770,
    title="garage, rllab, rlkit",
    reads="`progress.csv`, the tables in `debug.log` or any console log, event files, variant "
    "and experiment settings, and snapshots",
    read=_read,
    patterns=(_LOG, _TABLE),
    claim=_claim,
    recognises=lambda name, head: is_console(head) or _is_table(head),
)
