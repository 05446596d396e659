"""Finding each run's task: the environment or data set that its score is measured on."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from sitegen.analysis.config import CLEANRL_NAME
from sitegen.analysis.formatting import setting_text
from sitegen.analysis.names import vocabulary, words
from sitegen.analysis.results import Card
from sitegen.comparison.stems import stems
from sitegen.privacy.paths import end_of

# The settings that name a task, the surest first. `env.name` and `env_id` both count as `env`.
_SUBJECTS = (
    *("env", "environment", "gym", "game", "scenario", "domain", "dataset", "task"),
    *("envname", "data set", "dset", "corpus", "problem"),
    *("dataset config", "level", "map", "benchmark", "datamodule", "data"),
)
_NAMING = vocabulary("name id path dir root or target class str")
_SECTIONS = vocabulary(
    "args config cfg params hparams kwargs init experiment exp run train training trainer main rl"
)
# These values say what kind of job it is, or where files are, and not which problem it solves.
_NO_TASK = vocabulary(
    "none null default auto train training eval test val fit data dataset datasets input local "
    "prod production dev json csv text custom detect segment classify pose obb classification "
    "regression binary multiclass multilabel causal lm generation gym gymnasium raw processed "
    "config env tf garage normalized"
)
_FILE_ENDING = re.compile(r"\.(?:ya?ml|jsonl?|csv|tsv|txt|parquet|npz|pkl|h5)$")
_PAIR = re.compile(r"(?<![^/,])\+?([A-Za-z][\w.]*)=([^,/]+)")

_ENVIRONMENTS = (
    "half_?cheetah|hopper|walker2d|walker|ant|humanoid|swimmer|reacher|pusher|cheetah|cartpole|"
    "acrobot|pendulum|mountain_?car|lunar_?lander|bipedal_?walker|pong|breakout|seaquest|qbert|"
    "beam_?rider|space_?invaders|enduro|ms_?pacman|asterix|freeway"
)
_DATA_SETS = (
    "(?:fashion[-_]?|[kef])?mnist|cifar[-_]?10{1,2}|svhn|stl10|(?:tiny[-_]?)?imagenet(?:[-_]?1k|100)?|"
    "celeba|cityscapes|ade20k|imdb|sst[-_]?2|mnli|qnli|qqp|mrpc|cola|stsb|squad|ag_?news|gsm8k|"
    "wikitext[-_]?(?:2|103)|enwik8|cora|citeseer|pubmed"
)
_SUITE = r"(?:dmc|atari|atari100k|dmlab|procgen|crafter|minecraft|metaworld)_[a-z0-9_]*[a-z0-9]"
# Gym's ids, as `HalfCheetah-v4` and `MiniGrid-Empty-5x5-v0`.
_GYM_ID = re.compile(
    r"(?<![^\W_])(?![A-Z\d]+-(?!v\d))(?!(?:Baseline|Model|Ours|Agent|Run|Exp|Test)-v)"
    r"[A-Z](?=[A-Z\d]*[a-z])[A-Za-z\d]*(?:-[A-Z\d][A-Za-z\d]*){0,4}-v\d+(?![^\W_])"
)
_KNOWN_ENVIRONMENT = re.compile(
    rf"(?<![^/]){_SUITE}(?![^/])|(?<![^\W_])(?:{_ENVIRONMENTS})"
    r"(?:[-_](?:walk|run|stand|hop|swingup|balance|easy|hard|medium|expert|replay|random|sparse))*"
    r"(?:-v\d+)?(?![^\W_])",
    re.IGNORECASE,
)
# Ids in lower case, as `highway-fast-v0`. A model's `-v2` looks the same, and its `-v0` is rare.
_PLAIN_ID = re.compile(r"(?<![^/_])[a-z][a-z\d]*(?:-[a-z][a-z\d]*){0,2}-v0(?![^/_.])")
_KNOWN_DATA_SET = re.compile(rf"(?<![^\W_])(?:{_DATA_SETS})(?![^\W_])", re.IGNORECASE)
_REWARD = vocabulary("reward rewards rew return returns ret score success")


def find_tasks(cards: Sequence[Card]) -> dict[str, str | None]:
    """Returns each run's task by id: the user's choice, else its settings', else its path's."""
    stated = [_stated(card) for card in cards]
    # A second setting joins the name where it tells tasks apart, as `walk` does for `walker`.
    further: dict[tuple[str, str], set[str]] = defaultdict(set)
    for named in filter(None, stated):
        for subject, value in named[1:]:
            further[named[0][1], subject].add(value)
    found: dict[str, str | None] = {}
    for card, named, choice in zip(cards, stated, chosen(cards, "task"), strict=True):
        parts = [v for k, v in named if v == named[0][1] or len(further[named[0][1], k]) > 1]
        found[card.id] = choice or "/".join(dict.fromkeys(parts)) or None
    # A run that crashed before it saved its settings still has its siblings' task in its path.
    known = {task.lower(): task for task in found.values() if task}
    for card in cards:
        if found[card.id] is None:
            spelled = _in_path(card)
            parts = [spelled] if spelled else re.split(r"/|__", card.path)
            task = next((known[p.lower()] for p in parts if p.lower() in known), spelled)
            found[card.id] = task and known.setdefault(task.lower(), task)
    return found


def chosen(cards: Sequence[Card], what: str) -> list[str | None]:
    """Returns the user's `task` or `method` for each run: a setting's value, or else the label."""
    asked: list[str | None] = [getattr(card, what) for card in cards]
    values = [
        stated_settings(card).get(name) if name else None
        for card, name in zip(cards, asked, strict=True)
    ]
    keys = {name for name, value in zip(asked, values, strict=True) if value is not None}
    return [
        end_of(setting_text(value)) if value is not None else None if name in keys else name
        for name, value in zip(asked, values, strict=True)
    ]


def stated_settings(card: Card) -> dict[str, Any]:
    """Returns the run's settings, with those that only its path gives, as Hydra's `env=Ant`."""
    return dict(_PAIR.findall(card.path)) | card.config if "=" in card.path else card.config


@lru_cache(maxsize=256)
def naming_keys(keys: tuple[str, ...], subjects: tuple[str, ...]) -> list[tuple[str, str]]:
    """Returns each subject that one of the settings names, with that setting, the surest first."""
    found = []
    for key in keys:
        *sections, leaf = ([*words(part)] for part in key.split("."))
        about = [word for word in leaf if word not in _NAMING]
        if not about and sections:
            about = [word for word in sections.pop() if word not in _SECTIONS]
        inside = {word for section in sections for word in section}.difference(_SECTIONS)
        if (subject := " ".join(about)) in subjects and inside <= {*subjects}:
            found.append((subjects.index(subject), len(sections), "name" not in leaf, key))
    return [(subjects[place], key) for place, *_, key in sorted(found)]


def _stated(card: Card) -> list[tuple[str, str]]:
    settings = stated_settings(card)
    found: dict[str, str] = {}
    for subject, key in naming_keys(tuple(settings), _SUBJECTS):
        value = settings[key]
        texts = value if isinstance(value, list) else [value]
        if names := [name for text in texts if isinstance(text, str) and (name := _name(text))]:
            found.setdefault(subject, "+".join(names))
    return list(found.items())


@lru_cache(maxsize=1 << 12)
def _name(value: str) -> str:
    """Returns the task that a setting's value names: `cifar10` for `/data/cifar10/train`."""
    if re.search(r"[<>{}()$\n]|^[\d.]*$", value) or len(value) > 200:
        return ""
    if re.fullmatch(r"[a-z_]\w*(?:\.\w+)+\.[A-Z]\w+", value):  # a class
        return value.rpartition(".")[2]
    if "seed" in value.lower():
        (value,) = stems([value], [None])
    parts = re.split(r"[/\\]", _FILE_ENDING.sub("", end_of(value)))
    return "/".join([part for part in parts if not _NO_TASK.issuperset(words(part))][-2:])


def _in_path(card: Card) -> str | None:
    if "__" in card.path and (cleanrl := CLEANRL_NAME.search(card.path)):
        return cleanrl["task"]
    headline = card.headline
    acts = not headline or (headline.unit != "update" and _REWARD & {*words(headline.metric)})
    environments = (_GYM_ID, _KNOWN_ENVIRONMENT, _PLAIN_ID) if acts else ()
    for pattern in (*environments, _KNOWN_DATA_SET):
        if found := pattern.findall(card.path) or pattern.findall(card.name):
            return str(found[-1])
    return None
