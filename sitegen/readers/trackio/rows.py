"""What the rows and settings of one Trackio launch mean."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from sitegen.decode.table import Table, table_from_rows
from sitegen.decode.text import Unreadable
from sitegen.decode.times import wall_clock
from sitegen.model import End, Floats, Plan, Problem, Unit
from sitegen.readers.api import Files, Part, end_by_plan
from sitegen.readers.common.logged import (
    count,
    finite,
    last_whole,
    names_among,
    numbers_in,
    stated,
    table_series,
    whole,
)
from sitegen.readers.huggingface.rows import CLOSED
from sitegen.readers.trackio.media import is_rich, logged_media
from sitegen.readers.trackio.store import Launch, Row, readable
from sitegen.readers.trackio.trainings import EPOCH, GLOBAL_STEP, trainer_of

# Trackio counts the calls where it is given no step. It puts `__` before the names it reserves.
_STEP_KEYS = (GLOBAL_STEP, "trainer/global_step", "global_step", "__step", "train/step")
_RL_STEP_KEYS = ("train/Optimization step", "train/Interaction step")
_UNITS: dict[tuple[str, str], Unit] = {  # by the trainer and the step's key
    ("huggingface", GLOBAL_STEP): "update",
    ("lerobot", ""): "update",
    ("lerobot", _RL_STEP_KEYS[0]): "update",
    ("lerobot", _RL_STEP_KEYS[1]): "environment step",
}
_EPOCH_KEYS = (EPOCH, "train/epochs", "epoch")
_LEROBOT_COUNTS = ("steps", "samples", "episodes", "epochs")
_TRAINERS = {"lerobot": "LeRobot", "huggingface": "Hugging Face Trainer"}
_PLANS = {"lerobot": "steps", "huggingface": "max_steps"}
_PACKAGES = "_Environment.packages."


def launch_part(launch: Launch, rows: list[Row], files: Files, follows: bool) -> Part:
    """The part that a launch's rows make. It `follows` if an earlier one began the training."""
    trainer = trainer_of(launch.config)
    part = _settings_part(launch, files.key)
    closed = _closing_row(rows, follows) if trainer == "huggingface" else None
    if closed is not None:
        rows, part.summary = rows[: closed + 1], _results(rows[closed + 1 :])
    rich: list[tuple[int, str, Any]] = []
    damaged: list[int] = []
    table = table_from_rows(_plain_rows(rows, rich, damaged))
    if damaged:
        message = f"Rows that are not valid JSON were left out: {len(damaged):,} of {len(rows):,}."
        part.problems.append(Problem(files.key, message))
    unit: Unit = "update" if trainer else "step"
    calls = np.array([finite(row.step) for row in rows], float)
    step = _add_series(part, table, calls, _times(rows), trainer)
    for at, name, value in rich:
        for media in logged_media(name, value, files.folder):
            part.media.append(replace(media, step=whole(step[at]), unit=unit))
    part.begins = "resume" if follows else None
    if trainer:
        part.trainer = _TRAINERS[trainer]
        if planned := count(launch.config.get(_PLANS[trainer])):
            part.plan = Plan(planned, unit)
        if (reached := last_whole([step])) is not None:
            by_plan = end_by_plan(reached, part.plan, unit)
            part.end = by_plan if closed is None else End("finished", CLOSED, reached, unit)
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
            own = by_axis.setdefault(key, Table(table.length))
            own.columns[name.removeprefix("__")] = column
    for key, own in by_axis.items():
        unit = _UNITS.get((trainer, key), "step")
        part.series |= table_series(own, axes.get(key, calls), unit, epoch, time)
    if not axes:
        return calls
    # A row with no step of its own, such as a table of samples, stands at the latest one.
    axis = next(iter(axes.values()))
    return axis[np.maximum.accumulate(np.where(np.isnan(axis), 0, np.arange(len(axis))))]


def _is_axis(values: Floats) -> bool:
    return np.array_equal(values, values.round(), equal_nan=True)


def _closing_row(rows: list[Row], follows: bool) -> int | None:
    """Where the Trainer's closing summary stands, of which Trackio gets only the epoch and step.

    It is at -1 in a launch that only evaluates what an earlier one trained.
    """
    for at in reversed(range(len(rows))):
        with suppress(Unreadable):
            names = rows[at].values().keys()
            if "train/loss" in names:
                return None
            if names == {EPOCH, GLOBAL_STEP}:
                return at
    return -1 if follows else None


def _results(rows: list[Row]) -> dict[str, float]:
    """What was measured after training may be of the best checkpoint, so it joins no curve."""
    logged = {name: cell for row in readable(rows) for name, cell in row.items()}
    return {
        f"{name} (after training)" if name.startswith("eval/") else name: value
        for name, value in numbers_in(logged).items()
        if name not in (EPOCH, GLOBAL_STEP)
    }


def _settings_part(launch: Launch, file: str) -> Part:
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
        project=file.removesuffix(".db"),
        python_version=config.get("_Environment.python"),
        **versions,
    )
    part.private_words = names_among(config.get("_Username"), config.get("_Job.owner"))
    part.problems = [Problem(file, launch.damage)] if launch.damage else []
    part.started = wall_clock(str(config.get("_Created")))
    # LeRobot's group only repeats its settings, and its account name.
    if config.get("_Group") and trainer_of(config) != "lerobot":
        part.tags = [str(config["_Group"])]
    return part
