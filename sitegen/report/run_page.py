"""Everything that the site holds for one run, made from the run alone."""

from collections import Counter
from dataclasses import dataclass
from functools import partial

from markupsafe import Markup

from sitegen.analysis.analyse import Analysis
from sitegen.analysis.attempts import attempt_results
from sitegen.analysis.benchmarks import MEAN
from sitegen.analysis.formatting import number
from sitegen.analysis.results import Card
from sitegen.analysis.score import rule_phrase
from sitegen.exports.citation import bibtex, run_url
from sitegen.model import Checkpoint
from sitegen.report.addresses import breadcrumbs, to_root
from sitegen.report.benchmarks import benchmark_sheets
from sitegen.report.curve_data import curve_files, other_names
from sitegen.report.media import media_sections
from sitegen.report.notes import render_notes
from sitegen.report.preview import preview
from sitegen.report.templating import anchor, template
from sitegen.settings import Settings

_TEST_RESULTS_AT_THE_TOP = 6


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
    benchmarks = benchmark_sheets(analysis)
    plots = [plot for sheet in benchmarks for plot in sheet.plots] + plots
    if arranged.headline:
        plots.insert(0, arranged.headline)
    checkpoints = analysis.checkpoints
    mean = analysis.benchmarks.named(MEAN)
    url = run_url(run.id, settings)
    media = media_sections(analysis)
    markdown = template("run").render(
        run=run,
        card=card,
        url=url,
        root=to_root(run.id),
        crumbs=breadcrumbs(run.path),
        layout=arranged,
        description=_description(card),
        other_names=partial(other_names, analysis=analysis),
        preview=preview([analysis.every_curve[name] for name in arranged.headline.metrics])
        if arranged.headline
        else None,
        score_rule=card.headline and rule_phrase(card.headline.score.rule),
        stats=stats,
        headline_is_one_value=_is_one_value(analysis),
        test_results=_test_results(analysis),
        attempt_note=analysis.attempt_note,
        attempts=attempt_results(analysis.view, analysis.lead),
        main_attempt=analysis.attempt,
        has_plots=bool(plots),
        training_stats={name: stats[name] for name in stats if name in analysis.view.run.series},
        lineage=analysis.recorded.lineage,
        benchmarks=benchmarks,
        mean_of=[one.task for one in mean.members] if mean else [],
        unevaluated_best=_unevaluated_best(analysis),
        checkpoints=checkpoints,
        shows_checkpoints=_says_more_than_the_benchmarks(analysis),
        checkpoint_anchors=_checkpoint_anchors([row.checkpoint for row in checkpoints.rows]),
        optimizer_keys=list(dict.fromkeys(key for group in run.optimizer for key in group)),
        optimizer_columns=[f"Group {i + 1}" for i in range(len(run.optimizer))]
        if len(run.optimizer) > 1
        else ["Value"],
        notes=render_notes(run.notes, run.attachments),
        media=media.markdown,
        errors=[problem for problem in run.problems if problem.level == "error"],
        digest=digest,
        citation=None if settings.anonymous else bibtex(card, digest, url, settings.title or ""),
    )
    return Report(card, markdown, curve_files(analysis, plots) | media.files)


def _says_more_than_the_benchmarks(analysis: Analysis) -> bool:
    """Whether the table of checkpoints is worth showing. Results files alone give it nothing."""
    saves = analysis.run.checkpoints
    trained = analysis.view.run.series or any(saved.size for saved in saves)
    return bool(saves and (trained or not analysis.evaluated))


def _unevaluated_best(analysis: Analysis) -> str:
    """Names the checkpoint that training prefers, if no evaluation is of it."""
    table = analysis.checkpoints
    if table.best_by_benchmark or any(one.preferred for one in analysis.evaluated.values()):
        return ""
    return next((row.checkpoint.name for row in table.rows if row.best), "")


def _description(card: Card) -> str:
    """Words the run for a link's preview."""
    parts = [f"{card.trainer} run".strip()]
    if card.status != "unknown":
        parts.append(card.status)
    if headline := card.headline:
        score = headline.score
        if headline.diverged:
            parts.append(f"{headline.diverged_metric} diverged")
        elif score.value is not None:
            parts.append(f"{headline.metric} {number(score.value)} ({rule_phrase(score.rule)})")
    return ", ".join(parts)


def _is_one_value(analysis: Analysis) -> bool:
    """Whether the headline's score, best and last are the same lone point, and need one tile."""
    headline, lead = analysis.card.headline, analysis.lead
    return bool(headline and lead and len(lead.value) == 1 and headline.score.value is not None)


def _test_results(analysis: Analysis) -> list[tuple[str, float]]:
    """The results that get a tile beside the headline's."""
    lead = analysis.lead.name if analysis.lead else None
    others = [(name, value) for name, value in analysis.test_results.items() if name != lead]
    return others[:_TEST_RESULTS_AT_THE_TOP]


def _checkpoint_anchors(checkpoints: list[Checkpoint]) -> list[Markup]:
    """Names each by its step, which lasts when files are renamed. Further saves add their name."""
    seen: Counter[str] = Counter()
    anchors = []
    for saved in checkpoints:
        key = saved.name if saved.step is None else str(saved.step)
        if saved.attempt:
            key += f"-attempt-{saved.attempt + 1}"
        seen[key] += 1
        anchors.append(anchor("checkpoint", key if seen[key] == 1 else f"{key}-{saved.name}"))
    return anchors
