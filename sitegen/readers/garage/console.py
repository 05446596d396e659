"""What the tables of garage, rllab and rlkit mean, in the console log and in `progress.csv`."""

import re

import numpy as np

from sitegen.decode.table import Table
from sitegen.decode.times import wall_clock
from sitegen.model import End, Floats, Unit
from sitegen.readers.api import Files, Part, Precision
from sitegen.readers.common.crash import crash_in
from sitegen.readers.common.rows import table_points
from sitegen.readers.garage.tables import STAMP, read_tables

_MESSAGE = re.compile(
    rb" \| (?:\[[^\]\n]{1,300}\] )?"
    rb"(?:(?:epoch|itr) #\d+ \| |Logging to \S|Epoch -?\d+ finished|Obtaining samples)"
)
_STAMP = re.compile(STAMP)
_LAST_MESSAGE = re.compile(rf".*({STAMP})\S* (?:[^\s|]+ )?\| ", re.DOTALL)
_EPOCH = re.compile(r"epoch #(\d{1,15}) \|")
_MESSAGE_LENGTH = 400
_HIGHER_IS_BETTER = ("averagereturn", "average returns", "returns mean", "successrate")
_AXES: tuple[tuple[str, Unit], ...] = (
    ("TotalEnvSteps", "environment step"),
    ("Epoch", "epoch"),
    ("Iteration", "iteration"),
)
_EXACT_BELOW = 1e6  # the console prints six digits


def is_console(head: bytes) -> bool:
    message = _MESSAGE.search(head)
    before = head[max(0, message.start() - 60) : message.start()] if message else b""
    return bool(_STAMP.search(before.decode(errors="replace")))


def table_part(table: Table, epoch: Floats | None = None, time: Floats | None = None) -> Part:
    trainer = _trainer(table)
    axis, unit = next(((name, unit) for name, unit in _AXES if table.find(name)), (None, None))
    counter = next((name for name in table.columns if name.lower().endswith("/iteration")), None)
    if axis and unit:
        step = table.pop(axis)
    else:
        step, unit = (table.dense(counter), "iteration") if counter else (epoch, "epoch")
    if unit == "epoch":
        table.columns.pop("epoch", None)  # rlkit has it twice
    series = table_points(table, step, unit, None if unit == "epoch" else epoch, time)
    for name, points in series.items():
        points.goal = "max" if name.lower().endswith(_HIGHER_IS_BETTER) else None
    return Part(series, trainer=trainer)


def _trainer(table: Table) -> str:
    if not table.columns or "TotalEnvSteps" in table.columns:
        return "garage"
    if any(" " in name for name in table.columns) and "Epoch" in table.columns:
        return "rlkit"
    return "rllab" if "Iteration" in table.columns else "garage"


def read_console_log(text: str, files: Files, name: str, exact: Floats | None = None) -> Part:
    """`exact` has the steps of another log of the run, which replace this one's rounded steps."""
    table, starts, end = read_tables(text)
    time, epoch = _stamps(text, starts)
    if counted := table.columns.get("TotalEnvSteps"):
        counted.values, rounded = _unround(counted.values, exact)
        if rounded:
            files.problem(name, "Its steps above a million are rounded to six digits.", "note")
    part = table_part(table, epoch, time)
    part.format, part.log, part.precision, part.clock = "garage", "log", Precision.ROUNDED, "local"
    if first := _STAMP.search(text):
        part.started = wall_clock(first[0])
    if crash := crash_in(text[end:]):
        part.end = crash
    elif starts and not np.isnan(epoch[-1]):
        part.end = _progress(part, f"Its log has {int(epoch[-1]) + 1:,} epochs and no end marker.")
    return part


def _progress(part: Part, evidence: str) -> End:
    points = max(part.series.values(), key=lambda points: len(points.value), default=None)
    if points is None or points.step is None or not np.isfinite(points.step[-1]):
        return End("unknown", evidence)
    return End("unknown", evidence, int(points.step[-1]), points.unit)


def _stamps(text: str, starts: list[int]) -> tuple[Floats, Floats]:
    """The time and epoch of the last message before each table."""
    time, epoch = np.full((2, len(starts)), np.nan)
    for row, start in enumerate(starts):
        begin = max(start - _MESSAGE_LENGTH, starts[row - 1] if row else 0)
        if message := _LAST_MESSAGE.match(text, begin, start):
            time[row] = wall_clock(message[1]) or np.nan
            if numbered := _EPOCH.search(text, message.end(), start):
                epoch[row] = int(numbered[1])
    return time, epoch


def _unround(steps: Floats, exact: Floats | None) -> tuple[Floats, bool]:
    """Also says whether rounded steps remain. Evenly spaced ones lost nothing."""
    if not (steps >= _EXACT_BELOW).any():
        return steps, False
    known = {} if exact is None else {float(f"{step:g}"): step for step in exact.tolist()}
    unrounded = np.array([known.get(step, step) for step in steps.tolist()])
    lost = any(step >= _EXACT_BELOW and step not in known for step in steps.tolist())
    gaps = np.diff(steps)
    return unrounded, lost and len(np.unique(gaps[gaps > 0])) > 1
