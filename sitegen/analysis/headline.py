"""Choosing the metric that a run is judged by."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from sitegen.analysis.curves import Curve, main_attempt
from sitegen.analysis.names import goal_of, meaning, split_of, vocabulary
from sitegen.analysis.noise import noise, recent
from sitegen.analysis.results import Headline
from sitegen.analysis.score import score
from sitegen.model import Run, Unit
from sitegen.settings import Settings

# Among scores, the figure that papers in the field report comes first.
_PREFERRED = (
    "map50",
    "map",
    "ap",
    "miou",
    "top1",
    "f1",
    "accuracy",
    "acc",
    "bleu",
    "wer",
    "success",
)
# These mark a part, an extreme or a variant of the quantity that people mean.
_SIDE_FIGURE = vocabulary(
    "min max best discounted intrinsic extrinsic curiosity gail unnamed top5 unscaled step "
    "before after raw"
)
_WHOLE = vocabulary("mean average avg episode episodic ep cumulative total overall")
_DETECTION = vocabulary("map map50 ap miou")
# Language-model trainers log these beside the loss, which remains what they are judged by.
_BESIDE_LOSS = vocabulary("token margins accuracies")


def headline_curve(run: Run, found: dict[str, Curve], settings: Settings) -> Curve | None:
    """The user's choice if the run has it, else the most telling metric, with its direction."""
    spare = without_series(run)
    known = spare | found
    chosen = next((known[n] for n in (settings.headline, run.labels.headline) if n in known), None)
    if chosen is None:
        current = [curve for curve in found.values() if curve.in_main_attempt]
        usable = (list(filter(_can_lead, some)) for some in (current, spare.values()))
        chosen = min(next(filter(None, usable), []), key=rank, default=None)
    if chosen is None:
        return None
    for asked in (settings, run.labels):
        if asked.goal and asked.headline in (None, chosen.name):
            return replace(chosen, goal=asked.goal)
    return chosen


def describe(curve: Curve, rule: str | None) -> Headline:
    best = curve.best_index()
    headline = Headline(
        metric=curve.name,
        goal=curve.goal,
        unit=curve.unit,
        best=None if best is None else curve.point(best),
        last=curve.point(-1),
        score=score(curve, rule),
        quantity=curve.quantity or curve.name,
        diverged=not np.isfinite(curve.trusted[-1]),
    )
    finite = curve.trusted[np.isfinite(curve.trusted)]
    tail = recent(finite)
    if len(tail) >= 5 and not headline.diverged:
        # Noise matters when it is a visible share both of the value and of what training gained.
        gain = abs(tail.mean() - finite[: len(tail) // 5].mean())
        if noise(finite[-4 * len(tail) :]) > 0.02 * max(gain, abs(tail.mean())):
            headline.recent_mean, headline.recent_count = float(tail.mean()), len(tail)
    return headline


def without_series(run: Run) -> dict[str, Curve]:
    """Values that only checkpoints or the summary hold, as curves."""
    attempt = main_attempt(run)
    points: dict[str, list[tuple[int, float, Unit]]] = defaultdict(list)
    for saved in run.checkpoints:
        if saved.step is not None and saved.attempt == attempt:
            for name, value in saved.values.items():
                points[name].append((saved.step, value, saved.unit))
    found = {name: _curve(name, [value], None, "step") for name, value in run.summary.items()}
    for name, rows in points.items():
        rows.sort()
        found[name] = _curve(name, [row[1] for row in rows], [row[0] for row in rows], rows[0][2])
    return found


def _curve(name: str, values: list[float], steps: list[int] | None, unit: Unit) -> Curve:
    value = np.array(values, dtype=np.float64)
    step = None if steps is None else np.array(steps, dtype=np.float64)
    return Curve(name, meaning(name), value, step, unit, split_of(name), goal_of(name), value)


def _can_lead(curve: Curve) -> bool:
    if curve.tracked:
        return True
    kind = curve.meaning.kind
    if kind in ("rating", "other"):
        # A rating that never moved is only the starting value.
        return bool((curve.value != curve.value[0]).any())
    return kind not in ("optimizer", "system")


def rank(curve: Curve) -> tuple[object, ...]:
    """Sorts metrics from the most to the least telling."""
    kind, found = curve.meaning.kind, curve.meaning.words
    if curve.tracked and curve.split != "test":
        family = 0
    elif curve.meaning.goal and kind in ("rating", "reward"):
        family = 1 if kind == "rating" else 2
    elif curve.goal:
        family = 3
    else:
        family = 4 if kind == "loss" else 5
    split = _split_rank(curve)
    # Held-out data is best judged by a score, and training data by the loss.
    score_first = (split < 2 or curve.unit == "episode") and not found & _BESIDE_LOSS
    return (
        family,
        # Before any episode ends the reward is NaN, and a team's members may be given none.
        kind == "reward" and not np.nan_to_num(curve.value).any(),
        split,
        0 if kind != "loss" and curve.goal and score_first else 1 if kind == "loss" else 2,
        len(found & _SIDE_FIGURE),
        not ("95" in curve.name and found & _DETECTION),
        next((place for place, word in enumerate(_PREFERRED) if word in found), len(_PREFERRED)),
        len(found - _WHOLE),
        not found & _WHOLE,
        "average" not in found,
        curve.name.endswith("_step"),
        len(curve.name),
        curve.name,
    )


def _split_rank(curve: Curve) -> int:
    """A test curve stands in for validation where there is none. A lone test result does not."""
    if curve.split == "val" or (curve.split is None and curve.meaning.words & _DETECTION):
        return 0
    if curve.split == "test":
        return 1 if len(curve.value) > 1 else 3
    return 2
