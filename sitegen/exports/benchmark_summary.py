"""What a summary says of a run's checkpoints and benchmarks."""

from sitegen.analysis.analyse import Analysis
from sitegen.analysis.benchmark_findings import with_error
from sitegen.analysis.benchmark_table import sheets
from sitegen.analysis.benchmarks import Column, Value
from sitegen.analysis.formatting import MISSING, number, rough
from sitegen.comparison.verdicts import Side, describe, judge
from sitegen.exports.table import Cell, Table
from sitegen.exports.writers import to_markdown

_ERRORS = "In brackets: the evaluation's standard error."
_FLATTERY = "Choosing a checkpoint by these test sets flatters its scores on them."


def checkpoint_sentences(analysis: Analysis) -> str:
    """Names the checkpoint that the score is of, and the best one."""
    if not analysis.scored_checkpoint:
        best = next((row for row in analysis.checkpoints.rows if row.best), None)
        scope = " in training" * bool(analysis.evaluated)
        return f"The best checkpoint{scope} is {best.checkpoint.name}." if best else ""
    (column, place), rows = analysis.scored_checkpoint, analysis.evaluated
    text = f"The score is of {rows[place].name}: {with_error(column.values[place])}."
    top = column.top()
    if top and column.loss(column.values[top], column.values[place]) > 0:
        text += f" The best checkpoint is {rows[top].name}: {with_error(column.values[top])}."
    return text


def benchmarks_table(analysis: Analysis, baseline: Analysis | None) -> str:
    """Returns each benchmark's last score, beside its top one or else the baseline's last."""
    columns = [column for sheet in sheets(analysis.benchmarks)[:1] for column in sheet.columns]
    if not columns:
        return ""
    theirs = {one.quantity: one for one in baseline.benchmarks.columns} if baseline else {}
    rows = []
    for column in columns:
        name = Cell(column.name + " (partial)" * column.benchmark.partial)
        last = [_cell(column.values[column.last()]), Cell(analysis.evaluated[column.last()].name)]
        if baseline:
            rows.append([name, *last, *_change(column, theirs.get(column.quantity))])
        elif top := column.top():
            rows.append(
                [name, *last, _cell(column.values[top]), Cell(analysis.evaluated[top].name)]
            )
        else:
            rows.append([name, *last, _cell(None), Cell(MISSING)])
    further = ["Baseline", "Change"] if baseline else ["Top", "Top checkpoint"]
    chosen = not baseline and len(analysis.evaluated) > 1
    header = ["Benchmark", "Last", "Last checkpoint", *further]
    return to_markdown([Table("", header, rows, [_ERRORS] + [_FLATTERY] * chosen)]).rstrip()


def _cell(value: Value | None) -> Cell:
    error = f" ({number(rough(value.error, 2))})" if value and value.error is not None else ""
    return Cell(number(value.score if value else None) + error, numeric=True)


def _change(column: Column, other: Column | None) -> list[Cell]:
    if other is None:
        return [_cell(None), _cell(None)]
    new, old = column.values[column.last()], other.values[other.last()]
    sides = (Side([one.score], column.goal, error=one.error) for one in (new, old))
    return [_cell(old), Cell(describe(judge(*sides)), numeric=True)]
