"""A run's score on each benchmark, and the checkpoint that gives it."""

from sitegen.analysis.benchmarks import Column
from sitegen.analysis.curves import Curve
from sitegen.analysis.headline import describe
from sitegen.analysis.results import BenchmarkScore
from sitegen.analysis.score import score
from sitegen.benchmarks import Place


def benchmark_score(column: Column, curve: Curve, rule: str | None) -> BenchmarkScore:
    """Returns the score on one benchmark. It stands, whatever became of the training after it."""
    headline = describe(curve, rule, None)
    place = scored_place(column, curve, rule)
    headline.benchmark = column.task
    headline.error = column.values[place].error if place else None
    return BenchmarkScore(column.task, column.way, headline)


def scored_place(column: Column, curve: Curve, rule: str | None) -> Place | None:
    """Returns the checkpoint whose value is the score, or None if the score is a mean."""
    rule = score(curve, rule).rule
    if rule == "best" and (index := curve.best_index()) is not None:
        return next(at for at in column.values if at.step == curve.step_at(index))
    return column.last() if rule in ("last", "last:1") else None
