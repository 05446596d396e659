import pytest
from analysis_helpers import analysis_of, card_of, series

from sitegen.analysis.results import Score
from sitegen.settings import Settings


def quantity(name, **others):
    return analysis_of({name: [1, 2], **others}).curves[name].quantity


@pytest.mark.parametrize(
    "names",
    [
        ["reward", "loss", "eval_loss", "rewards/format/mean", "reward_std"],
        ["eval_loss", "loss", "eval_mean_token_accuracy"],
        ["val_acc", "val_loss", "test_acc", "train_acc"],
        ["val_loss", "test_acc"],
        ["loss", "accuracy", "learning_rate"],
        ["eval_top1", "eval_top5", "eval_loss"],
        ["metrics/mAP50-95(B)", "metrics/mAP50(B)", "val/box_loss"],
        ["Average/AverageReturn", "Average/MaxReturn", "__unnamed_task__/AverageReturn"],
        ["Self-play/ELO", "Environment/Cumulative Reward"],
        ["eval/mean_reward", "rollout/ep_rew_mean", "train/loss"],
        ["foo", "lr", "epoch"],
        ["eval_mean_iou", "eval_mean_accuracy", "eval_overall_accuracy", "eval_iou_road"],
        ["valid-score", "valid-loss", "train-score", "train-loss"],
        ["eval_wer", "eval_cer", "eval_loss"],
        ["Metrics/fid50k_full", "Loss/G/loss", "Loss/D/loss"],
        ["coco/bbox_mAP", "coco/bbox_mAP_50", "coco/bbox_mAP_s", "loss"],
        ["val/acc", "val/acc_best", "val/acc_top5"],
        ["eval_rougeL", "eval_rouge1", "eval_gen_len"],
        ["losses/value_loss", "losses/clipfrac", "losses/approx_kl", "losses/entropy"],
        ["train_loss_epoch", "train_loss_step"],
        ["loss_epoch", "loss"],
        ["top1_acc", "top5_acc", "train_acc", "train_loss", "val_loss"],
        ["accuracy", "train_loss", "val_loss"],
        ["val_loss", "loss", "accuracy"],
        ["Average PSNR", "loss"],
        ["mean 100 episode reward", "reward signal mean", "max 100 episode reward"],
        ["ep_r", "loss"],
        ["G_GAN", "data", "time"],
    ],
)
def test_the_first_name_is_the_headline(names):
    assert card_of({name: [1, 2] for name in reversed(names)}).headline.metric == names[0]


def test_one_evaluation_does_not_show_a_tracked_metrics_direction():
    assert card_of({"eval_wer": series([55], goal="max", tracked=True)}).headline.goal == "min"
    assert card_of({"eval_x": series([1, 2], goal="min", tracked=True)}).headline.goal == "min"


@pytest.mark.parametrize("beside", ["policy_loss", "clipfrac"])
def test_an_rl_loss_has_no_direction_even_with_no_return(beside):
    card = card_of({"value_loss": [0.1] * 30 + [50] + [0.1] * 30, beside: range(61)})
    assert (card.headline.goal, card.findings) == (None, [])
    assert card.headline.metric != "clipfrac"


def test_supervised_policy_and_value_heads_are_not_rl():
    metrics = {"policy_loss": [2, 1], "value_loss": [2, 1], "val_loss": [2, 1]}
    assert card_of(metrics).headline.goal == "min"


def test_one_value_of_an_unknown_metric_is_a_headline():
    assert card_of({"objective": [0.3], "epoch": [9]}).headline.score == Score("last", 0.3)
    assert card_of({"gamma": [0.99, 0.99]}).headline is None


def test_a_final_result_beats_a_curve_with_no_direction():
    assert card_of({"alpha": [1, 2]}, summary={"test_acc": 0.9}).headline.metric == "test_acc"


def test_a_fit_that_is_scored_once_is_judged_on_its_test_data():
    card = card_of({"train_accuracy": [0.99], "test_accuracy": [0.9]})
    assert card.headline.metric == "test_accuracy"


def test_a_chosen_goal_reaches_every_figure():
    analysis = analysis_of({"val_error": [1, 3, 2]}, Settings(headline="val_error", goal="max"))
    assert analysis.card.headline.score.value == analysis.stats["val_error"].best.value == 3


@pytest.mark.parametrize(
    "names",
    [
        ["eval_loss", "eval/loss", "val/loss", "Loss/validation", "validation/epoch_loss"],
        ["loss", "train/loss", "train_loss_epoch", "lm loss"],
        ["val_acc", "eval/accuracy", "val_sparse_categorical_accuracy"],
        ["charts/episodic_return", "rollout/ep_rew_mean", "AverageEpRet", "episode reward (r)"],
    ],
)
def test_spellings_of_one_quantity(names):
    assert len(set(map(quantity, names))) == 1


def test_different_quantities():
    names = ["loss", "val_loss", "test_loss", "val_box_loss", "val_ppl", "pass@1", "pass@10"]
    names += ["mAP50", "mAP50-95", "eval/return", "return", "val_nll", "x", "y"]
    assert len(set(map(quantity, names))) == len(names)
