"""A run's benchmarks: which score stands for each task, and the means that sum tasks up."""

import hashlib
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sitegen.analysis.formatting import rough
from sitegen.analysis.measures import PLACE
from sitegen.analysis.names import meaning
from sitegen.benchmarks import Place, scores_of, way_of
from sitegen.model import Benchmark, Goal, Run

MEAN = "mean of benchmarks"
# Where a file names no groups, this many tasks with one first word are a suite, among very many.
_MANY_TASKS, _SUITE_SIZE = 12, 6
_SEPARATOR = re.compile(r"[-_:]")


class Value(NamedTuple):
    """A score and its standard error."""

    score: float
    error: float | None


@dataclass(slots=True, eq=False)
class Column:
    """One score across the checkpoints of the main attempt."""

    name: str
    benchmark: Benchmark
    goal: Goal | None
    values: dict[Place, Value] = field(default_factory=dict)  # by step; those with none follow
    suite: str = ""
    is_main: bool = False  # it stands for its task
    members: list["Column"] = field(default_factory=list)  # of a mean that no file states

    @property
    def task(self) -> str:
        """The task's name."""
        return self.benchmark.task

    @property
    def way(self) -> list[str]:
        """The metric, and words for all else that would make scores of the task differ."""
        return list(filter(None, way_of(self.benchmark)[1:]))

    @property
    def quantity(self) -> str:
        """A key that is equal for the scores of two runs that can be compared."""
        members = "\n".join(sorted(one.quantity for one in self.members))
        digest = [hashlib.sha256(members.encode()).hexdigest()[:6]] * bool(members)
        return " ".join([self.task, *self.way, *digest])

    def top(self) -> Place | None:
        """Returns the earliest place with the best score, if the direction is known."""
        finite = [place for place, one in self.values.items() if math.isfinite(one.score)]
        choose = max if self.goal == "max" else min
        return choose(finite, key=lambda p: self.values[p].score) if finite and self.goal else None

    def last(self) -> Place:
        """Returns the latest place with a step, or else the last one."""
        return max(reversed(self.values), key=lambda place: place.step is not None)

    def loss(self, before: Value, after: Value) -> float:
        """Returns how much worse `after` is. It is negative for a gain."""
        return (before.score - after.score) * (-1 if self.goal == "min" else 1)


@dataclass(slots=True)
class Benchmarks:
    """All of a run's scores from evaluations."""

    columns: list[Column] = field(default_factory=list)
    overall: Column | None = None  # the one by which the benchmarks rank the checkpoints

    @property
    def leading(self) -> list[Column]:
        """A column for each task or suite, without the tasks inside suites."""
        return [one for one in self.columns if one.is_main and not one.suite and one.name != MEAN]

    def named(self, name: str | None) -> Column | None:
        """Returns the column of this name. `<task>/<metric>` also means the first of its ways."""
        plain = (one for one in self.columns if f"{one.task}/{one.benchmark.metric}" == name)
        exact = (one for one in self.columns if one.name == name)
        return next(exact, None) or min(plain, key=_prominence, default=None)


def benchmarks_of(run: Run, attempt: int, until: int | None) -> Benchmarks:
    """Returns the scores of one attempt, up to the step `until`."""
    if not run.benchmarks:
        return Benchmarks()
    by_name = {one.name: _column(one, run) for one in run.benchmarks}
    for benchmark, place, score, error in scores_of(run):
        in_time = until is None or (place.step is not None and place.step <= until)
        if in_time and (place.attempt == attempt or place == Place()):
            known = error if error is not None and 0 <= error < math.inf else None
            by_name[benchmark.name].values[place] = Value(score, known)
    columns = [column for column in by_name.values() if column.values]
    by_task = defaultdict(list)
    for column in columns:
        by_task[column.task].append(column)
    suites = _suites(by_task)
    for task, own in by_task.items():
        min(own, key=_prominence).is_main = True
        for column in own:
            column.suite = suites.get(task, "")
    columns += _suite_means(columns)
    found = Benchmarks(sorted(columns, key=lambda one: (one.task.casefold(), not one.is_main)))
    judged = [column for column in found.leading if column.goal]
    if mean := _mean(MEAN, Benchmark("", "benchmarks", "mean"), _on_one_scale(judged)):
        found.columns.insert(0, mean)
    found.overall = mean or max(judged or found.leading, key=lambda c: len(c.values), default=None)
    return found


def _column(benchmark: Benchmark, run: Run) -> Column:
    """The user knows best what a score means, then its tool, and last its metric's name."""
    labels = run.labels.metrics.items()
    said = (label.goal for name, label in labels if benchmark.name in (name, *label.names))
    goal = next(said, None) or benchmark.goal or meaning(benchmark.metric).goal
    return Column(benchmark.name, benchmark, goal)


def _prominence(column: Column) -> tuple[bool, bool, int, int]:
    """Returns a key that sorts the most telling score first.

    Of a task's scores, a whole evaluation by the most usual measure comes first.
    """
    metric = column.benchmark.metric
    usual = -1 if metric == "pc_success" else PLACE[meaning(metric).measure]
    return column.goal is None, column.benchmark.partial, usual, -len(column.values)


def _suites(by_task: dict[str, list[Column]]) -> dict[str, str]:
    """Returns the suite of each task that is in one."""
    found = {task: own[0].benchmark.suite for task, own in by_task.items()}
    loose = [task for task, suite in found.items() if not suite]
    if len(loose) <= _MANY_TASKS:
        return found
    for task in loose:
        starts = (task[: match.start()] for match in _SEPARATOR.finditer(task))
        found[task] = next((start for start in starts if start in by_task), "")
    words = {task: _SEPARATOR.split(task)[0] for task in loose if not found[task]}
    sizes, heads = Counter(words.values()), set(found.values())
    crowded = {task: word for task, word in words.items() if sizes[word] >= _SUITE_SIZE}
    return found | {task: word for task, word in crowded.items() if task not in heads}


def _suite_means(columns: list[Column]) -> Iterable[Column]:
    """Yields the mean of its tasks for each suite that has no score of its own."""
    tasks, by_suite = {column.task for column in columns}, defaultdict(list)
    for column in columns:
        if column.is_main and column.suite and column.suite not in tasks:
            by_suite[column.suite].append(column)
    for suite, own in by_suite.items():
        first = own[0].benchmark
        alike = all((one.benchmark.metric, one.goal) == (first.metric, own[0].goal) for one in own)
        partial = any(one.benchmark.partial for one in own)
        summed = replace(first, task=suite, samples=None, partial=partial, suite="")
        if mean := _mean(f"{suite}/mean {first.metric}", summed, own if alike else []):
            yield mean
        else:
            for column in (column for column in columns if column.suite == suite):
                column.suite = ""


def _on_one_scale(columns: list[Column]) -> list[Column]:
    """Returns the scores that are shares, or else percentages, and that most checkpoints have."""
    most = max((len(column.values) for column in columns), default=0)
    scales = defaultdict(list)
    for column in columns:
        scores = [one.score for one in column.values.values() if math.isfinite(one.score)]
        usual = column.goal == "max" and 2 * len(column.values) > most
        if usual and scores and min(scores) >= 0 and max(scores) <= 100:
            scales[max(scores) > 1 or column.benchmark.metric == "pc_success"].append(column)
    return max(scales.values(), key=len, default=[])


def _mean(name: str, benchmark: Benchmark, members: Sequence[Column]) -> Column | None:
    """Returns the unweighted mean at each place that has all members, taken as independent."""
    if len(members) < 2:
        return None
    partial = any(one.benchmark.partial for one in members)
    mean = Column(name, replace(benchmark, partial=partial), members[0].goal, is_main=True)
    mean.members = list(members)
    for place in members[0].values:
        if all(place in one.values for one in members):
            scores, errors = zip(*(one.values[place] for one in members), strict=True)
            error = None if None in errors else math.hypot(*errors) / len(members)
            # Rounded, so that equal means tie whatever the order of their sums.
            mean.values[place] = Value(rough(sum(scores) / len(members), 14), error)
    return mean if mean.values else None
