"""What the metrics of TRL's trainers mean."""

from sitegen.readers.dialect import Dialect

_TRUNCATED = {"completions/clipped_ratio": "truncated share"}

# The files do not name the kind of training. It is the first of these whose signs were logged.
TRL_METHODS = (
    Dialect(
        "GRPO",
        signs=("reward", "reward_std"),
        objective="GRPO",
        leads=("reward",),
        # Below `rewards/` are the user's reward functions, whatever they are called.
        measures={"rewards/*/std": "internal", "rewards/*": "reward", **_TRUNCATED},
    ),
    Dialect(
        "PPO",
        signs=("objective/rlhf_reward", "loss/value_avg"),
        objective="PPO",
        leads=("objective/rlhf_reward",),
        # Its `val/` stands for the value function.
        measures={"objective/non_score_reward": "internal", "val/*": "internal"},
    ),
    Dialect("ORPO", signs=("rewards/chosen", "log_odds_ratio"), objective="ORPO"),
    Dialect("KTO", signs=("rewards/chosen", "kl"), objective="KTO"),
    Dialect("CPO", signs=("rewards/chosen", "nll_loss"), objective="CPO"),
    Dialect("DPO", signs=("rewards/chosen", "rewards/rejected"), objective="DPO"),
    Dialect(
        "reward model",
        signs=("accuracy", "margin", "mean_reward"),
        objective="reward modelling",
        leads=("accuracy",),
        # These are the model's raw outputs, over chosen and rejected answers alike.
        measures={"*_reward": "internal"},
    ),
    Dialect("SFT", signs=("mean_token_accuracy",)),
)

DIALECTS = (
    *TRL_METHODS,
    Dialect(
        "on-policy training",
        signs=("completions/clipped_ratio",),
        objective="on-policy",
        measures=_TRUNCATED,
    ),
)
