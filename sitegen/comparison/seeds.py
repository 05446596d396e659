"""One row of results from a run or a group: which seeds count, and their means."""

import math
import re
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace

from sitegen.analysis.config import differing
from sitegen.analysis.formatting import listing, step_phrase
from sitegen.analysis.names import words
from sitegen.analysis.results import Card, Headline
from sitegen.comparison.member import Member
from sitegen.comparison.released_ids import released_ids
from sitegen.comparison.results import Entry
from sitegen.comparison.spread import spread
from sitegen.comparison.stems import without
from sitegen.comparison.verdicts import alike_in_length

# A seed that got less than this share as far as the furthest one has no final value yet.
_FAR_ENOUGH = {"incomplete": 0.9, "unknown": 0.5}
_REPEAT = "it repeats seed"
UNSTATED_SEEDS = "are not stated: its runs are taken for repeats, since nothing else differs"


def make_entry(members: Sequence[Member]) -> Entry:
    """Returns the entry of one run, or of the seeds of one experiment."""
    first, cards = members[0], [member.card for member in members]
    entry = Entry(first.card.id, first.card.name, cards, first.task)
    headlines = [card.headline for card in cards if card.headline]
    judged = Counter((_quantity(one, entry.task), one.goal) for one in headlines)
    if judged:
        entry.quantity, entry.goal = max(judged, key=judged.__getitem__)
        usual = next(one for one in headlines if _quantity(one, entry.task) == entry.quantity)
        entry.metric, entry.rule, entry.unit = usual.metric, usual.score.rule, usual.unit
    if entry.is_group:
        _describe_group(entry, members)
    return _with_means(entry)


def with_seeds(entry: Entry, run_ids: Container[str]) -> Entry:
    """Returns an unranked copy of the entry that holds only these of its runs."""
    cards = [card for card in entry.cards if card.id in run_ids]
    copy = replace(entry, cards=cards, rank=None, standing=None, verdict=None)
    if len(cards) == len(entry.cards):
        return copy
    copy.caveats, copy.aliases = [], []
    copy.id = "seeds~" * copy.is_group + cards[0].id
    if copy.is_group:
        copy.left_out = {run: why for run, why in entry.left_out.items() if run in run_ids}
    else:
        copy.name, copy.left_out, copy.differing = cards[0].name, {}, []
    copy.seeds = len(cards) - sum(why.startswith(_REPEAT) for why in copy.left_out.values())
    return _with_means(copy)


def judged_by(entry: Entry, headlines: Mapping[str, Headline], task: str) -> Entry:
    """Returns an unranked copy of the entry with other headlines, by run, for another task."""
    cards = [replace(card, headline=headlines.get(card.id)) for card in entry.cards]
    copy = replace(
        entry, cards=cards, task=task, caveats=[], rank=None, standing=None, verdict=None
    )
    usual = next(iter(headlines.values()), None)
    copy.metric, copy.quantity = (usual.metric, task) if usual else (None, None)
    copy.goal, copy.rule = (usual.goal, usual.score.rule) if usual else (None, None)
    return _with_means(copy)


def _with_means(entry: Entry) -> Entry:
    counted = {card.id: card.headline for card in entry.counted if card.headline}
    entry.scores = {
        run: one.score.value for run, one in counted.items() if one.score.value is not None
    }
    entry.score = spread(entry.scores.values())
    entry.best = spread(one.best.value for one in counted.values() if one.best)
    entry.last = spread(one.last.value for one in counted.values() if _has_last(one))
    ends = [one.last.step for one in counted.values() if one.last.step is not None]
    entry.step = min(ends, default=None)
    if ends and not alike_in_length(min(ends), max(ends)):
        earliest = step_phrase(min(ends), entry.unit)
        entry.caveats.append(f"end at different points, from {earliest} to {max(ends):,}")
    return entry


def _quantity(headline: Headline, task: str | None) -> str:
    """Returns the quantity without the task's name, which `reward_Ant-v4` holds."""
    if not task or without(headline.metric, task) in ("", headline.metric):
        return headline.quantity
    return " ".join(word for word in headline.quantity.split() if word not in words(task))


def _has_last(headline: Headline) -> bool:
    return headline.diverged_metric != headline.metric and math.isfinite(headline.last.value)


def _describe_group(entry: Entry, members: Sequence[Member]) -> None:
    first = members[0]
    entry.id = f"seeds~{first.card.id}"  # no run's id has a tilde
    entry.name = first.label or _common_name(members)
    entry.aliases = released_ids(first.card, first.label)
    seeds = {m.card.id: m.card.id if m.label or m.seed is None else m.seed for m in members}
    entry.seeds = len(set(seeds.values()))
    furthest = max(map(_reach, entry.cards))
    left_out = {card.id: why for card in entry.cards if (why := _fault(card, entry, furthest))}
    by_seed: dict[str, Card] = {}
    for card in sorted(entry.cards, key=lambda c: (_reach(c), c.started or ""), reverse=True):
        if card.id not in left_out and by_seed.setdefault(seeds[card.id], card) is not card:
            left_out[card.id] = f"{_REPEAT} {seeds[card.id]}"
    entry.left_out = dict(sorted(left_out.items()))
    if not first.label and first.seed is None:
        entry.caveats.append(UNSTATED_SEEDS)
    if first.label and (mixed := sorted(differing(card.config for card in entry.cards))):
        entry.differing = mixed
        entry.caveats.append(f"also differ in {listing(mixed, 6)}")


def _reach(card: Card) -> int:
    return card.progress.step if card.progress else 0


def _fault(card: Card, entry: Entry, furthest: int) -> str | None:
    headline = card.headline
    if card.status == "failed":
        return "it failed"
    if headline is None:
        return "it has no results"
    if headline.score.value is None:
        return "it diverged" if headline.diverged else "it has no score"
    if (_quantity(headline, entry.task), headline.goal) != (entry.quantity, entry.goal):
        return f"its headline is {headline.metric}"
    if card.progress and card.progress.step < _FAR_ENOUGH.get(card.status, 0) * furthest:
        return f"it only reached {step_phrase(card.progress.step, card.progress.unit)}"
    return None


def _common_name(members: Sequence[Member]) -> str:
    """Returns the stem of the seeds' paths, with their title where a tracker named the folders."""
    stem, title = members[0].stem, members[0].title
    if title and title not in stem:
        stem = f"{re.sub(r'/?(?:wandb|mlruns)$', '', stem)}/{title}".lstrip("/")
    return stem or "seeds"
