"""One run, and how it differs from a baseline, as GitHub Markdown for a pull request."""

import math
from dataclasses import dataclass, replace

from sitegen.analysis.analyse import analyse
from sitegen.analysis.config import differing, is_incidental
from sitegen.analysis.curves import Curve, is_result
from sitegen.analysis.formatting import MISSING, count_phrase, duration, number, step_phrase
from sitegen.analysis.headline import rank
from sitegen.analysis.results import Card, Point
from sitegen.comparison.entries import all_curves, checked_cards
from sitegen.exports.citation import run_url
from sitegen.exports.escape import markdown
from sitegen.exports.tables import markdown_table, setting_text
from sitegen.model import Goal, Run
from sitegen.settings import Settings
from sitegen.store.record import digest

# A comment should fit on a screen or two; the report has the rest.
MOST_METRICS = 8
MOST_SETTINGS = 30
LONGEST_SETTING = 120
_ARROWS = {"min": " \N{DOWNWARDS ARROW}", "max": " \N{UPWARDS ARROW}", None: ""}


@dataclass(slots=True)
class _Side:
    card: Card
    curves: dict[str, Curve]


def summary(run: Run, baseline: Run | None, settings: Settings) -> str:
    (card,) = checked_cards([run], settings)
    this = _Side(card, all_curves(run))
    blocks = [f"### {markdown(card.name)}", _facts(card)]
    if baseline is None:
        blocks.append(_results(this))
    else:
        other = _Side(analyse(baseline, settings).card, all_curves(baseline))
        blocks.append(f"Baseline: {markdown(other.card.name)}. {_facts(other.card)}")
        blocks += [_deltas(this, other), _changed_settings(card, other.card)]
    if (headline := card.headline) and headline.recent_mean is not None:
        blocks.append(
            f"{markdown(headline.metric)} is noisy: its last {headline.recent_count:,} points "
            f"average {number(headline.recent_mean)}."
        )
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


def _metrics(one: _Side) -> dict[str, Goal | None]:
    """The headline, then results on held-out data, then the other results, with their goals."""
    headline = one.card.headline
    results = [
        curve
        for curve in one.curves.values()
        if curve.in_main_attempt and is_result(curve)
        # Beside a curve, a summary value from training is a whole-run mean and no result.
        if not (curve.step is None and curve.split == "train" and len(curve.value) == 1)
    ]
    results.sort(key=lambda curve: (curve.split not in ("val", "test"), rank(curve)))
    chosen = {headline.metric: headline.goal} if headline else {}
    for curve in results[:MOST_METRICS]:
        chosen.setdefault(curve.name, curve.goal)
    return chosen


def _best(one: _Side, name: str, goal: Goal | None) -> Point | None:
    curve = one.curves.get(name)
    index = replace(curve, goal=goal).best_index() if curve else None
    return None if curve is None or index is None else curve.point(index)


def _last(one: _Side, name: str) -> float | None:
    return float(one.curves[name].trusted[-1]) if name in one.curves else None


def _results(one: _Side) -> str:
    rows = []
    for name, goal in _metrics(one).items():
        best = _best(one, name, goal) if len(one.curves[name].value) > 1 else None
        place = (
            MISSING
            if best is None or best.step is None
            else step_phrase(best.step, one.curves[name].unit)
        )
        label = markdown(name) + _ARROWS[goal]
        rows.append([label, number(_last(one, name)), number(best.value if best else None), place])
    if not rows:
        return "The run has no results."
    return markdown_table(["Metric", "Last", "Best", "Best at"], rows, 1)


def _deltas(this: _Side, other: _Side) -> str:
    rows = []
    for place, (name, goal) in enumerate(_metrics(this).items()):
        label = markdown(name) + _ARROWS[goal]
        if place == 0 and goal and len(this.curves[name].value) > 1:
            bests = (_best(one, name, goal) for one in (other, this))
            old, new = (best.value if best else None for best in bests)
            rows.append([f"{label}, best", *_change(old, new, goal)])
            label += ", last"
        rows.append([label, *_change(_last(other, name), _last(this, name), goal)])
    if not rows:
        return "The run has no results."
    return markdown_table(["Metric", "Baseline", "This run", "Change"], rows, 1)


def _change(old: float | None, new: float | None, goal: Goal | None) -> list[str]:
    if old is None or new is None or not math.isfinite(new - old):
        change = MISSING
    elif new == old:
        change = "none"
    else:
        change = f"{'+' if new > old else ''}{number(new - old)}"
        if goal:
            change += " (better)" if (new > old) == (goal == "max") else " (worse)"
    return [number(old), number(new), change]


def _changed_settings(this: Card, other: Card) -> str:
    if not (this.config and other.config):
        return "Settings are not compared, because the files do not give them for both runs."
    one_sided = (key for key in this.config.keys() ^ other.config.keys() if not is_incidental(key))
    keys = sorted(differing([this.config, other.config])) + sorted(one_sided)
    changes = [(key, other.config.get(key), this.config.get(key)) for key in keys]
    changes += [("seed", other.seed, this.seed)]
    rows = [[markdown(key), _short(old), _short(new)] for key, old, new in changes if old != new]
    if not rows:
        return "No recorded setting changed."
    table = markdown_table(["Setting", "Baseline", "This run"], rows[:MOST_SETTINGS], 3)
    rest = len(rows) - MOST_SETTINGS
    return table + (f"\n\nAnd {count_phrase(rest, 'more setting')}." if rest > 0 else "")


def _short(value: object) -> str:
    text = setting_text(value)
    return markdown(text if len(text) <= LONGEST_SETTING else text[:LONGEST_SETTING] + "...")
