"""Finding the runs that differ only in their seed."""

import re
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from sitegen.analysis.config import (
    SEED_IN_NAME,
    is_incidental,
    same_form,
    seed_in_name,
    unequal_columns,
    varying_settings,
    without_addresses,
)
from sitegen.analysis.formatting import setting_text
from sitegen.analysis.results import Card
from sitegen.comparison.member import Member
from sitegen.comparison.repeats import repeats_among
from sitegen.comparison.stems import stems
from sitegen.comparison.tasks import chosen
from sitegen.errors import SitegenError
from sitegen.privacy.paths import end_of
from sitegen.settings import Settings

_SEED_FOLDER = re.compile(r"(?<![^/])seed[-_= ]?\d+(?![^/])", re.IGNORECASE)
# Of the settings that say nothing about the training, these hold a name that a person chose,
_NAME_KEY = re.compile(r"(?<!host)(?<!host_)name$|group$|tag$|experiment$|prefix$", re.IGNORECASE)
# and these may hold the weights or the data that it started from.
_START_KEY = re.compile(
    r"(?:checkpoint|ckpt)[._]?(?:path|file|name)$|resume|^(?:path|file|root|folder|ur[il])$",
    re.IGNORECASE,
)
_TRACKERS = frozenset(("wandb", "mlflow", "trackio"))


def members_of(
    cards: Sequence[Card], tasks: Mapping[str, str | None], settings: Settings
) -> list[Member]:
    """Returns the runs with their seeds, the stems of their names and the user's labels."""
    for key in settings.group_by if settings.groups else ():
        if not any(key in card.config for card in cards):
            known = ", ".join(varying_settings(cards)[:8]) or "none"
            raise SitegenError(f"No run has the setting {key!r}. These vary: {known}.")
    seeds = [_seed(card, tasks[card.id]) for card in cards]
    tracked = any(map(_is_tracked, cards))
    paths = stems([card.path for card in cards], seeds, tracked)
    titles = stems([card.name * (card.name != card.path) for card in cards], seeds, tracked)
    columns = zip(cards, chosen(cards, "method"), seeds, paths, titles, strict=True)
    return [
        Member(card, tasks[card.id], method, seed, path, title, _label(card, settings))
        for card, method, seed, path, title in columns
    ]


def find_groups(members: Sequence[Member]) -> list[list[Member]]:
    """Returns every run once: in a list with its fellow seeds, or in a list of its own."""
    buckets: dict[Hashable, list[Member]] = defaultdict(list)
    unseeded: dict[Hashable, list[Member]] = defaultdict(list)
    for member, experiment in zip(members, _experiments(members), strict=True):
        key = member.stem, member.task, member.method, experiment
        if member.label:
            buckets[member.label, member.task].append(member)
        elif member.label is None and _may_be_a_seed(member):
            buckets[key].append(member)
        elif member.label is None and member.seed is None:
            unseeded[key].append(member)
        else:
            buckets[member.card.id].append(member)
    found = repeats_among(list(unseeded.values()))
    repeated = {member for some in found for member in some}
    found += [[member] for some in unseeded.values() for member in some if member not in repeated]
    for bucket in _with_crashed_seeds(list(buckets.values())):
        together = bucket[0].label or len({member.seed for member in bucket}) > 1
        found += [bucket] if together else [[member] for member in bucket]
    return sorted(found, key=lambda some: some[0].card.id)


def _is_tracked(card: Card) -> bool:
    return not _TRACKERS.isdisjoint(card.formats)


def _seed(card: Card, task: str | None) -> str | None:
    """Returns the run's seed.

    A seed folder outweighs the settings, which may hold a default that the script ignored.
    """
    *folders, last = card.path.split("/")
    if last.isdigit() and task in folders[-2:]:  # Dreamer's `<task>/<method>/<seed>`
        return last
    if _SEED_FOLDER.search(card.path):
        return seed_in_name(card.path)
    return card.seed or seed_in_name(card.path)


def _label(card: Card, settings: Settings) -> str | None:
    # A run that finished with no results trained nothing, like the parent run of a sweep.
    if not settings.groups or (card.status == "finished" and card.headline is None):
        return ""
    if card.group is not None or not settings.group_by:
        return card.group
    if any(key not in card.config for key in settings.group_by):
        return ""
    return ", ".join(f"{key}={setting_text(card.config[key])}" for key in settings.group_by)


def _may_be_a_seed(member: Member) -> bool:
    """Says whether the run has a seed, and a name or a setting that could tie it to others."""
    card = member.card
    shared = member.stem or _telling_keys(tuple(card.config)) or SEED_IN_NAME.search(card.path)
    return member.seed is not None and bool(shared)


@lru_cache(maxsize=256)
def _telling_keys(keys: tuple[str, ...]) -> frozenset[str]:
    return frozenset(key for key in keys if not is_incidental(key))


def _experiments(members: Sequence[Member]) -> list[Hashable]:
    """Returns for each run a key of all its settings and given names, seeds aside."""
    configs = [without_addresses(member.card.config) for member in members]
    seeds = [member.seed for member in members]
    forms: list[list[Hashable]] = [[member.title] for member in members]
    unequal = unequal_columns(configs).keys()
    holders = defaultdict(list)
    for place, config in enumerate(configs):
        for key in config.keys() & unequal:
            holders[key].append(place)
    for key, places in sorted(holders.items()):
        column: Sequence[Hashable]
        if not is_incidental(key):
            column = [_form(configs[place][key], members[place].card) for place in places]
        elif _START_KEY.search(key):
            column = [_start(configs[place][key], members[place].card) for place in places]
        elif _NAME_KEY.search(key):
            names = [end_of(str(configs[place][key] or "")) for place in places]
            column = stems(
                names, [seeds[place] for place in places], _is_tracked(members[places[0]].card)
            )
        else:
            continue
        for place, form in zip(places, column, strict=True):
            forms[place] += [(key, form)] * (form != "")
    return [
        (_telling_keys(tuple(config)), *own) for config, own in zip(configs, forms, strict=True)
    ]


def _is_own(value: Any, card: Card) -> bool:
    """Says whether a setting is a path through the run's own folder, and so one of its outputs."""
    if not (isinstance(value, str) and "/" in value):
        return False
    folder = card.path.rpartition("/")[2]
    return len(folder) > 3 and folder in value.split("/")


def _form(value: Any, card: Card) -> Hashable:
    if _is_own(value, card):
        return end_of(value).rpartition(card.path.rpartition("/")[2])[2]
    return same_form(value)


def _start(value: Any, card: Card) -> Hashable:
    """Returns the checkpoint that a setting starts the run from, unless that is its own."""
    is_path = isinstance(value, str) and value not in ("allow", "must", "never", "auto", "None")
    return same_form(value) if is_path and not _is_own(value, card) else ""


def _with_crashed_seeds(buckets: list[list[Member]]) -> list[list[Member]]:
    """Adds each seed that saved no settings to the one experiment that has its name."""
    by_name = defaultdict(list)
    for bucket in buckets:
        if bucket[0].label is None and bucket[0].seed and bucket[0].card.config:
            by_name[bucket[0].stem, bucket[0].task].append(bucket)
    kept = []
    for bucket in buckets:
        first = bucket[0]
        homes = by_name.get((first.stem, first.task), [])
        if not first.card.config and first.label is None and first.seed and len(homes) == 1:
            homes[0] += bucket
            homes[0].sort(key=lambda member: member.card.id)
        else:
            kept.append(bucket)
    return kept
