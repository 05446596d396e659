import pytest

from sitegen.analysis.names import meaning

GOALS = {
    "min": ["eval_loss", "val/box_loss", "perplexity", "test_class_error", "eval_wer", "val_mae"],
    "max": [
        *("reward", "Evaluation/AverageReturn", "rollout/ep_rew_mean", "Self-play/ELO"),
        *("metrics/mAP50-95(B)", "eval_top1", "coco/AP", "rewards/margins", "val_mIoU"),
        *("AverageEpRet", "eprewmean", "Accuracy/epoch"),
    ],
    None: [
        *("reward_std", "frac_reward_zero_std", "rewards/chosen", "policy/Entropy", "kl", "lr"),
        *("num_tokens", "train_gen_loss", "loss_scale", "Evaluation/StdReturn", "eval_runtime"),
        *("val_neg_mse", "val_accuracy_drop"),
    ],
}


@pytest.mark.parametrize(("name", "goal"), [(n, g) for g, names in GOALS.items() for n in names])
def test_direction(name, goal):
    assert meaning(name).goal == goal


@pytest.mark.parametrize(
    ("name", "split", "bare"),
    [
        ("eval_loss", "val", "loss"),
        ("train_loss_epoch", "train", "loss"),
        ("Loss/test", "test", "Loss"),
        ("validation/epoch_loss", "val", "loss"),
        ("interval", None, "interval"),
        ("value_loss", None, "value_loss"),
        ("train", "train", "train"),
    ],
)
def test_split_and_quantity(name, split, bare):
    assert (meaning(name).split, meaning(name).bare) == (split, bare)
