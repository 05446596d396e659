"""The steps of the Trainer's printed rows, which only its progress bar shows."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sitegen.decode.table import Rows
from sitegen.model import Floats
from sitegen.readers.printed.rows import Group, latest, timeline

_MOST_TOTALS = 10


def steps_by_bars(
    line: Rows, epoch: Floats, is_training: NDArray[np.bool_], bars: Sequence[Group]
) -> tuple[Floats, float]:
    """Each row's step and the planned steps, or NaN unless some bar keeps pace with the epochs.

    Loading and evaluation have bars too, so each total is tried, the largest first.
    """
    bar_line, done, totals = timeline(bars, "step", "steps")
    known, counts = np.unique(totals, return_counts=True)
    paced = is_training if is_training.any() else np.ones(len(line), np.bool_)
    ranked = sorted(zip(counts.tolist(), known.tolist(), strict=True), reverse=True)
    largest_first = sorted((total for _, total in ranked[:_MOST_TOTALS]), reverse=True)
    for total in largest_first:
        step = _steps(line, epoch, paced, bar_line[totals == total], done[totals == total])
        if step is not None:
            return step.clip(max=total), total
    return np.full(len(line), np.nan), np.nan


def _steps(
    line: Rows, epoch: Floats, paced: NDArray[np.bool_], bar_line: Rows, done: Floats
) -> Floats | None:
    """A row's step is that of the bar beside it, unless buffering has moved the row away.

    The bar is drawn a second time for each row, which then still tells the steps.
    """
    above = latest(bar_line, line)
    beside = [done[(above + 1).clip(max=len(done) - 1)], done[above.clip(0)]]
    redrawn = np.unique(done[1:][(done[1:] == done[:-1]) & (done[1:] > 0)])
    fitting = [(own[paced], beside) for own in beside] + [(redrawn[: paced.sum()], [])]
    fitting = [pair for pair in fitting if _keeps_pace(pair[0], epoch[paced])]
    if not fitting:
        return None
    # A bar may lag or lead by a step, but rows are logged at the multiples of an interval.
    steps, sources = max(fitting, key=lambda pair: np.gcd.reduce(pair[0][-20:][1:].astype(int)))
    pace = steps[-1] / epoch[paced][-1]
    step: Floats = np.round(epoch * pace)
    if len(redrawn):
        middles = (redrawn[1:] + redrawn[:-1]) / 2
        sources = [*sources, redrawn[np.searchsorted(middles, step)]]
    for source in sources[::-1]:
        step = np.where(_fits(source, epoch, pace), source, step)
    step[paced] = steps
    return step


def _keeps_pace(steps: Floats, epoch: Floats) -> bool:
    if len(steps) != len(epoch) or epoch[-1] <= 0 or steps[-1] <= 0 or (np.diff(steps) <= 0).any():
        return False
    return bool(_fits(steps, epoch, steps[-1] / epoch[-1]).all())


def _fits(steps: Floats, epoch: Floats, pace: float) -> NDArray[np.bool_]:
    """Epochs are printed with two decimals or four digits, and an epoch's last step is short."""
    return np.asarray(np.abs(steps - epoch * pace) < 0.99 + pace * (0.011 + 0.001 * epoch))
