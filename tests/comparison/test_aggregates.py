"""Aggregates across tasks, against SciPy."""

from math import nan

import numpy as np
import pytest
from comparison_helpers import benchmark, study_of
from scipy import stats

from sitegen.comparison.aggregates import aggregate, improvements, profile
from sitegen.errors import SitegenError

RANDOM = np.random.default_rng(3)
RAW = {m: RANDOM.normal(at, 1, (4, 6)) * [[1], [10], [100], [5]] for at, m in enumerate("ab")}
BOTH = np.hstack([*RAW.values()])
SCALED = {m: (raw - BOTH.min(1)[:, None]) / np.ptp(BOTH, 1)[:, None] for m, raw in RAW.items()}
REFERENCES = {
    "iqm": lambda *tasks, axis: stats.trim_mean(np.concatenate(tasks, axis), 0.25, axis),
    "mean": lambda *tasks, axis: np.mean([task.mean(axis) for task in tasks], 0),
    "median": lambda *tasks, axis: np.median([task.mean(axis) for task in tasks], 0),
}


@pytest.fixture(scope="module")
def found():
    return aggregate(study_of(benchmark({m: dict(zip("wxyz", RAW[m], strict=True)) for m in RAW})))


def values(scores, normalize="minmax"):
    found = aggregate(study_of(benchmark(scores)), normalize)
    return {e.method: e.value for e in found.estimates if e.statistic == "mean"}, found


def test_estimates_agree_with_a_stratified_bootstrap(found):
    assert found.methods == ["b", "a"]
    for one in found.estimates:
        tasks, statistic = list(SCALED[one.method]), REFERENCES[one.statistic]
        ends = stats.bootstrap(tasks, statistic, method="percentile", random_state=1)
        assert one.value == pytest.approx(statistic(*tasks, axis=-1))
        slack = 0.05 * (one.high - one.low)
        assert (one.low, one.high) == pytest.approx(tuple(ends.confidence_interval), abs=slack)


def test_the_probability_of_improvement_is_mann_whitneys(found):
    (pair,) = improvements(found)
    expected = stats.mannwhitneyu(RAW["b"], RAW["a"], axis=1).statistic.mean() / 36
    assert (pair.method, pair.over, pair.value) == ("b", "a", pytest.approx(expected))
    assert 0.4 < pair.low < pair.value < pair.high <= 1


def test_the_profile_is_the_share_of_runs_above_each_threshold(found):
    made = profile(found)
    share, low, high = made.shares["a"]
    assert share == pytest.approx([(SCALED["a"] > at).mean() for at in made.thresholds])
    assert low[40] < share[40] < high[40]


def test_only_shared_tasks_count_and_are_named():
    means, found = values({"a": {"x": [1], "y": [1], "z": [9]}, "b": {"x": [2], "y": [3]}})
    assert (means, found.left_out_tasks, found.estimates[0].low) == ({"a": 0, "b": 1}, ["z"], None)
    assert "Over 2 tasks that all these methods have: x, y." in found.notes


def test_a_method_that_shares_no_task_is_left_out():
    both = {"x": [1], "y": [2]}
    _, found = values({"a": both, "b": both | {"z": [2]}, "c": {"z": [1]}})
    assert "Left out, for sharing too few tasks: c." in found.notes


def test_lost_seeds_count_as_the_worst():
    means, _ = values({"a": {"x": [10, nan, nan]}, "b": {"x": [4, 7, 10]}}, "none")
    assert means == pytest.approx({"a": 6, "b": 7})


@pytest.mark.parametrize(
    "text",
    [
        "task,low,high\nx,0,10\n",
        'Human scores\ntask,low,high\nx,0,10\ny,\N{MINUS SIGN}1,"1,250.5"',
        "\ufeffHigh;Task;Low\r\n\r\n10; x ;0\r\n5;other;1\r\n",
    ],
)
def test_a_file_gives_the_scale(text, tmp_path):
    (file := tmp_path / "scale.csv").write_bytes(text.encode())
    assert values({"a": {"x": [2, 4]}}, str(file))[0] == pytest.approx({"a": 0.3})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "cannot be read"),
        ("", "task, low and high"),
        ("task,low,high\nxx,0,1", "no row for x. Nearest: xx"),
        ("task,low,high\nx,1,1", "line 2: low and high"),
        ("task,low,high\nx,0,1,000", "line 2 has more cells"),
        ("task,low,high\nx,0,1\nx,0,2", "line 3 gives x a second"),
    ],
)
def test_a_bad_scale_names_its_cause(text, message, tmp_path):
    if text is not None:
        (tmp_path / "scale.csv").write_text(text)
    with pytest.raises(SitegenError, match=rf"scale\.csv.*{message}"):
        values({"a": {"x": [2, 4]}}, str(tmp_path / "scale.csv"))
