"""One training stored in several logs: pairing their attempts, and showing each series once."""

import numpy as np

from sitegen.assembly.attempts import Attempt
from sitegen.assembly.copies import AGREEMENT, agreement, is_same_series, join
from sitegen.assembly.namesakes import METRICS_COMPARED, count_alike, namesakes, varies

_LAUNCH_SLACK = 5.0  # seconds by which the logs of one launch may open apart


def merge_logs(logs: list[list[Attempt]]) -> tuple[list[Attempt], bool]:
    """The run's attempts in order, and whether that order is known. The first log's names win."""
    merged: list[Attempt] = []
    for index, attempts in enumerate(logs):
        if all(part.ordered for attempt in attempts for part in attempt.parts):
            for turn, attempt in enumerate(attempts):
                attempt.turns = {index: turn}
        count_alike(merged, attempts)
        partners = _pair(merged, attempts)
        for attempt in attempts:
            if attempt in partners:
                _absorb(partners[attempt], attempt)
            else:
                merged.append(attempt)
    for index in range(len(logs)):
        if all(index in attempt.turns for attempt in merged):
            return sorted(merged, key=lambda attempt: attempt.turns[index]), True
    if len(merged) < 2 or all(attempt.start is not None for attempt in merged):
        return sorted(merged, key=lambda attempt: attempt.start or 0), True
    return sorted(merged, key=lambda attempt: attempt.reach), False


def _pair(known: list[Attempt], new: list[Attempt]) -> dict[Attempt, Attempt]:
    """Values decide where they can. Otherwise times do, and without those, last goes with last."""
    scores = {(a, b): _likeness(a, b) for a in reversed(known) for b in reversed(new)}
    partners: dict[Attempt, Attempt] = {}
    for (a, b), score in sorted(scores.items(), key=lambda item: item[1] or (0, 0), reverse=True):
        if score and score[0] >= AGREEMENT and b not in partners and a not in partners.values():
            partners[b] = a
    for b in reversed(new):
        # One trainer's logs that disagree are of two trainings. Another tool may count otherwise.
        free = [
            a
            for a in known
            if a not in partners.values()
            and (scores[a, b] is None or a.parts[0].format != b.parts[0].format)
        ]
        if free and b not in partners:
            latest = np.inf if b.start is None else b.start + _LAUNCH_SLACK
            begun = [a for a in free if a.start is None or a.start <= latest]
            partners[b] = begun[-1] if begun else free[0]
    return partners


def _likeness(a: Attempt, b: Attempt) -> tuple[float, float] | None:
    """How well their values agree, and then their lengths. None if nothing can be compared."""
    shares, fits = [], []
    for theirs, ours in namesakes(a, b):
        one, other = a.series[ours], b.series[theirs]
        share = agreement(a.copy_of(ours), b.copy_of(theirs))
        lengths = len(one.value), len(other.value)
        if share is not None and (share < 1 or min(lengths) == 1 or varies(one.value)):
            shares.append(share)
            fits.append(min(lengths) / max(lengths))
        if len(shares) == METRICS_COMPARED:
            break
    return (float(np.mean(shares)), float(np.mean(fits))) if shares else None


def _absorb(into: Attempt, other: Attempt) -> None:
    spellings = dict(namesakes(into, other))
    for name in other.series:
        copy, ours = other.copy_of(name), spellings.get(name)
        if ours and is_same_series(into.copy_of(ours), copy):
            name, copy = ours, join(into.copy_of(ours), copy)
        else:
            while name in into.series:
                name = f"{other.parts[0].log or other.parts[0].format}/{name}"
        into.series[name], into.precision[name] = copy
    into.parts += other.parts
    into.spans += other.spans
    into.turns |= other.turns
