"""What a metric's name says: its kind, better direction, split and quantity."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from sitegen.model import Goal, Series, Split

Kind = Literal["rating", "reward", "score", "loss", "optimizer", "other", "system"]


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SPLITS: dict[str, Split] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "eval", "evaluation", "dev"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_SPLIT_IN_NAME = re.compile(rf"(?<![^\W_])(?:{'|'.join(_SPLITS)})(?:[/_. -]+|$)", re.IGNORECASE)
# Lightning and Keras add these to say how often a quantity was logged.
_CADENCE = re.compile(r"(?<!per)_(?:epoch|step)$|^epoch_(?!time)")
_WORD = re.compile(r"m?(?:AP|AR|IoU)(?![a-z])|[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|[^\W_]+")

_SYSTEM = vocabulary(
    "time runtime elapsed eta fps sps throughput speed sec second seconds memory mem gpu cpu ram "
    "vram flos flops tflops mfu timers timer perf timestamp duration ms util updt pid"
)
_COUNTER = vocabulary(
    "epoch epochs step steps iteration iterations iter itr timesteps episodes tokens samples "
    "updates smpl epch ep"
)
_COUNTER_FILLER = vocabulary(
    "num n total global current env agent seen input this since restore sampled trained trainer "
    "average counters info lifetime"
)
# A statistic of a quantity, or a knob on it, has no better direction even if the quantity has.
_NOT_A_RESULT = vocabulary(
    "std stdev stddev var variance sem weight coef coeff scale scaler lambda count num frac "
    "len length lengths chosen rejected threshold grad norm estimate hist penalty"
)
# `neg_mse` and `accuracy_drop` may point either way.
_TURNED = vocabulary("neg negative negated minus inv inverse drop gap diff delta change ratio")
_REWARD = vocabulary("reward rewards rew return returns ret rwrd eprewmean")
_CADENCES = vocabulary("epoch step iter iteration")
_LOSS = vocabulary("loss losses nll perplexity ppl crossentropy xent bpc bpb")
# One side's loss falling only means that the other side is losing.
_ADVERSARIAL = vocabulary("gen generator disc discriminator critic actor policy adv g d")
_HIGHER = re.compile(
    r"(?:b?acc|accuracy|accuracies|top|f1|fscore|auc|auroc|auprc|prc|m?ap|m?ar|m?iou|dice|bleu|"
    r"sacrebleu|rouge[a-z]*|meteor|cider|precision|recall|psnr|ssim|ndcg|mrr|r2|mcc|matthews|"
    r"pearsonr?|spearmanr?|exact|success|pck|fitness|margins|winrate)\d*"
)
_LOWER = vocabulary("error err mse rmse mae mape wer cer eer fid lpips nme")


@dataclass(frozen=True, slots=True)
class Meaning:
    words: frozenset[str]  # in lower case, without the split
    kind: Kind
    goal: Goal | None
    split: Split | None
    quantity: str


def words(name: str) -> list[str]:
    """`Evaluation/AverageReturn` gives evaluation, average, return."""
    return [word.lower() for word in _WORD.findall(name)]


@lru_cache(maxsize=1 << 16)
def meaning(name: str) -> Meaning:
    parts = words(name)
    split = next((_SPLITS[word] for word in parts if word in _SPLITS), None)
    bare = _SPLIT_IN_NAME.sub("", name).strip("/_. -") or name
    bare = _CADENCE.sub("", bare) or bare
    found = frozenset(words(bare)).difference(_SPLITS)
    folder, _, leaf = bare.rpartition("/")
    kind, goal = _classify(found, frozenset(words(leaf)))
    if leaf.lower() in _CADENCES:  # `Loss/epoch` is a loss, and `time/epoch` no result
        above = _classify(found, frozenset(words(folder.rpartition("/")[2])))
        kind, goal = above if above[1] else (kind, goal)
    return Meaning(found, kind, goal, split, bare)


def _classify(found: frozenset[str], leaf: frozenset[str]) -> tuple[Kind, Goal | None]:
    """`leaf` holds the words after the last slash, which outweigh the folder's."""
    if "lr" in {word.rstrip("0123456789") for word in found} or {"learning", "rate"} <= found:
        return "optimizer", None
    if is_gradient_norm(found) or "momentum" in found:
        return "optimizer", None
    if found & _SYSTEM or (leaf & _COUNTER and leaf <= _COUNTER | _COUNTER_FILLER):
        return "system", None
    result = not found & _NOT_A_RESULT and (bool(found & _LOSS) or not found & _TURNED)
    if "elo" in found:
        return "rating", "max"
    if leaf & _LOSS or (found & _LOSS and not leaf & {"entropy", "kl", "sps", "values"}):
        return "loss", "min" if result and not found & _ADVERSARIAL else None
    if result and found & _LOWER:
        return "score", "min"
    if result and any(map(_HIGHER.fullmatch, leaf if found & _REWARD else found)):
        return "score", "max"
    if found & _REWARD or found >= {"episode", "score"}:
        return "reward", "max" if result else None
    return "other", None


def is_gradient_norm(found: frozenset[str]) -> bool:
    return bool(found & {"grdn", "gradnorm", "gnorm"}) or (
        "norm" in found and bool(found & {"grad", "grads", "gradient"})
    )


def goal_of(name: str, series: Series | None = None) -> Goal | None:
    """The direction by itself. `Curve.goal` also knows that in RL a loss has none."""
    return (series and series.goal) or meaning(name).goal


def split_of(name: str, series: Series | None = None) -> Split | None:
    return (series and series.split) or meaning(name).split


def quantity(name: str) -> str:
    """The name without its split: `eval_loss`, `val/loss` and `train_loss_epoch` give `loss`."""
    return meaning(name).quantity
