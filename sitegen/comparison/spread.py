"""Means over seeds, with 95% Student's t intervals."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from operator import add

import numpy as np
from numpy.typing import NDArray

from sitegen.model import Floats

SD_NOTE = "± is the standard deviation over n seeds."
# Values that differ by less than this share differ only by the rounding of their own sums.
_ROUNDING = 1e-14
_PLACES = np.linspace(0, 1, 257)
_SIMPSON = np.array([1, *[4, 2] * 127, 4, 1]) / (3 * 256)


@dataclass(slots=True)
class Spread:
    """A mean over seeds. `interval` is half the width of the 95% Student's t interval."""

    n: int
    mean: float
    sd: float | None  # None when n is 1
    interval: float | None


@dataclass(slots=True, eq=False)
class Band:
    """The mean curve of some seeds. `low` and `high` are NaN where only one seed has data."""

    step: Floats
    mean: Floats
    low: Floats
    high: Floats
    n: NDArray[np.intp]


@lru_cache(maxsize=1024)
def t95(freedom: float) -> float:
    """Returns the 97.5% quantile of Student's t, for 1 or more degrees of freedom, whole or not."""
    # With t = sqrt(df) tan(angle), the density is proportional to cos(angle) ** (df - 1). Newton's
    # method finds the angle that holds 95% of the area; from below, since the area is concave.
    half = freedom / 2
    target = 0.95 * math.sqrt(math.pi) / 2 * math.exp(math.lgamma(half) - math.lgamma(half + 0.5))
    angle = math.atan(1.959 / math.sqrt(freedom))
    for _ in range(8):
        area = _SIMPSON @ np.cos(_PLACES * angle) ** (freedom - 1) * angle
        angle += (target - area) / math.cos(angle) ** (freedom - 1)
    return math.sqrt(freedom) * math.tan(angle)


def spread(values: Iterable[float]) -> Spread | None:
    """Returns the mean, deviation and interval of some seeds' values, or None if there are none."""
    ordered = sorted(values)
    n = len(ordered)
    if not n:
        return None
    mean = ordered[0] if ordered[0] == ordered[-1] else _sum(ordered) / n
    if n == 1:
        return Spread(1, mean, None, None)
    sd = math.hypot(*(value - mean for value in ordered)) / math.sqrt(n - 1)
    if sd < _ROUNDING * abs(mean):
        sd = 0.0
    return Spread(n, mean, sd, t95(n - 1) * sd / math.sqrt(n))


def _sum(values: list[float]) -> float:
    """Adds from left to right, as the browser does. `sum` corrects rounding since Python 3.12."""
    return reduce(add, values)


def welch(one: Spread, other: Spread) -> float | None:
    """Returns half the width of Welch's 95% interval for the difference of two means."""
    if one.sd is None or other.sd is None:
        return None
    error = math.hypot(one.sd / math.sqrt(one.n), other.sd / math.sqrt(other.n))
    if not 0 < error < math.inf:
        return error
    share = (one.sd / error) ** 2 / one.n
    return error * t95(1 / (share**2 / (one.n - 1) + (1 - share) ** 2 / (other.n - 1)))


def band(seeds: Sequence[tuple[Floats, Floats]], points: int = 400) -> Band:
    """Aligns (steps, values) pairs by linear interpolation, never past a seed's own ends.

    The grid is the seeds' own steps, or an even choice of about `points` of them.
    """
    lines = []
    for step, value in seeds:
        rows = np.flatnonzero(np.isfinite(value))
        rows = rows[step[rows].argsort(kind="stable")]
        if len(rows):
            lines.append((step[rows], value[rows]))
    grid = np.unique(np.concatenate([np.empty(0), *(step for step, _ in lines)]))
    if len(grid) > points:
        even = grid[grid.searchsorted(np.linspace(grid[0], grid[-1], points))]
        grid = np.unique(np.concatenate([even, *(step[[0, -1]] for step, _ in lines)]))
    table = np.array([np.interp(grid, *line, left=np.nan, right=np.nan) for line in lines])
    table = table.reshape(len(lines), len(grid))
    n = np.count_nonzero(~np.isnan(table), axis=0)
    factor = np.array([t95(count - 1) if count > 1 else np.nan for count in n.tolist()])
    with np.errstate(all="ignore"):
        mean = np.nansum(table, axis=0) / n
        half = factor * np.sqrt(np.nansum((table - mean) ** 2, axis=0) / (n - 1) / n)
        return Band(grid, mean, mean - half, mean + half, n)
