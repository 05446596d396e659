"""The words by which a printed line tells a counter, a result and a split from other numbers."""

import re
from functools import lru_cache

from sitegen.model import Floats, Goal, Split, Unit

# Case is ignored, except where a capital marks the edge of a word, as in `valAcc`.
_START, _END = r"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))", r"(?![a-z])(?!(?<=[A-Z])[A-Z])"
_RESULT = re.compile(
    r"^(?:train|val)$|(?i:loss|accura|reward|perplex|损失|准确率|正确率|精度|奖励)"
    rf"|{_START}(?i:acc|accu|err|error|cost|score|returns?|rew|ppl|bpb|bpc|nll|elbo|f1|fb1|auc|auroc"
    r"|m?ap|(?-i:AR(?=[@_]))|m?iou|dice|r?mse|mae|psnr|ssim|bleu|rouge|wer|cer|fid|top|prec|precision|recall|ndcg"
    rf"|mrr|success|xent){_END}"
)
_SPLITS: dict[Split, re.Pattern[str]] = {
    "val": re.compile(
        rf"{_START}(?i:val|vali|valid|validat[a-z]+|eval|evaluat[a-z]+|dev){_END}|验证"
    ),
    "test": re.compile(rf"{_START}(?i:test|testing){_END}|测试"),
    "train": re.compile(rf"{_START}(?i:train|training){_END}|训练"),
}
_COUNTERS: dict[str, Unit] = {
    **dict.fromkeys(("epoch", "ep", "epoche", "época", "epoca", "époque", "轮次"), "epoch"),
    **dict.fromkeys(("step", "batch", "minibatch", "步数", "批次"), "step"),
    **dict.fromkeys(("iter", "iteration", "it", "itr", "round", "generation"), "iteration"),
    **dict.fromkeys(("timestep", "frame"), "environment step"),
    "update": "update",
    "episode": "episode",
}
_COUNTER_NAME = re.compile(
    r"(?P<before>.* )?(?:(?:train|training|trainer)[/_])?(?:(?:global|cur|current|total)_?)?"
    rf"(?P<word>{'|'.join(_COUNTERS)})(?P<plural>e?s)?(?:[_ ](?:idx|id|num|no|number))?"
    r"(?:/max_steps| ?\((?:train|val|test)\))?",
    re.IGNORECASE,
)
_NOT_PROGRESS = re.compile(
    r"\b(?:per|every|max|min|best|num|number|last|from|warmup|avg|average|mean|time|start)\b", re.I
)
_SURE_RESULT = re.compile(r"loss|acc|reward|episodic", re.IGNORECASE)
_CHINESE_GOALS: dict[str, Goal] = {"损失": "min", "准确率": "max", "正确率": "max", "奖励": "max"}
# Such a line repeats a figure, or names a step that training is not at.
REMARK = re.compile(
    r"(?<![^\W_])(?:sav(?:e|ed|ing)|best|improve\w*|decreased|increased|load(?:ed|ing)|resum\w+"
    r"|restor\w+|stopping|reducing)(?![^\W_])|保存|最佳",
    re.IGNORECASE,
)


@lru_cache(maxsize=4096)
def is_result(name: str) -> bool:
    """Whether a name is that of a loss, a score or a reward."""
    return bool(_RESULT.search(name)) and not name.lower().endswith(" time")


def is_measurement(name: str, values: Floats) -> bool:
    """Whether these are results, by a name that is beyond doubt or by their decimals."""
    return is_result(name) and bool(_SURE_RESULT.search(name) or (values != values.round()).any())


def goal_in(name: str) -> Goal | None:
    """The better direction of a name in Chinese. Analysis knows those of names in English."""
    return next((goal for word, goal in _CHINESE_GOALS.items() if word in name), None)


@lru_cache(maxsize=4096)
def split_in(words: str) -> Split | None:
    """The split that these words name, if any."""
    return next((split for split, pattern in _SPLITS.items() if pattern.search(words)), None)


def counter_unit(name: str, *, leads: bool) -> Unit | None:
    """What a number of this name counts. A plural such as `steps` must lead the metrics."""
    found = _COUNTER_NAME.fullmatch(name)
    if not found or _NOT_PROGRESS.search(found["before"] or ""):
        return None
    if found["plural"] and not leads:
        return None
    return _COUNTERS.get(found["word"].lower())
