"""How far a run got."""

from collections import Counter

import numpy as np

from sitegen.analysis.curves import Curve, points_of
from sitegen.analysis.restarts import DeadEnds
from sitegen.analysis.results import Progress
from sitegen.model import Floats, Plan, Run, Unit


def progress(run: Run, current: list[Curve], attempt: int, dead_ends: DeadEnds) -> Progress | None:
    """Returns the furthest step that any file shows, in the plan's unit if the run counts in it."""
    stepped = [curve for curve in current if curve.logged and curve.step is not None]
    axes = {(id(curve.step), curve.unit): curve.step for curve in stepped}
    ends = [
        (unit, _steps_done(step, unit, run.plan))
        for (_, unit), step in axes.items()
        if step is not None
    ]
    stated = [(one.unit, one.step, one.time) for one in run.checkpoints if one.attempt == attempt]
    ends += [
        (unit, step)
        for unit, step, time in [*stated, (run.end.unit, run.end.step, None)]
        if step is not None and not dead_ends.hold(step, unit, attempt, time)
    ]
    if not ends:
        return None
    units = [unit for unit, _ in ends]
    unit = next(u for u in (run.plan and run.plan.unit, main_unit(run), units[0]) if u in units)
    assert unit is not None
    return Progress(
        step=max(step for own, step in ends if own == unit),
        unit=unit,
        planned=run.plan.steps if run.plan and run.plan.unit == unit else None,
        epochs=None if unit == "epoch" else _epochs(run, stepped, attempt),
    )


def main_unit(run: Run) -> Unit:
    """Returns the unit of most of the run's steps."""
    points: Counter[Unit] = Counter()
    for series in run.series.values():
        if series.step is not None:
            points[series.unit] += len(series.step)
    points.update(checkpoint.unit for checkpoint in run.checkpoints if checkpoint.step is not None)
    return max(points, key=points.__getitem__, default=run.end.unit)


def _steps_done(step: Floats, unit: Unit, plan: Plan | None) -> int:
    """Epochs 0 to 19 are 20 epochs. In 0 to 20 of 20, the first is a look before training."""
    last = int(step.max())
    return last + bool(unit in ("epoch", "iteration") and step[0] == 0 and plan != Plan(last, unit))


def _epochs(run: Run, stepped: list[Curve], attempt: int) -> float | None:
    """Returns how many epochs were completed.

    Whole numbers that start at 0 name the epochs; any others count those completed.
    """
    having = [curve for curve in stepped if run.series[curve.name].epoch is not None]
    # A test after training bears the epoch of the checkpoint that it loaded.
    having = [curve for curve in having if curve.split != "test"] or having
    if not having:
        return None
    name = max(having, key=lambda curve: (curve.step_at(-1), len(curve.value))).name
    epoch = np.asarray(run.series[name].epoch)[points_of(run.series[name], attempt)]
    epoch = epoch[np.isfinite(epoch)]
    if not len(epoch):
        return None
    return float(epoch.max() + (epoch.min() == 0 and (epoch == epoch.round()).all()))
