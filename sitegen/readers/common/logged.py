"""What the readers of tables share: loading with problems recorded, and columns as series."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from sitegen.decode.documents import flatten, read_json_object, read_yaml
from sitegen.decode.table import Table, number, parse_table
from sitegen.decode.text import read_text
from sitegen.model import Floats, Goal, Unit
from sitegen.readers.api import Files, Part, Points
from sitegen.readers.common.rows import table_points
from sitegen.readers.common.tree import File, Folder

Metrics = dict[str, Points]

_REFERENCE = re.compile(r"\$\{([\w.]+)\}")
_LONGEST_PATH = 4096
_LARGEST = 2.0**63  # no step or time is larger
SETTINGS_FILES = tuple(
    f"{stem}.{extension}"
    for stem in ("config", "args", "hparams", "params", "opt", "hyperparameters")
    for extension in ("json", "yaml", "yml")
)


def settings_beside(folder: Folder) -> list[File]:
    """The usual settings files of a script of someone's own."""
    return folder.find(*SETTINGS_FILES)


def load_table(files: Files, name: str, parse: Callable[[str], Table] = parse_table) -> Table:
    """A file that cannot be read gives an empty table."""
    table = Table()
    with files.reading(name) as path:
        table = parse(read_text(path))
    for message in table.errors:
        files.problem(name, message)
    for message in table.notes:
        files.problem(name, message, "note")
    return table


def load_document(files: Files, *globs: str) -> dict[str, Any]:
    """The mappings in the JSON or YAML files that match, as one."""
    document: dict[str, Any] = {}
    for name in files.named(*globs):
        with files.reading(name) as path:
            document |= read_json_object(path) if name.endswith(".json") else read_yaml(path)
    return document


def load_settings(files: Files, *globs: str) -> dict[str, Any]:
    """The flat settings in the JSON or YAML files that match."""
    settings: dict[str, Any] = {}
    for name in files.named(*globs):
        with files.reading(name):
            settings |= flatten(load_document(replace(files, names=[name]), "*"))
    return {key: _resolved(value, settings) for key, value in settings.items()}


def _resolved(value: Any, settings: dict[str, Any], depth: int = 5) -> Any:
    """Hydra saves `${data.size}` where a setting stands for another."""
    if not isinstance(value, str) or "${" not in value or not depth:
        return value

    def meant(reference: re.Match[str]) -> Any:
        if reference[1] not in settings:
            return reference[0]
        return _resolved(settings[reference[1]], settings, depth - 1)

    if whole := _REFERENCE.fullmatch(value):
        return meant(whole)
    return _REFERENCE.sub(lambda one: str(meant(one))[:_LONGEST_PATH], value, count=4)


def table_series(
    table: Table,
    step: Floats | None,
    unit: Unit = "step",
    epoch: Floats | None = None,
    time: Floats | None = None,
) -> Metrics:
    """A series for each column. The axes have one value a row, as `Table.pop` gives them.

    A column whose rows have epochs but no steps, as validation rows may, is counted in epochs.
    """
    if step is None and epoch is not None:
        step, unit = epoch, "epoch"
    series = table_points(table, step, unit, epoch, time)
    for points in series.values() if step is not None and np.isnan(step).any() else ():
        if points.epoch is not None and np.isnan(np.asarray(points.step)).all():
            points.step, points.unit = points.epoch, "epoch"
    return series


def without_placeholder(points: Points) -> Points:
    """COCO and Lightning log -1 where there is no value."""
    return points.only(points.value != -1)


def use_epoch_metric(series: Metrics) -> None:
    """Some loggers can record the epoch only as a metric. Make it the others' second axis."""
    epochs = series.get("epoch")
    if epochs is None or epochs.step is None or (np.diff(epochs.step) < 0).any():
        return
    del series["epoch"]
    for points in series.values():
        if points.step is not None and points.epoch is None:
            at = np.searchsorted(epochs.step, points.step).clip(max=len(epochs.step) - 1)
            points.epoch = np.where(epochs.step[at] == points.step, epochs.value[at], np.nan)


def last_whole(axes: Iterable[Floats | None]) -> int | None:
    """The highest last value among these axes."""
    known = (axis[np.abs(axis) < _LARGEST] for axis in axes if axis is not None)
    return max((int(axis[-1]) for axis in known if len(axis)), default=None)


def finite(cell: Any) -> float | None:
    """The cell's number, if it could be a step or a time."""
    value = number(cell)
    return value if value is not None and abs(value) < _LARGEST else None


def whole(cell: Any) -> int | None:
    """A step or a setting that holds a whole number from 0 up, perhaps written as 1e6."""
    value = finite(float(cell) if isinstance(cell, np.floating) else cell)
    return int(value) if value is not None and value >= 0 and value.is_integer() else None


def count(setting: Any) -> int | None:
    """As `whole`, where 0 means that nothing was set."""
    return whole(setting) or None


def track(series: Metrics, name: str, goal: Goal | None) -> Points | None:
    """Mark the metric by which the trainer chose its best checkpoint."""
    points = series.get(name)
    if points:
        points.tracked, points.goal = True, goal
    return points


def best_step(points: Points | None) -> int | None:
    """Where a tracked metric was first at its best."""
    if points is None or points.step is None or not np.isfinite(points.value).any():
        return None
    find = np.nanargmin if points.goal == "min" else np.nanargmax
    return last_whole([points.step[[find(points.value)]]])


def numbers_in(values: dict[str, Any]) -> dict[str, float]:
    """The entries that hold numbers."""
    return {name: value for name, cell in values.items() if (value := number(cell)) is not None}


def stated(**facts: Any) -> dict[str, Any]:
    """Provenance without what is unknown. `python_version` is given as `python version`."""
    known = {name: value for name, value in facts.items() if isinstance(value, str | int)}
    return {name.replace("_", " "): value for name, value in known.items() if value != ""}


def names_among(*values: Any) -> set[str]:
    """User and host names, for `Part.private_words`."""
    return {value for value in values if isinstance(value, str) and value}


def disagree(first: Part, second: Part) -> bool:
    """Whether two tables give one metric other values at a step, by more than rounding."""
    for name in first.series.keys() & second.series.keys():
        one, other = first.series[name], second.series[name]
        if one.step is not None and other.step is not None and one.unit == other.unit:
            _, here, there = np.intersect1d(one.step, other.step, return_indices=True)
            same = np.isclose(one.value[here], other.value[there], 0.01, 1e-3, equal_nan=True)
            if 2 * np.count_nonzero(same) < len(same):
                return True
    return False
