"""Finds which logs hold a stretch of another log's curve, whatever each calls it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from sitegen.discovery.glimpses import MEASURED, Curve, Glimpse
from sitegen.readers.common.rounding import decimals_of, rounding_error

_Places = NDArray[np.intp]

_COMPARED = 8  # values in a row
_PRINTED_DECIMALS = (2, 3, 4)
_MOST_EQUAL = 5
_CURVES_COMPARED = 12
_DIGITS_OF_PROOF = 4.5  # how many digits of agreement chance does not give
_STRIDES = (1, 2, 4, 5, 10, 20, 25, 50, 100)  # a console may print only every tenth point


def measured(seen: Glimpse) -> list[Curve]:
    """The curves whose values depend on the training itself."""
    return [curve for curve in seen.curves if MEASURED.search(curve.name)]


class CurveIndex:
    """The measured values of many glimpses, sorted so that a look-up does not visit each."""

    def __init__(self, glimpses: Sequence[Glimpse]) -> None:
        stretches = [
            (owner, values)
            for owner, seen in enumerate(glimpses)
            for curve in measured(seen)
            for values in (curve.opening, curve.ending)[: 1 + (curve.opening is not curve.ending)]
        ]
        lengths = np.array([len(values) for _, values in stretches], np.intp)
        self._values = np.array([value for _, values in stretches for value in values], float)
        self._owners = np.repeat([owner for owner, _ in stretches], lengths)
        self._ends = np.repeat(np.cumsum(lengths), lengths)
        self._order = np.argsort(self._values)
        self._sorted = self._values[self._order]

    def with_opening(self, seen: Glimpse) -> Counter[int]:
        """For each glimpse here, by its position: how many of the given curves begin in it."""
        return self._count([curve.opening[:_COMPARED] for curve in measured(seen)])

    def with_ending(self, seen: Glimpse) -> Counter[int]:
        """For each glimpse here, by its position: how many of the given curves end in it."""
        return self._count([curve.ending[-_COMPARED:] for curve in measured(seen)])

    def _count(self, stretches: list[list[float]]) -> Counter[int]:
        telling = [values for values in stretches if len(values) > 2][:_CURVES_COMPARED]
        return Counter(owner for values in telling for owner in set(self._holders(values)))

    def _holds(self, at: _Places, value: float, error: float) -> NDArray[np.bool_]:
        return np.asarray(np.abs(self._values[at] - value) <= error)

    def _past_equals(self, at: _Places, value: float, following: float, error: float) -> _Places:
        """Moves on over values that are equal once they are rounded, as a glimpse counts them."""
        for _ in range(_MOST_EQUAL):
            after = np.minimum(at + 1, self._ends[at] - 1)
            equal = self._holds(after, value, error) & ~self._holds(after, following, error)
            if not equal.any():
                break
            at = np.where(equal, after, at)
        return at

    def _holders(self, stretch: list[float]) -> Iterator[int]:
        values = np.array(stretch)
        error = rounding_error(values)
        digits = np.cumsum(np.log10(1 + np.abs(np.diff(values)) / error[1:]))
        low, high = np.searchsorted(self._sorted, [values[0] - error[0], values[0] + error[0]])
        for stride in _STRIDES if high > low else ():
            at = self._order[low:high]
            for turn, value in enumerate(values[1:], 1):
                if stride == 1:
                    at = self._past_equals(at, values[turn - 1], value, error[turn - 1])
                goes_on = at + stride < self._ends[at]
                # The other log may stop sooner, as a state does at its last checkpoint.
                if stride == 1 and turn > 2 and digits[turn - 2] >= _DIGITS_OF_PROOF:
                    yield from self._owners[at[~goes_on]].tolist()
                at = at[goes_on] + stride
                at = at[self._holds(at, value, error[turn])]
                if not len(at):
                    break
            if digits[-1] >= _DIGITS_OF_PROOF:
                yield from self._owners[at].tolist()


def shares_opening(one: Glimpse, other: Glimpse) -> bool:
    """Whether a curve of either begins within the other."""
    return any(index.with_opening(seen) for index, seen in _both_ways(one, other))


def shares_ending(one: Glimpse, other: Glimpse) -> bool:
    """Whether a curve of either ends within the other. Runs with one seed only begin alike."""
    return any(index.with_ending(seen) for index, seen in _both_ways(one, other))


def _both_ways(one: Glimpse, other: Glimpse) -> Iterator[tuple[CurveIndex, Glimpse]]:
    """Each glimpse, with an index of the other. It is also given in the other's fewer digits."""
    for holder, seen in ((one, other), (other, one)):
        index = CurveIndex([holder])
        yield index, seen
        printed = (decimals_of(np.array(curve.opening[:_COMPARED])) for curve in measured(holder))
        for places in set(printed).intersection(_PRINTED_DECIMALS):
            yield index, Glimpse([_rounded(curve, places) for curve in measured(seen)])


def _rounded(curve: Curve, places: int) -> Curve:
    ends = curve.opening[: 4 * _COMPARED], curve.ending[-4 * _COMPARED :]
    distinct = ([value for value, _ in groupby(round(x, places) for x in end)] for end in ends)
    return Curve(curve.name, *distinct)
