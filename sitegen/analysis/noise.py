"""How much a curve jitters, so that a change is only reported when it is larger."""

import numpy as np

from sitegen.model import Floats


def median(values: Floats) -> float:
    """Returns the upper median. On short arrays this is ten times as fast as `np.median`."""
    middle = len(values) // 2
    return float(np.partition(values, middle)[middle])


def noise(finite: Floats) -> float:
    """Returns the standard deviation of the jitter. A trend or a few outliers do not raise it."""
    if len(finite) < 3:
        return 0.0
    bends = np.abs(finite[2:] - 2 * finite[1:-1] + finite[:-2])
    # For white noise of deviation 1, the median bend is 0.6745 times the root of 6.
    return median(bends) / 1.652


def scatter(finite: Floats) -> float:
    """Returns the jitter with its outliers, for returns, where a failed episode is ordinary."""
    steps = np.diff(finite)
    return float(np.sqrt(np.square(steps).mean() / 2))


def recent(finite: Floats) -> Floats:
    """Returns the last tenth of the points."""
    return finite[-max(1, len(finite) // 10) :]


def moving_mean(finite: Floats, width: int) -> Floats:
    """Returns the mean of each stretch of `width` points."""
    sums: Floats = np.concatenate([[0], finite.cumsum()])
    return (sums[width:] - sums[:-width]) / width
