"""Trainers that have no files of their own: they write only to TensorBoard or to a tracker."""

from sitegen.readers.dialect import Dialect

DIALECTS = (
    Dialect(
        "verl",
        signs=("critic/score/mean",),
        objective="PPO",
        leads=("val-core/*", "val/test_score/*", "critic/score/mean"),
        measures={
            "critic/score/mean": "reward",
            "val/test_score/*": "accuracy",
            "critic/returns/*": "internal",  # the critic's targets
            "response_length/clip_ratio": "truncated share",
        },
    ),
    Dialect("Megatron", signs=("lm loss",), twins={" vs samples": "", " vs tokens": ""}),
    Dialect(
        "RSL-RL",
        signs=("Train/mean_reward",),
        leads=("Train/mean_reward",),
        twins={"/time": ""},
    ),
    Dialect(
        "RL Games",
        signs=("rewards/step", "rewards/iter"),
        leads=("rewards/step",),
        twins={"/iter": "/step", "/time": "/step"},
    ),
    Dialect(
        "skrl", signs=("Reward / Total reward (mean)",), leads=("Reward / Total reward (mean)",)
    ),
    Dialect("ManiSkill", signs=("success_once",), leads=("success_once",)),
    Dialect(
        "Diffusion Policy",
        signs=("mean_score", "action_mse_error"),
        leads=("mean_score",),
        measures={"loss": "loss", "*sim_max_reward*": "internal"},
    ),
)
