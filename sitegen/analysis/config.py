"""Which settings define an experiment, and which only say where and when it ran."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from sitegen.analysis.names import vocabulary, words
from sitegen.analysis.results import Card
from sitegen.model import Run

SEED_IN_NAME = re.compile(r"(?<![a-z])seed[-_= ]?(\d+)", re.IGNORECASE)
TIME_IN_NAME = re.compile(
    r"(?<!\d)(?:20\d\d[-_.]?[01]\d[-_.]?[0-3]\d(?:[-_T /]?\d\d(?:[-_:.]?\d\d){1,2})?|1\d{9})(?!\d)"
)
_PATH = re.compile(r"(?:[/\\~]|\.\.?[/\\]|[A-Za-z]:[/\\]|\w+://)")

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


@lru_cache(maxsize=1 << 14)
def essence(text: str) -> str:
    """A setting's text without seeds, times, and the folders that differ between machines."""
    if _PATH.match(text):
        text = re.split(r"[/\\]", text.rstrip("/\\"))[-1]
    return TIME_IN_NAME.sub("", SEED_IN_NAME.sub("seed", text))


def stated_seed(run: Run) -> str | None:
    """The seed that the files give. A negative one asks the trainer to pick its own."""
    keys = sorted(filter(_is_seed, run.config), key=len)
    for value in (run.provenance.get("seed"), *(run.config[key] for key in keys)):
        if re.fullmatch(r"\d+(\.0)?", str(value)):
            return str(value).removesuffix(".0")
    return None


@lru_cache(maxsize=1 << 14)
def _is_seed(key: str) -> bool:
    leaf = set(words(key.rpartition(".")[2]))
    return leaf == {"random", "state"} or ("seed" in leaf and leaf <= _SEED_WORDS)


def differing(configs: Sequence[dict[str, Any]]) -> dict[str, list[Any]]:
    """The real settings on which runs that state them disagree, with all the stated values."""
    # Runs of one trainer share their keys, so whole columns are compared at once.
    by_keys: dict[tuple[str, ...], list[Iterable[Any]]] = defaultdict(list)
    for config in configs:
        by_keys[tuple(config)].append(config.values())
    columns: dict[str, list[Any]] = defaultdict(list)
    for keys, rows in by_keys.items():
        for key, column in zip(keys, zip(*rows, strict=True), strict=True):
            columns[key] += column
    return {
        key: column
        for key, column in columns.items()
        if column.count(column[0]) < len(column)
        and not is_incidental(key)
        and len({essence(v) if isinstance(v, str) else repr(v) for v in column}) > 1
    }


def varying_settings(cards: Sequence[Card]) -> list[str]:
    """The settings that differ between the runs, the most telling first."""
    columns = {
        key: column
        for key, column in differing([card.config for card in cards]).items()
        if not any(isinstance(value, str) and _PATH.match(value) for value in column)
    }
    return sorted(
        columns,
        key=lambda key: (-len(columns[key]), _TELLING.isdisjoint(words(key)), key.count("."), key),
    )
