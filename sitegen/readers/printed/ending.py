"""How far a printed training was meant to go, and how it ended."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sitegen.model import End, Floats, Plan, Unit
from sitegen.readers.api import Part, end_by_plan
from sitegen.readers.common.crash import crash_in
from sitegen.readers.printed.rows import Group, timeline

_STOPPED_EARLY = re.compile(
    r"early[ _-]?stop(?:ping|ped)?(?: triggered| at| after|[.!]*$)|stopping early", re.I | re.M
)
_DONE = re.compile(
    r"(?:finished|completed?|done|end of) training[.!]*$"
    r"|training (?:is |has )?(?:finished|completed?|done)(?:[.!]*$| in | successfully)",
    re.IGNORECASE | re.MULTILINE,
)
_EPOCHS = re.compile(r"(?:.*\.)?(?:(?:n|num|max|total)[_ ]?(?:train_)?)?epochs?", re.IGNORECASE)


def plan_and_end(groups: Sequence[Group], unit: Unit, after: str) -> tuple[Plan | None, End]:
    """`after` is the output from the training's last line of figures on."""
    plan, end = _by_counters(groups, unit)
    if end.status == "finished":
        return plan, end
    if _STOPPED_EARLY.search(after):
        return plan, replace(end, status="finished", evidence="Its log says it stopped early.")
    if _DONE.search(after):
        return plan, replace(end, status="finished", evidence="Its log says that training is done.")
    crash = crash_in(after)
    return plan, replace(crash, step=end.step, unit=end.unit) if crash else end


def end_by_settings(part: Part) -> None:
    """Reaching the epochs that the settings name proves an end. Stopping short proves nothing."""
    planned = [value for key, value in part.config.items() if _EPOCHS.fullmatch(key)]
    epochs = [p.step for p in part.series.values() if p.unit == "epoch" and p.step is not None]
    if part.plan or len(planned) != 1 or not epochs or (part.end and part.end.status != "unknown"):
        return
    reached = max(own[-1] + (own.min() == 0) for own in epochs)
    if reached == planned[0]:
        part.plan = Plan(int(reached), "epoch")
        part.end = end_by_plan(int(reached), part.plan, "epoch")


def _by_counters(groups: Sequence[Group], unit: Unit) -> tuple[Plan | None, End]:
    """A heading announces an epoch, so only lines with results show how far training got."""
    measured = [group for group in groups if group.has_result or group.values]
    _, step = timeline([group for group in measured if group.step is not None], "step")
    _, epoch = timeline([group for group in measured if group.step is None], "epoch")
    steps, epochs = _total(groups, "steps"), _total(groups, "epochs")
    _, announced = timeline([group for group in groups if group.epoch is not None], "epoch")
    if epochs and len(epoch):
        plan = Plan(epochs, "epoch")
        end = end_by_plan(int(epoch[-1]) + int(announced.min() == 0), plan, "epoch")
        return plan, end
    if steps and len(step) and step.max() <= steps:
        plan = Plan(steps, unit)
        if step[-1] < steps <= step[-1] + _interval(step) - (step.min() > 0):
            evidence = f"Its log has the last line that the planned {steps:,} {unit}s would print."
            return plan, End("finished", evidence, int(step[-1]), unit)
        return plan, end_by_plan(int(step[-1]), plan, unit)
    if epochs and len(announced):
        plan = Plan(epochs, "epoch")
        begun = int(announced[-1]) + int(announced.min() == 0)
        return plan, end_by_plan(begun - 1, plan, "epoch") if begun < epochs else End()
    return None, End()


def _total(groups: Sequence[Group], name: str) -> int | None:
    _, totals = timeline([group for group in groups if getattr(group, name) is not None], name)
    return int(totals[-1]) if len(totals) and totals[-1] > 0 else None


def _interval(step: Floats) -> float:
    gaps = np.diff(step[-100:])
    return float(np.median(gaps[gaps > 0])) if (gaps > 0).any() else 0.0
