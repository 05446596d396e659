"""New results beside a baseline's, task by task, as GitHub Markdown for a pull request."""

from collections.abc import Sequence

from sitegen.analysis.formatting import MISSING, count_phrase, mean_and_sd, number, step_word
from sitegen.analysis.score import rule_phrase
from sitegen.comparison.pairs import Pair
from sitegen.comparison.regression import MaxDrop, Outcome, has_passed, score_at
from sitegen.comparison.results import Entry, Verdict, notes_on
from sitegen.comparison.spread import SD_NOTE
from sitegen.comparison.verdicts import describe, verdict
from sitegen.exports.changed_settings import changed_settings
from sitegen.exports.citation import entry_url
from sitegen.exports.escape import markdown
from sitegen.exports.table import Cell, Table
from sitegen.exports.tables import at_most, how_tested, title_of
from sitegen.exports.writers import to_markdown
from sitegen.settings import Settings

_RESULTS = {True: "passed", False: "FAILED", None: "not checked"}


def changes(pairs: Sequence[Pair], settings: Settings, outcomes: Sequence[Outcome] = ()) -> str:
    """Returns a table with a row for each pair, and the settings that changed in all of them."""
    text = _table(pairs, settings, outcomes)
    compared = [(pair.new.cards[0], pair.base.cards[0]) for pair in pairs if pair.new and pair.base]
    changed = {changed_settings(*cards, of_groups=True) for cards in compared}
    return f"{text}\n{changed.pop()}\n" if len(changed) == 1 else text


def check_report(
    pairs: Sequence[Pair], outcomes: Sequence[Outcome], limit: MaxDrop, settings: Settings, run: str
) -> str:
    """Returns the check's result and the changes. `run` is the summary of the only run, if any."""
    checked = [outcome.passed for outcome in outcomes if outcome.passed is not None]
    lead = f"{checked.count(False):,} of {count_phrase(len(checked), 'result')} failed."
    if all(checked):
        lead = f"{count_phrase(len(checked), 'result')} passed."
    if not checked:
        lead = "No new result has a baseline, so nothing could be checked."
    lead += f" A score may get worse by {limit}, or by as much as its seeds vary."
    body = (
        f"{_table(pairs, settings, outcomes)}\n{run}" if run else changes(pairs, settings, outcomes)
    )
    result = "passed" if has_passed(outcomes) else "failed"
    return f"## Check {result}\n\n{markdown(lead)}\n\n{body}"


def _table(pairs: Sequence[Pair], settings: Settings, outcomes: Sequence[Outcome]) -> str:
    found = [verdict(p.new, p.base) if p.new and p.base else Verdict() for p in pairs]
    both = list(zip(pairs, found, strict=True))
    judged = [(one.metric, one.goal) for one in (p.base or p.entry for p in pairs)]
    columns: dict[str, list[Cell]] = {}
    if any(pair.entry.task for pair in pairs):
        columns["Task"] = [Cell(pair.entry.task or MISSING) for pair in pairs]
    columns["Run"] = [Cell(_name(pair), entry=pair.new) for pair in pairs]
    if len(set(judged)) > 1:
        columns["Metric"] = [Cell(metric or MISSING) for metric, _ in judged]
    if any(one.step is not None for one in found):
        columns["Length"] = [Cell(_lengths(pair)) for pair in pairs]
    columns["Baseline"] = [_score(pair.base, one.step) for pair, one in both]
    columns["New"] = [_score(pair.new, one.step) for pair, one in both]
    columns["Change"] = [
        Cell(describe(one, pair.new.unit) if pair.new and pair.base else MISSING, numeric=True)
        for pair, one in both
    ]
    if outcomes:
        columns["Check"] = [*map(_result, outcomes)]
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    title = title_of(*judged[0]) if len(set(judged)) == 1 else ""
    table = Table(title, list(columns), rows, _notes(pairs, found))
    return to_markdown([table], lambda entry: entry_url(entry, settings))


def _result(outcome: Outcome) -> Cell:
    text = ": ".join(filter(None, [_RESULTS[outcome.passed], outcome.why]))
    return Cell(text, mark="best" if outcome.passed is False else None)


def _name(pair: Pair) -> str:
    names = [entry.method for entry in (pair.new, pair.base) if entry]
    return " against ".join(dict.fromkeys(names))


def _lengths(pair: Pair) -> str:
    ends = [entry.step for entry in (pair.new, pair.base) if entry]
    return f"{' against '.join(map(number, ends))} {step_word(pair.entry.unit)}s"


def _score(entry: Entry | None, step: int | None) -> Cell:
    score = entry and score_at(entry, step)
    if not (entry and score):
        return Cell(entry.status if entry else MISSING, numeric=True)
    count = f" (n = {entry.count})" * entry.is_group
    return Cell(mean_and_sd(score.mean, score.sd) + count, numeric=True)


def _notes(pairs: Sequence[Pair], found: Sequence[Verdict]) -> list[str]:
    entries = [entry for pair in pairs for entry in (pair.new, pair.base) if entry]
    rules = sorted({entry.rule for entry in entries if entry.rule})
    meaning = [f"The score is the {' or '.join(map(rule_phrase, rules))}."] * bool(rules)
    meaning += [SD_NOTE] * any(entry.is_group for entry in entries)
    if tested := [pair.entry for pair, one in zip(pairs, found, strict=True) if one.interval]:
        meaning.append(f"[low, high] is the change's 95% interval, {how_tested(tested)}.")
    if any(one.step is not None for one in found):
        meaning.append("Runs of different lengths are both scored at their shared step.")
    remarks = notes_on([pair.new for pair in pairs if pair.new])
    remarks += [
        f"Baseline: {note}" for note in notes_on([pair.base for pair in pairs if pair.base])
    ]
    return [" ".join(meaning)] * bool(meaning) + at_most([*dict.fromkeys(remarks)])
