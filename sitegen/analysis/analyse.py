"""The one analysis of a run, from which every output reads its conclusions."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sitegen.analysis.benchmark_curves import benchmark_curves, with_series
from sitegen.analysis.benchmark_findings import benchmark_findings
from sitegen.analysis.benchmark_scores import benchmark_score, scored_place
from sitegen.analysis.benchmark_table import Evaluated, evaluated
from sitegen.analysis.benchmarks import Benchmarks, Column, benchmarks_of
from sitegen.analysis.card import plain_card
from sitegen.analysis.checkpoints import CheckpointTable, checkpoint_table
from sitegen.analysis.curves import Curve, curves, is_result
from sitegen.analysis.cut import cut
from sitegen.analysis.findings import Evidence, findings
from sitegen.analysis.formatting import step_phrase
from sitegen.analysis.headline import describe, headline_curve, is_disqualified, rank
from sitegen.analysis.instability import divergence
from sitegen.analysis.layout import Layout, Plot, layout
from sitegen.analysis.progress import main_unit, progress
from sitegen.analysis.restarts import DeadEnds, Restart, attempt_note, restarts
from sitegen.analysis.results import BenchmarkScore, Card, Finding, Score, ScoreHistory
from sitegen.analysis.score import score, score_history
from sitegen.analysis.stats import Stats, metric_stats
from sitegen.analysis.thin import sparkline
from sitegen.analysis.view import View, view_of
from sitegen.benchmarks import Place
from sitegen.model import Run
from sitegen.settings import Settings


@dataclass(eq=False)
class Analysis:
    """All that is concluded of one run. Each conclusion is drawn once, when it is first needed."""

    recorded: Run  # as it was read
    view: View
    settings: Settings
    every_curve: dict[str, Curve]  # with those that only another attempt logged
    curves: dict[str, Curve]  # the main attempt's series, checkpoint values and final results
    lead: Curve | None  # the headline's
    benchmarks: Benchmarks

    @cached_property
    def run(self) -> Run:
        """The run as it is shown: cut at `until`, with the names that the user gave metrics."""
        scores = {name: curve for name, curve in self.curves.items() if curve.benchmark}
        return with_series(self.view.run, scores)

    @property
    def attempt(self) -> int:
        """The main attempt's number."""
        return self.view.attempt

    @cached_property
    @np.errstate(all="ignore")  # diverged runs hold values whose squares overflow
    def card(self) -> Card:
        """The run at a glance."""
        run, lead, current = self.run, self.lead, self.curves
        logged = [curve for curve in current.values() if curve.logged and not curve.benchmark]
        diverged = divergence(logged)
        reached = progress(run, logged, self.attempt, self._dead_ends)
        headline, history = None, ScoreHistory()
        if lead:
            rule = self.settings.score or run.labels.score
            column = self.benchmarks.named(lead.name) if lead.benchmark else None
            headline = self._score_on(column).headline if column else describe(lead, rule, diverged)
            if is_disqualified(lead, run):
                headline.best = headline.score.value = None
            history = score_history(lead, headline.score.rule, self._onset(lead, diverged))
        lineage = self.recorded.lineage
        evidence = Evidence(
            run,
            self.recorded,
            logged,
            lead,
            diverged,
            reached,
            self.restarts,
            self.attempt_note,
            self.view.cut_at,
            benchmark_findings(self.benchmarks, self.evaluated, lineage),
        )
        card = plain_card(run, current, self.settings)
        card.headline, card.score_history, card.progress = headline, history, reached
        card.findings = findings(evidence, lambda: self.checkpoints)
        card.spark = sparkline(lead.counted) if lead else []
        card.benchmarks = [self._score_on(one) for one in self.benchmarks.leading if one.goal]
        card.parent = lineage.earlier[-1].id if lineage and lineage.earlier else None
        return card

    def _score_on(self, column: Column) -> BenchmarkScore:
        return benchmark_score(column, self.curves[column.name], self._benchmark_rule)

    @cached_property
    def scored_checkpoint(self) -> tuple[Column, Place] | None:
        """The benchmark and the checkpoint that give the score, if the headline is a benchmark."""
        column = self.benchmarks.named(self.lead.name) if self.lead else None
        place = column and scored_place(column, self.curves[column.name], self._benchmark_rule)
        return (column, place) if column and place else None

    @property
    def _benchmark_rule(self) -> str | None:
        """The user's score rule, unless it was chosen for a training curve."""
        asked = self.settings.score or self.view.run.labels.score
        return asked if self.lead and self.lead.benchmark else None

    @cached_property
    def evaluated(self) -> dict[Place, Evaluated]:
        """The checkpoints that have a score on a benchmark."""
        return evaluated(self.benchmarks, self.checkpoints) if self.benchmarks.columns else {}

    @np.errstate(all="ignore")
    def score_at(self, step: int) -> Score | None:
        """Returns the headline's score as it stood at any step, in the headline's unit.

        The value is None if the run had no point by then, or had already diverged.
        """
        headline = self.card.headline
        if headline is None or self.lead is None:
            return None
        diverged = next((one for one in self.card.findings if one.kind == "diverged"), None)
        if step >= self._onset(self.lead, diverged):
            return Score(headline.score.rule, None)
        return score(self.lead, headline.score.rule, step)

    @cached_property
    def results(self) -> list[Curve]:
        """The curves that people judge a run by: the headline, then from the most telling on."""
        own = (curve for curve in self.curves.values() if curve is self.lead or not curve.benchmark)
        found = (curve for curve in own if curve is self.lead or is_result(curve))
        return sorted(found, key=lambda curve: (curve is not self.lead, rank(curve)))

    @cached_property
    def test_results(self) -> dict[str, float]:
        """The values measured once on a test split. A run with no curves gives its other values."""
        return {
            name: float(curve.value[0])
            for name, curve in self.curves.items()
            if len(curve.value) == 1
            and not curve.benchmark
            and (curve.split == "test" or (curve.final and not self.run.series))
            and curve.meaning.kind != "system"
        }

    @cached_property
    def stats(self) -> dict[str, Stats]:
        """The figures of each series."""
        return metric_stats(curve for curve in self.every_curve.values() if curve.logged)

    @cached_property
    def layout(self) -> Layout:
        """Where each of the training's series, and the headline, stands on the run's page."""
        lead = self.lead
        arranged = layout(self.view.run, self.every_curve, lead.name if lead else None)
        if lead and lead.benchmark and len(lead.value) > 1:
            arranged.headline = Plot(lead.name, [lead.name], lead.unit)
        return arranged

    @cached_property
    def checkpoints(self) -> CheckpointTable:
        """How good each saved model was."""
        return checkpoint_table(
            replace(self.view, run=self.run), self.curves, self.lead, self._dead_ends
        )

    @cached_property
    def restarts(self) -> list[Restart]:
        """Each resume from an earlier step, and each fresh start."""
        return restarts(self.view.run)

    @cached_property
    def attempt_note(self) -> str:
        """Says which attempt the figures come from. It is empty for a run with one attempt."""
        return attempt_note(self.view.run, self.attempt) if self.restarts else ""

    @cached_property
    def _dead_ends(self) -> DeadEnds:
        return DeadEnds.of(self.view.run)

    def _onset(self, lead: Curve, diverged: Finding | None) -> float:
        """Returns the headline's step from which the run had diverged, or the first if unknown."""
        if diverged is None or lead.benchmark:
            return math.inf
        if diverged.step is None or self.curves[diverged.metric or ""].unit != lead.unit:
            return -math.inf
        return diverged.step


@np.errstate(all="ignore")
def analyse(run: Run, settings: Settings) -> Analysis:
    """Draws every conclusion that rests on this run alone."""
    view = view_of(run)
    whole = _analysis(run, view, settings)
    if settings.until is None:
        return whole
    lead = whole.lead
    unit = (
        lead.unit
        if lead and (lead.step is not None or lead.unit == "epoch")
        else main_unit(view.run)
    )
    shorter = cut(view.run, settings.until, unit, view.attempt)
    if shorter is view.run:
        return whole
    view = replace(view, run=shorter, cut_at=step_phrase(settings.until, unit))
    return _analysis(run, view, settings)


def _analysis(recorded: Run, view: View, settings: Settings) -> Analysis:
    benchmarks = benchmarks_of(recorded, view.attempt, settings.until if view.cut_at else None)
    found = curves(view) | benchmark_curves(benchmarks, view.attempt)
    current = {name: curve for name, curve in found.items() if curve.in_main_attempt}
    lead = headline_curve(view, current, benchmarks, settings)
    return Analysis(recorded, view, settings, found, current, lead, benchmarks)
