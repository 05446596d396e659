"""How far printed numbers may lie from those that they stand for."""

import numpy as np

from sitegen.model import Floats

_MOST_DECIMALS, _LARGEST = 8, 1e15
_FOUR_DIGITS = 5.1e-4  # relative; a log that prints four significant digits varies its decimals


def decimals_of(values: Floats) -> int:
    """How many decimal places these values of one metric use."""
    finite = values[np.abs(values) < _LARGEST]
    fitting = (places for places in range(_MOST_DECIMALS) if (finite.round(places) == finite).all())
    return next(fitting, _MOST_DECIMALS)


def rounding_error(values: Floats) -> Floats:
    """Half a unit in the last place that these values of one metric use."""
    half_a_unit = 0.51 * 10.0 ** -decimals_of(values)
    return np.asarray(np.maximum(half_a_unit, _FOUR_DIGITS * np.abs(values)))
