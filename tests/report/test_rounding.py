import numpy as np
import pytest

from sitegen.report.rounding import needs_rounding, rounded_times, rounded_values
from sitegen.report.scripts import packed_size

NOISE = np.random.default_rng(0).normal(size=(10, 100_000))
STEPS = np.arange(100_000.0)


def test_only_a_copy_that_is_large_and_costly_is_rounded():
    doubles = [{"value": 1 + row / 30, "step": STEPS} for row in NOISE]
    singles = [one | {"value": one["value"].astype("f4").astype("f8")} for one in doubles]
    assert needs_rounding(doubles)
    assert not needs_rounding(doubles[:2])
    assert not needs_rounding(singles)


@pytest.mark.parametrize(
    "values",
    [1 + NOISE[0] / 30, 1e6 + NOISE[0] / 1000, np.exp(-STEPS / 2000 + NOISE[0] / 10), NOISE[0]],
    ids=["noisy", "far from zero", "over many decades", "around zero"],
)
def test_rounding_keeps_four_digits_and_the_shape_at_any_zoom(values):
    rounded = rounded_values(values)
    np.testing.assert_allclose(rounded, values, rtol=4e-5)
    assert np.median(abs(rounded - values) / abs(np.gradient(values))) < 2e-3
    assert packed_size(rounded) < 0.6 * packed_size(values)


def test_rounding_leaves_non_finite_and_extreme_values_what_they_are():
    odd = [np.nan, np.inf, -np.inf, 0, np.finfo(float).max, 5e-324]
    np.testing.assert_array_equal(rounded_values(np.r_[odd, NOISE[0]])[:6], odd)
    assert np.isnan(rounded_values(np.full(9, np.nan))).all()


def test_rounded_times_keep_their_order_and_take_little_room():
    times = np.cumsum(0.25 + NOISE[0] / 100)
    rounded = rounded_times(times)
    assert abs(rounded - times).max() < 0.01
    assert (np.diff(rounded) > 0).all()
    assert packed_size(rounded) < len(times)
