"""What the benchmarks say about the choice of a checkpoint, and about a stage of training."""

import math
from typing import Literal

from sitegen.analysis.benchmark_table import Evaluated
from sitegen.analysis.benchmarks import Benchmarks, Column, Value
from sitegen.analysis.formatting import listing, number, rough
from sitegen.analysis.results import Finding
from sitegen.benchmarks import Place
from sitegen.model import Lineage

Level = Literal["note", "warning"]

NORMAL_95 = 1.959964
_MOST_NAMED = 3


def benchmark_findings(
    benchmarks: Benchmarks, rows: dict[Place, Evaluated], lineage: Lineage | None
) -> list[Finding]:
    """Returns the findings on a run's evaluations."""
    if not (overall := benchmarks.overall):
        return []
    preferred = next((one.place for one in rows.values() if one.preferred), None)
    found = [
        _lost_since_start(benchmarks, rows, preferred, lineage) if lineage else None,
        _preferred_is_not_top(overall, rows, preferred) or _top_is_not_last(overall, rows),
        _partial(benchmarks),
    ]
    return list(filter(None, found))


def with_error(value: Value) -> str:
    """Returns text such as "0.56 (standard error 0.035)"."""
    known = "" if value.error is None else f" (standard error {number(rough(value.error, 2))})"
    return number(value.score) + known


def _gravity(column: Column, before: Value, after: Value) -> Level | None:
    """Returns the level of the finding that a change deserves, or None.

    A loss is a warning if its 95% interval excludes 0, and a note if it exceeds both errors.
    """
    loss, errors = column.loss(before, after), [before.error, after.error]
    if column.goal is None or not loss > max(error or 0 for error in errors):
        return None
    known = [error for error in errors if error is not None]
    return "warning" if len(known) == 2 and loss > NORMAL_95 * math.hypot(*known) else "note"


def _lost_since_start(
    benchmarks: Benchmarks, rows: dict[Place, Evaluated], preferred: Place | None, lineage: Lineage
) -> Finding | None:
    """The stage is judged by the checkpoint that its training prefers, or else by its last."""
    lost = []
    for column in benchmarks.leading:
        place = preferred if preferred and preferred in column.values else column.last()
        if start := lineage.start.get(column.quantity):
            before, after = Value(*start), column.values[place]
            if level := _gravity(column, before, after):
                lost.append((level, column, place, before, after))
    if not lost:
        return None
    lost.sort(key=lambda one: (one[0] != "warning", -one[1].loss(one[3], one[4])))
    changes = [
        f"{column.name} went from {number(before.score)} to {with_error(after)} at "
        f"{rows[place].name}"
        for _, column, place, before, after in lost[:_MOST_NAMED]
    ]
    more = f"; and {len(lost) - _MOST_NAMED:,} more" * (len(lost) > _MOST_NAMED)
    parent = lineage.earlier[-1]
    origin = f"{parent.checkpoint} of {parent.name}"
    text = f"This stage scores worse than its start, {origin}: {'; '.join(changes)}{more}."
    level, column, place, _, _ = lost[0]
    return Finding("benchmark_lost", level, column.name, place.step, text)


def _preferred_is_not_top(
    overall: Column, rows: dict[Place, Evaluated], preferred: Place | None
) -> Finding | None:
    top = overall.top()
    if top is None or preferred is None or preferred not in overall.values:
        return None
    best, chosen = overall.values[top], overall.values[preferred]
    if not overall.loss(best, chosen) > 0:
        return None
    level = _gravity(overall, best, chosen)
    text = (
        f"The best checkpoint in training, {rows[preferred].name}, is not the benchmarks' best: "
        f"its {overall.name} is {number(chosen.score)}, against {with_error(best)} at "
        f"{rows[top].name}."
    )
    text += "" if level else " The difference is within the error."
    return Finding("benchmarks_disagree", level or "note", overall.name, preferred.step, text)


def _top_is_not_last(overall: Column, rows: dict[Place, Evaluated]) -> Finding | None:
    """The top of many noisy scores is a lucky one, so only a clear fall is worth a note."""
    top, last = overall.top(), overall.last()
    if top is None or top.step is None:
        return None
    best, end = overall.values[top], overall.values[last]
    if _gravity(overall, best, end) != "warning":
        return None
    text = (
        f"{overall.name} was best at {rows[top].name} ({number(best.score)}) and ended at "
        f"{with_error(end)}."
    )
    return Finding("best_not_last", "note", overall.name, top.step, text)


def _partial(benchmarks: Benchmarks) -> Finding | None:
    tasks = [column.task for column in benchmarks.leading if column.benchmark.partial]
    if not tasks:
        return None
    text = (
        f"Only some of the samples of {listing(tasks)} were evaluated, so the scores cannot be "
        "compared with published ones."
    )
    return Finding("partial_evaluation", "note", None, None, text)
