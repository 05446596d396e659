"""What is concluded of many runs: entries, ranked within the tasks of studies."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from sitegen.analysis.formatting import as_typed, listing
from sitegen.analysis.results import Card
from sitegen.comparison.columns import entry_row, frame_of, run_row
from sitegen.comparison.spread import Spread, spread
from sitegen.comparison.stems import without
from sitegen.model import Goal, Unit

if TYPE_CHECKING:
    import pandas as pd

Word = Literal["better", "worse", "within noise", "same"]
Standing = Literal["best", "tied"]  # "tied" is within noise of the best


@dataclass(slots=True)
class Verdict:
    """How one result stands to another."""

    word: Word | None = None
    difference: float | None = None
    interval: float | None = None  # half the width of Welch's 95% interval
    step: int | None = None  # the shared step, where the two differ in length
    reason: str = ""  # why there is no word


@dataclass(slots=True, eq=False)
class Entry:
    """One row of results: a seed group, or a run that is in none, on one task.

    It holds its own metric and scores, so that one run can have an entry on several tasks.
    """

    id: str  # the run's, or `seeds~` and the id of a member
    name: str
    cards: list[Card]  # failed seeds included
    task: str | None = None
    method: str = ""  # the short name: unique within the task, and the same on every task
    aliases: list[str] = field(default_factory=list)  # other ids that links may hold
    metric: str | None = None
    quantity: str | None = None
    goal: Goal | None = None
    rule: str | None = None
    unit: Unit = "step"
    step: int | None = None  # how far the shortest counted run got
    scores: dict[str, float] = field(default_factory=dict)  # of the counted runs, by id
    score: Spread | None = None
    best: Spread | None = None
    last: Spread | None = None
    seeds: int = 1  # how many different seeds were started
    left_out: dict[str, str] = field(default_factory=dict)  # run id: why the means lack it
    differing: list[str] = field(default_factory=list)  # settings that differ, seeds aside
    caveats: list[str] = field(default_factory=list)  # each completes "The seeds of NAME ..."
    aside: bool = False  # its cards are copies, with one of the runs' benchmarks for a headline
    rank: int | None = None  # from 1, within the task; None without a score or a direction
    standing: Standing | None = None
    verdict: Verdict | None = None  # against the first of its task

    @property
    def is_group(self) -> bool:
        """Whether this is a seed group."""
        return len(self.cards) > 1

    @property
    def counted(self) -> list[Card]:
        """The runs that the means and curves rest on."""
        return [card for card in self.cards if card.id not in self.left_out]

    @property
    def lost(self) -> int:
        """How many seeds gave no score."""
        return self.seeds - len(self.scores)

    @property
    def count(self) -> str:
        """The number of counted seeds, such as "3" or "1 of 3"."""
        return (
            f"{len(self.scores)} of {self.seeds}"
            if self.lost and self.is_group
            else str(self.seeds)
        )

    @property
    def status(self) -> str:
        """How the counted runs ended."""
        ends = {
            "diverged" if card.headline and card.headline.diverged else card.status
            for card in self.counted
        }
        return ", ".join(sorted(ends)) or "no results"

    def setting(self, key: str) -> Any:
        """Returns a setting's value, or None where it is not stated or the seeds disagree."""
        stated = (card.config[key] for card in self.cards if key in card.config)
        value = None if key in self.differing else next(stated, None)
        return as_typed(value) if isinstance(value, float) else value

    def last_of(self, metric: str) -> Spread | None:
        """Returns the mean of another metric's last value, over the runs that did not diverge."""
        sound = (card for card in self.counted if not (card.headline and card.headline.diverged))
        return spread(card.last[metric] for card in sound if metric in card.last)

    def notes(self) -> list[str]:
        """Returns sentences on the seeds that the means lack, and on how the others differ."""
        return notes_on([self])


def notes_on(entries: Sequence[Entry]) -> list[str]:
    """Returns the entries' notes. What is true of several groups is said once."""
    omitted = [
        f"{entry.name} leaves out {run}: {why}."
        for entry in entries
        for run, why in entry.left_out.items()
    ]
    names: dict[str, list[str]] = {}
    for entry in entries:
        for caveat in entry.caveats:
            names.setdefault(caveat, []).append(entry.name)
    return omitted + [
        f"The seeds of {listing([*dict.fromkeys(some)], 3)} {caveat}."
        for caveat, some in names.items()
    ]


@dataclass(slots=True, eq=False)
class Ranking:
    """The entries of one task of one study, best first."""

    task: str | None
    entries: list[Entry]


@dataclass(slots=True, eq=False)
class Study:
    """The runs below one folder that belong to one project and are judged by one quantity."""

    id: str  # unique in the site, and safe as an anchor
    anchor: str  # depends on the quantity alone, so it lasts on the page of any folder of its runs
    folder: str  # an id; empty for the top
    title: str
    quantity: str | None  # None for the runs that have no results
    metrics: list[str]  # the spellings of the quantity, the commonest first
    goal: Goal | None
    rule: str | None
    methods: list[str] = field(default_factory=list)  # in the order of their colours
    rankings: list[Ranking] = field(default_factory=list)
    settings: list[str] = field(default_factory=list)  # that vary within a task, telling first

    @property
    def metric(self) -> str | None:
        """The name to show for the quantity. Where its spellings name their tasks, it does not."""
        name = self.metrics[0] if self.metrics else None
        for task in self.tasks if len(self.metrics) > 1 else ():
            if name and task and task in name:
                return without(name, task) or name
        return name

    @property
    def tasks(self) -> list[str | None]:
        """The tasks, by name."""
        return [ranking.task for ranking in self.rankings]

    @property
    def entries(self) -> list[Entry]:
        """Every entry, task by task and best first."""
        return [entry for ranking in self.rankings for entry in ranking.entries]

    @property
    def cards(self) -> list[Card]:
        """Every run."""
        return list({card.id: card for entry in self.entries for card in entry.cards}.values())

    @property
    def kind(self) -> Literal["benchmark", "sweep", "runs"]:
        """A benchmark has several tasks. A sweep tries four or more choices of settings on one."""
        if len(self.rankings) > 1 and self.quantity:
            return "benchmark"
        scored = sum(entry.score is not None for entry in self.entries)
        return "sweep" if self.settings and scored >= 4 else "runs"


@dataclass(eq=False)
class Results:
    """Every conclusion about a set of runs. All pages, tables and figures read from here."""

    cards: list[Card]
    studies: list[Study]  # the largest first, and runs without results last
    varying: list[str]  # the settings that differ anywhere, the most telling first

    def __post_init__(self) -> None:
        self._places: dict[str, list[tuple[Study, Entry]]] = {}
        for study in self.studies:
            for entry in study.entries:
                for card in entry.cards:
                    self._places.setdefault(card.id, []).append((study, entry))
        for places in self._places.values():
            places.sort(key=lambda place: place[1].aside)

    @property
    def entries(self) -> list[Entry]:
        """Every entry, study by study."""
        return [entry for study in self.studies for entry in study.entries]

    @property
    def groups(self) -> list[Entry]:
        """The entries that are seed groups."""
        return [entry for entry in self.entries if entry.is_group and not entry.aside]

    def places_of(self, run_id: str) -> list[tuple[Study, Entry]]:
        """Returns each entry that holds the run, with its study."""
        return self._places[run_id]

    def study_of(self, run_id: str) -> Study:
        """Returns the study of the run's headline."""
        return self._places[run_id][0][0]

    def entry_of(self, run_id: str) -> Entry:
        """Returns the entry of the run's headline."""
        return self._places[run_id][0][1]

    def table(self, settings: Sequence[str] | None = None) -> pd.DataFrame:
        """Returns the results table: a row for each entry, with the settings that vary."""
        keys = self.varying if settings is None else settings
        rows = (
            (entry_row(study, entry), [entry.setting(key) for key in keys])
            for study in self.studies
            for entry in study.entries
        )
        return frame_of(rows, keys)

    def run_table(self, settings: Sequence[str] | None = None) -> pd.DataFrame:
        """Returns a row for each run. `rank` and `verdict` are those of its entry."""
        keys = self.varying if settings is None else settings
        rows = (
            (run_row(*self._places[card.id][0], card), list(map(card.config.get, keys)))
            for card in self.cards
        )
        return frame_of(rows, keys)
