"""Means over seeds, with 95% Student's t intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from sitegen.analysis.results import Spread
from sitegen.model import Floats

BAND_NAME = "95% confidence interval of the mean (Student's t)"


@dataclass(slots=True, eq=False)
class Band:
    """The mean curve of some seeds. `low` and `high` are NaN where only one seed has data."""

    step: Floats
    mean: Floats
    low: Floats
    high: Floats
    n: NDArray[np.intp]


@cache
def t95(n: int) -> float:
    """The factor on the standard error for a 95% interval from `n` values, `n` being 2 or more."""
    # With t = sqrt(df) tan(angle), Student's density is proportional to cos(angle) ** (df - 1).
    degrees = n - 1
    angle = np.linspace(0, min(math.pi / 2, 12 / math.sqrt(degrees)), 20_001)
    density = np.cos(angle) ** (degrees - 1)
    area = np.concatenate([[0], np.cumsum(density[1:] + density[:-1])])
    return round(math.sqrt(degrees) * math.tan(np.interp(0.95 * area[-1], area, angle)), 6)


def spread(values: Sequence[float]) -> Spread | None:
    n = len(values)
    if not n:
        return None
    mean = values[0] if len(set(values)) == 1 else sum(sorted(values)) / n  # no rounding error
    if n == 1:
        return Spread(1, mean, None, None)
    sd = math.hypot(*sorted(value - mean for value in values)) / math.sqrt(n - 1)
    return Spread(n, mean, sd, t95(n) * sd / math.sqrt(n))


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
    factor = np.array([t95(count) if count > 1 else np.nan for count in n.tolist()])
    with np.errstate(all="ignore"):
        mean = np.nansum(table, axis=0) / n
        half = factor * np.sqrt(np.nansum((table - mean) ** 2, axis=0) / (n - 1) / n)
        return Band(grid, mean, mean - half, mean + half, n)
