"""From the cards of many runs to the results that every page, table and figure reads."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from sitegen.analysis.benchmarks import MEAN
from sitegen.analysis.config import varying_settings
from sitegen.analysis.formatting import nearest
from sitegen.analysis.results import Card, Headline, Point
from sitegen.comparison.benchmarks import benchmark_studies
from sitegen.comparison.rank import rank
from sitegen.comparison.results import Entry, Results, Study
from sitegen.comparison.scales import with_common_scales
from sitegen.comparison.seed_groups import find_groups, members_of
from sitegen.comparison.seeds import with_seeds
from sitegen.comparison.studies import find_studies, with_entries
from sitegen.comparison.tasks import find_tasks, stated_settings
from sitegen.errors import SitegenError
from sitegen.settings import Settings


def compare(cards: Sequence[Card], settings: Settings) -> Results:
    """Finds the tasks, groups, studies and methods of the runs, and ranks them."""
    cards = sorted(with_common_scales(cards), key=lambda card: card.id)
    _check_choices(cards, settings)
    groups = find_groups(members_of(cards, find_tasks(cards) | _benchmark_tasks(cards), settings))
    return _ranked(cards, [*find_studies(groups), *benchmark_studies(groups)])


def _benchmark_tasks(cards: Sequence[Card]) -> dict[str, str | None]:
    """Returns the task of each run that is judged by a benchmark, whatever it trained on."""
    headlines = {card.id: card.headline for card in cards if card.headline and not card.task}
    judged = {run: one for run, one in headlines.items() if one.benchmark}
    return {run: None if one.metric == MEAN else one.benchmark for run, one in judged.items()}


def select(results: Results, run_ids: Iterable[str]) -> Results:
    """Returns the results of some runs, ranked anew, with the same studies and methods."""
    wanted = set(run_ids)
    places = {id(place[1]): place for run in sorted(wanted) for place in results.places_of(run)}
    kept: dict[Study, list[Entry]] = defaultdict(list)
    for study, entry in places.values():
        kept[study].append(with_seeds(entry, wanted))
    studies = [with_entries(study, entries) for study, entries in kept.items()]
    cards = {c.id: c for study, entry in places.values() if not entry.aside for c in entry.cards}
    return _ranked([cards[run] for run in sorted(wanted)], studies)


def _ranked(cards: list[Card], studies: list[Study]) -> Results:
    studies.sort(key=_in_order)
    for study in studies:
        for ranking in study.rankings:
            rank(ranking)
    return Results(cards, studies, varying_settings(cards))


def _in_order(study: Study) -> tuple[bool, int, bool, str]:
    return study.quantity is None, -len(study.cards), study.entries[0].aside, study.id


def _check_choices(cards: Sequence[Card], settings: Settings) -> None:
    """Refuses a headline, task or method that the user named and no run has."""
    metric = settings.headline or settings.defaults.get("headline")
    if metric and not any(_is_judged_by(card, metric) for card in cards):
        check_metrics(cards, [metric], "headline")
    for what, key in (("task", settings.task), ("method", settings.method)):
        if key and not any(key in stated_settings(card) for card in cards):
            hint = nearest(key, (name for card in cards for name in card.config))
            raise SitegenError(f"No run has the setting {key!r} to name its {what}. {hint}")


def _is_judged_by(card: Card, metric: str) -> bool:
    """Says whether this is the run's headline, with or without a benchmark's suffix."""
    own = card.headline
    return bool(own and metric in (own.metric, own.benchmark and own.metric.rpartition(" (")[0]))


def check_metrics(cards: Sequence[Card], metrics: Iterable[str], role: str = "") -> None:
    """Refuses a metric that no run has, and offers the nearest names."""
    for name in metrics:
        if not any(name in card.last for card in cards):
            hint = nearest(name, (known for card in cards for known in card.last))
            what = f"{role} metric".strip()
            raise SitegenError(f"No run has the {what} {name!r}. {hint}")


def catalogue(results: Results) -> dict[str, Any]:
    """Returns the content of `runs.json`."""
    return {"runs": [_listing(card, results) for card in results.cards]}


def _listing(card: Card, results: Results) -> dict[str, Any]:
    entry = results.entry_of(card.id)
    return {
        "id": card.id,
        "url": f"runs/{card.id}/",
        "name": card.name,
        "formats": card.formats,
        "status": card.status,
        "task": entry.task,
        "method": entry.method,
        "study": results.study_of(card.id).id,
        "group": entry.id if entry.is_group else None,
        "rank": entry.rank,
        "verdict": entry.verdict.word if entry.verdict else None,
        "parent": card.parent,
        "headline": _headline(card.headline) if card.headline else None,
        "findings": [asdict(finding) for finding in card.findings],
    }


def _headline(headline: Headline) -> dict[str, Any]:
    found: dict[str, Any] = {"metric": headline.metric, "goal": headline.goal}
    if headline.goal:
        found["best"] = _point(headline.best) if headline.best else None
    return found | {"last": _point(headline.last), "score": asdict(headline.score)}


def _point(point: Point) -> dict[str, Any]:
    value = point.value if math.isfinite(point.value) else str(point.value)
    return {"step": point.step, "value": value}
