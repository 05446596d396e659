import json

import pytest
from analysis_helpers import analysis_of, card_of, series
from evaluation_helpers import analyses
from readers_helpers import FIXTURES

from sitegen.analysis.dialects import DIALECTS
from sitegen.analysis.measures import BY_NAME

VERL = ["critic/score/mean", "critic/rewards/mean", "critic/returns/mean", "actor/pg_loss"]
GRPO = ["reward", "reward_std", "rewards/accuracy_reward/mean", "rewards/accuracy/mean", "loss"]
REWARD_MODEL = ["eval_accuracy", "eval_mean_reward", "eval_loss", "accuracy", "margin"]
DPO = ["rewards/chosen", "rewards/rejected", "rewards/margins"]


def rising(names):
    return {name: [1, 2] for name in reversed(names)}


@pytest.mark.parametrize(
    "names",
    [
        GRPO,
        [f"train/{name}" for name in GRPO],
        ["eval_reward", *GRPO],
        REWARD_MODEL,
        ["objective/rlhf_reward", "objective/non_score_reward", "loss/value_avg", "val/ratio"],
        VERL,
        ["val-core/gsm8k/acc/mean@1", "val-aux/gsm8k/reward/mean@1", *VERL],
        ["val-core/math/acc/mean@8", "val-core/math/acc/best@8/mean", *VERL],
        ["val/test_score/openai/gsm8k", *VERL],
        ["pc_success", "avg_sum_reward", "n_success", "loss", "step_s"],
        ["success", "∑rwrd", "loss"],
        ["Train/mean_reward", "Episode_Reward/alive", "Loss/surrogate"],
        ["rewards/step", "rewards/iter", "shaped_rewards/step"],
        ["Reward / Total reward (mean)", "Reward / Instantaneous reward (mean)", "Info / reward"],
        ["eval/success_once", "eval/return", "train/success_once"],
        ["test/mean_score", "test/sim_max_reward_1", "val_loss", "train_action_mse_error"],
        ["metrics/accuracy_top1", "val/loss", "lr/pg0"],
    ],
)
def test_the_first_name_is_the_trainers_headline(names):
    headline = card_of(rising(names)).headline
    assert (headline.metric, headline.goal) == (names[0], "max")


def test_dialects_name_only_measures_that_exist():
    assert {name for dialect in DIALECTS for name in dialect.measures.values()} <= BY_NAME.keys()


@pytest.mark.parametrize(
    ("names", "loss"), [(REWARD_MODEL, "eval_loss"), (["pc_success", "avg_sum_reward"], "loss")]
)
def test_a_supervised_loss_keeps_its_direction_beside_a_reward(names, loss):
    assert analysis_of(rising([*names, loss])).curves[loss].goal == "min"


def test_losses_of_different_objectives_are_different_quantities():
    others = [["mean_token_accuracy"], DPO, [*DPO, "log_odds_ratio"], GRPO, REWARD_MODEL]
    found = [analysis_of(rising(["eval_loss", *names])).curves["eval_loss"] for names in others]
    assert len({curve.quantity for curve in found}) == len(others)
    tracked = analysis_of(rising(["eval/loss", *(f"train/{name}" for name in DPO)]))
    assert tracked.card.headline.quantity == found[1].quantity


def test_twins_on_a_second_axis_are_not_curves_and_not_progress():
    metrics = {
        "lm loss": series([3, 2], [10, 20]),
        "lm loss vs samples": series([3, 2], [5120, 10240]),
    }
    analysis = analysis_of(metrics)
    assert (list(analysis.run.series), analysis.card.progress.step) == (["lm loss"], 20)
    metrics["lm loss vs samples"] = series([7, 8], [10, 20])
    assert len(analysis_of(metrics).run.series) == 2


def test_a_run_without_rewards_hears_nothing_of_them():
    (finding,) = card_of({"loss": [2, 1], "completions/clipped_ratio": [0.9, 0.9]}).findings
    assert finding.text == "90% of completions were cut at the length limit."


def test_records_of_version_1_get_the_dialects():
    """The release wrote this archive, and judged its GRPO run by one reward function."""
    archive = FIXTURES.with_name("trl-v1")
    assert {json.loads(f.read_text())["sitegen_record"] for f in archive.rglob("run.json")} == {1}
    headlines = {run: one.card.headline for run, one in analyses(archive).items()}
    assert headlines["grpo"].metric == "reward"
    assert [headlines[run].quantity for run in ("sft", "dpo")] == ["val loss", "val DPO loss"]
