"""Whether a new result may replace its baseline: the rules of `sitegen check`."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

from sitegen.analysis.formatting import number, rough
from sitegen.comparison.pairs import Pair
from sitegen.comparison.results import Entry
from sitegen.comparison.spread import Spread, spread, t95
from sitegen.comparison.verdicts import verdict
from sitegen.errors import SitegenError

_AMOUNT = re.compile(r"(?P<amount>(?:\d+\.?\d*|\.\d+)(?:e-?\d{1,2})?) ?(?P<percent>%?)")


@dataclass(frozen=True, slots=True)
class MaxDrop:
    """How much worse a score may get: in its own units, or in percent of the baseline's size."""

    amount: float
    is_percent: bool

    @classmethod
    def parse(cls, text: str) -> "MaxDrop":
        """Reads text such as "2%" or "0.01"."""
        if not (found := _AMOUNT.fullmatch(text.strip())):
            raise SitegenError(f"{text!r} is no drop. Write a share, as 2%, or an amount, as 0.01.")
        return cls(float(found["amount"]), bool(found["percent"]))

    def __str__(self) -> str:
        return f"{self.amount:g}{'%' * self.is_percent}"


@dataclass(frozen=True, slots=True)
class Outcome:
    """What the check makes of one pair."""

    passed: bool | None  # None where there is nothing to compare
    why: str = ""


def assess(pair: Pair, limit: MaxDrop, allow_missing: bool = False) -> Outcome:
    """Fails a drop beyond both the limit and seed noise, and whatever could be hiding one."""
    new, base = pair.new, pair.base
    if new is None:
        return Outcome(None if allow_missing else False, "there is no new run")
    if fault := _fault(new, base):
        return Outcome(False, fault)
    if base is None or base.score is None:
        return Outcome(None, "the baseline has no score for it")
    found = verdict(new, base)
    if new.goal is None or new.goal != base.goal:
        return Outcome(False, "the better direction is unknown; set a goal")
    ours, theirs = (score_at(entry, found.step) for entry in (new, base))
    if (
        found.difference is None
        or found.reason == "different kinds of step"
        or not (ours and theirs)
    ):
        return Outcome(False, f"it cannot be compared: {found.reason}")
    drop = -found.difference if new.goal == "max" else found.difference
    if drop <= 0:
        return Outcome(True)
    size = abs(theirs.mean)
    in_percent = limit.is_percent and size
    words = "worse by " + (
        f"{rough(100 * drop / size, 3):g}%" if in_percent else number(rough(drop, 4))
    )
    allowed = limit.amount * size / 100 if limit.is_percent else limit.amount
    if rough(drop, 10) <= rough(allowed, 10):
        return Outcome(True, f"{words}, within the limit")
    noise = _spread_of_one_more(ours, theirs) if found.interval is None else found.interval
    cause = "seed noise" if ours.n + theirs.n > 2 else "the evaluations' standard errors"
    if drop <= noise:
        return Outcome(True, f"{words}, within {cause}")
    return Outcome(False, words + f", beyond {cause}" * bool(noise))


def has_passed(outcomes: Iterable[Outcome]) -> bool:
    """Says whether nothing failed. A check that compared nothing has not passed."""
    results = {outcome.passed for outcome in outcomes}
    return True in results and False not in results


def score_at(entry: Entry, step: int | None) -> Spread | None:
    """Returns the entry's score, as it stood at the shared step if there is one."""
    if step is None:
        return entry.score
    return spread(one for card in entry.counted if (one := card.score_at(step)) is not None)


def _fault(new: Entry, base: Entry | None) -> str:
    for what, runs in (
        ("diverged", [card for card in new.cards if card.headline and card.headline.diverged]),
        ("failed", [card for card in new.cards if card.status == "failed"]),
    ):
        if runs and (new.lost or not new.is_group):  # a seed that was run again is made good
            return f"{runs[0].id} {what}"
    if base and base.score and new.quantity != base.quantity:
        has_it = all(base.metric in card.last for card in new.cards)
        return (
            f"its {base.metric} measures something else" if has_it else f"{base.metric} is missing"
        )
    if new.lost and new.is_group:
        return f"only {new.count} seeds have a score"
    return "it has no score" if new.lost and (base or new.metric) else ""


def _spread_of_one_more(one: Spread, other: Spread) -> float:
    """Returns how far from a group's mean 95% of further seeds would lie, or 0 without a group."""
    group = max(one, other, key=lambda side: side.n)
    return t95(group.n - 1) * group.sd * math.sqrt(1 + 1 / group.n) if group.sd else 0
