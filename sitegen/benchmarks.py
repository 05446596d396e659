"""How a run keeps the scores of evaluations: as points, or with checkpoints that have no step."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sitegen.model import Benchmark, Run, Series, Unit


class Place(NamedTuple):
    """Where a score belongs: at a step, else with a named checkpoint, else with the whole run."""

    step: int | None = None
    unit: Unit = "step"
    attempt: int = 0
    save: str = ""  # only where there is no step


class Measured(NamedTuple):
    """One score of one checkpoint."""

    benchmark: Benchmark
    place: Place
    value: float
    error: float | None


def way_of(benchmark: Benchmark) -> tuple[str, str, str, str, str]:
    """Returns the task and the metric, then the words for all else that makes scores differ."""
    shots = "" if benchmark.shots is None else f"{benchmark.shots}-shot"
    samples = f"{benchmark.samples} samples only" if benchmark.samples else "partial"
    return benchmark.task, benchmark.metric, benchmark.filter, shots, samples * benchmark.partial


def benchmark_names(run: Run) -> set[str]:
    """Returns the names of all scores and standard errors."""
    return {name for one in run.benchmarks for name in (one.name, one.error) if name}


def without_benchmarks(run: Run) -> Run:
    """Returns the run with only what its training logged."""
    if not run.benchmarks:
        return run
    names = benchmark_names(run)
    return replace(
        run,
        benchmarks=[],
        series={name: one for name, one in run.series.items() if name not in names},
        summary={name: one for name, one in run.summary.items() if name not in names},
        checkpoints=[
            replace(saved, values={k: v for k, v in saved.values.items() if k not in names})
            for saved in run.checkpoints
        ],
    )


def scores_of(run: Run) -> Iterator[Measured]:
    """Yields every score. One that a later evaluation superseded comes before that one."""
    for benchmark in run.benchmarks:
        errors = defaultdict(list)
        for place, error in _kept(run, benchmark.error):
            errors[place].append(error)
        values = _kept(run, benchmark.name)
        found = [
            Measured(benchmark, place, value, errors[place].pop() if errors[place] else None)
            for place, value in reversed(values)
        ]
        yield from reversed(found)


def _kept(run: Run, name: str) -> list[tuple[Place, float]]:
    found = []
    if (series := run.series.get(name)) and series.step is not None:
        rows = zip(
            series.step.tolist(), series.attempt.tolist(), series.value.tolist(), strict=True
        )
        found += [(Place(int(step), series.unit, attempt), value) for step, attempt, value in rows]
    stepless = (one for one in run.checkpoints if one.values and name in one.values)
    found += [(Place(None, "step", one.attempt, one.name), one.values[name]) for one in stepless]
    return found + ([(Place(), run.summary[name])] if name in run.summary else [])


def with_scores(run: Run, scores: Iterable[Measured]) -> Run:
    """Returns the run with these scores besides its own. Of two at one place, the later counts."""
    by_way: dict[tuple[str, ...], list[Measured]] = defaultdict(list)
    for score in (*scores_of(run), *scores):
        by_way[way_of(score.benchmark)].append(score)
    if not by_way:
        return run
    run = without_benchmarks(run)
    taken = {*run.series, *run.summary, *(name for one in run.checkpoints for name in one.values)}
    saves = [replace(saved, values=dict(saved.values)) for saved in run.checkpoints]
    run = replace(
        run, benchmarks=[], series=dict(run.series), summary=dict(run.summary), checkpoints=saves
    )
    for way, suffix in _suffixes(list(by_way)).items():
        plain = f"{way[0]}/{way[1]}"
        suffix += " (evaluated)" * (plain + suffix in taken)
        own = _distinct(by_way[way])
        has_errors = any(one.error is not None for one in own)
        name, error = plain + suffix, f"{plain}_stderr{suffix}" * has_errors
        run.benchmarks.append(replace(by_way[way][-1].benchmark, name=name, error=error))
        _keep(run, name, own, [one.value for one in own])
        _keep(run, error, own, [one.error for one in own])
    return run


def _suffixes(ways: list[tuple[str, ...]]) -> dict[tuple[str, ...], str]:
    """Returns the words that tell each way of measuring from the others of its task and metric."""
    alike = defaultdict(list)
    for way in sorted(ways, key=lambda way: way[0]):
        alike[way[:2]].append(way)
    suffixes = {}
    for some in alike.values():
        differing = [at for at in range(2, len(some[0])) if len({way[at] for way in some}) > 1]
        for way in some:
            words = ", ".join(filter(None, (way[at] for at in differing)))
            suffixes[way] = f" ({words})" if words else ""
    return suffixes


def _distinct(scores: list[Measured]) -> list[Measured]:
    """Returns the scores by step, without those that a later one only repeats."""
    last: dict[object, Measured] = {}
    for score in scores:
        key = score.place, None if math.isnan(score.value) else score.value
        last.pop(key, None)
        last[key] = score
    return sorted(last.values(), key=lambda one: (one.place.attempt, one.place.step or 0))


def _keep(run: Run, name: str, scores: list[Measured], values: list[float | None]) -> None:
    counts = {score.place: at for at, score in enumerate(scores)}
    rows = []
    for at, (score, value) in enumerate(zip(scores, values, strict=True)):
        place = score.place
        if value is not None and place.step is not None:
            rows.append((value, place.step, place.attempt, counts[place] != at))
            unit = place.unit
        elif value is not None and counts[place] == at:
            saves = (
                s for s in run.checkpoints if (s.name, s.attempt) == (place.save, place.attempt)
            )
            next((saved.values for saved in saves), run.summary)[name] = value
    if rows:
        value_of, step, attempt, superseded = np.array(rows, np.float64).T.copy()
        columns = attempt.astype(np.int32), superseded.astype(np.bool_)
        run.series[name] = Series(value_of, step, None, None, *columns, unit, "test")
