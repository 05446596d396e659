from math import nan

import numpy as np
import pytest
from analysis_helpers import analysis_of, card_of, series

from sitegen.analysis.results import Point, Score, shared_step
from sitegen.analysis.score import rule_phrase
from sitegen.model import Checkpoint, End, Labels, Plan
from sitegen.settings import Settings

VALUES = [1, 9, 2, 3, 4, 5, 6, 7, 8, 4, 6]  # at steps 0, 10, ... 100


def score_of(name, values=VALUES, **options):
    steps = range(0, 10 * len(values), 10)
    return card_of({name: series(values, steps)}, **options).headline.score


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("episode_return", Score("last:10%", 5)),
        ("eval/mean_reward", Score("last:10%", 5)),
        ("train/mse", Score("last:10%", 5)),
        ("train/accuracy", Score("last:10%", 5)),
        ("val_acc", Score("best", 9)),
        ("val_wer", Score("best", 1)),
        ("fid50k_full", Score("best", 1)),
        ("test_acc", Score("last", 6)),
        ("elo", Score("last", 6)),
        ("val_sharpness", Score("last", 6)),
    ],
)
def test_the_default_rule_suits_the_metric(name, expected):
    assert score_of(name) == expected


@pytest.mark.parametrize(
    ("rule", "value"),
    [
        ("best", 9),
        ("last", 6),
        ("mean", 5),
        ("last:3", 6),
        (f"last:{10**30}", 5),
        ("last:20%", 6),
        ("last:19.9%", 5),
        ("last:100%", 5),
    ],
)
def test_rules(rule, value):
    assert score_of("return", settings=Settings(score=rule)) == Score(rule, value)


def test_a_training_loss_is_scored_by_its_final_stretch():
    assert score_of("loss", range(11, 0, -1)) == Score("last:10%", 1.5)


def test_the_command_line_overrides_the_label():
    labels = Labels(score="best")
    assert score_of("return", labels=labels).value == 9
    assert score_of("return", labels=labels, settings=Settings(score="last")).value == 6


def test_the_last_tenth_is_of_the_steps_and_not_of_the_points():
    returns = series([0] * 50 + [1, 2, 3], [*range(50), 899, 900, 1000])
    assert card_of({"return": returns}).headline.score.value == 2.5


def test_one_lucky_episode_does_not_win():
    lucky, steady = [100] * 99 + [10], [120] * 100
    lucky[30] = 900
    assert score_of("return", lucky).value < score_of("return", steady).value == 120


def test_only_finite_points_count_and_equal_ones_stay_exact():
    assert score_of("return", [0.1] * 69 + [nan, 0.1, nan]).value == 0.1


def test_a_metric_with_no_direction_has_no_best():
    assert score_of("sharpness", settings=Settings(score="best")) == Score("last", 6)


def test_a_lone_summary_value_is_no_best():
    headline = card_of({}, summary={"reward": 23, "episode": 7}).headline
    assert (headline.best, headline.score) == (None, Score("last", 23))


def test_a_diverged_run_has_no_score_and_names_the_metric_that_diverged():
    headline = card_of({"val/acc": [0.5, 0.8, 0.7], "loss": [2, 1, nan]}).headline
    assert (headline.score.value, headline.diverged_metric) == (None, "loss")
    assert headline.last == Point(3, 0.7)


@pytest.mark.parametrize("rule", ["best", "last", "mean", "last:7", "last:10%"])
@pytest.mark.parametrize("count", [300, 5000])
def test_a_card_knows_the_score_that_a_cut_run_would_have(rule, count):
    rng = np.random.default_rng(0)
    values = rng.normal(size=count)
    values[[3, 40]] = 1e15, nan
    metrics = {"return": series(values, rng.integers(0, 40, count).cumsum() + 5)}
    analysis = analysis_of(metrics, Settings(score=rule))
    for step in (777, 2340, 5000):
        expected = card_of(metrics, settings=Settings(score=rule, until=step)).headline.score
        assert analysis.score_at(step) == expected
        assert analysis.card.score_at(step) == pytest.approx(expected.value, rel=1e-12)
    assert analysis.card.score_at(4) is analysis.score_at(4).value is None


def test_a_run_has_a_score_until_it_diverged():
    analysis = analysis_of({"val_loss": [3, 2, 1, 1], "loss": [3, 2, nan, nan]})
    assert analysis.card.score_at(2) == analysis.score_at(2).value == 2
    assert analysis.card.score_at(3) is analysis.score_at(3).value is None


def test_the_shared_step_is_one_that_every_card_holds():
    short, medium, long = (card_of({"return": range(n)}) for n in (1234, 1500, 8000))
    assert shared_step([short, medium]) == 1234
    assert shared_step([short, long]) == 1230
    by_epoch, by_update = (card_of({"loss": series([2, 1], unit=u)}) for u in ("epoch", "update"))
    assert shared_step([by_epoch, by_update]) is None
    assert shared_step([short, card_of({})]) is None


def test_until_cuts_everything_that_came_later():
    analysis = analysis_of(
        {"val_loss": [3, 2, 1, nan], "loss": [3, 2, nan, nan], "late": series([1], [4])},
        Settings(until=2),
        summary={"test_acc": 0.9},
        checkpoints=[Checkpoint("two", 2), Checkpoint("three", 3, best=True), Checkpoint("best")],
        plan=Plan(4),
        end=End("finished", step=4),
    )
    card = analysis.card
    assert (card.headline.score.value, card.progress.step) == (2, 2)
    assert [finding.text for finding in card.findings] == [
        "The run is shown as it stood at step 2. What came later is left out."
    ]
    assert card.last == {"val_loss": 2, "loss": 2}
    assert [(row.checkpoint.name, row.final) for row in analysis.checkpoints.rows] == [
        ("two", False)
    ]
    assert len(analysis.recorded.series["loss"].value) == 4


def test_until_cuts_another_unit_at_the_same_epoch():
    metrics = {
        "val_acc": series([1, 2, 3], unit="epoch", epoch=[1, 2, 3]),
        "loss": series([6, 5, 4, 3], [50, 100, 150, 200], unit="update", epoch=[1, 2, 2.5, 3]),
        "lr": series([1, 2], [100, 200], unit="update"),
    }
    assert card_of(metrics, settings=Settings(until=2)).last == {"val_acc": 2, "loss": 5}


def test_until_leaves_a_shorter_run_whole_and_a_later_one_empty():
    settings, facts = Settings(until=5), {"summary": {"test_acc": 1}, "end": End("failed")}
    assert card_of({"loss": [2, 1]}, settings=settings, **facts) == card_of(
        {"loss": [2, 1]}, **facts
    )
    assert card_of({"loss": series([2, 1], [10, 20])}, settings=settings).headline is None


def test_rules_in_words():
    assert rule_phrase("last:10%") == "mean of the last 10% of steps"
    assert rule_phrase("last:1000") == "mean of the last 1,000 points"
    assert rule_phrase("last:1") == rule_phrase("last") == "last value"


def test_until_cuts_a_curve_that_has_only_fractions_of_epochs():
    loss = series([4, 3, 2, 1], epoch=[0.5, 1, 1.5, 2], unit="epoch", step=None)
    assert card_of({"loss": loss}, settings=Settings(until=1)).last == {"loss": 3}
