"""The user's names for metrics. They are a view: the record keeps the source's names."""

from dataclasses import replace
from typing import TypeVar

from sitegen.model import Run

Value = TypeVar("Value")


def shown_names(run: Run) -> dict[str, str]:
    """Maps the source's name to the user's, for each labelled metric that the run has.

    Where a run has several spellings of one metric, the first that the label lists is meant.
    """
    if not run.labels.metrics:
        return {}
    held = {*run.series, *run.summary, *(name for one in run.checkpoints for name in one.values)}
    shown: dict[str, str] = {}
    for name, label in run.labels.metrics.items():
        # A metric that already bears the name keeps it, so that no curve is hidden by another.
        spellings = (one for one in (name, *label.names) if one in held and one not in shown)
        if source := next(spellings, None):
            shown[source] = name
    return shown


def renamed(run: Run, shown: dict[str, str]) -> Run:
    """Returns the run with its metrics under the names to show."""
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
