"""The checkpoint table: how good each saved model was."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from sitegen.analysis.curves import Curve, is_result
from sitegen.analysis.headline import rank
from sitegen.analysis.restarts import DeadEnds
from sitegen.analysis.view import View
from sitegen.model import Checkpoint, Run, Series

KEY_METRICS = 4


@dataclass(slots=True)
class Cell:
    """A metric's value at a checkpoint."""

    value: float
    step: int | None = None  # set when the value was logged at this earlier step
    hides_nan: bool = False  # the 0 that a trainer logs in the place of NaN


@dataclass(slots=True)
class Row:
    """One checkpoint, and what is concluded of it."""

    checkpoint: Checkpoint
    cells: list[Cell | None]  # one a metric
    current: bool  # it belongs to the training that the run's figures describe
    abandoned: bool  # it was saved on a stretch that a resume from an earlier step threw away
    best: bool
    final: bool


@dataclass(slots=True)
class CheckpointTable:
    """Every checkpoint, with the values of a few telling metrics."""

    metrics: list[str]
    rows: list[Row]  # by attempt and step
    best_by: str  # a sentence on who chose the best, or empty when none is marked
    best_by_benchmark: bool = False


def checkpoint_table(
    view: View, found: dict[str, Curve], lead: Curve | None, dead_ends: DeadEnds
) -> CheckpointTable:
    """Lists the checkpoints in the order of training, and marks the best and the final one."""
    run, attempt = view.run, view.attempt
    saved = sorted(run.checkpoints, key=_in_order)
    if not saved:
        return CheckpointTable([], [], "")
    rows = [
        Row(one, [], one.attempt == attempt and not abandoned, abandoned, one.best, one.final)
        for one in saved
        for abandoned in [dead_ends.hold(one.step, one.unit, one.attempt, one.time)]
    ]
    by_benchmark = bool(lead and lead.benchmark and lead.logged)
    own = list(dict.fromkeys(name for one in saved for name in one.values))
    columns = {
        name: _own_cells(name, saved) if name in own else _cells(run.series[name], rows)
        for name in dict.fromkeys([*_key_metrics(found, saved, lead), *own])
    }
    if lead and by_benchmark:  # a checkpoint that was not evaluated has no score
        columns[lead.name] = [c if c and c.step is None else None for c in columns[lead.name]]
    columns = {name: column for name, column in columns.items() if any(column)}
    for name in columns.keys() & found.keys():
        _flag_hidden_nans(found[name], columns[name], saved)
    current = [row for row in rows if row.current]
    for place, row in enumerate(rows):
        row.cells = [column[place] for column in columns.values()]
        # A verdict on another attempt, or on a loss that measures nothing, says nothing.
        row.best &= (row.current or not (current or row.abandoned)) and not (lead and lead.void)
        row.best &= not by_benchmark
        row.final &= not row.abandoned
    if not view.cut_at:
        _mark_final(run, found, current)
    best_by = ""
    if any(row.best for row in rows):
        best_by = "The trainer chose the best checkpoint."
    elif lead and lead.name in columns:
        best_by = _mark_best(current, list(columns).index(lead.name), lead)
    return CheckpointTable(list(columns), rows, best_by, by_benchmark)


def _in_order(saved: Checkpoint) -> tuple[int, bool, int, list[str | int]]:
    """Saves with no step follow the others, with the numbers in their names read as numbers."""
    pieces = re.split(r"(\d{1,18})", saved.name if saved.step is None else "")
    name = [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)]
    return saved.attempt, saved.step is None, saved.step or 0, name


def _key_metrics(found: dict[str, Curve], saved: list[Checkpoint], lead: Curve | None) -> list[str]:
    """Returns the headline, then the first of each other kind and split."""
    units = {one.unit for one in saved}
    usable = [c for c in found.values() if c.logged and c.unit in units and c.step is not None]
    results = [curve for curve in usable if is_result(curve) and not curve.benchmark]
    results = results or [curve for curve in usable if curve.meaning.kind == "optimizer"]
    firsts: dict[object, str] = {}
    for curve in sorted(results, key=lambda curve: (curve is not lead, rank(curve))):
        firsts.setdefault((curve.meaning.kind, curve.split or "train"), curve.name)
    names = [lead.name] if lead and lead.logged else []
    return list(dict.fromkeys([*names, *firsts.values()]))[:KEY_METRICS]


def _own_cells(name: str, saved: list[Checkpoint]) -> list[Cell | None]:
    """Returns the value stored with each checkpoint, which is never carried on to the next."""
    return [Cell(one.values[name]) if name in one.values else None for one in saved]


def _cells(series: Series, table: list[Row]) -> list[Cell | None]:
    """Returns the series' latest value at each checkpoint, on the stretch that saved it."""
    column: list[Cell | None] = [None] * len(table)
    if series.step is None:
        return column
    by_stretch: dict[tuple[int, bool], dict[int, int]] = defaultdict(dict)
    for place, row in enumerate(table):
        one = row.checkpoint
        if one.step is not None and one.unit == series.unit:
            by_stretch[one.attempt, row.abandoned][place] = one.step
    for (attempt, abandoned), wanted in by_stretch.items():
        rows = ((series.attempt == attempt) & (series.superseded == abandoned)).nonzero()[0]
        rows = rows[series.step[rows].argsort(kind="stable")]
        steps = series.step[rows]
        ends = steps.searchsorted(list(wanted.values()), side="right")
        for (place, step), end in zip(wanted.items(), ends, strict=True):
            if end:
                logged = int(steps[end - 1])
                value = float(series.value[rows[end - 1]])
                column[place] = Cell(value, None if logged == step else logged)
    return column


def _flag_hidden_nans(curve: Curve, column: list[Cell | None], saved: list[Checkpoint]) -> None:
    if curve.step is None or curve.trusted is curve.value:
        return
    doubted = curve.step[np.isnan(curve.trusted)]
    for cell, one in zip(column, saved, strict=True):
        if cell and cell.value == 0:
            cell.hides_nan = (one.step if cell.step is None else cell.step) in doubted


def _mark_final(run: Run, found: dict[str, Curve], current: list[Row]) -> None:
    """Marks the last save as final, if the run finished there and the trainer marked none."""
    stepped = [row for row in current if row.checkpoint.step is not None]
    if run.end.status != "finished" or not stepped or any(row.final for row in current):
        return
    last = stepped[-1].checkpoint
    ends = [
        float(curve.step[-1])
        for curve in found.values()
        if curve.step is not None and curve.unit == last.unit
    ]
    if run.end.step is not None and run.end.unit == last.unit:
        ends.append(run.end.step)
    stepped[-1].final = (last.step or 0) >= max(ends, default=0)


def _mark_best(current: list[Row], column: int, lead: Curve) -> str:
    best = lead.best_index()
    if best is None:
        return ""
    sign = 1 if lead.goal == "min" else -1
    # A value that beats the headline's best is one that the headline did not trust.
    costs = {
        place: sign * cell.value
        for place, row in enumerate(current)
        if (cell := row.cells[column])
        and math.isfinite(cell.value)
        and sign * cell.value >= sign * lead.value[best]
    }
    if not costs or len(current) < 2:
        return ""
    current[min(costs, key=costs.__getitem__)].best = True
    extreme = "lowest" if lead.goal == "min" else "highest"
    return f"The best checkpoint is the one with the {extreme} {lead.name}."
