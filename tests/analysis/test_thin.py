import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from sitegen.analysis.thin import sparkline, thin


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(arrays(np.float64, st.integers(1, 600)), st.integers(8, 100))
def test_thinning_keeps_ends_extremes_and_non_finite_points(values, budget):
    kept = thin(values, budget)
    assert len(kept) <= budget
    assert (np.diff(kept) > 0).all()
    assert (kept[0], kept[-1]) == (0, len(values) - 1)
    finite = np.isfinite(values)
    if finite.any():
        assert {values[finite].min(), values[finite].max()} <= set(values[kept])
    bad = np.flatnonzero(~finite)
    assert set(bad if len(bad) <= budget // 4 else bad[[0, -1]]) <= set(kept)


def test_all_forty_spikes_survive():
    values = np.random.default_rng(0).normal(size=100_000)
    spikes = np.arange(40) * 2400 + 77
    values[spikes] = np.tile([50, -50], 20)
    assert set(spikes) <= set(thin(values, 1000))
    assert {50, -50} <= set(sparkline(values))
