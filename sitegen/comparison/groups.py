"""Finding the runs that are seeds of one experiment."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial

from sitegen.analysis.config import (
    SEED_IN_NAME,
    TIME_IN_NAME,
    differing,
    is_incidental,
    varying_settings,
)
from sitegen.analysis.formatting import listing, step_phrase
from sitegen.analysis.results import Card, Group, Headline
from sitegen.comparison.released_ids import _essence as essence
from sitegen.comparison.spread import spread
from sitegen.errors import Unmatched
from sitegen.settings import Settings

__all__ = ["find_groups", "varying_settings"]

_SEED_FOLDER = re.compile(r"(?<![^/])seed[-_= ]?\d+(?![^/])", re.IGNORECASE)
_COUNTER = re.compile(
    r"(?:(?<![a-z])(?:run|rep|repeat|trial|version|job)[-_= ]?\d+|(?<![^/])\d+)(?![^-_/])",
    re.IGNORECASE,
)
_NAME_KEY = re.compile(r"(?<!host)(?<!host_)name$|group$|tag$|experiment$", re.IGNORECASE)
_SAME_LENGTH = 0.9  # episodes end where they will, so seeds seldom stop at one step
# A seed that got less than this share as far as the furthest one has no final value yet.
_FAR_ENOUGH = {"incomplete": 0.9, "unknown": 0.5}

Key = tuple[str, str]  # the rule that formed a group, and what its members have in common


def find_groups(cards: Sequence[Card], settings: Settings) -> list[Group]:
    if not settings.groups:
        return []
    for key in settings.group_by:
        if not any(key in card.config for card in cards):
            known = ", ".join(varying_settings(cards)[:8]) or "none"
            raise Unmatched("group_by", f"No run has the setting {key!r}. These vary: {known}.")
    ordered = sorted(cards, key=lambda card: card.id)
    found = [
        _group(key, members)
        for key, bucket in _buckets(ordered, lambda card: _key(card, settings)).items()
        for key, members in _seed_sets(key, bucket)
    ]
    _tell_apart(found, {card.id: card for card in cards})
    return sorted(found, key=lambda group: (group.name, group.id))


def _buckets(cards: Iterable[Card], key_of: Callable[[Card], Key | None]) -> dict[Key, list[Card]]:
    buckets = defaultdict(list)
    for card in cards:
        if key := key_of(card):
            buckets[key].append(card)
    return buckets


def _key(card: Card, settings: Settings) -> Key | None:
    if card.status == "finished" and card.headline is None:
        return None  # it trained nothing, like the parent run of a sweep
    if card.group is not None:
        return ("label", card.group) if card.group else None
    if settings.group_by:
        stated = [f"{key}={card.config[key]}" for key in settings.group_by if key in card.config]
        return ("label", ", ".join(stated)) if len(stated) == len(settings.group_by) else None
    if _SEED_FOLDER.search(card.path):
        return "folder", TIME_IN_NAME.sub("", _SEED_FOLDER.sub("seed", card.path))
    if card.seed is None:
        return None
    keys = _real_keys(tuple(card.config))
    values = [essence(v) if type(v) is str else v for v in map(card.config.__getitem__, keys)]
    common = f"{card.trainer}{_digest(keys)}{values}"
    if keys and card.seed_stated:
        return "settings", common
    return (
        ("name", _stem(card.path, card.seed) + common) if SEED_IN_NAME.search(card.path) else None
    )


@lru_cache(maxsize=256)
def _real_keys(keys: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted(key for key in keys if not is_incidental(key)))


@lru_cache(maxsize=256)
def _digest(parts: tuple[str, ...]) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def _stem(name: str, seed: str | None) -> str:
    """A path or a run's name, without its seed, its time and a counter such as `run2`."""
    stem = SEED_IN_NAME.sub("", TIME_IN_NAME.sub("", name))
    if not SEED_IN_NAME.search(name):
        stem = re.sub(rf"(?<![\d.]){seed}(?!\.?\d)(?=[^/]*$)", "", _COUNTER.sub("", stem))
    return re.sub(r"[-_. ]+", "_", stem).strip("_")


def _seed_sets(key: Key, bucket: list[Card]) -> Iterator[tuple[Key, list[Card]]]:
    if _seed_count(bucket, key) < 2:
        return
    for name_of in _names(bucket) if key[0] == "settings" else ():
        parts = _buckets(bucket, partial(_narrowed, key, name_of))
        # A name that some seeds share and others lack marks a difference that the settings omit.
        if len(parts) > 1 and any(_seed_count(part, key) > 1 for part in parts.values()):
            for narrower, part in parts.items():
                yield from _seed_sets(narrower, part)
            return
    yield key, bucket


def _narrowed(key: Key, name_of: Callable[[Card], str], card: Card) -> Key:
    return key[0], _stem(name_of(card), card.seed) + key[1]


def _names(cards: list[Card]) -> Iterator[Callable[[Card], str]]:
    """Each way in which the runs are named: by folder, path, title and settings."""
    yield lambda card: card.path.rpartition("/")[0] + "/"
    yield lambda card: card.path
    yield lambda card: card.name
    for key in cards[0].config:
        if _NAME_KEY.search(key) and is_incidental(key):
            yield partial(_setting_text, key)


def _setting_text(key: str, card: Card) -> str:
    return str(card.config.get(key))


def _seed_count(cards: list[Card], key: Key) -> int:
    return len({_seed(card, key) for card in cards})


def _seed(card: Card, key: Key) -> str:
    """A seed folder outweighs the settings, which may hold a default that the script ignored."""
    if key[0] == "label":
        return card.id
    if key[0] == "folder":
        return str(SEED_IN_NAME.findall(card.path)[-1])
    return card.seed or card.id


def _group(key: Key, members: list[Card]) -> Group:
    judged = Counter((c.headline.metric, c.headline.goal) for c in members if c.headline)
    metric, goal = max(judged, key=judged.__getitem__, default=(None, None))
    furthest = max(map(_reach, members))
    left_out = {card.id: why for card in members if (why := _fault(card, metric, furthest))}
    by_seed: dict[str, Card] = {}
    for card in sorted(members, key=lambda card: (_reach(card), card.started or ""), reverse=True):
        if card.id not in left_out and by_seed.setdefault(_seed(card, key), card) is not card:
            left_out[card.id] = f"it repeats seed {_seed(card, key)}"
    headlines = [card.headline for card in by_seed.values() if card.headline]
    mixed = sorted(differing([c.config for c in members])) if key[0] in ("label", "folder") else []
    return Group(
        # No run id has a tilde.
        id=f"seeds~{_digest(key)}",
        name=key[1] if key[0] == "label" else _common_name(members),
        members=[card.id for card in members],
        metric=metric,
        goal=goal,
        best=spread([headline.best.value for headline in headlines if headline.best]),
        last=spread([headline.last.value for headline in headlines]),
        left_out=dict(sorted(left_out.items())),
        differing=mixed,
        caveats=[f"also differ in {listing(mixed, 6)}"] * bool(mixed) + _unequal_ends(headlines),
    )


def _unequal_ends(headlines: list[Headline]) -> list[str]:
    ends = [headline.last.step or 0 for headline in headlines]
    if not ends or min(ends) >= _SAME_LENGTH * max(ends):
        return []
    earliest = step_phrase(min(ends), headlines[0].unit)
    return [f"end at different points, from {earliest} to {max(ends):,}"]


def _reach(card: Card) -> int:
    return card.progress.step if card.progress else 0


def _fault(card: Card, metric: str | None, furthest: int) -> str | None:
    if card.status == "failed":
        return "it failed"
    if card.headline is None:
        return "it has no results"
    if card.headline.diverged:
        diverged = any(finding.kind == "diverged" for finding in card.findings)
        return "it diverged" if diverged else "its last value is not finite"
    if card.headline.metric != metric:
        return f"its headline is {card.headline.metric}"
    if card.progress and card.progress.step < _FAR_ENOUGH.get(card.status, 0) * furthest:
        return f"it only reached {step_phrase(card.progress.step, card.progress.unit)}"
    return None


def _common_name(members: list[Card]) -> str:
    """The pieces that all the paths share: `ppo_lr3e-4` for `ppo_lr3e-4_seed1` and its siblings."""
    bare = [TIME_IN_NAME.sub("", SEED_IN_NAME.sub("", c.path)) for c in members]
    pieces = [re.findall(r"([-_/.]*)([^-_/.]+)", name) for name in dict.fromkeys(bare)]
    shared = set.intersection(*({word for _, word in some} for some in pieces))
    name = "".join(gap + (word if word in shared else "*") for gap, word in pieces[0])
    name = re.sub(r"\*(?:[-_.]+\*)+", "*", re.sub(r"\.(?:csv|tsv|jsonl?|log|txt)$", "", name))
    return re.sub(r"[-_.]*/[-_/.]*", "/", name).strip("-_/., *") or "seeds"


def _tell_apart(groups: list[Group], cards: dict[str, Card]) -> None:
    """Groups that would share a name get the settings that differ between them."""
    by_name = defaultdict(list)
    for group in groups:
        by_name[group.name].append(group)
    for namesakes in (some for some in by_name.values() if len(some) > 1):
        firsts = [cards[group.members[0]] for group in namesakes]
        keys = varying_settings(firsts)[:3]
        details = [", ".join(f"{key}={card.config.get(key)}" for key in keys) for card in firsts]
        if len(set(details)) < len(details):
            details = [f"with {card.path}" for card in firsts]
        for group, detail in zip(namesakes, details, strict=True):
            group.name += f" ({detail})"
