"""The true steps of LeRobot's log lines, which print 1,200 and 1,400 alike as `1K`."""

import math
from collections.abc import Sequence

import numpy as np

from sitegen.model import Floats

_MOST_TRIES = 2_000


def true_steps(
    printed: Floats,
    scale: Floats,
    anchors: dict[int, int],
    log_freq: int | None,
    save_freq: int | None,
) -> Floats | None:
    """The steps of one launch's lines, or None unless exactly one numbering fits all that is known.

    `printed` is rounded to multiples of `scale`. Lines come at each multiple of `log_freq`.
    `anchors` has exact steps that other messages state, by the line that precedes them.
    A resumed launch follows on from a multiple of `save_freq`.
    """
    if (scale == 1).all():
        return printed
    low = np.maximum(printed - np.floor(scale / 2), np.where(scale > 1, scale, 0))
    high = printed + np.floor(scale / 2)
    fitting = _numberings(low, high, anchors, [log_freq] if log_freq else _intervals(low, high))
    fitting = [steps for steps in fitting if (np.round(steps / scale) * scale == printed).all()]
    if len(fitting) > 1 and save_freq and log_freq:
        fitting = [steps for steps in fitting if (steps[0] - 1) % save_freq < log_freq]
    return fitting[0] if len(fitting) == 1 else None


def _intervals(low: Floats, high: Floats) -> range:
    """The values of `log_freq` that the first and the last line allow."""
    gaps = len(low) - 1
    if not gaps:
        return range(0)
    least, most = math.ceil((low[-1] - high[0]) / gaps), math.floor((high[-1] - low[0]) / gaps)
    return range(max(1, least), most + 1) if most - least < _MOST_TRIES else range(0)


def _numberings(
    low: Floats, high: Floats, anchors: dict[int, int], intervals: Sequence[int]
) -> list[Floats]:
    found: list[Floats] = []
    for interval in intervals:
        since_first = np.arange(len(low), dtype=float) * interval
        least, most = (low - since_first).max(), (high - since_first).min()
        for line, step in anchors.items():
            least = max(least, step - (line + 1) * interval + 1)
            most = min(most, step - line * interval)
        multiples = range(math.ceil(least / interval), math.floor(most / interval) + 1)
        if len(found) + len(multiples) > _MOST_TRIES:
            return []
        found += [since_first + multiple * interval for multiple in multiples]
    return found
