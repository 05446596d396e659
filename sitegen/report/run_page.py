"""Everything that the site holds for one run, made from the run alone."""

import re
from collections import Counter
from dataclasses import dataclass

from markupsafe import Markup

from sitegen.analysis.analyse import Analysis
from sitegen.analysis.formatting import number
from sitegen.analysis.names import split_of
from sitegen.analysis.results import Card
from sitegen.analysis.stats import Stats
from sitegen.exports.citation import bibtex, run_url
from sitegen.model import Checkpoint, Run
from sitegen.report.addresses import breadcrumbs, to_root
from sitegen.report.curve_data import curve_files, other_names
from sitegen.report.notes import render_notes
from sitegen.report.preview import preview
from sitegen.report.templating import anchor, template
from sitegen.settings import Settings

_TEST_RESULTS_AT_THE_TOP = 6
_TIMING = re.compile(r"runtime|per_second|_time$|samples$")


@dataclass(slots=True)
class Report:
    """A run's page, and the data that its plots load."""

    card: Card
    markdown: str
    files: dict[str, bytes]  # by name, to lie beside the page


def make_report(analysis: Analysis, digest: str, settings: Settings) -> Report:
    """Lays out what the analysis concluded."""
    run, card, stats, arranged = analysis.run, analysis.card, analysis.stats, analysis.layout
    plots = [plot for section in arranged.sections for plot in section.plots]
    if arranged.headline:
        plots.insert(0, arranged.headline)
    checkpoints = analysis.checkpoints
    url = run_url(run.id, settings)
    markdown = template("run").render(
        run=run,
        card=card,
        url=url,
        root=to_root(run.id),
        crumbs=breadcrumbs(run.path),
        layout=arranged,
        description=_description(card),
        figures={plot.metrics[0]: (i, other_names(plot, analysis)) for i, plot in enumerate(plots)},
        preview=preview([analysis.curves[name] for name in arranged.headline.metrics])
        if arranged.headline
        else None,
        score_rule=card.headline and _rule_in_words(card.headline.score.rule),
        stats=stats,
        test_results=_test_results(run, stats),
        attempt_note=analysis.attempt_note,
        checkpoints=checkpoints,
        checkpoint_anchors=_checkpoint_anchors([row.checkpoint for row in checkpoints.rows]),
        optimizer_keys=list(dict.fromkeys(key for group in run.optimizer for key in group)),
        notes=render_notes(run.notes),
        errors=[problem for problem in run.problems if problem.level == "error"],
        digest=digest,
        citation=None if settings.anonymous else bibtex(card, digest, url, settings.title or ""),
    )
    return Report(card, markdown, curve_files(analysis, plots))


def _description(card: Card) -> str:
    """Words the run for a link's preview."""
    parts = [f"{card.trainer} run".strip()]
    if card.status != "unknown":
        parts.append(card.status)
    if headline := card.headline:
        score = headline.score
        if headline.diverged:
            parts.append("diverged")
        elif score.value is not None:
            parts.append(f"{headline.metric} {number(score.value)} ({_rule_in_words(score.rule)})")
    return ", ".join(parts)


def _rule_in_words(rule: str) -> str:
    amount = rule.partition(":")[2]
    if amount:
        return f"mean of the last {amount}{' of the run' if amount.endswith('%') else ' points'}"
    return "mean of all points" if rule == "mean" else rule


def _test_results(run: Run, stats: dict[str, Stats]) -> list[tuple[str, float]]:
    """Values measured once, on a test split. A run with no curves shows its other values."""
    lone = run.summary | {name: s.last.value for name, s in stats.items() if s.count == 1}
    results = [
        (name, value)
        for name, value in lone.items()
        if (not stats or split_of(name, run.series.get(name)) == "test")
        and not _TIMING.search(name)
    ]
    return results[:_TEST_RESULTS_AT_THE_TOP]


def _checkpoint_anchors(checkpoints: list[Checkpoint]) -> list[Markup]:
    """By step, which lasts when files are renamed; further saves at one step add their name."""
    seen: Counter[str] = Counter()
    anchors = []
    for saved in checkpoints:
        key = saved.name if saved.step is None else str(saved.step)
        if saved.attempt:
            key += f"-attempt-{saved.attempt + 1}"
        seen[key] += 1
        anchors.append(anchor("checkpoint", key if seen[key] == 1 else f"{key}-{saved.name}"))
    return anchors
