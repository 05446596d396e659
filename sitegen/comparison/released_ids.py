"""The ids that version 0.1 gave to seed groups, which published links still hold."""

import hashlib
import re

from sitegen.analysis.config import SEED_IN_NAME, TIME_IN_NAME, is_incidental
from sitegen.analysis.results import Card

_SEED_FOLDER = re.compile(r"(?<![^/])seed[-_= ]?\d+(?![^/])", re.IGNORECASE)
_COUNTER = re.compile(
    r"(?:(?<![a-z])(?:run|rep|repeat|trial|version|job)[-_= ]?\d+|(?<![^/])\d+)(?![^-_/])",
    re.IGNORECASE,
)
_PATH = re.compile(r"[/\\~]|\.\.?[/\\]|[A-Za-z]:[/\\]|\w+://|\[dir-")


def released_ids(card: Card, label: str | None) -> list[str]:
    """Returns the ids that the group of this run may have had. Which it was depended on others."""
    if label:
        return [_id("label", label)]
    if _SEED_FOLDER.search(card.path):
        return [_id("folder", TIME_IN_NAME.sub("", _SEED_FOLDER.sub("seed", card.path)))]
    keys = tuple(sorted(key for key in card.config if not is_incidental(key)))
    values = [_essence(v) if type(v) is str else v for v in map(card.config.__getitem__, keys)]
    common = f"{card.trainer}{_digest(keys)}{values}"
    path, folder = (_stem(name, card) for name in (card.path, card.path.rpartition("/")[0] + "/"))
    if not (keys and card.seed_stated):
        return [_id("name", path + common)]
    narrowings = dict.fromkeys(["", folder, path, path + folder, _stem(card.name, card)])
    return [_id("settings", stem + common) for stem in narrowings]


def _id(rule: str, common: str) -> str:
    return f"seeds~{_digest((rule, common))}"


def _digest(parts: tuple[str, ...]) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def _essence(text: str) -> str:
    if _PATH.match(text):
        text = re.split(r"[/\\]", text.rstrip("/\\"))[-1]
    return TIME_IN_NAME.sub("", SEED_IN_NAME.sub("seed", text))


def _stem(name: str, card: Card) -> str:
    stem = SEED_IN_NAME.sub("", TIME_IN_NAME.sub("", name))
    if not SEED_IN_NAME.search(name):
        stem = re.sub(rf"(?<![\d.]){card.seed}(?!\.?\d)(?=[^/]*$)", "", _COUNTER.sub("", stem))
    return re.sub(r"[-_. ]+", "_", stem).strip("_")
