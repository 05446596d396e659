"""Chooses the metric that a run is judged by."""

from collections.abc import Iterable

import numpy as np

from sitegen.analysis.benchmarks import Benchmarks
from sitegen.analysis.curves import Curve
from sitegen.analysis.measures import PLACE
from sitegen.analysis.names import vocabulary
from sitegen.analysis.results import Finding, Headline
from sitegen.analysis.score import FINAL_STRETCH, score
from sitegen.analysis.view import View
from sitegen.model import Run
from sitegen.readers.api import INFEASIBLE
from sitegen.settings import Settings

# From the most telling to the least. Held-out data is best judged by a score, and training data
# by the loss. A test curve stands in for validation where there is none; a final result does not.
_STANDINGS = (
    "tracked",
    "val lead",
    "test lead",
    "train lead",
    "val rating",
    "test rating",
    "train rating",
    "val reward",
    "test reward",
    "train reward",
    "final rating",
    "final reward",
    "val score",
    "val loss",
    "val score beside the loss",
    "test score",
    "test loss",
    "test score beside the loss",
    "train loss",
    "train score",
    "train score beside the loss",
    "final score",
    "final loss",
    "final score beside the loss",
    "loss with no direction",
    "other curve",
    "other value",
)
_STANDING = {name: place for place, name in enumerate(_STANDINGS)}
# These mark a part, an extreme or a variant of the quantity that people mean.
_SIDE_FIGURE = vocabulary(
    "min max best worst discounted intrinsic extrinsic curiosity gail unnamed unscaled before "
    "after raw aux shaped instantaneous"
)
_RESULT_KINDS = ("rating", "reward", "score", "loss")


def headline_curve(
    view: View, current: dict[str, Curve], benchmarks: Benchmarks, settings: Settings
) -> Curve | None:
    """Returns the user's choice, else the training's most telling metric, else its benchmarks'.

    A direction that the user gave for it is set on the curve, so that every output has it.
    """
    labels = view.run.labels
    shown = {source: name for name, source in view.source_names.items()}
    asked = [(shown.get(a.headline or "", a.headline), a.goal) for a in (settings, labels)]
    asked = [(own.name if (own := benchmarks.named(n)) else n, goal) for n, goal in asked]
    chosen = next((current[name] for name, _ in asked if name in current), None)
    if chosen is None:
        chosen = _most_telling(curve for curve in current.values() if not curve.benchmark)
        if benchmarks.overall and not (chosen and chosen.goal):
            chosen = current[benchmarks.overall.name]
    if chosen:
        goals = (goal for name, goal in asked if goal and name in (None, chosen.name))
        chosen.goal = next(goals, chosen.goal)
        if column := benchmarks.named(chosen.name):
            column.goal = chosen.goal
    return chosen


def _most_telling(current: Iterable[Curve]) -> Curve | None:
    """Of the best kind of metric, one that the user has labelled comes first."""
    usable = list(filter(_can_lead, current))
    results = [curve for curve in usable if curve.goal or curve.tracked]
    if any(curve.split == "test" for curve in results):  # a fit that is scored once on each split
        results = [c for c in results if c.split in ("val", "test") or _outlasts_a_fit(c)]
    first = min(results or filter(_says_something, usable), key=rank, default=None)
    alike = (c for c in results if c.labelled and first and c.meaning.kind == first.meaning.kind)
    return min(alike, key=rank, default=first)


def _outlasts_a_fit(curve: Curve) -> bool:
    return len(curve.value) > 1 or curve.tracked or curve.labelled or curve.lead is not None


def _can_lead(curve: Curve) -> bool:
    if curve.tracked:
        return True
    if curve.meaning.kind == "rating":
        return _moves(curve)  # or else it is only the starting value
    return curve.meaning.kind in (*_RESULT_KINDS, "other")


def _says_something(curve: Curve) -> bool:
    """A value that is logged again and again, and never moves, is a setting."""
    return curve.meaning.kind != "other" or len(curve.value) == 1 or _moves(curve)


def _moves(curve: Curve) -> bool:
    return bool(curve.value[0] != curve.value[-1] or (curve.value != curve.value[0]).any())


def rank(curve: Curve) -> tuple[int | str, ...]:
    """Returns a key that sorts metrics from the most to the least telling."""
    meaning, name = curve.meaning, curve.name
    place = _STANDING[_standing(curve)], curve.lead or 0
    measure = len(meaning.qualifiers & _SIDE_FIGURE), PLACE[meaning.measure]
    # Of one measure, the plainest name wins, and an epoch's mean beats the values of its steps.
    by_step = name.endswith("_step") - name.endswith("_epoch")
    # The number in `mean 100 episode reward` only says how many episodes are averaged.
    narrowing = sum(meaning.kind != "reward" or not word.isdigit() for word in meaning.qualifiers)
    return *place, *measure, narrowing, by_step, len(name), name


def _standing(curve: Curve) -> str:
    kind, split = curve.meaning.kind, curve.split or "train"
    if curve.tracked and split != "test":
        return "tracked"
    if curve.goal is None or kind not in _RESULT_KINDS:
        if kind == "loss":
            return "loss with no direction"
        return "other curve" if len(curve.value) > 1 else "other value"
    # Before any episode ends the reward is NaN, and a team's members may be given none.
    unrewarded = kind == "reward" and not (np.abs(curve.value) > 0).any()
    if curve.lead is not None and curve.logged:
        return f"{split} lead"
    final = unrewarded or not curve.logged or (split == "test" and len(curve.value) == 1)
    minor = kind == "score" and curve.meaning.measure.beside_loss
    return f"{'final' if final else split} {kind}{' beside the loss' if minor else ''}"


def is_disqualified(curve: Curve, run: Run) -> bool:
    """Says whether this is a search's objective, of a trial that was cut short or broke a limit."""
    is_objective = curve.tracked and curve.step is None and len(curve.value) == 1
    return is_objective and (run.end.status == "incomplete" or INFEASIBLE in run.labels.tags)


def describe(curve: Curve, rule: str | None, divergence: Finding | None) -> Headline:
    """Returns the headline's figures. `divergence` is the run's finding of that kind, if any."""
    best = curve.best_index()
    lost = not np.isfinite(curve.trusted[-1]) and score(curve, FINAL_STRETCH).value is None
    headline = Headline(
        metric=curve.name,
        goal=curve.goal,
        unit=curve.unit,
        best=None if best is None else curve.point(best),
        last=curve.point(-1),
        score=score(curve, rule),
        quantity=curve.quantity,
        diverged_metric=curve.name if lost else divergence.metric if divergence else None,
    )
    if headline.diverged_metric:
        headline.diverged, headline.score.value = True, None
    return headline
