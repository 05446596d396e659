"""A run at a glance, and the catalogue of all runs."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from sitegen.analysis.config import SEED_IN_NAME, stated_seed
from sitegen.analysis.curves import Curve, curves, main_attempt, main_unit, points_of
from sitegen.analysis.findings import findings
from sitegen.analysis.formatting import nearest
from sitegen.analysis.headline import describe, headline_curve
from sitegen.analysis.results import Card, Headline, Point, Progress
from sitegen.analysis.thin import sparkline
from sitegen.errors import Unmatched
from sitegen.model import Floats, Plan, Run, Unit
from sitegen.settings import Settings


# Diverged runs hold values whose squares and differences overflow.
@np.errstate(all="ignore")
def make_card(run: Run, settings: Settings) -> Card:
    found = curves(run)
    lead = headline_curve(run, found, settings)
    progress = _progress(run, found)
    headline = describe(lead) if lead else None
    remarks = findings(run, found, lead, headline, progress)
    if headline and any(finding.kind == "diverged" for finding in remarks):
        headline = replace(headline, diverged=True, recent_mean=None, recent_count=0)
    seed = stated_seed(run)
    return Card(
        id=run.id,
        path=run.path,
        name=run.labels.title or run.path,
        formats=run.formats,
        trainer=run.trainer,
        status=run.end.status,
        headline=headline,
        findings=remarks,
        progress=progress,
        started=run.started,
        duration=run.duration,
        config=run.config,
        seed=seed or next(reversed(SEED_IN_NAME.findall(run.path)), None),
        tags=run.labels.tags,
        group="" if isinstance(run.labels.group, bool) else run.labels.group,
        spark=sparkline(lead.trusted[np.isfinite(lead.trusted)]) if lead else [],
        seed_stated=seed is not None,
    )


def _progress(run: Run, found: dict[str, Curve]) -> Progress | None:
    """The furthest step that any file shows, in the plan's unit if the run counts in it."""
    attempt = main_attempt(run)
    stepped = [c for c in found.values() if c.step is not None and c.in_main_attempt]
    ends = [
        (curve.unit, _steps_done(curve.step, curve.unit, run.plan))
        for curve in stepped
        if curve.step is not None
    ]
    ends += [
        (c.unit, c.step) for c in run.checkpoints if c.step is not None and c.attempt == attempt
    ]
    if run.end.step is not None:
        ends.append((run.end.unit, run.end.step))
    if not ends:
        return None
    units = [unit for unit, _ in ends]
    unit = next(u for u in (run.plan and run.plan.unit, main_unit(run), units[0]) if u in units)
    assert unit is not None
    return Progress(
        step=max(step for own, step in ends if own == unit),
        unit=unit,
        planned=run.plan.steps if run.plan and run.plan.unit == unit else None,
        epochs=None if unit == "epoch" else _epochs(run, stepped, attempt),
    )


def _steps_done(step: Floats, unit: Unit, plan: Plan | None) -> int:
    """Epochs 0 to 19 are 20 epochs. In 0 to 20 of 20, the first is a look before training."""
    last = int(step.max())
    return last + bool(unit in ("epoch", "iteration") and step[0] == 0 and plan != Plan(last, unit))


def _epochs(run: Run, stepped: list[Curve], attempt: int) -> float | None:
    """Whole numbers that start at 0 name the epochs; any others count those completed."""
    having = [curve for curve in stepped if run.series[curve.name].epoch is not None]
    if not having:
        return None
    name = max(having, key=lambda curve: (curve.step_at(-1), len(curve.value))).name
    epoch = np.asarray(run.series[name].epoch)[points_of(run.series[name], attempt)]
    epoch = epoch[np.isfinite(epoch)]
    if not len(epoch):
        return None
    return float(epoch.max() + (epoch.min() == 0 and (epoch == epoch.round()).all()))


def check_headline(cards: Sequence[Card], settings: Settings, known: Iterable[str] = ()) -> None:
    """A run that lacks the chosen headline keeps its own, but some run must have it."""
    used = {card.headline.metric for card in cards if card.headline}
    if settings.headline and settings.headline not in used:
        hint = nearest(settings.headline, used.union(known))
        raise Unmatched("headline", f"No run has the headline metric {settings.headline!r}. {hint}")


def catalogue(cards: Sequence[Card]) -> dict[str, Any]:
    """The content of `runs.json`."""
    return {
        "runs": [
            {
                "id": card.id,
                "url": f"runs/{card.id}/",
                "name": card.name,
                "formats": card.formats,
                "status": card.status,
                "headline": _headline_entry(card.headline) if card.headline else None,
                "findings": [asdict(finding) for finding in card.findings],
            }
            for card in cards
        ]
    }


def _headline_entry(headline: Headline) -> dict[str, Any]:
    entry: dict[str, Any] = {"metric": headline.metric, "goal": headline.goal}
    if headline.goal:
        entry["best"] = _point_entry(headline.best) if headline.best else None
    return entry | {"last": _point_entry(headline.last)}


def _point_entry(point: Point) -> dict[str, Any]:
    value = point.value if math.isfinite(point.value) else str(point.value)
    return {"step": point.step, "value": value}
