"""One run, and how it differs from a baseline, as GitHub Markdown for a pull request."""

from dataclasses import dataclass

from sitegen.analysis.analyse import Analysis
from sitegen.analysis.curves import Curve
from sitegen.analysis.formatting import (
    MISSING,
    count_phrase,
    duration,
    mean_and_sd,
    number,
    signed,
    step_phrase,
)
from sitegen.analysis.results import Card
from sitegen.analysis.score import rule_phrase, score
from sitegen.comparison.results import Entry, Results, Verdict
from sitegen.comparison.seeds import with_seeds
from sitegen.comparison.spread import SD_NOTE
from sitegen.comparison.verdicts import Side, alike_in_length, describe, judge, verdict
from sitegen.exports.benchmark_summary import benchmarks_table, checkpoint_sentences
from sitegen.exports.changed_settings import changed_settings
from sitegen.exports.citation import run_url
from sitegen.exports.escape import markdown
from sitegen.exports.table import Cell, Table
from sitegen.exports.writers import to_markdown
from sitegen.settings import Settings
from sitegen.store.record import digest

# A comment should fit on a screen or two; the report has the rest.
MOST_METRICS = 8
_ARROWS = {"min": " \N{DOWNWARDS ARROW}", "max": " \N{UPWARDS ARROW}", None: ""}


@dataclass(slots=True, eq=False)
class Subject:
    """A run that a summary speaks of."""

    analysis: Analysis
    entry: Entry  # of its seed group, if it has one
    rivals: int  # how many entries are ranked on its task

    @classmethod
    def of(cls, analysis: Analysis, results: Results) -> "Subject":
        """Returns the run with its place among the results."""
        study, entry = results.places_of(analysis.run.id)[0]
        rivals = sum(one.task == entry.task and one.rank is not None for one in study.entries)
        return cls(analysis, entry, rivals)

    @property
    def alone(self) -> Entry:
        """Its entry without the other seeds."""
        return with_seeds(self.entry, [self.analysis.run.id])


def summary(this: Subject, baseline: Subject | None, settings: Settings) -> str:
    """Returns the run's results, findings and link, and what changed since the baseline."""
    card, run = this.analysis.card, this.analysis.recorded
    blocks = [f"### {markdown(card.name)}", _facts(card), markdown(_standing(this))]
    benchmarks = benchmarks_table(this.analysis, baseline.analysis if baseline else None)
    if baseline is None:
        blocks += [_results(this.analysis), benchmarks]
    else:
        other = baseline.analysis.card
        blocks.append(f"Baseline: {markdown(other.name)}. {_facts(other)}")
        blocks += [_changes(this, baseline), benchmarks, changed_settings(card, other)]
    remarks = [(finding.level, finding.text) for finding in card.findings]
    remarks += [("warning", f"{p.file}: {p.message}") for p in run.problems if p.level == "error"]
    blocks.append("\n".join(f"- **{level.title()}:** {markdown(text)}" for level, text in remarks))
    if not settings.anonymous:
        url = run_url(run.id, settings)
        blocks.append((f"[Full report]({url}). " if url else "") + f"Data digest `{digest(run)}`.")
    return "\n\n".join(filter(None, blocks)) + "\n"


def _facts(card: Card) -> str:
    facts = ["Status unknown" if card.status == "unknown" else card.status.title(), card.trainer]
    if progress := card.progress:
        planned = f" of {progress.planned:,}" if (progress.planned or 0) > progress.step else ""
        facts.append(count_phrase(progress.step, progress.unit) + planned)
    if card.duration:
        facts.append(duration(card.duration))
    return markdown(", ".join(filter(None, facts))) + "."


def _standing(this: Subject) -> str:
    headline, entry = this.analysis.card.headline, this.entry
    if headline is None or headline.score.value is None:
        return ""
    rule = rule_phrase(headline.score.rule)
    sentences = [f"Score {number(headline.score.value)}: {headline.metric}, {rule}."]
    sentences += filter(None, [checkpoint_sentences(this.analysis)])
    if entry.is_group and entry.score:
        mean = mean_and_sd(entry.score.mean, entry.score.sd)
        sentences.append(f"Its seed group scores {mean} (n = {entry.count}). {SD_NOTE}")
    if entry.rank and this.rivals > 1:
        where = f" on {entry.task}" if entry.task else ""
        behind = (
            f"; against the first, {describe(entry.verdict, entry.unit)}" if entry.verdict else ""
        )
        sentences.append(f"Rank {entry.rank:,} of {this.rivals:,}{where}{behind}.")
    return " ".join(sentences)


def _shown(analysis: Analysis) -> list[Curve]:
    """Returns the headline, then results on held-out data, then the other results."""
    # Beside a curve, a summary value from training is a whole-run mean and no result.
    lead = analysis.lead
    found = [c for c in analysis.results if c is lead or not (c.final and c.split == "train")]
    found.sort(key=lambda curve: (curve is not lead, curve.split not in ("val", "test")))
    return found[:MOST_METRICS]


def _table(header: list[str], rows: list[list[Cell]]) -> str:
    return to_markdown([Table("", header, rows)]).rstrip() if rows else "The run has no results."


def _number(value: float | None) -> Cell:
    return Cell(number(value), numeric=True)


def _results(analysis: Analysis) -> str:
    rows = []
    for curve in _shown(analysis):
        index = curve.best_index() if len(curve.value) > 1 else None
        best = None if index is None else curve.point(index)
        place = step_phrase(best.step, curve.unit) if best and best.step is not None else MISSING
        numbers = [_number(float(curve.trusted[-1])), _number(best.value if best else None)]
        rows.append([Cell(curve.name + _ARROWS[curve.goal]), *numbers, Cell(place, numeric=True)])
    return _table(["Metric", "Last", "Best", "Best at"], rows)


def _changes(this: Subject, baseline: Subject) -> str:
    """The score decides. The other rows are taken at the same step, and judged only if it is."""
    ours, theirs = this.alone, baseline.alone
    overall = verdict(ours, theirs)
    rows = []
    for curve in _shown(this.analysis):
        label = curve.name + _ARROWS[curve.goal]
        other = baseline.analysis.curves.get(curve.name)
        rules = ["last"]
        if curve is this.analysis.lead:
            other = baseline.analysis.lead if ours.quantity == theirs.quantity else other
            scores = (entry.score.mean if entry.score else None for entry in (theirs, ours))
            cells = [*map(_number, scores), Cell(describe(overall, ours.unit), numeric=True)]
            if overall.step is not None:
                cells[:2] = (
                    _number(s.analysis.card.score_at(overall.step)) for s in (baseline, this)
                )
            name = ours.rule if ours.rule in ("best", "last") else "score"
            rows.append([Cell(f"{label}, {name}"), *cells])
            rules = ["best"] * bool(curve.goal) + ["last"] if len(curve.value) > 1 else []
            rules = [rule for rule in rules if rule != ours.rule]
        for rule in rules:
            is_lead = curve is this.analysis.lead
            name = f"{label}, {rule}" if is_lead else label
            judged = not is_lead or ours.rule in ("best", "last")
            rows.append([Cell(name), *_change(curve, other, rule, overall, judged)])
    return _table(["Metric", "Baseline", "This run", "Change"], rows)


def _change(
    curve: Curve, other: Curve | None, rule: str, overall: Verdict, judged: bool
) -> list[Cell]:
    """Returns the cells of a row: the old value, the new one and the change.

    Beside a score that is a mean, the best and last points are luck, and are not `judged`.
    """
    until = None if curve.final else overall.step
    old, new = (score(one, rule, until).value if one else None for one in (other, curve))
    if other is None or old is None or new is None:
        return [_number(old), _number(new), _number(None)]
    found = judge(
        Side([new], curve.goal, quantity=curve.quantity),
        Side([old], other.goal, quantity=other.quantity),
    )
    found.step = until
    if found.difference and not judged:
        at = "" if until is None else f" at {step_phrase(until, curve.unit)}"
        return [_number(old), _number(new), Cell(signed(found.difference) + at, numeric=True)]
    if found.word in ("better", "worse"):
        if overall.reason not in ("", "different quantities", "direction unknown"):
            found.word, found.reason = None, overall.reason
        elif until != overall.step or not (until or alike_in_length(*_ends(curve, other))):
            found.word, found.reason = None, "different lengths"
    return [_number(old), _number(new), Cell(describe(found, curve.unit), numeric=True)]


def _ends(*curves: Curve) -> list[int | None]:
    return [curve.step_at(-1) for curve in curves]
