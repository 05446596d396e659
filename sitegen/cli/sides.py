"""The runs that `summary` and `check` speak of, and those of their baseline."""

import glob
import os
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from sitegen.analysis.analyse import Analysis, analyse
from sitegen.analysis.formatting import nearest
from sitegen.analysis.results import Card
from sitegen.cli.exporting import read
from sitegen.comparison.compare import compare
from sitegen.comparison.pairs import with_common_tasks
from sitegen.comparison.results import Results
from sitegen.discovery.ids import is_selected, matches_any
from sitegen.errors import SitegenError
from sitegen.exports.summary import Subject
from sitegen.pipeline import Collection
from sitegen.places import is_remote
from sitegen.settings import Settings


@dataclass(eq=False)
class Side:
    """Some runs of a collection."""

    runs: Collection
    cards: list[Card]
    headlines: dict[str, str] = field(default_factory=dict)  # taken over from the baseline, by id

    @cached_property
    def results(self) -> Results:
        """These runs, compared among themselves."""
        # The cards carry these choices, which so few runs need not all answer to.
        settled = replace(self.runs.settings, task=None, method=None, headline=None, defaults={})
        return compare(self.cards, settled)

    def analysis(self, run_id: str) -> Analysis:
        """Loads and analyses one of the runs."""
        settings = self.runs.settings
        headline = self.headlines.get(run_id, settings.headline)
        return analyse(self.runs.load(run_id), replace(settings, headline=headline))

    def subject(self, among: Results | None = None) -> Subject:
        """Returns the first run, with its place among these runs or among others."""
        return Subject.of(self.analysis(self.cards[0].id), among or self.results)


def load_sides(
    settings: Settings, run: str | None, against: str | None
) -> tuple[Side, Side | None]:
    """Returns the runs named, or else all of RUNS that are not the baseline, and the baseline."""
    runs, cards = _read_named(settings, run, against)
    new = Side(runs, _named(cards, run, settings, required=True) if run else cards)
    if against is None:
        compare(cards, settings)  # refuses a choice that no run answers to
        return new, None
    base = Side(runs, _named(cards, against, settings, required=not _is_a_place(against)))
    if not base.cards or (_is_a_place(against) and len(base.cards) == len(cards)):
        base = Side(*read(replace(settings, runs=(against,), include=(), exclude=())))
        base.cards = [c for c in base.cards if is_selected(settings, c.id, c.path)] or base.cards
    compare(base.cards, settings)  # refuses a choice that no run answers to
    taken = set(_origins(base))
    rest = [card for card, at in zip(new.cards, _origins(new), strict=True) if at not in taken]
    new.cards = rest or new.cards
    _judge_as_the_baseline(new, base)
    new.cards, base.cards = with_common_tasks(new.cards, base.cards)
    return new, base


def _read_named(
    settings: Settings, run: str | None, against: str | None
) -> tuple[Collection, list[Card]]:
    """Reads only the runs that the names match, unless a name or a lineage needs the others."""
    if run and not settings.include:
        names = [name for name in (run, against) if name]
        globs = tuple(form for name in names for form in (name, glob.escape(name)))
        with suppress(SitegenError):  # reading them all says what is wrong
            runs, cards = read(replace(settings, include=globs))
            has_base = not against or _is_a_place(against) or _matching(cards, against)
            if _matching(cards, run) and has_base and not _needs_its_parent(runs, cards):
                return replace(runs, settings=settings), cards
    return read(settings)


def _needs_its_parent(runs: Collection, cards: list[Card]) -> bool:
    """Says whether an evaluated run may have lost a benchmark since a start that was not read."""
    evaluated = {card.id for card in cards if card.benchmarks and not card.parent}
    outlines = (run.outline for run in runs.runs if run.id in evaluated)
    return any(outline.starts or outline.labels.parent for outline in outlines)


def _matching(cards: list[Card], name: str) -> list[Card]:
    exact = [card for card in cards if name in (card.id, card.path)]
    return exact or [card for card in cards if matches_any([name], card.id, card.path)]


def _named(cards: list[Card], name: str, settings: Settings, required: bool) -> list[Card]:
    """Returns the runs of an id, a folder or a glob, or else those of a seed group or a method."""
    if (found := _matching(cards, name)) or not required:
        return found
    entries = compare(cards, settings).entries
    named = (one for one in entries if name in (one.id, one.name, one.method, *one.aliases))
    if found := list({card.id: card for one in named for card in one.cards}.values()):
        return found
    known = [*(card.id for card in cards), *(one.name for one in entries)]
    raise SitegenError(f"There is no run, group or path {name!r}. {nearest(name, known)}")


def _is_a_place(text: str) -> bool:
    places = (text, text.partition("=")[2])
    return any(is_remote(one) or os.path.exists(os.path.expanduser(one)) for one in places)


def _origins(side: Side) -> list[tuple[str, str]]:
    """Returns where each run lies, which is the same whichever folder above it was given."""
    found = {
        run.id: (os.path.abspath(run.source.key), run.id.removeprefix(run.source.id))
        for run in side.runs.runs
    }
    return [found[card.id] for card in side.cards]


def _judge_as_the_baseline(new: Side, base: Side) -> None:
    """Gives new runs the baseline's headline, even where they log a more telling metric."""
    judged = {card.headline.quantity: card.headline.metric for card in base.cards if card.headline}
    for place, card in enumerate(new.cards):
        if card.headline and card.headline.quantity not in judged:
            for metric in [name for name in judged.values() if name in card.last][:1]:
                new.headlines[card.id] = metric
                new.cards[place] = new.analysis(card.id).card
