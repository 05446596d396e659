"""What a metric's name says: its measure, better direction, split and quantity."""

import re
from dataclasses import dataclass
from functools import lru_cache
from string import digits

from sitegen.analysis.measures import BY_NAME, BY_SPELLING, OPENERS, Kind, Measure
from sitegen.model import Goal, Split


def vocabulary(text: str) -> frozenset[str]:
    """Returns the words of a text as a set."""
    return frozenset(text.split())


_SPLITS: dict[str, Split] = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "eval", "evaluation", "dev"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_SPLIT_IN_NAME = re.compile(rf"(?<![^\W_])(?:{'|'.join(_SPLITS)})(?:[/_. -]+|$)", re.IGNORECASE)
# Lightning and Keras add these to say how often a quantity was logged.
_CADENCE = re.compile(r"(?<!per)_(?:epoch|step)$|^epoch_(?!time)")
_WORD = re.compile(r"m?(?:AP|AR|IoU)\d*(?![a-z])|[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+|[^\W_]+")
# COCO's plain mAP is the mean over the overlaps 0.5 to 0.95, which others spell out.
_OVERLAPS = re.compile(r"(?<=ap)[-_@ \[]*(?:0?\.50?|50)([-:_]0?\.?95)?(?!\d)", re.IGNORECASE)

_LONGEST_SPELLING = 1 + max(spelling.count("_") for spelling in BY_SPELLING)
_TIMING_FOLDERS = vocabulary("time timing timings timer timers profiler system")
_COUNTER = vocabulary(
    "epoch epochs step steps iteration iterations iter itr timesteps episode episodes tokens "
    "samples updates smpl epch ep frames params parameters seed envstep envsteps"
)
_COUNTER_FILLER = vocabulary(
    "num n total global current env agent seen input this since restore sampled trained trainer "
    "average counters info lifetime so far"
)
_CADENCES = vocabulary("epoch step iter iteration batch")
# A statistic of a quantity, or a knob on it, has no better direction even if the quantity has.
_NOT_A_RESULT = vocabulary(
    "std stdev stddev stderr var variance sem weight coef coeff scale scaler lambda count num "
    "frac len length lengths chosen rejected threshold grad norm estimate hist penalty size"
)
# `neg_mse` and `accuracy_drop` may point either way.
_TURNED = vocabulary("neg negative negated minus inv inverse drop gap diff delta change ratio")
# One side's loss falling only means that the other side is losing.
_ADVERSARIAL = vocabulary("gen generator disc discriminator critic actor policy adv g d")
# These only say that the whole of a quantity is meant, or name the folder that a trainer uses.
_FILLER = vocabulary(
    "mean average avg episode episodes episodic ep cumulative total overall global sum over r "
    "rate score metric metrics charts rollout environment env runners performance lm "
    "categorical sparse binary coco epoch step iter"
)


@dataclass(frozen=True, slots=True)
class Meaning:
    """What is known of a metric before its values are seen."""

    measure: Measure
    kind: Kind
    goal: Goal | None
    split: Split | None
    bare: str  # the name without its split: `eval_loss` and `train_loss_epoch` give `loss`
    qualifiers: frozenset[str]  # the words that narrow the measure, as `box` does in `box_loss`


def words(name: str) -> list[str]:
    """Splits a name into words: `Evaluation/AverageReturn` gives evaluation, average, return."""
    return " ".join(_WORD.findall(name)).lower().split()


@lru_cache(maxsize=1 << 16)
def meaning(name: str) -> Meaning:
    """Reads a metric's name. The last of its folders that names a measure decides."""
    parts = [_read_part(part) for part in name.split("/")]
    split = next((part.split for part in parts if part.split), None)
    bare = (_SPLIT_IN_NAME.sub("", name) if split else name).strip("/_. -") or name
    if "epoch" in bare or "step" in bare:
        bare = _CADENCE.sub("", bare) or bare
    parts = [part for part in parts if part.words] or parts
    measure = _measure(parts)
    qualifiers = frozenset[str]().union(*(part.words_beside(measure) for part in parts))
    if measure.alone and qualifiers:
        measure, qualifiers = BY_NAME["unknown"], qualifiers | {measure.name}
    kind, goal = measure.kind, measure.goal
    if kind == "score" and any(part.measure is BY_NAME["loss"] for part in parts):
        kind, goal = "loss", "min" if goal == "min" else None  # `loss/dice` may be either way up
    against = _ADVERSARIAL if kind == "loss" else _TURNED
    is_count = parts[-1].words[:1] == ["n"]
    if goal and (is_count or qualifiers & _NOT_A_RESULT or qualifiers & against):
        goal = None
    return Meaning(measure, kind, goal, split, bare, qualifiers)


@dataclass(frozen=True, slots=True)
class _Part:
    """What stands between two slashes of a name. Large runs repeat these, so each is read once."""

    words: list[str]
    split: Split | None
    measure: Measure | None
    qualifiers: frozenset[str]  # besides its own measure
    narrowing: frozenset[str]  # what it adds to a measure that another part names

    def words_beside(self, measure: Measure) -> frozenset[str]:
        """Returns the words that narrow the name's measure. In `accuracy/top1`, none does."""
        alike = self.measure and self.measure.kind == measure.kind
        return self.qualifiers if alike else self.narrowing


@lru_cache(maxsize=1 << 16)
def _read_part(text: str) -> _Part:
    if "5" in text:
        text = _OVERLAPS.sub(lambda match: " " if match[1] else "50 ", text)
    found = words(text)
    split = next((_SPLITS[word] for word in found if word in _SPLITS), None)
    found = [word for word in found if word not in _SPLITS]
    spelled = _spelled_measures(found)
    measure = _head([one for one, _ in spelled])
    narrowing = frozenset(found) - _FILLER
    qualifiers = set(narrowing)
    for used in (used for one, used in spelled if one is measure):
        qualifiers.difference_update(used)
        # The 5 of `pass@5` tells it from `pass@1`.
        if (spelling := _spelling(used)) not in BY_SPELLING:
            qualifiers.add(spelling[len(spelling.rstrip(digits)) :])
    return _Part(found, split, measure, frozenset(qualifiers), narrowing)


def _spelled_measures(found: list[str]) -> list[tuple[Measure, list[str]]]:
    """Returns each measure that the words spell, in order, with the words that it took."""
    spelled, at = [], 0
    while at < len(found):
        # The longest spelling wins, and a number may stand apart from its word.
        numbered = at + 1 < len(found) and found[at + 1].isdigit()
        for length in range(_LONGEST_SPELLING if found[at] in OPENERS else 1 + numbered, 0, -1):
            used = found[at : at + length]
            if measure := _look_up(_spelling(used), alone=len(used) == 1):
                spelled.append((measure, used))
                break
        at += len(used)
    return spelled


def _spelling(used: list[str]) -> str:
    return used[0] + "".join(word if word.isdigit() else f"_{word}" for word in used[1:])


def _look_up(spelling: str, alone: bool) -> Measure | None:
    """Returns the measure that is spelled so.

    A word that stands alone may bear any number, as `loss2` does.
    """
    stem = spelling.rstrip(digits)
    if stem == spelling or spelling in BY_SPELLING:
        return BY_SPELLING.get(spelling)
    return BY_SPELLING.get(f"{stem}#") or (BY_SPELLING.get(stem) if alone else None)


def _head(measures: list[Measure]) -> Measure | None:
    """Returns the measure that a compound is about.

    As in English, that is the last: `speed_mae` is an error and `reward_time` a time. But
    `loss_dice` is a loss, and `top1_accuracy` or `f1_score` is what its first word says.
    """
    head = None
    for measure in measures:
        if head is None or not _only_describes(measure, head):
            head = measure
    return head


def _only_describes(later: Measure, head: Measure) -> bool:
    if later.alone or head.kind == "optimizer":
        return True
    if head.kind == "loss":
        return later.kind != "optimizer" and later.name != "time"
    return later.kind == head.kind == "score" and later.goal == head.goal


def _measure(parts: list[_Part]) -> Measure:
    """Returns the measure of a whole name."""
    *folders, leaf = parts
    if any(_TIMING_FOLDERS.intersection(folder.words[:1]) for folder in folders):
        return BY_NAME["time"]
    named = [part.measure for part in parts if part.measure]
    if optimizer := next((one for one in named if one.kind == "optimizer"), None):
        return optimizer  # `lr/loss_head` and `grad_norm/reward_head` name a part of the model
    found = set(leaf.words)
    # `Loss/epoch` is a loss, and `train/epoch` a counter.
    if (
        found & _COUNTER
        and found <= _COUNTER | _COUNTER_FILLER
        and not (named and found <= _CADENCES)
    ):
        return BY_NAME["counter"]
    if leaf.words[-1:] == ["s"] and (folders or len(leaf.words) > 1) and not named:
        return BY_NAME["time"]  # seconds, as in `data_s` and `samples/s`
    if leaf.measure and leaf.measure.alone and folders and folders[-1].words == ["episode"]:
        return BY_NAME["return"]
    telling = [one for one in named if not one.alone] or named
    return telling[-1] if telling else BY_NAME["unknown"]
