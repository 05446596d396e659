from math import inf, nan

import numpy as np
import pytest
from analysis_helpers import analysis_of, run_of, series

from sitegen.analysis.curves import points_of
from sitegen.analysis.restarts import Restart, restarts
from sitegen.analysis.results import Point
from sitegen.assembly.main_attempt import main_attempt


def attempts(*lengths):
    steps = np.concatenate([np.arange(1, length + 1) for length in lengths])
    return series(steps, steps, attempt=np.repeat(range(len(lengths)), lengths))


@pytest.mark.parametrize(
    ("lengths", "main"),
    [((100,), 0), ((100, 10), 1), ((100, 9), 0), ((100, 80, 5), 1), ((100, 9, 9), 0), ((3, 99), 1)],
)
def test_the_latest_attempt_counts_unless_it_is_a_false_start(lengths, main):
    assert main_attempt(run_of({"loss": attempts(*lengths)})) == main


def test_a_false_start_is_explained():
    run = run_of({"loss": attempts(100, 9)})
    assert "attempt 1, because" in analysis_of(run.series).attempt_note
    assert restarts(run) == [Restart(1, "step", "fresh start", 1, 100)]


def test_a_resume_counts_the_later_values():
    steps = [*range(150), *range(100, 200)]
    superseded = [100 <= place < 150 for place in range(250)]
    run = run_of({"loss": series([2] * 150 + [1] * 100, steps, superseded=superseded)})
    loss = run.series["loss"]
    assert loss.value[points_of(loss, 0)].tolist() == [2] * 100 + [1] * 100
    assert restarts(run) == [Restart(100, "step", "resume", 0, 149)]


def test_a_series_that_the_main_attempt_lacks_shows_its_own():
    stats = analysis_of({"loss": attempts(20, 20), "acc": [0.1, 0.2]}).stats
    assert (stats["acc"].count, stats["acc"].in_main_attempt) == (2, False)
    assert (stats["loss"].count, stats["loss"].in_main_attempt) == (20, True)


def test_non_finite_values_are_counted_and_never_best():
    stats = analysis_of({"accuracy": [1, nan, inf], "loss": [nan], "kl": [1, 2]}).stats
    assert (stats["accuracy"].count, stats["accuracy"].non_finite) == (3, 2)
    assert stats["accuracy"].best == stats["accuracy"].max == Point(1, 1)
    assert stats["loss"].best is stats["loss"].min is stats["kl"].best is None


def test_a_loss_has_no_direction_beside_a_reward():
    assert analysis_of({"loss": [2, 1]}).stats["loss"].goal == "min"
    assert analysis_of({"loss": [2, 1], "reward": [1, 2]}).stats["loss"].goal is None


def test_another_attempts_metric_is_no_result_of_this_one():
    analysis = analysis_of({"loss": attempts(20, 20), "eval_loss": series([2, 1], tracked=True)})
    assert list(analysis.card.last) == analysis.layout.headline.metrics == ["loss"]
    (section,) = analysis.layout.sections
    assert (section.title, section.plots[0].metrics) == (
        "Logged only by other attempts",
        ["eval_loss"],
    )
