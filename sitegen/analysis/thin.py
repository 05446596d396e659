"""Fewer points for drawing, without losing a spike."""

import numpy as np
from numpy.typing import NDArray

from sitegen.model import Floats

Indices = NDArray[np.intp]

SPARK_POINTS = 36


def thin(values: Floats, budget: int) -> Indices:
    """Returns the sorted indices of at most `budget` points; `budget` is at least 8.

    Kept are both ends, each bucket's minimum and maximum, and the non-finite points. Those take
    at most a quarter of the budget: beyond that, an even sample with the first and the last.
    """
    if len(values) <= budget:
        return np.arange(len(values))
    finite = np.isfinite(values)
    if finite.all():
        return _extremes(values, budget)
    good, bad = np.flatnonzero(finite), np.flatnonzero(~finite)
    if len(bad) > budget // 4:
        bad = bad[np.linspace(0, len(bad) - 1, budget // 4).astype(np.intp)]
    return np.union1d(good[thin(values[good], budget - len(bad))], bad)


def sparkline(finite: Floats) -> list[float]:
    """Returns a few dozen of the values, with the ends and the extremes."""
    if len(finite) > SPARK_POINTS:
        finite = finite[_extremes(finite, SPARK_POINTS)]
    return finite.tolist()  # type: ignore[no-any-return]


def _extremes(values: Floats, budget: int) -> Indices:
    count = len(values)
    width = -(-count // ((budget - 2) // 2))
    whole = count - count % width
    buckets = values[:whole].reshape(-1, width)
    starts = np.arange(0, whole, width)
    keep = np.zeros(count, dtype=np.bool_)
    keep[0] = keep[-1] = True
    keep[starts + buckets.argmin(axis=1)] = True
    keep[starts + buckets.argmax(axis=1)] = True
    if whole < count:
        rest = values[whole:]
        keep[whole + rest.argmin()] = keep[whole + rest.argmax()] = True
    return keep.nonzero()[0]
