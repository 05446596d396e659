"""A run as it is shown. The record keeps the source's names, and every series."""

from dataclasses import dataclass, replace
from typing import TypeVar

from sitegen.analysis.dialects import Spoken, dialects_of, twins
from sitegen.assembly.main_attempt import main_attempt
from sitegen.benchmarks import without_benchmarks
from sitegen.model import Run

Value = TypeVar("Value")


@dataclass(frozen=True, slots=True)
class View:
    """A run's training, with its metrics under the user's names for them, and each shown once."""

    run: Run
    attempt: int  # the main one
    dialects: Spoken
    source_names: dict[str, str]  # of the metrics that the user has labelled, by the name shown
    cut_at: str | None = None  # such as "step 300", if later points were left out


def view_of(run: Run) -> View:
    """Applies the user's labels for metrics, and leaves out a trainer's second copies."""
    run = without_benchmarks(run)
    held = metric_names(run)
    dialects = dialects_of(held)
    if repeats := twins(run.series, dialects):
        run = replace(run, series={n: one for n, one in run.series.items() if n not in repeats})
    source_names = _source_names(run, held - repeats)
    return View(_renamed(run, source_names), main_attempt(run), dialects, source_names)


def metric_names(run: Run) -> set[str]:
    """Returns the names of the run's series, checkpoint values and final results."""
    return {*run.series, *run.summary, *(name for one in run.checkpoints for name in one.values)}


def _source_names(run: Run, held: set[str]) -> dict[str, str]:
    """Returns the logged name of each metric that the user has named.

    Where a run has several spellings of one metric, the first that the label lists is meant.
    """
    found: dict[str, str] = {}
    for name, label in run.labels.metrics.items():
        # A metric that already bears the name keeps it, so that no curve is hidden by another.
        spellings = (one for one in (name, *label.names) if one in held)
        if source := next((one for one in spellings if one not in found.values()), None):
            found[name] = source
    return found


def _renamed(run: Run, source_names: dict[str, str]) -> Run:
    shown = {source: name for name, source in source_names.items() if source != name}
    if not shown:
        return run

    def rename(values: dict[str, Value]) -> dict[str, Value]:
        return {shown.get(name, name): value for name, value in values.items()}

    return replace(
        run,
        series=rename(run.series),
        summary=rename(run.summary),
        checkpoints=[replace(one, values=rename(one.values)) for one in run.checkpoints],
    )
