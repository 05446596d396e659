"""A study as pages show it: its tables, and the data from which the browser draws its plots."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sitegen.analysis.formatting import MISSING, count_phrase, listing
from sitegen.analysis.score import rule_phrase
from sitegen.comparison.aggregates import Aggregates, aggregate, improvements, profile
from sitegen.comparison.importance import Effect, importance
from sitegen.comparison.results import Entry, Study
from sitegen.comparison.verdicts import describe
from sitegen.exports.table import Cell, Table
from sitegen.exports.tables import DIRECTION, aggregate_table, benchmark_table

_MOST_AGGREGATED = 30  # more methods than this are a sweep over tasks, which no plot can show


@dataclass(eq=False)
class ShownStudy:
    """Asks for a study's conclusions once, and only for those that a page needs."""

    study: Study
    normalize: str

    @cached_property
    def aggregates(self) -> Aggregates | None:
        """The results across tasks, where several methods share several tasks."""
        if self.study.kind != "benchmark" or not 1 < len(self.study.methods) <= _MOST_AGGREGATED:
            return None
        found = aggregate(self.study, self.normalize)
        return found if found and len(found.methods) > 1 and len(found.tasks) > 1 else None

    @cached_property
    def effects(self) -> list[Effect]:
        """A sweep's settings, the one that mattered most first."""
        return importance(self.study) if self.study.kind == "sweep" else []

    @property
    def has_curves(self) -> bool:
        """Whether any run logged the study's quantity as a curve."""
        return any(map(_has_curve, self.study.entries))

    def summary(self) -> str:
        """Says in a sentence or two what is compared, and by what."""
        study = self.study
        runs = count_phrase(len(study.cards), "run")
        if study.kind == "benchmark":
            methods = count_phrase(len(study.methods), "method")
            runs = f"{methods} on {count_phrase(len(study.tasks), 'task')}, {runs}"
        elif study.tasks[0]:
            runs += f" on {study.tasks[0]}"
        rules = sorted({entry.rule for entry in study.entries if entry.rule})
        score = f" The score is the {' or '.join(map(rule_phrase, rules))}." * bool(rules)
        names = listing(study.metrics).replace(" and ", " or ")
        if study.entries[0].aside:
            names = "each benchmark's main metric"
            score = " The score is the last evaluated checkpoint's." if rules == ["last"] else score
        return f"{runs}, judged by {names} ({DIRECTION[study.goal]}).{score}"

    def score_table(self) -> Table:
        """Returns each method's score on each task."""
        return benchmark_table(self.study)

    def aggregate_table(self) -> Table | None:
        """Returns each method's aggregates, with their intervals."""
        return aggregate_table(self.aggregates) if self.aggregates else None

    def improvement_table(self) -> Table | None:
        """Returns the probability that each method beats each other one."""
        return improvement_table(self.aggregates) if self.aggregates else None

    def data(self) -> dict[str, Any]:
        """Returns what `Catalogue.study` takes in the browser."""
        data = study_data(self.study)
        if self.effects:
            data["settings"] = [effect.setting for effect in self.effects]
        if self.aggregates:
            data["aggregates"] = aggregate_data(self.aggregates, self.normalize)
        return data


def study_data(study: Study) -> dict[str, Any]:
    """Returns a study's facts and its entries, in the order of their ranks."""
    return {
        "id": study.id,
        "metric": study.metric,
        "quantity": study.quantity,
        "goal": study.goal,
        "tasks": study.tasks,
        "methods": study.methods,
        "settings": study.settings,
        "entries": [_entry_data(entry) for entry in study.entries],
    }


def aggregate_data(found: Aggregates, normalize: str) -> dict[str, Any]:
    """Returns the estimates and the performance profile, for their plots."""
    shares = profile(found)
    has_band = any(estimate.low is not None for estimate in found.estimates)
    names = ("share", "low", "high") if has_band else ("share",)
    curves = [
        {"method": method}
        | {name: part.round(6).tolist() for name, part in zip(names, parts, strict=False)}
        for method, parts in shares.shares.items()
    ]
    return {
        "scale": "score" if normalize == "none" else "normalized score",
        "estimates": found.estimates,
        "profile": {"thresholds": shares.thresholds.tolist(), "curves": curves},
    }


def improvement_table(found: Aggregates) -> Table | None:
    """Returns a row and a column for each method, or None if the better direction is unknown."""
    texts = {}
    for pair in improvements(found):
        ends = [] if pair.low is None or pair.high is None else [pair.low, pair.high]
        texts[pair.method, pair.over] = _probability(pair.value, ends)
        texts[pair.over, pair.method] = _probability(1 - pair.value, [1 - e for e in ends[::-1]])
    methods = list(dict.fromkeys(method for method, _ in texts))
    rows = [
        [Cell(method), *(Cell(texts.get((method, over), MISSING), True) for over in methods)]
        for method in methods
    ]
    notes = [
        "The chance that a run of the row's method beats a run of the column's, on a task picked "
        "at random. A tie counts as half."
    ]
    if any("[" in text for text in texts.values()):
        notes.append("[low, high] is a 95% bootstrap interval.")
    return Table("Probability of improvement", ["Method", *methods], rows, notes) if rows else None


def _probability(value: float, ends: list[float]) -> str:
    return f"{value:.2f}" + (f" [{ends[0]:.2f}, {ends[1]:.2f}]" if ends else "")


def without_blanks(fields: dict[str, Any]) -> dict[str, Any]:
    """Leaves out the fields that are None, which the browser reads as missing anyway."""
    return {key: value for key, value in fields.items() if value is not None}


def _has_curve(entry: Entry) -> bool:
    return any(entry.metric in card.units for card in entry.cards)


def _entry_data(entry: Entry) -> dict[str, Any]:
    """A lone run's entry repeats none of the run's own row, unless it is of another metric."""
    found = entry.verdict
    verdict = found and {
        "word": found.word,
        "step": found.step,
        "text": describe(found, entry.unit),
    }
    data: dict[str, Any] = {
        "id": entry.id,
        "task": entry.task,
        "method": entry.method,
        "rank": entry.rank,
        "standing": entry.standing,
        "verdict": verdict and without_blanks(verdict),
        "noCurve": not _has_curve(entry) or None,
    }
    spreads = {"score": entry.score, "best": entry.best, "last": entry.last}
    judged = {"metric": entry.metric, "goal": entry.goal, "rule": entry.rule}
    if entry.is_group:
        data |= judged | {
            "name": entry.name,
            "members": [card.id for card in entry.cards],
            "aliases": entry.aliases,
            "spreads": spreads,
            "scores": entry.scores,
            "count": entry.count,
            "lost": entry.lost,
            "leftOut": entry.left_out,
            "notes": entry.notes(),
        }
    data = without_blanks(data)
    if entry.aside:
        means = {name: value and value.mean for name, value in spreads.items()}
        data |= judged | {"aside": True, "spark": ""} | ({} if entry.is_group else means)
    return data
