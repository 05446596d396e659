"""The one analysis of a run, from which every output reads its conclusions."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from sitegen.analysis.checkpoints import CheckpointTable, checkpoint_table
from sitegen.analysis.config import SEED_IN_NAME, stated_seed
from sitegen.analysis.curves import Curve, attempt_note, curves, main_attempt, main_unit, points_of
from sitegen.analysis.cut import cut
from sitegen.analysis.findings import findings
from sitegen.analysis.formatting import nearest
from sitegen.analysis.headline import describe, headline_curve, without_series
from sitegen.analysis.layout import Layout, layout
from sitegen.analysis.results import Card, Headline, Point, Progress, Score
from sitegen.analysis.score import score
from sitegen.analysis.spellings import renamed, shown_names
from sitegen.analysis.stats import Stats, metric_stats
from sitegen.analysis.thin import sparkline
from sitegen.errors import Unmatched
from sitegen.model import Floats, Plan, Run, Unit
from sitegen.settings import Settings


@dataclass(eq=False)
class Analysis:
    """All that is concluded of one run. What only its own page needs is worked out on demand."""

    run: Run  # as it is shown: cut at `until`, and with the names that the user gave metrics
    card: Card
    curves: dict[str, Curve]  # the series, and the values that only checkpoints or the summary hold

    def score_at(self, step: int) -> Score | None:
        """Returns the headline's score as it stood at a step, which counts in the headline's unit.

        The value is None if the run had no point by then, or had already diverged.
        """
        headline = self.card.headline
        if headline is None:
            return None
        for finding in self.card.findings:
            if finding.kind == "diverged" and finding.metric:
                comparable = self.curves[finding.metric].unit == headline.unit
                if not comparable or finding.step is None or finding.step <= step:
                    return Score(headline.score.rule, None)
        return score(self.curves[headline.metric], headline.score.rule, step)

    @cached_property
    def stats(self) -> dict[str, Stats]:
        return metric_stats(self.run)

    @cached_property
    def layout(self) -> Layout:
        return layout(self.run, self.card.headline.metric if self.card.headline else None)

    @cached_property
    def checkpoints(self) -> CheckpointTable:
        return checkpoint_table(self.run, self.card.headline)

    @cached_property
    def attempt_note(self) -> str:
        return attempt_note(self.run)


# Diverged runs hold values whose squares and differences overflow.
@np.errstate(all="ignore")
def analyse(run: Run, settings: Settings) -> Analysis:
    """Draws every conclusion that rests on this run alone."""
    run = renamed(run, shown_names(run))
    if settings.until is not None:
        whole = headline_curve(run, curves(run), settings)
        unit = whole.unit if whole and whole.step is not None else main_unit(run)
        run = cut(run, settings.until, unit, main_attempt(run))
    found = curves(run)
    every_curve = without_series(run) | found
    lead = headline_curve(run, found, settings)
    progress = _progress(run, found)
    headline = describe(lead, settings.score or run.labels.score) if lead else None
    remarks = findings(run, found, lead, headline, progress)
    if headline and any(finding.kind == "diverged" for finding in remarks):
        headline = replace(headline, diverged=True, recent_mean=None, recent_count=0)
    if headline and headline.diverged:
        headline.score.value = None
    seed = stated_seed(run)
    card = Card(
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
        last={name: float(curve.trusted[-1]) for name, curve in every_curve.items()},
        units={name: series.unit for name, series in run.series.items()},
        model=str(run.provenance.get("model", "")),
        notes=run.notes,
        aliases=run.labels.aliases,
        folder_titles=run.labels.folder_titles,
        task=settings.task or run.labels.task,
        method=settings.method or run.labels.method,
    )
    return Analysis(run, card, every_curve)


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


def check_headline(cards: Sequence[Card], settings: Settings) -> None:
    """A run that lacks the chosen headline keeps its own, but some run must have it."""
    used = {card.headline.metric for card in cards if card.headline}
    chosen = settings.headline or settings.defaults.get("headline")
    known = used.union(*(card.last for card in cards))
    if chosen and chosen not in known:
        hint = nearest(chosen, known)
        raise Unmatched("headline", f"No run has the headline metric {chosen!r}. {hint}")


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
