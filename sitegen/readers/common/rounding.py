"""How far printed numbers may lie from those that they stand for."""

import numpy as np

from sitegen.model import Floats

_MOST_DECIMALS = 8
_FOUR_DIGITS = 5.1e-4  # relative; a log that prints four significant digits varies its decimals


def rounding_error(values: Floats) -> Floats:
    """Half a unit in the last decimal place that these values of one metric use."""
    finite = values[np.isfinite(values)]
    decimals = next(
        (places for places in range(_MOST_DECIMALS) if (finite.round(places) == finite).all()),
        _MOST_DECIMALS,
    )
    return np.maximum(0.51 * 10.0**-decimals, _FOUR_DIGITS * np.abs(values))
