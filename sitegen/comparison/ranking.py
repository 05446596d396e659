"""Results as rows of numbers: one ranking for each headline metric."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sitegen.analysis.config import varying_settings
from sitegen.analysis.formatting import nearest
from sitegen.analysis.results import Card, Group, Spread
from sitegen.comparison.entries import Entry, all_curves, checked_cards, entries
from sitegen.comparison.groups import find_groups
from sitegen.comparison.spread import spread
from sitegen.errors import SitegenError
from sitegen.model import Goal, Run
from sitegen.settings import Settings

DEFAULT_SETTINGS = 3

LastValues = Mapping[str, Mapping[str, float]]  # by run id, then by metric


@dataclass(slots=True)
class Row:
    entry: Entry
    status: str
    settings: list[Any]  # None where a run lacks the setting, or a group's seeds disagree
    best: Spread | None
    last: Spread | None
    extra: list[Spread | None]  # the last value of each further metric


@dataclass(slots=True)
class Ranking:
    metric: str | None
    goal: Goal | None
    settings: list[str]
    extra: list[str]
    rows: list[Row]


def rank_runs(
    runs: Sequence[Run], settings: Settings, keys: Sequence[str] = (), metrics: Sequence[str] = ()
) -> list[Ranking]:
    cards = checked_cards(runs, settings, metrics)
    last = {
        run.id: {name: float(curve.trusted[-1]) for name, curve in all_curves(run).items()}
        for run in (runs if metrics else ())
    }
    return rankings(cards, find_groups(cards, settings), keys, metrics, last)


def rankings(
    cards: Sequence[Card],
    groups: Sequence[Group],
    keys: Sequence[str],
    metrics: Sequence[str],
    last: LastValues,
) -> list[Ranking]:
    """`keys` and `metrics` add columns. Without `keys`, the settings that differ most are shown."""
    known = {key for card in cards for key in card.config} if keys else set()
    for key in keys:
        if key not in known:
            raise SitegenError(f"No run has the setting {key!r}. {nearest(key, known)}")
    by_headline: dict[tuple[str | None, Goal | None], list[Entry]] = defaultdict(list)
    for entry in entries(cards, groups):
        judged = entry.group or entry.cards[0].headline
        by_headline[(judged.metric, judged.goal) if judged else (None, None)].append(entry)
    found = []
    for (metric, goal), peers in by_headline.items():
        shown = list(keys) or _telling_settings(peers)
        rows = [_row(entry, shown, metrics, last) for entry in peers]
        rows.sort(key=lambda row: _place(row, goal))
        found.append(Ranking(metric, goal, shown, list(metrics), rows))
    return sorted(found, key=lambda one: (one.metric is None, -len(one.rows), one.metric or ""))


def _telling_settings(peers: list[Entry]) -> list[str]:
    within = {key for entry in peers if entry.group for key in entry.group.differing}
    varying = varying_settings([entry.cards[0] for entry in peers])
    return [key for key in varying if key not in within][:DEFAULT_SETTINGS]


def _row(entry: Entry, keys: list[str], metrics: Sequence[str], last: LastValues) -> Row:
    cards = entry.cards
    mixed = entry.group.differing if entry.group else []
    shown = [None if key in mixed else cards[0].config.get(key) for key in keys]
    results = [
        last.get(card.id, {})
        for card in entry.counted()
        if not (card.headline and card.headline.diverged)
    ]
    extra = [spread([values[name] for values in results if name in values]) for name in metrics]
    if entry.group:
        status = ", ".join(sorted({card.status for card in entry.counted()}))
        return Row(entry, status or "no results", shown, entry.group.best, entry.group.last, extra)
    headline = cards[0].headline
    if headline is None:
        return Row(entry, cards[0].status, shown, None, None, extra)
    best = spread([headline.best.value] if headline.best else [])
    if headline.diverged:
        return Row(entry, "diverged", shown, best, None, extra)
    return Row(entry, cards[0].status, shown, best, spread([headline.last.value]), extra)


def _place(row: Row, goal: Goal | None) -> tuple[bool, float]:
    """Best first. A run without a last value, such as a diverged one, follows all that have one."""
    cost = math.inf if row.best is None else row.best.mean * (1 if goal == "min" else -1)
    return row.last is None, cost
