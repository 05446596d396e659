"""A run's curves: the points that count, and what each metric means in that run."""

from collections import defaultdict
from dataclasses import dataclass, replace
from math import isfinite

import numpy as np

from sitegen.analysis.dialects import objective, read
from sitegen.analysis.formatting import step_phrase
from sitegen.analysis.measures import PERCENT, SHARES
from sitegen.analysis.names import Meaning, vocabulary
from sitegen.analysis.results import Point
from sitegen.analysis.thin import Indices
from sitegen.analysis.view import View
from sitegen.model import Floats, Goal, Series, Split, Unit

_POLICY = vocabulary("policy actor pg pi surrogate")
_VALUE = vocabulary("value critic vf v q qf qf1 q1")


@dataclass(slots=True, eq=False)
class Curve:
    """The counted points of one metric, and what is known about it."""

    name: str
    meaning: Meaning
    value: Floats
    step: Floats | None
    unit: Unit
    split: Split | None
    goal: Goal | None
    trusted: Floats  # `value`, with NaN for the zeros that stand for a NaN loss
    finite: bool  # all of `value` is
    objective: str = ""  # of a loss, where it is not plain supervised training
    attempt: int = 0  # that logged these points
    in_main_attempt: bool = True
    tracked: bool = False  # the trainer chose its best checkpoint by it
    lead: int | None = None  # its place among the metrics that the trainer's users judge by
    labelled: bool = False  # the user has named it
    declared: bool = False  # its direction comes from the user or the trainer, not from its name
    logged: bool = True  # False: only checkpoints or the summary hold it
    void: bool = False  # a loss of exactly 0 throughout, which measures nothing
    benchmark: str = ""  # for the scores of evaluations, their quantity

    @property
    def final(self) -> bool:
        """Whether it is one value from the summary, with no curve behind it."""
        return not self.logged and self.step is None

    @property
    def quantity(self) -> str:
        """A key that is equal for metrics that can be compared, however they are spelled."""
        if self.labelled or self.benchmark:
            return self.benchmark or self.name
        meaning = self.meaning
        measure = "return" if meaning.kind == "reward" else meaning.measure.name
        parts = [self.split or "train", self.objective, *sorted(meaning.qualifiers), measure]
        if meaning.kind not in ("rating", "reward", "score", "loss"):
            parts = [self.split or "train", meaning.bare.casefold()]
        return " ".join(filter(None, parts)) + PERCENT * self._is_in_percent

    @property
    def _is_in_percent(self) -> bool:
        """Whether it is a share whose best value no fraction could have. A WER can pass 1."""
        if self.meaning.measure.name not in SHARES or not len(values := self.counted):
            return False
        return bool(values.min() > 2 if self.meaning.goal == "min" else values.max() > 1.001)

    @property
    def counted(self) -> Floats:
        """The finite, trusted values."""
        clean = self.finite and self.trusted is self.value
        return self.value if clean else self.trusted[np.isfinite(self.trusted)]

    def index_of(self, place: int) -> int:
        """Returns the index of the point that stands at this place in `counted`."""
        return int(np.isfinite(self.trusted).nonzero()[0][place])

    def measures(self, name: str) -> bool:
        """Says whether it belongs to this row of the table of measures."""
        return self.meaning.measure.name == name

    def step_at(self, index: int) -> int | None:
        """Returns a point's step, if the files give steps."""
        return None if self.step is None else int(self.step[index])

    def point(self, index: int) -> Point:
        """Returns a point's step and value."""
        return Point(self.step_at(index), float(self.value[index]))

    def where(self, index: int) -> str:
        """Returns a point's place, for a sentence."""
        if self.step is None:
            return f"point {index % len(self.value) + 1:,}"
        return step_phrase(self.step[index], self.unit)

    def best_index(self) -> int | None:
        """Returns the earliest best among the finite, trusted values. A final value is no best."""
        if self.goal is None or self.void or self.final:
            return None
        if self.finite and self.trusted is self.value:
            return int(self.value.argmin() if self.goal == "min" else self.value.argmax())
        cost = self.trusted if self.goal == "min" else -self.trusted
        index = int(np.where(np.isfinite(cost), cost, np.inf).argmin())
        return index if np.isfinite(cost[index]) else None


def curves(view: View) -> dict[str, Curve]:
    """Returns a curve for each series, then for each value that no series holds."""
    found = {}
    rows_of: dict[tuple[int, int], slice | Indices] = {}  # columns of one table share these arrays
    for name, series in view.run.series.items():
        key = id(series.attempt), id(series.superseded)
        if (rows := rows_of.get(key)) is None:
            rows = rows_of[key] = points_of(series, view.attempt)
        whole = isinstance(rows, slice)
        step = series.step if whole or series.step is None else series.step[rows]
        value = series.value if whole else series.value[rows]
        curve = found[name] = _curve(view, name, value, step, series.unit, series)
        curve.attempt = 0 if whole else int(series.attempt[rows][0])
        curve.in_main_attempt = curve.attempt == view.attempt
    found |= {name: one for name, one in _without_series(view).items() if name not in found}
    current = [curve for curve in found.values() if curve.in_main_attempt]
    _place_unmarked_scores(list(found.values()))
    _judge_losses(list(found.values()), objective(view.dialects))
    _distrust_hidden_nans(current)
    return found


def _curve(
    view: View,
    name: str,
    value: Floats,
    step: Floats | None,
    unit: Unit,
    series: Series | None = None,
) -> Curve:
    """The user knows best what a metric means, then its trainer, and last its name."""
    reading = read(view.source_names.get(name, name), view.dialects)
    meaning = reading.meaning
    label = view.run.labels.metrics[name] if name in view.source_names else None
    tracked = series is not None and series.tracked
    goal = series.goal if series else None
    # Readers tell a tracked metric's direction from which extreme the trainer kept.
    if tracked and step is not None and value.min() == value.max():
        goal = None
    goal = (label and label.goal) or goal
    if goal and meaning.kind in ("other", "internal"):
        meaning = replace(meaning, kind="score")
    split = (series and series.split) or meaning.split
    return Curve(
        name=name,
        meaning=meaning,
        value=value,
        step=step,
        unit=unit,
        split=split or ("val" if meaning.measure.held_out else None),
        goal=goal or meaning.goal,
        trusted=value,
        finite=isfinite(value.sum()) or bool(np.isfinite(value).all()),
        attempt=view.attempt,
        tracked=tracked,
        lead=reading.lead,
        labelled=label is not None,
        declared=goal is not None or reading.stated,
        logged=series is not None,
    )


def _without_series(view: View) -> dict[str, Curve]:
    """Returns the values that only checkpoints or the summary hold, as curves."""
    points: dict[str, list[tuple[int, float, Unit]]] = defaultdict(list)
    for saved in view.run.checkpoints:
        if saved.step is not None and saved.attempt == view.attempt:
            for name, value in saved.values.items():
                points[name].append((saved.step, value, saved.unit))
    found = {
        name: _curve(view, name, np.array([value], np.float64), None, "step")
        for name, value in view.run.summary.items()
    }
    for name, rows in points.items():
        steps, values, units = zip(*sorted(rows), strict=True)
        found[name] = _curve(view, name, np.array(values, float), np.array(steps, float), units[0])
    return found


def _place_unmarked_scores(found: list[Curve]) -> None:
    """A script that marks what it measures on training data leaves held-out scores unmarked."""
    splits: dict[str, set[Split | None]] = defaultdict(set)
    for curve in (curve for curve in found if curve.logged):
        splits[curve.meaning.kind].add(curve.split)
    scores, losses = splits["score"], splits["loss"]
    marks_training = "train" in scores or ("train" in losses and len(losses) > 1)
    if marks_training and None not in losses and scores <= {"train", None}:
        for curve in found:
            if curve.meaning.kind == "score" and curve.split is None and curve.logged:
                curve.split = "test" if losses == {"train", "test"} else "val"


def _judge_losses(found: list[Curve], trained_for: str) -> None:
    """A policy's loss is measured on data that moves with the policy, so lower is not better."""
    losses = [curve for curve in found if curve.meaning.kind == "loss"]
    if not losses:
        return
    reinforced = any(map(_shows_rl, found)) or _are_actor_and_critic(losses)
    for curve in losses:
        curve.objective = trained_for
        if reinforced and not curve.declared:
            curve.goal, curve.objective = None, trained_for or "RL"
        if curve.goal == "min" and len(curve.value) > 1:
            curve.void = not np.count_nonzero(curve.value)


def _shows_rl(curve: Curve) -> bool:
    clips_policy = curve.measures("policy change") and "grad" not in curve.meaning.qualifiers
    return is_return(curve) or clips_policy or curve.unit == "episode"


def _are_actor_and_critic(losses: list[Curve]) -> bool:
    """With a validation loss, the two are fitted to a fixed data set instead."""
    parts = frozenset[str]().union(*(curve.meaning.qualifiers for curve in losses))
    return bool(parts & _POLICY and parts & _VALUE) and all(c.split != "val" for c in losses)


def is_return(curve: Curve) -> bool:
    """Says whether this is a reward that the run tries to raise, as in RL."""
    return curve.meaning.kind == "reward" and curve.meaning.goal == "max"


def is_result(curve: Curve) -> bool:
    """Says whether people judge a run by this. The many losses of classic RL are internals."""
    plain_loss = curve.measures("loss") and not curve.meaning.qualifiers
    return curve.goal is not None or (plain_loss and curve.unit != "environment step")


def _distrust_hidden_nans(found: list[Curve]) -> None:
    """Finds the zeros that a trainer logged in the place of a NaN loss.

    The NaN still shows in the gradient norm, or in an evaluation loss.
    """
    losses = [curve for curve in found if curve.meaning.kind == "loss"]
    zeroed = [curve for curve in losses if np.count_nonzero(curve.value) < len(curve.value)]
    if not zeroed:
        return
    witnesses = [curve for curve in found if curve.measures("gradient norm")]
    witnesses += [curve for curve in losses if curve.split == "val"]
    witness = next((curve for curve in witnesses if not curve.finite), None)
    if witness is None or witness.step is None:
        return
    for curve in zeroed:
        if curve.step is not None and curve.unit == witness.unit:
            beside = np.searchsorted(witness.step, curve.step).clip(max=len(witness.step) - 1)
            hidden = (curve.value == 0) & ~np.isfinite(witness.value[beside])
            if hidden.any():
                curve.trusted = np.where(hidden, np.nan, curve.value)


def points_of(series: Series, attempt: int) -> slice | Indices:
    """Returns the points that count, at least one. If the attempt has none, the latest's do."""
    if not np.count_nonzero(series.attempt) and not np.count_nonzero(series.superseded):
        return slice(None)
    own = series.attempt == attempt
    if not own.any():
        own = series.attempt == series.attempt.max()
    kept = own & ~series.superseded
    return np.flatnonzero(kept if kept.any() else own)
