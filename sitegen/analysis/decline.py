"""Findings on a model that got worse: overfitting, and a best that is not the last."""

from dataclasses import dataclass, replace

from sitegen.analysis.checkpoints import CheckpointTable, Row
from sitegen.analysis.curves import Curve
from sitegen.analysis.formatting import number, step_phrase
from sitegen.analysis.noise import moving_mean, noise, scatter
from sitegen.analysis.results import Finding
from sitegen.model import Floats

OVERFIT_RISE = 0.05  # of the lowest validation loss
SCORE_DROP = 0.01  # of the best value
REWARD_DROP = 0.2  # of the curve's range, since returns wander and have no natural zero
DEVIATIONS = 4
# In pure noise, the last 6 points are all worse than 5 earlier ones once in 200 curves.
APPROACH = 5
LASTING = 6


@dataclass(slots=True)
class _Decline:
    """Measured between means of a tenth of the curve, so that one lucky point does not count."""

    best: int  # index of the best point
    amount: float
    peak: float
    gain: float  # from the start to the peak
    span: float  # from the worst stretch to the peak
    width: int
    end: float


def _decline(curve: Curve) -> _Decline | None:
    best = curve.best_index()
    finite = curve.counted
    if best is None or len(finite) < 2 or curve.value[best] == finite[-1]:
        return None
    sign = 1 if curve.goal == "max" else -1
    width = max(1, len(finite) // 10)
    level = moving_mean(sign * finite, width)
    peak, end = float(level.max()), float(level[-1])
    # In a handful of points, jitter cannot be told from the trend.
    measure = scatter if curve.meaning.kind == "reward" else noise
    jitter = measure(finite[len(finite) // 4 :]) if len(finite) > 5 else 0
    if peak - end <= DEVIATIONS * jitter * (2 / width) ** 0.5 and not _stays_worse(sign * finite):
        return None
    gain, span = peak - level[0], peak - level.min()
    return _Decline(best, peak - end, sign * peak, gain, span, width, sign * end)


def _stays_worse(gain: Floats) -> bool:
    """Says whether all of the last third is worse than each of the points that led to the best.

    A curve that turns jumpy as it worsens hides in its own jitter, but not from this.
    """
    best, count = int(gain.argmax()), max(LASTING, len(gain) // 3)
    if best < APPROACH - 1 or best >= len(gain) - count:
        return False
    return bool(gain[-count:].max() < gain[best - APPROACH + 1 : best + 1].min())


def decline(lead: Curve, val_loss: Curve | None, loss: Curve | None) -> Finding | None:
    """Returns a finding if the model overfits, or its headline ends clearly below its peak."""
    worse = _best_not_last(lead)
    overfit = _overfit(val_loss, loss) if val_loss and loss else None
    if overfit and overfit.metric != lead.name:
        if worse is None:
            # A classifier grows overconfident, and its loss rises, while its score still improves.
            text = f"{overfit.text} {lead.name} did not clearly suffer."
            return replace(overfit, level="note", text=text)
        overfit.text += f" {worse.text}"
    return overfit or worse


def _best_not_last(curve: Curve) -> Finding | None:
    rewarded = curve.meaning.kind in ("reward", "rating")
    # A training loss says how hard the last batches were, not which model to keep.
    if curve.meaning.kind == "loss" and curve.split not in ("val", "test") and not curve.tracked:
        return None
    found = _decline(curve)
    if found is None or found.amount < SCORE_DROP * abs(found.peak):
        return None
    if rewarded and (found.amount < REWARD_DROP * found.span or len(curve.value) < 10):
        return None
    text = f"{curve.name} was best at {curve.where(found.best)} ({number(curve.value[found.best])})"
    if found.width < 3:
        text += f" and ended at {number(curve.value[-1])}."
    else:
        text += (
            f". Its mean over {found.width:,} points went from {number(found.peak)} at its peak "
            f"to {number(found.end)} at the end."
        )
    collapsed = found.amount > found.gain / 2 > max(found.span / 4, 0.1 * abs(found.peak))
    step = curve.step_at(found.best)
    return Finding("best_not_last", "warning" if collapsed else "note", curve.name, step, text)


def _overfit(val: Curve, train: Curve) -> Finding | None:
    found = _decline(val)
    if found is None or found.amount < OVERFIT_RISE * abs(found.peak):
        return None
    if len(val.value) - found.best < 3:
        return None
    # The two may count in different units, so they are matched by their share of the run.
    finite = train.counted
    if len(finite) < 3:
        return None
    width = max(1, len(finite) // 20)
    level = moving_mean(finite, width)
    place = (found.best + 1) * len(finite) // len(val.value) - (width + 1) // 2
    then, now = level[min(max(place, 0), len(level) - 1)], level[-1]
    if now > then - 0.05 * abs(then):
        return None
    text = (
        f"The model overfits: {val.name} rose from {number(val.value[found.best])} at "
        f"{val.where(found.best)} to {number(val.value[-1])}, while {train.name} fell from about "
        f"{number(then)} to {number(now)}."
    )
    return Finding("overfit", "warning", val.name, val.step_at(found.best), text)


def checkpoint_advice(table: CheckpointTable, lead: Curve) -> str:
    """Returns a sentence, after a space, on which checkpoint to use. It may be empty."""
    rows, index = [row for row in table.rows if row.current], lead.best_index()
    if not rows or index is None:
        return ""
    best = lead.point(index)
    column = table.metrics.index(lead.name) if lead.name in table.metrics else None
    cells = [None if column is None else row.cells[column] for row in rows]
    valued = [(row, cell.value) for row, cell in zip(rows, cells, strict=True) if cell]
    # A trainer's `best.pt` has no step, and so no value to check.
    exact = [row for row, cell in zip(rows, cells, strict=True) if row.best and not cell]
    exact += [row for row, value in valued if value == best.value]
    if exact:
        return f" The checkpoint to use is {exact[0].checkpoint.name}.{_absence(exact[0])}"
    if not all(_comparable(row, lead) for row in rows):
        return ""
    text = f" No checkpoint from {step_phrase(best.step, lead.unit)} was kept"
    for row, value in valued:
        if row.best:
            text += f"; the best one listed is {row.checkpoint.name} ({number(value)})."
            return text + _absence(row)
    return f"{text}."


def _comparable(row: Row, lead: Curve) -> bool:
    return row.checkpoint.step is not None and row.checkpoint.unit == lead.unit


def _absence(row: Row) -> str:
    return " It is not on disk." if row.checkpoint.size is None else ""
