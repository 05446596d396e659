from math import nan

from analysis_helpers import card_of, series

from sitegen.analysis.results import Point, Progress
from sitegen.model import Checkpoint, Labels, Plan
from sitegen.settings import Settings


def test_an_unmoved_rating_and_a_learning_rate_are_no_result():
    assert card_of({"elo": [1200, 1200], "reward": [1, 2]}).headline.metric == "reward"
    assert card_of({"lr": [2, 1]}).headline is None


def test_the_trainer_and_then_the_user_choose():
    metrics = {"eval_loss": series([2, 1], tracked=True), "eval_f1": [1, 2], "kl": [1, 2]}
    assert card_of(metrics).headline.metric == "eval_loss"
    labels = Labels(headline="kl", goal="min")
    assert card_of(metrics, labels=labels).headline.best == Point(1, 1)
    chosen = card_of(metrics, labels=labels, settings=Settings(headline="eval_f1")).headline
    assert (chosen.metric, chosen.goal) == ("eval_f1", "max")


def test_a_goal_does_not_leak_to_another_metric():
    settings = Settings(headline="scor", goal="max")
    card = card_of({"loss": [2, 1]}, settings=settings)
    assert card.headline.goal == "min"


def test_checkpoint_values_serve_without_a_curve():
    saved = [Checkpoint("a", 10, values={"reward": 2}), Checkpoint("b", 20, values={"reward": 1})]
    assert card_of({}, checkpoints=saved).headline.best == Point(10, 2)


def test_a_plan_is_not_progress():
    assert card_of({}, plan=Plan(100)).progress is None
    card = card_of({"loss": series([3, 2, 1], [10, 20, 30], epoch=[0, 1, 2])}, plan=Plan(100))
    assert (card.progress, card.status) == (Progress(30, "step", 100, 3), "unknown")


def test_a_test_on_an_earlier_checkpoint_does_not_shorten_the_run():
    metrics = {
        "val/acc": series(range(10), epoch=range(10)),
        "test/acc": series([1], [11], epoch=[8]),
    }
    assert card_of(metrics).progress.epochs == 10


def test_the_learning_rate_is_the_highest_logged():
    assert card_of({"lr": [0, 0.01, nan, 0.001]}).learning_rate == 0.01
    assert card_of({"loss": [1]}).learning_rate is None
