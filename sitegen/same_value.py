"""The one test of whether two logs hold the same value."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

# A float32 has seven digits, and a mean taken in float32 loses one or two of them.
_FLOAT32 = 1e-5, 1e-12
# A console prints four significant digits, or three decimals.
_PRINTED = 1e-3, 6e-4


def same_value(one: ArrayLike, other: ArrayLike, rounded: ArrayLike = False) -> NDArray[np.bool_]:
    """Says for each pair whether it is one value, as far as the way it was stored can tell.

    `rounded` marks the pairs of which either side was printed with a few digits. NaN equals NaN.
    """
    relative, absolute = (np.where(rounded, *pair) for pair in zip(_PRINTED, _FLOAT32, strict=True))
    return np.asarray(np.isclose(one, other, relative, absolute, equal_nan=True))
