"""What tables and figures compare: seed groups, and the runs that are in none."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sitegen.analysis.analyse import analyse, check_headline
from sitegen.analysis.curves import Curve, curves
from sitegen.analysis.formatting import nearest
from sitegen.analysis.headline import without_series
from sitegen.analysis.results import Card, Group
from sitegen.errors import SitegenError
from sitegen.model import Run
from sitegen.settings import Settings


@dataclass(slots=True, eq=False)
class Entry:
    name: str
    cards: list[Card]  # one, unless there is a group
    group: Group | None = None

    @property
    def left_out(self) -> dict[str, str]:
        return self.group.left_out if self.group else {}

    def counted(self) -> list[Card]:
        return [card for card in self.cards if card.id not in self.left_out]

    def caveats(self) -> list[str]:
        omitted = [f"{self.name} leaves out {run}: {why}." for run, why in self.left_out.items()]
        unlike = self.group.caveats if self.group else []
        return omitted + [f"The seeds of {self.name} {caveat}." for caveat in unlike]


def entries(cards: Sequence[Card], groups: Sequence[Group]) -> list[Entry]:
    """Sorted by name. A group counts only if all of its members are among the cards."""
    rest = {card.id: card for card in cards}
    found = [
        Entry(group.name, [rest.pop(run) for run in group.members], group)
        for group in groups
        if all(run in rest for run in group.members)
    ]
    found += [Entry(card.name, [card]) for card in rest.values()]
    return sorted(found, key=lambda entry: entry.name)


def all_curves(run: Run) -> dict[str, Curve]:
    """The series, and the values that only checkpoints or the summary hold."""
    return without_series(run) | curves(run)


def checked_cards(
    runs: Sequence[Run], settings: Settings, metrics: Iterable[str] = ()
) -> list[Card]:
    """Refuses a headline, or one of `metrics`, that no run has."""
    cards = [analyse(run, settings).card for run in runs]
    known = {name for run in runs for name in (*run.series, *without_series(run))}
    check_headline(cards, settings)
    for name in metrics:
        if name not in known:
            raise SitegenError(f"No run has the metric {name!r}. {nearest(name, known)}")
    return cards
