"""The tables and plots of the Benchmarks section of a run's page."""

from dataclasses import dataclass

from sitegen.analysis.analyse import Analysis
from sitegen.analysis.benchmark_table import Evaluated, Sheet, sheets, standings
from sitegen.analysis.benchmarks import Column, Value
from sitegen.analysis.formatting import MISSING, number, rough
from sitegen.analysis.layout import Plot

# The plots and metrics.parquet have every checkpoint.
_MOST_ROWS = 60
_ARROWS = {"min": " \N{DOWNWARDS ARROW}", "max": " \N{UPWARDS ARROW}", None: ""}


@dataclass(slots=True)
class Shown:
    """One table of checkpoints by benchmarks, and the plots of its columns."""

    title: str
    heads: list[tuple[str, list[str], bool]]  # the task, how it was measured, and if only in part
    rows: list[tuple[Evaluated, list[tuple[str, str, str]]]]  # a score, its error and its standing
    left_out: int
    plots: list[Plot]

    @property
    def has_errors(self) -> bool:
        """Whether any score has a standard error."""
        return any(error for _, cells in self.rows for _, error, _ in cells)


def benchmark_sheets(analysis: Analysis) -> list[Shown]:
    """Returns the run's tables of benchmarks, the main one first."""
    return [_shown(sheet, analysis) for sheet in sheets(analysis.benchmarks)]


def _shown(sheet: Sheet, analysis: Analysis) -> Shown:
    columns = sheet.columns
    rows = [one for at, one in analysis.evaluated.items() if any(at in c.values for c in columns)]
    stride, tops = -(-len(rows) // _MOST_ROWS), {column.top() for column in columns}
    kept = [
        row
        for count, row in enumerate(rows)
        if count % stride == 0 or row is rows[-1] or row.preferred or row.place in tops
    ]
    marks = [(column, standings(column), _decimals(column)) for column in columns]
    cells: list[list[tuple[str, str, str]]] = [
        [
            (*_texts(column.values.get(row.place), decimals), leads.get(row.place) or "")
            for column, leads, decimals in marks
        ]
        for row in kept
    ]
    curves = (analysis.curves[column.name] for column in columns)
    plots = [Plot(c.name, [c.name], c.unit) for c in curves if len(c.value) > 1]
    return Shown(
        sheet.title,
        [_head(column) for column in columns],
        list(zip(kept, cells, strict=True)),
        len(rows) - len(kept),
        [plot for plot in plots if plot != analysis.layout.headline],
    )


def _head(column: Column) -> tuple[str, list[str], bool]:
    how, shots = column.benchmark, column.benchmark.shots
    task = column.task.removeprefix(column.suite).lstrip("-_:") if column.suite else column.task
    facts = [
        how.metric + _ARROWS[column.goal],
        how.filter,
        "" if shots is None else f"{shots}-shot",
    ]
    if column.members:
        facts.append(f"mean of {len(column.members):,}")
    elif how.samples:
        facts.append(f"n\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}{how.samples:,}")
    if how.metric == "mean" and column.members and not how.name:
        task, facts = "Mean", [f"of {len(column.members)}{_ARROWS[column.goal]}"]
    return task or column.task, list(filter(None, facts)), how.partial


def _decimals(column: Column) -> int | None:
    """Shares and percentages get even decimals. Anything else may span many magnitudes."""
    scores = [abs(one.score) for one in column.values.values()]
    if not all(score <= 100 for score in scores) or max(scores) < 0.01:
        return None
    return 3 if max(scores) < 10 else 1


def _texts(value: Value | None, decimals: int | None) -> tuple[str, str]:
    if value is None:
        return MISSING, ""
    if decimals is None:
        return number(value.score), "" if value.error is None else number(rough(value.error, 2))
    return (
        f"{value.score:.{decimals}f}",
        "" if value.error is None else f"{value.error:.{decimals}f}",
    )
