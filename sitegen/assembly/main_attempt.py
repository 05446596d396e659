"""Which attempt a run's figures, settings and duration describe."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from sitegen.model import FALSE_START, Run, Series, Unit


def main_attempt(run: Run) -> int:
    """Returns the number of the latest attempt that is not a false start.

    It rests on the points alone, so a record gives the same answer as the files it was read from.
    """
    if not run.series:
        return max((checkpoint.attempt for checkpoint in run.checkpoints), default=0)
    numbers = {id(series.attempt): series.attempt for series in run.series.values()}
    if not any(map(np.count_nonzero, numbers.values())):
        return 0
    reaches = _reaches(run.series.values())
    enough = FALSE_START * max(reaches.values())
    return max(attempt for attempt, reach in reaches.items() if reach >= enough)


def _reaches(every: Iterable[Series]) -> dict[int, float]:
    """Returns how far each attempt got, in the unit that most attempts have."""
    by_unit: dict[Unit | None, dict[int, float]] = defaultdict(dict)
    for series in every:
        reach = by_unit[None if series.step is None else series.unit]
        if series.step is None:
            lengths = np.bincount(series.attempt).astype(np.float64)
        else:
            lengths = np.zeros(series.attempt.max() + 1)
            np.maximum.at(lengths, series.attempt, series.step + (series.step.min() == 0))
        for attempt in np.flatnonzero(np.bincount(series.attempt)).tolist():
            reach[attempt] = max(reach.get(attempt, 0), lengths[attempt])
    return max(by_unit.values(), key=lambda reach: (len(reach), max(reach.values())))
