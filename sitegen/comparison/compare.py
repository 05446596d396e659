"""From the cards of many runs to the results that every page, table and figure reads."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from sitegen.analysis.config import varying_settings
from sitegen.analysis.formatting import nearest
from sitegen.analysis.results import Card, Headline, Point
from sitegen.comparison.rank import rank
from sitegen.comparison.results import Entry, Results, Study
from sitegen.comparison.seed_groups import find_groups, members_of
from sitegen.comparison.seeds import with_seeds
from sitegen.comparison.studies import find_studies, with_entries
from sitegen.comparison.tasks import find_tasks, stated_settings
from sitegen.errors import SitegenError
from sitegen.settings import Settings


def compare(cards: Sequence[Card], settings: Settings) -> Results:
    """Finds the tasks, groups, studies and methods of the runs, and ranks them."""
    cards = sorted(cards, key=lambda card: card.id)
    _check_choices(cards, settings)
    studies = find_studies(find_groups(members_of(cards, find_tasks(cards), settings)))
    return _ranked(cards, studies)


def select(results: Results, run_ids: Iterable[str]) -> Results:
    """Returns the results of some runs, ranked anew, with the same studies and methods."""
    wanted = set(run_ids)
    places = {id(place[1]): place for run in sorted(wanted) for place in results.places_of(run)}
    kept: dict[Study, list[Entry]] = defaultdict(list)
    for study, entry in places.values():
        kept[study].append(with_seeds(entry, wanted))
    studies = [with_entries(study, entries) for study, entries in kept.items()]
    studies.sort(key=lambda study: (study.quantity is None, -len(study.cards), study.id))
    cards = {card.id: card for study in studies for card in study.cards}
    return _ranked([cards[run] for run in sorted(cards)], studies)


def _ranked(cards: list[Card], studies: list[Study]) -> Results:
    for study in studies:
        for ranking in study.rankings:
            rank(ranking)
    return Results(cards, studies, varying_settings(cards))


def _check_choices(cards: Sequence[Card], settings: Settings) -> None:
    """A run may lack the headline, task or method that the user named, but not every run."""
    metric = settings.headline or settings.defaults.get("headline")
    if metric and not any(card.headline and card.headline.metric == metric for card in cards):
        check_metrics(cards, [metric], "headline")
    for what, key in (("task", settings.task), ("method", settings.method)):
        if key and not any(key in stated_settings(card) for card in cards):
            hint = nearest(key, (name for card in cards for name in card.config))
            raise SitegenError(f"No run has the setting {key!r} to name its {what}. {hint}")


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
