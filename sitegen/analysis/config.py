"""Which settings define an experiment, and which only say where and when it ran."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from typing import Any

from sitegen.analysis.formatting import as_typed
from sitegen.analysis.names import vocabulary, words
from sitegen.analysis.results import Card
from sitegen.model import Run
from sitegen.privacy.paths import comparable

SEED_IN_NAME = re.compile(r"(?<![a-z])seed[-_= ]?(\d+)", re.IGNORECASE)
TIME_IN_NAME = re.compile(
    r"(?<!\d)(?:(?:20\d\d[-_.]?[01]\d[-_.]?[0-3]\d|[0-3]\d[-.][0-3]\d[-.]20\d\d(?![-.]\d))"
    r"(?:[-_T /]?\d\d(?:[-_:.]?\d\d){1,2})?|1\d{9})(?!\d)"
)
# CleanRL names a run `<task>__<method>__<seed>__<time>`.
CLEANRL_NAME = re.compile(r"(?<![^/])(?P<task>[^/]+?)__[^/]+__(?P<seed>\d+)__1\d{9}(?!\d)")
# Python prints an object with its place in memory, which is new in every process.
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,17})(?:\.\d+)?(?:[eE][-+]?\d{1,2})?")

_LABEL = vocabulary("name id dir directory path folder file root url uri prefix tag log logdir")
# `model_name`, `env_id` and `data_path` choose what is trained, so they are real settings.
_OUTPUT = vocabulary(
    "output out log logs logging save run runs exp experiment job trial result results hub work "
    "checkpoint ckpt cache tensorboard tb local storage project video snapshot default"
)
_SERVICE = vocabulary("wandb trackio comet resume")
_CIRCUMSTANCE = vocabulary(
    "timestamp date datetime uuid pid hostname host port device devices gpu notes comment "
    "description tags logdir outdir savedir workdir"
)
_WHEN = vocabulary("start end created creation launch current")
_SEED_WORDS = vocabulary("seed random rng manual global torch everything")
_TELLING = vocabulary(
    "lr learning model algo algorithm env dataset batch optimizer policy gamma beta decay dropout"
)


@lru_cache(maxsize=1 << 14)
def is_incidental(key: str) -> bool:
    """Whether a setting holds a seed, an output path, a name, a time or a machine's detail."""
    *parents, name = key.split(".")
    leaf = words(name)
    if not leaf:
        return False
    # A bare `name` or `dir` takes its sense from the section that it is in.
    sense = set(words(f"{parents[-1]} {name}") if parents and len(leaf) == 1 else leaf)
    if "seed" in leaf or _is_seed(key) or _SERVICE.intersection(words(key)):
        return True
    if leaf[-1] in _CIRCUMSTANCE:
        return sense.isdisjoint(("n", "num", "per"))
    if leaf[-1] in ("time", "at"):
        return len(leaf) == 1 or bool(sense & _WHEN)
    if leaf[-1] in _LABEL:
        return len(sense) == 1 or bool(sense & _OUTPUT) or key.endswith("policy.repo_id")
    return leaf in (["local", "rank"], ["global", "rank"])


def same_form(value: Any) -> Hashable:
    """Returns a key that is equal for two settings exactly when they are the same setting.

    It ignores how a value was stored (as a float32, or as text), and the seeds, times and memory
    addresses inside a text.
    """
    if isinstance(value, str):
        return _text_form(value)
    if isinstance(value, float):
        return "nan" if value != value else as_typed(value)
    if isinstance(value, list):
        return tuple(map(same_form, value))
    if isinstance(value, dict):
        return frozenset((key, same_form(one)) for key, one in value.items())
    return str(value).lower() if value is None or isinstance(value, bool) else value


@lru_cache(maxsize=1 << 14)
def _text_form(text: str) -> Hashable:
    if _NUMBER.fullmatch(text):
        return int(text) if text.lstrip("-").isdigit() else as_typed(float(text))
    if text in ("True", "False", "None"):
        return text.lower()
    text = SEED_IN_NAME.sub("seed", _ADDRESS.sub("", comparable(text)))
    # A date with nothing else of a time names a data set's release, as in `20220301.en`.
    text = TIME_IN_NAME.sub(lambda time: time[0] * (sum(map(str.isdigit, time[0])) == 8), text)
    return text.removeprefix("./").rstrip("/") or text


def without_addresses(config: dict[str, Any]) -> dict[str, Any]:
    """Returns the settings without the memory addresses that Spinning Up prints into their keys."""
    if " at 0x" not in "".join(config):
        return config
    return {_ADDRESS.sub("", key): value for key, value in config.items()}


def seed_in_name(path: str) -> str | None:
    """Returns the seed that a run's path spells out, if it does."""
    if found := SEED_IN_NAME.findall(path):
        return str(found[-1])
    cleanrl = CLEANRL_NAME.search(path) if "__" in path else None
    return cleanrl["seed"] if cleanrl else None


def stated_seed(run: Run) -> str | None:
    """Returns the seed that the files give. A negative one asks the trainer to pick its own."""
    keys = sorted(filter(_is_seed, run.config), key=len)
    for value in (run.provenance.get("seed"), *(run.config[key] for key in keys)):
        if re.fullmatch(r"\d+(\.0)?", str(value)):
            return str(value).removesuffix(".0")
    return None


@lru_cache(maxsize=1 << 14)
def _is_seed(key: str) -> bool:
    leaf = set(words(key.rpartition(".")[2]))
    return leaf == {"random", "state"} or ("seed" in leaf and leaf <= _SEED_WORDS)


def unequal_columns(configs: Iterable[dict[str, Any]]) -> dict[str, list[Any]]:
    """Returns each setting that is not written alike by all runs that state it, with its values."""
    # Runs of one trainer share their keys, so whole columns are compared at once.
    by_keys: dict[tuple[str, ...], list[Iterable[Any]]] = defaultdict(list)
    for config in configs:
        by_keys[tuple(config)].append(config.values())
    columns: dict[str, list[Any]] = defaultdict(list)
    for keys, rows in by_keys.items():
        for key, column in zip(keys, zip(*rows, strict=True), strict=True):
            columns[key] += column
    return {key: found for key, found in columns.items() if found.count(found[0]) < len(found)}


def differing(configs: Iterable[dict[str, Any]]) -> dict[str, list[Any]]:
    """Returns the real settings on which runs that state them disagree, with the stated values."""
    return {
        key: column
        for key, column in unequal_columns(configs).items()
        if not is_incidental(key) and len(set(map(same_form, column))) > 1
    }


def varying_settings(cards: Sequence[Card]) -> list[str]:
    """Returns the settings that differ between the runs, the most telling first."""
    columns = differing(card.config for card in cards)
    return sorted(
        columns,
        key=lambda key: (-len(columns[key]), _TELLING.isdisjoint(words(key)), key.count("."), key),
    )
