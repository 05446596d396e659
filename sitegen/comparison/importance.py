"""Which settings of a sweep mattered, by how much of the score's variance each explains."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sitegen.analysis.config import same_form
from sitegen.comparison.results import Entry, Study
from sitegen.model import Floats

IMPORTANCE_NOTE = (
    "A setting's share is the part of the score's variance that it explains, beyond chance and "
    "beyond the settings above it. Interactions are not counted."
)
_MOST_TAKEN_OUT = 8  # the rest are measured against what these leave, in one pass
_MOST_RANGES = 8


@dataclass(slots=True)
class Effect:
    """How much one setting mattered."""

    setting: str
    share: float  # of the score's variance, from 0 to 1
    numeric: bool
    best_value: Any  # in the best entry


def importance(study: Study) -> list[Effect]:
    """Returns every setting that varies within a task, the one that mattered most first."""
    entries, left = _outcomes(study)
    if not entries:
        return []
    total = float(left @ left) or 1.0
    columns = {key: [same_form(entry.setting(key)) for entry in entries] for key in study.settings}
    levels = {key: _levels(column) for key, column in columns.items()}
    shares: dict[str, float] = {}
    while levels:
        explained = {key: _explained(left, level) for key, level in levels.items()}
        top = max(explained, key=lambda key: round(explained[key] / total, 9))
        if not explained[top] or len(shares) == _MOST_TAKEN_OUT:
            shares |= explained
            break
        level = levels.pop(top)
        shares[top] = explained[top]
        left = left - _means(left, level)[level]
    found = [
        Effect(key, round(share / total, 9), _is_numeric(columns[key]), entries[0].setting(key))
        for key, share in shares.items()
    ]
    return sorted(found, key=lambda effect: -effect.share)


def _outcomes(study: Study) -> tuple[list[Entry], Floats]:
    """Returns the entries and their scores, standardised within each task.

    A run that diverged counts as the worst, and one far outlier cannot stand for all the variance.
    """
    entries, parts = [], [np.empty(0)]
    for ranking in study.rankings:
        if known := [entry.score.mean for entry in ranking.entries if entry.score]:
            worst = max(known) if study.goal == "min" else min(known)
            scores = np.array([e.score.mean if e.score else worst for e in ranking.entries])
            low, high = np.percentile(scores, [25, 75])
            if high > low:
                scores = scores.clip(low - 10 * (high - low), high + 10 * (high - low))
            scores /= np.abs(scores).max() or 1
            entries += ranking.entries
            parts.append((scores - scores.mean()) / (scores.std() or 1))
    return entries, np.concatenate(parts)


def _is_numeric(column: Sequence[Hashable]) -> bool:
    return all(isinstance(value, int | float) for value in column if value != "none")


def _levels(column: Sequence[Any]) -> NDArray[np.intp]:
    """Numbers each distinct value from 0. Numbers that seldom recur are put in ranges first."""
    distinct = set(column)
    if _is_numeric(column) and len(distinct) > max(2, min(len(column) // 2, 2 * _MOST_RANGES)):
        ranges = min(_MOST_RANGES, max(2, round(math.sqrt(len(column)))))
        ordered = sorted(distinct - {"none"})
        range_of = {value: place * ranges // len(ordered) for place, value in enumerate(ordered)}
        column = [range_of.get(value) for value in column]
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in column])


def _means(values: Floats, level: NDArray[np.intp]) -> Floats:
    return np.asarray(np.bincount(level, values) / np.bincount(level))


def _explained(values: Floats, level: NDArray[np.intp]) -> float:
    """Returns the sum of squares between levels, less what so many would explain by chance."""
    count = int(level.max()) + 1
    if count == len(values):
        return 0.0
    fitted = _means(values, level)[level]
    within = float(((values - fitted) ** 2).sum())
    return max(0.0, float(fitted @ fitted) - (count - 1) * within / (len(values) - count))
