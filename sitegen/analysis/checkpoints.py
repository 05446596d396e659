"""The checkpoint table: how good each saved model was."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from sitegen.analysis.curves import Curve, curves, is_result, main_attempt
from sitegen.analysis.headline import rank
from sitegen.analysis.results import Headline
from sitegen.model import Checkpoint, Run

KEY_METRICS = 4


@dataclass(slots=True)
class Cell:
    value: float
    step: int | None = None  # set when the value was logged at this earlier step
    hides_nan: bool = False  # the 0 that a trainer logs in the place of NaN


@dataclass(slots=True)
class Row:
    checkpoint: Checkpoint
    cells: list[Cell | None]  # one a metric
    best: bool
    final: bool


@dataclass(slots=True)
class CheckpointTable:
    metrics: list[str]
    rows: list[Row]  # by attempt and step
    best_by: str  # a sentence on who chose the best, or empty when none is marked


def checkpoint_table(run: Run, headline: Headline | None) -> CheckpointTable:
    if not run.checkpoints:
        return CheckpointTable([], [], "")
    saved = sorted(run.checkpoints, key=lambda one: (one.attempt, one.step is None, one.step or 0))
    found = curves(run)
    own = list(dict.fromkeys(name for one in saved for name in one.values))
    names = dict.fromkeys([*_key_metrics(found, saved, headline), *own])
    columns = {
        name: _own_cells(name, saved) if name in own else _cells(run, name, saved) for name in names
    }
    columns = {name: column for name, column in columns.items() if any(column)}
    for name in columns.keys() & found.keys():
        _flag_hidden_nans(found[name], columns[name], saved)
    rows = [
        Row(one, [column[place] for column in columns.values()], one.best, one.final)
        for place, one in enumerate(saved)
    ]
    attempt = main_attempt(run)
    current = [row for row in rows if row.checkpoint.attempt == attempt]
    _mark_final(run, found, current)
    for row in rows if current else ():
        # An earlier attempt's verdict says nothing about this one.
        row.best &= row.checkpoint.attempt == attempt
    best_by = ""
    if any(row.best for row in rows):
        best_by = "The trainer chose the best checkpoint."
    elif headline and headline.metric in columns:
        best_by = _mark_best(current, list(columns).index(headline.metric), headline)
    return CheckpointTable(list(columns), rows, best_by)


def _key_metrics(
    found: dict[str, Curve], saved: list[Checkpoint], headline: Headline | None
) -> list[str]:
    """The headline, then the first of each other kind and split, such as the training loss."""
    units = {one.unit for one in saved}
    usable = [curve for curve in found.values() if curve.unit in units and curve.step is not None]
    results = list(filter(is_result, usable))
    results = results or [curve for curve in usable if curve.meaning.kind == "optimizer"]
    leader = headline.metric if headline else None
    firsts: dict[object, str] = {}
    for curve in sorted(results, key=lambda curve: (curve.name != leader, rank(curve))):
        firsts.setdefault((curve.meaning.kind, curve.split or "train"), curve.name)
    names = [leader] if leader in found else []
    return list(dict.fromkeys(filter(None, [*names, *firsts.values()])))[:KEY_METRICS]


def _own_cells(name: str, saved: list[Checkpoint]) -> list[Cell | None]:
    """A value stored with one checkpoint says nothing about the next."""
    return [Cell(one.values[name]) if name in one.values else None for one in saved]


def _cells(run: Run, name: str, saved: list[Checkpoint]) -> list[Cell | None]:
    """The series' latest value at each checkpoint, within that checkpoint's attempt."""
    series = run.series[name]
    column: list[Cell | None] = [None] * len(saved)
    if series.step is None:
        return column
    by_attempt: dict[int, dict[int, int]] = defaultdict(dict)
    for place, one in enumerate(saved):
        if one.step is not None and one.unit == series.unit:
            by_attempt[one.attempt][place] = one.step
    for attempt, wanted in by_attempt.items():
        rows = ((series.attempt == attempt) & ~series.superseded).nonzero()[0]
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
    """Without the trainer's word, a save is final if the run finished and nothing came after."""
    stepped = [row for row in current if row.checkpoint.step is not None]
    if run.end.status != "finished" or not stepped or any(row.final for row in current):
        return
    last = stepped[-1].checkpoint
    ends = [
        float(curve.step[-1])
        for curve in found.values()
        if curve.step is not None and curve.unit == last.unit and curve.in_main_attempt
    ]
    if run.end.step is not None and run.end.unit == last.unit:
        ends.append(run.end.step)
    stepped[-1].final = (last.step or 0) >= max(ends, default=0)


def _mark_best(current: list[Row], column: int, headline: Headline) -> str:
    if headline.best is None:
        return ""
    sign = 1 if headline.goal == "min" else -1
    # A value that beats the headline's best is one that the headline did not trust.
    costs = {
        place: sign * cell.value
        for place, row in enumerate(current)
        if (cell := row.cells[column])
        and math.isfinite(cell.value)
        and sign * cell.value >= sign * headline.best.value
    }
    if not costs or len(current) < 2:
        return ""
    current[min(costs, key=costs.__getitem__)].best = True
    extreme = "lowest" if headline.goal == "min" else "highest"
    return f"The best checkpoint is the one with the {extreme} {headline.metric}."
