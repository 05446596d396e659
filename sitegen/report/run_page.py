"""Everything that the site holds for one run, made from the run alone."""

import re
from collections import Counter
from dataclasses import dataclass

from markupsafe import Markup

from sitegen.analysis.card import make_card
from sitegen.analysis.checkpoints import checkpoint_table
from sitegen.analysis.curves import attempt_note
from sitegen.analysis.formatting import number
from sitegen.analysis.layout import layout
from sitegen.analysis.names import split_of
from sitegen.analysis.results import Card
from sitegen.analysis.stats import Stats, metric_stats
from sitegen.exports.citation import bibtex, run_url
from sitegen.model import Checkpoint, Problem, Run
from sitegen.report.addresses import breadcrumbs, to_root
from sitegen.report.curve_data import curve_files
from sitegen.report.notes import render_notes
from sitegen.report.templating import anchor, template
from sitegen.settings import Settings
from sitegen.store import record

_NOTES_IN_SEARCH = 1000
_TEST_RESULTS_AT_THE_TOP = 6
_TIMING = re.compile(r"runtime|per_second|_time$|samples$")


@dataclass(slots=True)
class Entry:
    """What the pages about many runs need to know of one."""

    card: Card
    digest: str
    last: dict[str, float]  # every metric's last value, and the values with no curve
    curves: dict[str, str]  # each one's unit of step
    model: str
    notes: str  # the beginning only
    aliases: list[str]
    problems: list[Problem]


@dataclass(slots=True)
class Report:
    entry: Entry
    markdown: str
    files: dict[str, bytes]  # by name, to lie beside the page


def make_report(run: Run, settings: Settings) -> Report:
    card = make_card(run, settings)
    digest = record.digest(run)
    stats = metric_stats(run)
    arranged = layout(run, card.headline.metric if card.headline else None)
    plots = [plot for section in arranged.sections for plot in section.plots]
    if arranged.headline:
        plots.insert(0, arranged.headline)
    checkpoints = checkpoint_table(run, card.headline)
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
        attempt_note=attempt_note(run),
        checkpoints=checkpoints,
        checkpoint_anchors=_checkpoint_anchors([row.checkpoint for row in checkpoints.rows]),
        optimizer_keys=list(dict.fromkeys(key for group in run.optimizer for key in group)),
        notes=render_notes(run.notes),
        errors=[problem for problem in run.problems if problem.level == "error"],
        digest=digest,
        citation=None if settings.anonymous else bibtex(card, digest, url, settings.title or ""),
    )
    entry = Entry(
        card=card,
        digest=digest,
        last=run.summary | {name: stat.last.value for name, stat in stats.items()},
        curves={name: series.unit for name, series in run.series.items()},
        model=str(run.provenance.get("model", "")),
        notes=run.notes[:_NOTES_IN_SEARCH],
        aliases=run.labels.aliases,
        problems=run.problems,
    )
    files = record.encode(run, digest, anonymous=settings.anonymous)
    return Report(entry, markdown, files | curve_files(run, card, plots, stats))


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
