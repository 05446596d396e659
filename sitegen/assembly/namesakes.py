"""Which series of two logs are meant to be the same, and how each log counts its steps."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product

from sitegen.assembly.attempts import Attempt
from sitegen.assembly.copies import AGREEMENT, Copy, agreement
from sitegen.model import Floats, Unit

METRICS_COMPARED = 20
_ATTEMPTS_COMPARED = 3
_PAIRS_COMPARED = 2_500
_FEWEST_POINTS = 3
_SHORT_WORDS = {"train": "", "training": "", "accuracy": "acc"} | dict.fromkeys(
    ("validation", "valid", "eval"), "val"
)


def namesakes(a: Attempt, b: Attempt) -> Iterator[tuple[str, str]]:
    """Each name in `b` with its spelling in `a`, as `eval/loss` for `eval_loss`.

    A log that discovery joined to the run may use any name, so there the values decide.
    """
    spellings = {_letters(name): name for name in a.series if name not in b.series}
    strangers = []
    for name in b.series:
        ours = name if name in a.series else spellings.pop(_letters(name), None)
        if ours is None:
            strangers.append(name)
        else:
            yield name, ours
    joined = any(part.joined for part in a.parts + b.parts)
    if joined and len(strangers) * len(spellings) <= _PAIRS_COMPARED:
        for name in strangers:
            twins = (one for one in spellings.values() if _is_twin(a.copy_of(one), b.copy_of(name)))
            if twin := next(twins, None):
                del spellings[_letters(twin)]
                yield name, twin


def varies(values: Floats) -> bool:
    """Whether the values are not all the same."""
    return bool((values != values[0]).any())


def _letters(name: str) -> str:
    words = re.findall(r"[^\W_]+", name.lower())
    return "".join(_SHORT_WORDS.get(word, word) for word in words)


def _is_twin(one: Copy, other: Copy) -> bool:
    """Small numbers, such as a rate, are all alike within a console's rounding."""
    a, b = one.series, other.series
    if min(len(a.value), len(b.value)) < _FEWEST_POINTS or {a.split, b.split} >= {"train", "val"}:
        return False
    telling = abs(b.value[0] - b.value[-1]) > 0.01
    return bool(telling) and (agreement(one, other) or 0) > 0.95


def count_alike(known: list[Attempt], new: list[Attempt]) -> None:
    """One log may count epochs from 0 and another from 1. The later log takes the first's count."""
    for a, b in product(known[-_ATTEMPTS_COMPARED:], new[-_ATTEMPTS_COMPARED:]):
        if not any(part.joined or part.format == "table" for part in a.parts + b.parts):
            continue
        for theirs, ours in islice(namesakes(a, b), METRICS_COMPARED):
            one, other = a.copy_of(ours), b.copy_of(theirs)
            if one.series.step is None or other.series.step is None:
                continue
            shift = one.series.step[0] - other.series.step[0]
            if abs(shift) != 1 or not varies(one.series.value):
                continue
            moved = other._replace(series=replace(other.series, step=other.series.step + shift))
            if (agreement(one, moved) or 0) >= AGREEMENT > (agreement(one, other) or 0):
                _shift(new, other.series.unit, shift)
                return


def _shift(attempts: list[Attempt], unit: Unit, shift: float) -> None:
    for attempt in attempts:
        for name, series in attempt.series.items():
            if series.unit == unit and series.step is not None:
                attempt.series[name] = replace(series, step=series.step + shift)
