from analysis_helpers import analysis_of, card_of

from sitegen.model import Checkpoint, Labels, MetricLabel
from sitegen.settings import Settings

SPELLINGS = ["charts/episodic_return", "rollout/ep_rew_mean", "R"]
LABELS = Labels(metrics={"return": MetricLabel(SPELLINGS, "max")})


def test_spellings_become_one_metric_and_the_record_keeps_its_own():
    analyses = [analysis_of({name: [1, 2], "x": [2, 1]}, labels=LABELS) for name in SPELLINGS]
    headlines = [analysis.card.headline for analysis in analyses]
    assert {(one.metric, one.goal, one.quantity) for one in headlines} == {
        ("return", "max", "return")
    }
    assert [next(iter(analysis.recorded.series)) for analysis in analyses] == SPELLINGS
    assert analyses[0].layout.headline.metrics == ["return"]


def test_a_labelled_metric_leads_those_of_its_kind_only():
    metrics = {"eval/mean_reward": [1, 2], "rollout/ep_rew_mean": [1, 3]}
    assert card_of(metrics, labels=LABELS).headline.last.value == 3
    labels = Labels(metrics={"loss": MetricLabel(["train/loss"])})
    assert card_of({"train/loss": [2, 1], "val_f1": [1, 2]}, labels=labels).headline.goal == "max"


def test_of_two_spellings_in_one_run_the_first_is_meant():
    card = card_of({SPELLINGS[1]: [1, 2], SPELLINGS[0]: [3, 4]}, labels=LABELS)
    assert card.last == {"return": 4, SPELLINGS[1]: 2}


def test_a_new_name_keeps_the_split_and_direction_of_the_old():
    labels = Labels(metrics={"quality": MetricLabel(["eval_wer"])})
    headline = card_of({"eval_wer": [3, 1, 2]}, labels=labels).headline
    assert (headline.metric, headline.score.rule, headline.score.value) == ("quality", "best", 1)


def test_a_label_turns_a_direction():
    labels = Labels(metrics={"error_margin": MetricLabel(goal="max")})
    assert analysis_of({"error_margin": [1, 2]}, labels=labels).stats["error_margin"].goal == "max"


def test_the_headline_may_be_asked_for_by_either_name():
    for name in ("return", "R"):
        card = card_of(
            {"R": [1, 2], "elo": [1, 2]}, settings=Settings(headline=name), labels=LABELS
        )
        assert card.headline.metric == "return"


def test_checkpoint_values_are_renamed_too():
    saved = [Checkpoint("a", 1, values={"R": 5})]
    assert analysis_of({}, labels=LABELS, checkpoints=saved).checkpoints.metrics == ["return"]
