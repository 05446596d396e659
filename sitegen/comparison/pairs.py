"""Pairs the results of new runs with those of a baseline, task by task."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace

from sitegen.analysis.formatting import listing
from sitegen.analysis.results import Card, Headline
from sitegen.comparison.results import Entry, Results
from sitegen.comparison.scales import with_common_scales
from sitegen.comparison.seeds import judged_by
from sitegen.comparison.tasks import find_tasks
from sitegen.errors import SitegenError

# Two entries of one task are counterparts if they agree in one of these, the surest first.
_TIES: tuple[Callable[[Entry], Hashable], ...] = (
    lambda entry: (entry.name, entry.method),
    lambda entry: entry.name,
    lambda entry: entry.method,
)


@dataclass(slots=True, eq=False)
class Pair:
    """A new result and its baseline. One of the two may be missing."""

    new: Entry | None
    base: Entry | None

    @property
    def entry(self) -> Entry:
        """The new entry, or else the baseline's."""
        return next(filter(None, (self.new, self.base)))


def with_common_tasks(new: Sequence[Card], base: Sequence[Card]) -> tuple[list[Card], list[Card]]:
    """Returns both sides with their tasks and scales settled, which depend on the other runs."""
    cards = with_common_scales([*new, *base])
    tasks = find_tasks([replace(card, id=str(place)) for place, card in enumerate(cards)])
    named = [
        card if card.headline and card.headline.benchmark else replace(card, task=tasks[str(place)])
        for place, card in enumerate(cards)
    ]
    return named[: len(new)], named[len(new) :]


def pair_up(new: Results, base: Results) -> list[Pair]:
    """Returns a pair for each new entry, and then one for each result that the new runs lack.

    They lack a task that only the baseline has, and a method of theirs where only the baseline
    has it. Each pair is followed by one for every benchmark that its baseline was evaluated on.
    """
    ours, theirs = _by_task(new), _by_task(base)
    pairs = [pair for task, own in ours.items() for pair in _on_one_task(own, theirs.get(task, []))]
    paired, methods = {pair.base for pair in pairs}, {pair.entry.method for pair in pairs}
    lacking = []
    for task, own in theirs.items():
        dropped = [entry for entry in own if entry.method in methods and entry not in paired]
        lacking += dropped or own[: task not in ours]
    pairs += [Pair(None, entry) for entry in lacking if entry.score]
    return [one for pair in pairs for one in (pair, *_on_benchmarks(pair))]


def _on_benchmarks(pair: Pair) -> Iterator[Pair]:
    if not (pair.new and pair.base):
        return
    ours, theirs = _benchmarks(pair.new), _benchmarks(pair.base)
    for way, headlines in theirs.items():
        if all(headline.metric != pair.base.metric for headline in headlines.values()):
            task = way[0]
            yield Pair(judged_by(pair.new, ours[way], task), judged_by(pair.base, headlines, task))


def _benchmarks(entry: Entry) -> dict[tuple[str, ...], dict[str, Headline]]:
    """Returns the runs' results by id, for each benchmark and way of measuring it."""
    found: dict[tuple[str, ...], dict[str, Headline]] = defaultdict(dict)
    for card in entry.cards:
        for score in card.benchmarks:
            found[score.task, *score.way][card.id] = score.headline
    return found


def _by_task(results: Results) -> dict[str | None, list[Entry]]:
    found = defaultdict(list)
    for entry in results.entries:
        if not entry.aside:
            found[entry.task].append(entry)
    return found


def _on_one_task(ours: list[Entry], theirs: list[Entry]) -> list[Pair]:
    """Namesakes are paired. Without any, all are set against the baseline's only result."""
    indexes: list[dict[Hashable, list[Entry]]] = [defaultdict(list) for _ in _TIES]
    for entry in theirs:
        for tie, index in zip(_TIES, indexes, strict=True):
            index[tie(entry)].append(entry)
    pairs = []
    for entry in sorted(ours, key=lambda entry: entry.method):
        tied = (index[tie(entry)] for tie, index in zip(_TIES, indexes, strict=True))
        pairs.append(Pair(entry, next((some[0] for some in tied if len(some) == 1), None)))
    if not any(pair.base for pair in pairs):
        for pair in pairs:
            pair.base = _only_rival(pair.entry, theirs)
    return pairs


def _only_rival(entry: Entry, theirs: list[Entry]) -> Entry | None:
    alike = [other for other in theirs if other.quantity == entry.quantity and other.score]
    rivals = alike or [other for other in theirs if other.score] or theirs
    if len(alike) > 1:
        where = f" on {entry.task}" if entry.task else ""
        raise SitegenError(
            f"The baseline has {len(alike):,} results{where}, and none is named like {entry.name}: "
            f"{listing([other.name for other in alike], 5)}. Give --against one of them. If they "
            "are repeats, write `group: NAME` in a sitegen.yml above them."
        )
    return rivals[0] if rivals else None
