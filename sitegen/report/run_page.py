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
from sitegen.report.curve_data import curve_files
from sitegen.report.notes import render_notes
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
        figures={
            plot.metrics[0]: (
                i,
                [c for name in plot.metrics for c in arranged.same_as.get(name, ())],
            )
            for i, plot in enumerate(plots)
        },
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
    return Report(card, markdown, curve_files(run, card, plots, stats))


def _description(card: Card) -> str:
    """What a link's preview says."""
    parts = [f"{card.trainer} run".strip()]
    if card.status != "unknown":
        parts.append(card.status)
    if headline := card.headline:
        which, point = ("best", headline.best) if headline.best else ("last", headline.last)
        parts.append(f"{which} {headline.metric} {number(point.value)}")
    return ", ".join(parts)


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
