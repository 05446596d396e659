"""What the rows of a Trainer's log mean, whichever file they come from."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sitegen.decode.table import Column, Table
from sitegen.model import End, Floats, Goal, Split
from sitegen.readers.api import Part, Points
from sitegen.readers.common.logged import whole
from sitegen.readers.common.rows import table_points
from sitegen.readers.huggingface.metrics import TRL_METHODS

CLOSED = "The Trainer wrote its closing summary."

_SPLITS: dict[str, Split] = {"eval": "val", "test": "test", "predict": "test"}
_HIGHER_IS_BETTER = ("reward", "rewards/margins", "rewards/accuracies", "objective/rlhf_reward")
_SPEEDS = ("_runtime", "_per_second", "_preparation_time")


def history_part(table: Table, since_row: int = 0, time: Floats | None = None) -> Part:
    """A closing row holds means over the whole run, so it goes to the summary, not the curves."""
    closing = _closing_rows(table)
    step, epoch = (table.dense(x) if x in table.columns else None for x in ("step", "epoch"))
    curves = Table(table.length)
    part = Part()
    is_curve = ~closing & (np.arange(table.length) >= since_row)
    for name, column in table.columns.items():
        if name in ("step", "epoch"):
            continue
        if closing.any() and len(closed := column.values[closing[column.rows]]):
            part.summary[name] = float(closed[-1])
        keep = slice(None) if is_curve.all() else is_curve[column.rows]
        curves.columns[name] = Column(column.rows[keep], column.values[keep])
    part.series = table_points(curves, step, "update", epoch, time)
    describe(part.series)
    if closing.any():
        close(part, None if step is None else step[closing][-1])
    return part


def _closing_rows(table: Table) -> NDArray[np.bool_]:
    """Ordinary rows may have `train_runtime`, and evaluations on training data `train_loss`."""

    def has(name: str) -> NDArray[np.bool_]:
        filled = np.zeros(table.length, np.bool_)
        if name in table.columns:
            filled[table.columns[name].rows] = True
        return filled

    timed = has("train_runtime") & ~has("loss")
    with_flos = timed & has("total_flos")
    with_mean = timed & has("train_loss")
    return with_flos if with_flos.any() or with_mean.sum() > 1 else with_mean


def close(part: Part, step: float | None) -> None:
    """Note that the closing row, whose values are in the summary, was logged at `step`."""
    part.end = End("finished", CLOSED, whole(step), "update")
    part.duration = part.summary.get("train_runtime")
    if part.summary.get("total_flos") == 0:  # it was not counted
        del part.summary["total_flos"]


def describe(series: dict[str, Points]) -> None:
    for name, points in series.items():
        points.unit = "update"
        points.split = _SPLITS.get(name.replace("/", "_").partition("_")[0], "train")
        if name.removeprefix("eval_") in _HIGHER_IS_BETTER:
            points.goal = "max"


def mark_tracked(part: Part, best: float | None) -> None:
    """The state has the best value, but neither its metric's name nor the better direction."""
    if best is None:
        return
    found: list[tuple[Points, Goal | None]] = []
    for name, points in part.series.items():
        if points.split == "val" and not name.endswith(_SPEEDS):
            extremes = np.fmin.reduce(points.value), np.fmax.reduce(points.value)
            lowest, highest = np.isclose(extremes, best, rtol=1e-9, atol=1e-8)  # ms-swift rounds
            if lowest or highest:
                found.append((points, None if lowest and highest else "min" if lowest else "max"))
    if found:
        found[0][0].tracked, found[0][0].goal = True, found[0][1] or found[0][0].goal


def name_trainer(parts: Sequence[Part]) -> None:
    """The files do not name the kind of training, but its metrics show it."""
    names = {name for part in parts for name in part.series}
    method = next((one.name for one in TRL_METHODS if names.issuperset(one.signs)), "")
    tool = next((part.trainer for part in parts if part.trainer), "TRL" if method else "")
    for part in parts:
        part.trainer = f"{tool} {method}".strip()
