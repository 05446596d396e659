"""Tells which run a results file's name speaks of, where it spells no run's folder exactly."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

from sitegen.readers.evaluations.saves import GENERAL_WORDS

Item = TypeVar("Item")

# A name made only of these says what was measured, and so speaks of no other model.
_BENCHMARK = re.compile(
    r"gsm8k|math|math500|aime\d*|mmlu|pro|gpqa|bbh|arc|easy|challenge|hellaswag|piqa|winogrande"
    r"|lambada|truthfulqa|triviaqa|boolq|ifeval|humaneval|mbpp|squad|glue|wikitext|imagenet|coco"
    r"|librispeech|pusht|aloha|libero|test|val|valid|validation|dev"
)
# Beside a run's name, these make it the name of another run: `sft_v2` is not `sft`.
_VARIANT = re.compile(
    r"(?:v|s|seed|lr|bs|run|try)?[\d.]+[bm]?|seed|lr|old|new|ema|lora|base(line)?"
)
_DATE_OR_TIME = re.compile(r"(?<!\d)(?:\d{4}-\d\d-\d\d|\d\d-\d\d-\d\d|20\d{6}(?:[-_]\d{6})?)(?!\d)")


def name_words(*names: str) -> list[str]:
    """Returns the words of names in lower case, without dates, times and words like `results`."""
    text = GENERAL_WORDS.sub("", _DATE_OR_TIME.sub("", "/".join(names)))
    return re.findall(r"[^\W_]+(?:\.\d[^\W_]*)*", text.lower())


class RunName(NamedTuple):
    """The words that a run is known by."""

    own: list[str]  # of its folder's name
    path: frozenset[str]  # these, and those of the folders above it


def spoken_of(parts: Sequence[str], runs: Iterable[tuple[RunName, Item]]) -> list[Item]:
    """Returns the runs that a path fits best, whose last part is the name.

    `sft_gsm8k` holds the name `sft`, `act` is a part of `pusht_act`, and `gsm8k` fits any run.
    """
    words = name_words(*parts[-1:])
    telling, folders = (
        {word for word in some if not _BENCHMARK.fullmatch(word)}
        for some in (words, name_words(*parts[:-1]))
    )
    whole, partly = [], []
    for name, run in (pair for pair in runs if folders <= pair[0].path):
        rest = set(words) - name.path
        if name.own and _holds(words, name.own) and not any(map(_VARIANT.fullmatch, rest)):
            whole.append((len(name.own), run))
        elif telling <= name.path and not (telling and _differ_in_task(rest, name.own)):
            partly.append(run)
    longest = max((length for length, _ in whole), default=0)
    best = [run for length, run in whole if length == longest] or partly
    return list({id(run): run for run in best}.values())


def _holds(words: Sequence[str], name: Sequence[str]) -> bool:
    return f" {' '.join(name)} " in f" {' '.join(words)} "


def _differ_in_task(rest: set[str], name: Sequence[str]) -> bool:
    """`aloha_act` is not `pusht_act`."""
    return bool(rest) and any(map(_BENCHMARK.fullmatch, name))
