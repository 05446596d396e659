"""Finding the points of one series in another that logs the same metric."""

import numpy as np

from sitegen.model import Floats, Series
from sitegen.same_value import same_value
from sitegen.store.points import Array

MISSING = -1  # the place of a point that the other series lacks
_PRINTED_DECIMALS = range(2, 7)  # with fewer, different runs would agree by chance
_HEAD = 3
_SAMPLED = 5000


def axis(series: Series) -> Floats:
    """Give the series' steps, or else its epochs, or else the numbers of its points."""
    for column in (series.step, series.epoch):
        if column is not None:
            return np.nan_to_num(column)
    return np.arange(len(series.value), dtype=float)


def comparable(values: Array) -> Array:
    """Give float32 values in which NaN equals NaN, since event files keep no more digits."""
    finite = np.nan_to_num(values, nan=3e38, posinf=3.2e38, neginf=-3.2e38)
    return np.asarray(finite.clip(-3.2e38, 3.2e38), np.float32)


def points_of(series: Series) -> Array:
    """Give the points as complex numbers, which NumPy sorts by step and then by value."""
    return np.asarray(axis(series) + 1j * comparable(series.value).astype(float))


def distinct(values: Array) -> int:
    """Count different values, among the first thousands. Agreeing in one value proves little."""
    return len(np.unique(values[:_SAMPLED]))


def places_by_step(old: Series, new: Series) -> Array:
    """For each point of `old`, give the index in `new` of the same value at the same step."""
    count, old_steps, new_steps = len(old.value), axis(old), axis(new)
    if np.array_equal(old_steps, new_steps[:count]) and np.array_equal(
        old.value, new.value[:count], equal_nan=True
    ):
        return np.arange(count)
    values = comparable(old.value).astype(float)
    rounded = _one_is_rounded(old, new)
    points = points_of(new)
    order = np.argsort(points, kind="stable")
    after = np.searchsorted(points[order], old_steps + 1j * values)
    places = np.full(count, MISSING)
    for neighbour in (after - 1, after):
        near = order[neighbour.clip(0, len(order) - 1)]
        same = (points[near].real == old_steps) & same_value(points[near].imag, values, rounded)
        places[same] = near[same]
    if places[-1] == MISSING and count <= len(new.value) and _was_cut(old, new):
        places[-1] = count - 1
    return places


def _one_is_rounded(old: Series, new: Series) -> bool:
    """Whether one log prints fewer decimals, or fewer significant digits, than the other keeps."""
    values = [one.value[np.abs(one.value) < 1e15][:_SAMPLED] for one in (old, new)]
    # Numbers this large are printed with few decimals, so their digits are counted instead.
    large = [one[np.abs(one) >= 10] for one in values]
    mantissas = [one / 10 ** np.floor(np.log10(np.abs(one))) for one in large]
    counts = (sorted(map(_decimals, pair)) for pair in (values, mantissas))
    return any(coarse < fine and coarse in _PRINTED_DECIMALS for coarse, fine in counts)


def _decimals(values: Floats) -> int:
    """The most decimals that a value has, or one more than a printed number has."""
    most = _PRINTED_DECIMALS.stop
    return next((n for n in range(most) if np.allclose(values.round(n), values, 1e-12, 0)), most)


def _was_cut(old: Series, new: Series) -> bool:
    """A log that was read in mid-line may have given 0.12 for what then became 0.1234."""
    last = len(old.value) - 1
    if not last or axis(old)[last] != axis(new)[last]:
        return False
    before, cut = (str(value).removesuffix(".0") for value in old.value[-2:])
    return len(cut) < len(before) and str(new.value[last]).startswith(cut)


def places_by_order(old: Series, new: Series) -> Array:
    """Place the points by their values' order alone, for a series whose steps have moved."""
    before, now = comparable(old.value), comparable(new.value)
    places = np.full(len(before), MISSING)
    if len(before) == len(now) and np.array_equal(np.sort(before), np.sort(now)):
        places[np.argsort(before, kind="stable")] = np.argsort(now, kind="stable")
        return places
    start, skipped = _find(before[:_HEAD], now), 0
    if start is None:
        start, skipped = 0, _find(now[:_HEAD], before) or 0
    length = min(len(before) - skipped, len(now) - start)
    agree = same_value(before[skipped:][:length], now[start:][:length], _one_is_rounded(old, new))
    length = length if agree.all() else int(agree.argmin())
    from_the_start = start == skipped == 0 and length == len(before)
    if from_the_start or distinct(now[start : start + length]) >= _HEAD:
        places[skipped : skipped + length] = start + np.arange(length)
    return places


def _find(head: Array, values: Array) -> int | None:
    starts = np.arange(len(values) - len(head) + 1)
    for offset, value in enumerate(head):
        starts = starts[values[starts + offset] == value]
    return int(starts[0]) if len(starts) else None
