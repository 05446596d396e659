"""Checkpoints by benchmarks: which checkpoint each score is of, and which scores lead."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

from sitegen.analysis.benchmarks import MEAN, Benchmarks, Column, Value
from sitegen.analysis.checkpoints import CheckpointTable, Row
from sitegen.analysis.formatting import step_phrase
from sitegen.benchmarks import Place

Standing = Literal["top", "near"] | None  # "near" is within the top score's standard error

_COLUMNS_AT_THE_TOP = 14


@dataclass(slots=True)
class Evaluated:
    """One evaluated checkpoint."""

    place: Place
    name: str
    row: Row | None  # in the table of checkpoints, which lacks a model that no file names
    preferred: bool  # the trainer, or its own headline, makes it the best


@dataclass(slots=True)
class Sheet:
    """The columns that are shown together."""

    title: str  # empty for the first, which has each task or suite once
    columns: list[Column]


def evaluated(benchmarks: Benchmarks, table: CheckpointTable) -> dict[Place, Evaluated]:
    """Returns the checkpoints that have a score, in the order of training."""
    rows: dict[Place, list[Row]] = defaultdict(list)
    for row in table.rows:
        saved = row.checkpoint
        rows[Place(None, "step", saved.attempt, saved.name)].append(row)
        if saved.step is not None:
            rows[Place(saved.step, saved.unit, saved.attempt)].append(row)
    places = dict.fromkeys(place for column in benchmarks.columns for place in column.values)
    found = {}
    for place in sorted(places, key=lambda place: (place.step is None, place.step or 0)):
        own = rows.get(place, [])
        # Copies such as `best` have the step of the numbered save, which is the one to name.
        first = min(own, key=lambda one: str(place.step) not in one.checkpoint.name, default=None)
        unnamed = "the model" if place.step is None else step_phrase(place.step, place.unit)
        name = first.checkpoint.name if first else unnamed
        preferred = not table.best_by_benchmark and any(one.best for one in own)
        found[place] = Evaluated(place, name, first, preferred)
    return found


def standings(column: Column) -> dict[Place, Standing]:
    """Returns which scores are the top one or within its error. A lone score is neither."""
    top = column.top()
    if top is None or len(column.values) < 2:
        return {}
    best = column.values[top]
    return {place: _standing(column, best, one) for place, one in column.values.items()}


def _standing(column: Column, best: Value, value: Value) -> Standing:
    behind = column.loss(best, value)
    return "top" if behind == 0 else "near" if behind <= (best.error or 0) else None


def sheets(benchmarks: Benchmarks) -> list[Sheet]:
    """Sorts the columns into a first table that fits a screen, and further ones."""
    leading = benchmarks.leading
    first = [column for column in benchmarks.columns if column.name == MEAN]
    first += sorted(leading, key=lambda column: column.goal is None)[:_COLUMNS_AT_THE_TOP]
    rest = [column for column in benchmarks.columns if column not in first]
    if len(benchmarks.columns) <= _COLUMNS_AT_THE_TOP // 2:
        return [Sheet("", first + rest)] if first else []
    further = defaultdict(list)
    for column in sorted(rest, key=lambda one: (bool(one.suite), one.suite, not one.is_main)):
        title = "Further benchmarks" if column.is_main else "Further metrics"
        if column.suite:
            title = f"{'Tasks' if column.is_main else title} of {column.suite}"
        further[title].append(column)
    return [Sheet("", first), *(Sheet(title, own) for title, own in further.items())]
