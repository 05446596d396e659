"""Applies what the readers know about their trainers' metric names."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import lru_cache

import numpy as np

from sitegen.analysis.measures import BY_NAME
from sitegen.analysis.names import Meaning, meaning
from sitegen.model import Series
from sitegen.readers.dialect import Dialect
from sitegen.readers.registry import FORMATS

Spoken = tuple[Dialect, ...]

DIALECTS = tuple(dialect for kind in FORMATS for dialect in kind.dialects)


@dataclass(frozen=True, slots=True)
class Reading:
    """A metric's meaning in a run, given the run's dialects."""

    meaning: Meaning
    lead: int | None = None  # its place among the metrics that the trainer's users judge by
    stated: bool = False  # a dialect gave the measure, so its direction holds in any run


def dialects_of(names: Collection[str]) -> Spoken:
    """Returns the dialects whose signs are all among these metrics."""
    held = {*names, *(meaning(name).bare for name in names)}
    return tuple(dialect for dialect in DIALECTS if held.issuperset(dialect.signs))


def objective(spoken: Spoken) -> str:
    """Returns what the run's losses optimise, or nothing for plain supervised training."""
    return next((dialect.objective for dialect in spoken if dialect.objective), "")


@lru_cache(maxsize=1 << 16)
def read(name: str, spoken: Spoken) -> Reading:
    """Returns what the name means to the trainers that speak these dialects."""
    found = meaning(name)

    def first(globs: Iterable[str]) -> str | None:
        return next((g for g in globs if fnmatchcase(name, g) or fnmatchcase(found.bare, g)), None)

    lead, stated = None, False
    for dialect in spoken:
        if not stated and (glob := first(dialect.measures)):
            measure, stated = BY_NAME[dialect.measures[glob]], True
            found = replace(found, measure=measure, kind=measure.kind, goal=measure.goal)
        if first(dialect.held_out):
            found = replace(found, split="val")
        if lead is None and (glob := first(dialect.leads)):
            lead = dialect.leads.index(glob)
    return Reading(found, lead, stated)


def twins(series: dict[str, Series], spoken: Spoken) -> set[str]:
    """Returns the series that only repeat another's values on a second axis."""
    return {
        name
        for dialect in spoken
        for ending, original in dialect.twins.items()
        for name, twin in series.items()
        if name.endswith(ending)
        and (other := series.get(name.removesuffix(ending) + original))
        # A log that is still being written may hold one of the two already.
        and abs(len(twin.value) - len(other.value)) <= 1
        and np.array_equal(twin.value[: len(other.value)], other.value[: len(twin.value)], True)
    }
