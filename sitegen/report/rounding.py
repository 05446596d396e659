"""Keeps the browser's copy of a very long run small.

A page opened from disk cannot read metrics.parquet, so its plots need every point in scripts too.
The last digits of a measurement do not compress, and an exact copy would more than double the
site. Such a copy is rounded, far below what a plot can show. A page that is served takes the exact
values from metrics.parquet.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sitegen.model import Floats
from sitegen.report.scripts import packed_size

# A copy stays exact if it is within either limit. Single-precision logs meet the second.
EXACT_BYTES = 2_500_000
EXACT_BYTES_A_POINT = 4

_SAMPLE = 4096
_MANTISSA_BITS = 52
_LEAST_BITS = 14  # four decimal digits are right
_BITS_A_CHANGE = 10  # the usual change from one value to the next keeps three digits
_TICKS_A_GAP = 16  # the usual time between two points is known to a sixteenth


def needs_rounding(every_series: Sequence[Mapping[str, NDArray[Any]]]) -> bool:
    """Says whether an exact copy of these columns would be too large, judging by samples."""
    points = sum(len(columns["value"]) for columns in every_series)
    samples = {
        (len(column), column[-_SAMPLE:].tobytes()): column
        for columns in every_series
        for column in columns.values()
    }
    size = sum(
        packed_size(column[-_SAMPLE:]) * max(len(column) / _SAMPLE, 1)
        for column in samples.values()
    )
    return size > max(EXACT_BYTES, EXACT_BYTES_A_POINT * points)


@np.errstate(all="ignore")
def rounded_values(values: Floats) -> Floats:
    """Drops the bits that are far finer than the curve's own changes."""
    finite = values[np.isfinite(values)]
    change = _usual_change(finite)
    if not change:
        return values
    bits = np.log2(np.median(np.abs(finite[:: len(finite) // _SAMPLE + 1])) / change)
    bits = int(np.clip(np.nan_to_num(bits) + _BITS_A_CHANGE, _LEAST_BITS, _MANTISSA_BITS))
    mantissa, exponent = np.frexp(values)
    rounded: Floats = np.ldexp(np.rint(np.ldexp(mantissa, bits + 1)), exponent - bits - 1)
    return np.where(np.isfinite(rounded), rounded, values)


def rounded_times(times: Floats) -> Floats:
    """Puts times on a grid of a power of two, on which their differences are few and exact."""
    gap = _usual_change(times[np.isfinite(times)])
    if not gap:
        return times
    tick = 2.0 ** np.floor(np.log2(min(gap / _TICKS_A_GAP, 1)))
    rounded: Floats = np.rint(times / tick) * tick
    return rounded


def _usual_change(values: Floats) -> float:
    changes = np.abs(np.diff(values))[:: len(values) // _SAMPLE + 1]
    return float(np.median(changes)) if len(changes) else 0
