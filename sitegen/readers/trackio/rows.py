"""What the rows and settings of one Trackio launch mean."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sitegen.decode.table import Table, table_from_rows
from sitegen.decode.text import Unreadable
from sitegen.decode.times import wall_clock
from sitegen.model import End, Floats, Plan, Problem, Unit
from sitegen.readers.api import Part, end_by_plan
from sitegen.readers.common.logged import count, finite, names_among, stated, table_series, whole
from sitegen.readers.huggingface.rows import CLOSED
from sitegen.readers.trackio.media import is_rich, logged_media
from sitegen.readers.trackio.store import Launch, Row
from sitegen.readers.trackio.trainings import EPOCH, GLOBAL_STEP, trainer_of

# Trackio counts the calls where it is given no step. It puts `__` before the names it reserves.
_STEP_KEYS = (GLOBAL_STEP, "trainer/global_step", "global_step", "__step", "train/step")
_RL_STEP_KEYS = ("train/Optimization step", "train/Interaction step")
_EPOCH_KEYS = (EPOCH, "train/epochs", "epoch")
_LEROBOT_COUNTS = ("steps", "samples", "episodes", "epochs")
_TRAINERS = {"lerobot": "LeRobot", "huggingface": "Hugging Face Trainer"}
_PLANS = {"lerobot": "steps", "huggingface": "max_steps"}
_PACKAGES = "_Environment.packages."


def launch_part(launch: Launch, rows: list[Row], root: Path, file: str) -> Part:
    """`root` is Trackio's folder, and `file` is the name that problems are reported under."""
    trainer = trainer_of(launch.config)
    part = _settings_part(launch)
    rich: list[tuple[int, str, Any]] = []
    damaged: list[int] = []
    table = table_from_rows(_plain_rows(rows, rich, damaged))
    if damaged:
        message = f"{len(damaged):,} of its rows are not valid JSON, and were left out."
        part.problems.append(Problem(file, message))
    if damage := launch.config.get("_Damage"):
        part.problems.append(Problem(file, damage))
    unit: Unit = "update" if trainer else "step"
    calls = np.array([finite(row.step) for row in rows], float)
    step = _add_series(part, table, calls, _times(rows), trainer)
    for at, name, value in rich:
        for media in logged_media(name, value, root):
            part.media.append(replace(media, step=whole(step[at]), unit=unit))
    if trainer:
        part.trainer = _TRAINERS[trainer]
        if planned := count(launch.config.get(_PLANS[trainer])):
            part.plan = Plan(planned, unit)
        if (reached := whole(np.fmax.accumulate(step[-3:])[-1] if len(step) else None)) is not None:
            closed = trainer == "huggingface" and _is_closed(rows)
            by_plan = end_by_plan(reached, part.plan, unit)
            part.end = End("finished", CLOSED, reached, unit) if closed else by_plan
    return part


def _plain_rows(
    rows: list[Row], rich: list[tuple[int, str, Any]], damaged: list[int]
) -> Iterator[dict[str, Any]]:
    """Each row's values, with Trackio's objects moved to `rich`."""
    for at, row in enumerate(rows):
        try:
            values = row.values()
        except Unreadable:
            values = {}
            damaged.append(at)
        if not {dict, list}.isdisjoint(map(type, values.values())):
            rich += [(at, name, value) for name, value in values.items() if is_rich(value)]
            values = {name: value for name, value in values.items() if not is_rich(value)}
        yield values


def _times(rows: list[Row]) -> Floats:
    seconds = {stamp: wall_clock(str(stamp)) for stamp in {row.timestamp for row in rows}}
    return np.array([seconds[row.timestamp] for row in rows], float)


def _add_series(part: Part, table: Table, calls: Floats, time: Floats, trainer: str) -> Floats:
    """Puts each metric on a step that was logged with it, else on Trackio's own.

    Returns the step of each row.
    """
    keys = [key for key in (*_STEP_KEYS, *_RL_STEP_KEYS) if key in table.columns]
    axes = {key: axis for key in keys if _is_axis(axis := table.dense(key))}
    epoch = table.pop(*_EPOCH_KEYS)
    counts = [f"{split}/{name}" for split in ("train", "eval") for name in _LEROBOT_COUNTS]
    by_axis: dict[str, Table] = {}
    for name, column in table.columns.items():
        if name not in axes and not (trainer == "lerobot" and name in counts):
            key = next((key for key in axes if not np.isnan(axes[key][column.rows]).any()), "")
            if trainer == "huggingface" and not key and name.startswith("test/"):
                part.summary[name] = float(column.values[-1])  # `predict` logs no step
            else:
                by_axis.setdefault(key, Table(table.length)).columns[name.removeprefix("__")] = (
                    column
                )
    for key, own in by_axis.items():
        counts_updates = key == GLOBAL_STEP if trainer == "huggingface" else "Inter" not in key
        unit: Unit = "update" if trainer and counts_updates else "step"
        part.series |= table_series(own, axes.get(key, calls), unit, epoch, time)
    if not axes:
        return calls
    # A row with no step of its own, such as a table of samples, stands at the latest one.
    axis = next(iter(axes.values()))
    return axis[np.maximum.accumulate(np.where(np.isnan(axis), 0, np.arange(len(axis))))]


def _is_axis(values: Floats) -> bool:
    return np.array_equal(values, values.round(), equal_nan=True)


def _is_closed(rows: list[Row]) -> bool:
    """Of the Trainer's closing summary, Trackio gets only the epoch and the step."""
    for row in reversed(rows):
        with suppress(Unreadable):
            names = row.values().keys()
            if "train/loss" in names:
                return False
            if names == {EPOCH, GLOBAL_STEP}:
                return True
    return False


def _settings_part(launch: Launch) -> Part:
    config = launch.config
    part = Part(log="trackio", title=launch.name)
    part.config = {key: value for key, value in config.items() if not key.startswith("_")}
    versions = {
        f"{k.removeprefix(_PACKAGES)}_version": v for k, v in config.items() if _PACKAGES in k
    }
    part.provenance = stated(
        model=config.get("_name_or_path") or config.get("policy.type"),
        command=config.get("_Command"),
        commit=config.get("_Code.git_commit"),
        python_version=config.get("_Environment.python"),
        **versions,
    )
    part.private_words = names_among(config.get("_Username"), config.get("_Job.owner"))
    part.started = wall_clock(str(config.get("_Created")))
    # LeRobot's group only repeats its settings, and its account name.
    if config.get("_Group") and trainer_of(config) != "lerobot":
        part.tags = [str(config["_Group"])]
    return part
