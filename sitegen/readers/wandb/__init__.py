"""Weights & Biases run folders, online and offline."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from sitegen.decode.documents import flatten, mapping
from sitegen.decode.table import Table
from sitegen.decode.text import read_console
from sitegen.decode.times import seconds_of
from sitegen.model import End, Floats, Unit
from sitegen.readers.api import Claim, Files, Format, Part, Refusal
from sitegen.readers.common.crash import crash_in
from sitegen.readers.common.event_logs import EVENTS, read_events
from sitegen.readers.common.logged import (
    Metrics,
    load_document,
    load_settings,
    load_table,
    names_among,
    numbers_in,
    stated,
    table_series,
)
from sitegen.readers.common.tree import File, Folder
from sitegen.readers.printed.captured import additions, console_parts
from sitegen.readers.wandb.media import logged_media

if TYPE_CHECKING:
    from sitegen.readers.wandb.log import WandbLog

_LAUNCH = re.compile(r"(?:offline-|dry)?run-\d{8}_\d{6}-(.+)")
_METADATA, _SUMMARY, _HISTORY = "wandb-metadata.json", "wandb-summary.json", "wandb-history.jsonl"
_TEXT_FILES = (_METADATA, _SUMMARY, _HISTORY, "config.yaml", "output.log")
_STEP_KEYS = ("trainer/global_step", "train/global_step", "global_step", "step", "train/step")
_EPOCH_KEYS = ("epoch", "train/epoch")
_AGGREGATES = ("min", "max", "mean", "best", "last", "first")
_OUTPUT_KEYS = (b"output_dir", b"out_dir", b"save_dir", b"work_dir", b"run_dir", b"log_dir")
# As config.yaml has it, or as the JSON of a record in the binary log.
_SETTING_VALUE = rb'(?::\s+(?:desc: null\s+)?value: ([^\n]+)|\x82\x01.{1,2}?"([^"]+)")'
_SETTINGS_BYTES = 2**18
_INTERRUPTED = 255


def _claim(folder: Folder) -> Iterator[Claim | Refusal]:
    launch = folder.up() if folder.name == "files" else folder
    named = _LAUNCH.fullmatch(launch.name)
    binaries = launch.find("*.wandb")
    has_text = not folder.names.isdisjoint(_TEXT_FILES[:3])
    if not named and not has_text and "files" not in launch.children:
        yield from (Claim(folder, [file], key=file.name) for file in folder.find("*.wandb"))
        return
    if not (named or binaries or has_text):
        return
    saved = launch.children.get("files", launch)
    own = binaries + saved.find(*_TEXT_FILES)
    if not binaries and _HISTORY not in saved.names:
        own += saved.find_below(EVENTS)
    if named and launch.parent:
        # Only a folder with one W&B run is that run's output folder, not a project's.
        ids = (match[1] for match in map(_LAUNCH.fullmatch, launch.parent.children) if match)
        alone = all(other == named[1] for other in ids)
        joins = launch.parent.parent if alone else None
        yield Claim(launch.parent, own, named[1], joins, outputs=_output_folder(own))
    else:
        yield Claim(launch, own)
    copies = (
        launch.find_below(EVENTS, "*.log", "*.jsonl", "*.table.json") if saved != launch else []
    )
    yield Refusal(copies, "it is one of W&B's own logs or copies")


def _output_folder(files: list[File]) -> dict[str, str]:
    """The folder that the run's settings name for the trainer's own files."""
    settings = [file for file in files if file.name == "config.yaml"]
    for file in settings or [file for file in files if file.name.endswith(".wandb")]:
        head = file.peek(_SETTINGS_BYTES)
        for key in (key for key in _OUTPUT_KEYS if key in head):
            if said := re.search(key + _SETTING_VALUE, head, re.DOTALL):
                return {"": (said[1] or said[2]).decode(errors="replace").strip("'\" \r")}
    return {}


def _read(files: Files) -> Iterator[Part]:
    launches: dict[str, list[str]] = {}
    for name in files.names:
        folders = (part for part in name.split("/") if _LAUNCH.fullmatch(part))
        launches.setdefault(next(folders, "").removeprefix("offline-"), []).append(name)
    next_step = 0.0
    for _, names in sorted(launches.items()):
        own = replace(files, names=names)
        log = _load(own)
        if (steps := log.history.columns.get("_step")) and len(steps.values):
            if log.resumed_offline and steps.values[0] == 0:
                steps.values = steps.values + next_step
            next_step = steps.values[-1] + 1
        yield from _read_launch(own, log)


def _read_launch(files: Files, log: "WandbLog") -> Iterator[Part]:
    from sitegen.readers.wandb.log import without_media  # protobuf is slow to import

    config = {key: value for key, value in log.config.items() if not key.startswith("_wandb")}
    part = Part(_series(log), "history", config=config, started=log.started)
    part.title, part.tags = log.name or None, log.tags
    part.begins = "resume" if log.resumed else None
    _add_metadata(part, log.metadata, files)
    results = numbers_in(without_media(log.summary))
    part.duration = results.get("_runtime", results.get("_wandb.runtime"))
    part.summary = {name: value for name, value in results.items() if _is_result(name, log, part)}
    if files.named("*.wandb"):
        part.end = _end(log)
        saved = (files.folder / files.named("*.wandb")[0]).with_name("files")
        part.media = logged_media(log, saved, _STEP_KEYS)
    yield part
    yield from read_events(files)
    for name in files.named("output.log"):
        with files.reading(name) as path:
            text = read_console(path)
            crash = crash_in(text)
            interrupted = crash and crash.status == "incomplete" and log.exit_code
            part.end = crash if interrupted else part.end or crash
            yield from additions(console_parts(text, files, name), part.series)


def _load(files: Files) -> "WandbLog":
    """The binary log, completed by the text files that an online run writes beside it."""
    from sitegen.readers.wandb.log import WandbLog, read_wandb

    log = WandbLog()
    for name in files.named("*.wandb"):
        with files.reading(name) as path:
            log = read_wandb(path)
            if log.damage:
                files.problem(name, log.damage)
    for name in files.named(_HISTORY):
        log.history = log.history if log.history.length else load_table(files, name)
    wrapped = load_document(files, "config.yaml").items()
    log.config |= flatten({key: one["value"] for key, one in wrapped if "value" in mapping(one)})
    log.summary |= load_settings(files, _SUMMARY)
    log.metadata |= load_document(files, _METADATA)
    return log


def _series(log: "WandbLog") -> Metrics:
    """Each metric on the axis declared for it, else on a logged step, else on W&B's own."""
    history = log.history
    time = history.pop("_timestamp")
    steps = {name: history.dense(name) for name in _axis_keys(log) if name in history.columns}
    epoch = next((steps[name] for name in _EPOCH_KEYS if name in steps), None)
    by_axis: dict[str | None, Table] = {}
    for name, column in history.columns.items():
        if name not in steps and not name.startswith("_"):
            keys = (
                key for key in (_declared_axis(name, log), *_STEP_KEYS, "_step") if key in steps
            )
            axis = next((key for key in keys if _are_whole(steps[key][column.rows])), None)
            by_axis.setdefault(axis, Table()).columns[name] = column
    series: Metrics = {}
    for axis, table in by_axis.items():
        unit: Unit = "epoch" if axis and "epoch" in axis.lower() else "step"
        series |= table_series(table, steps.get(axis or ""), unit, epoch, time)
    for name, goal in log.goals.items():
        if name in series:
            series[name].goal = goal
    return series


def _are_whole(steps: Floats) -> bool:
    return np.array_equal(steps, steps.round())


def _axis_keys(log: "WandbLog") -> set[str]:
    return {"_step", *_STEP_KEYS, *_EPOCH_KEYS, *log.step_metrics.values()}


def _declared_axis(name: str, log: "WandbLog") -> str:
    declared = log.step_metrics
    globs = [glob for glob in declared if glob.endswith("*") and name.startswith(glob[:-1])]
    return declared.get(name) or declared.get(max(globs, key=len, default=""), "")


def _is_result(name: str, log: "WandbLog", part: Part) -> bool:
    metric, _, aggregate = name.rpartition(".")
    derived = aggregate in _AGGREGATES and metric in part.series
    return not (name.startswith("_") or derived or name in part.series or name in _axis_keys(log))


def _add_metadata(part: Part, metadata: dict[str, Any], files: Files) -> None:
    git = mapping(metadata.get("git"))
    program, arguments = metadata.get("codePath") or metadata.get("program"), metadata.get("args")
    words = [program, *arguments] if program and isinstance(arguments, list) else []
    part.provenance = stated(
        command=shlex.join(map(str, words)),
        commit=git.get("commit"),
        repository=git.get("remote"),
        seed=part.config.get("seed"),
        python_version=metadata.get("python"),
    )
    part.private_words = names_among(*map(metadata.get, ("host", "username", "entity")))
    for name in files.named(_METADATA):
        with files.reading(name):
            if started := metadata.get("startedAt"):
                part.started = seconds_of(started)


def _end(log: "WandbLog") -> End:
    exit_code = log.exit_code
    if log.preempted and exit_code != 0:
        return End("incomplete", "W&B recorded that it was preempted.")
    if exit_code is None:
        return End("incomplete", "W&B recorded no exit: it is still running or was killed.")
    if exit_code == _INTERRUPTED:
        return End("incomplete", "W&B recorded that it was interrupted.")
    return End("failed" if exit_code else "finished", f"W&B recorded exit code {exit_code}.")


FORMAT = Format(
    name="wandb",
    priority=570,
    title="Weights & Biases",
    reads="history, settings, summary and exit code from `run-<id>.wandb`, or the text files "
    "beside it; resumed launches as one run; a trainer's console output in `output.log`",
    read=_read,
    patterns=("*.wandb", *_TEXT_FILES),
    claim=_claim,
    hidden_folders=(".wandb",),
)
