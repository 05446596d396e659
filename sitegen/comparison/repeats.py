"""Finding the repeats of an experiment among runs whose seeds nobody wrote down.

Two runs with no seed and the same settings are as often a retry or a change of code, so it takes
more than that to average them: their names call them repeats, or the experiments around them were
run equally often.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence

from sitegen.analysis.config import is_incidental
from sitegen.comparison.member import Member
from sitegen.comparison.stems import without
from sitegen.comparison.verdicts import alike_in_length

_REPEAT = re.compile(r"(?<![a-z])(?:rep|repeat|repetition|replica|replicate)[-_= ]?\d", re.I)
_NUMBERED_RUN = re.compile(r"(?<![a-z])run[-_= ]?\d{1,2}(?!\d)", re.IGNORECASE)
# Lightning and the tuners count every launch, whatever was changed in between.
_LAUNCH = re.compile(r"(?<![a-z])(?:version|trial)[-_= ]?\d", re.IGNORECASE)
_FEWEST_RUNS = 3
_FEWEST_SETTINGS = 3


def repeats_among(families: Sequence[list[Member]]) -> list[list[Member]]:
    """Returns the families that are repeats. Each holds runs with one name and equal settings."""
    possible = [runs for runs in families if _ran_alike(runs)]
    designs: dict[Hashable, list[list[Member]]] = defaultdict(list)
    for runs in possible:
        first = runs[0].card
        if len(runs) >= _FEWEST_RUNS and not _LAUNCH.search(first.path):
            designs[len(runs), first.path.count("/"), *first.formats].append(runs)
    planned = {_name(runs[0]) for some in designs.values() if _is_planned(some) for runs in some}
    return [
        runs
        for runs in possible
        if _name(runs[0]) in planned or all(_REPEAT.search(one.card.path) for one in runs)
    ]


def _ran_alike(runs: Sequence[Member]) -> bool:
    """Says whether the runs that gave a score got equally far, and are no copies of each other."""
    scored = [own for one in runs if (own := one.card.headline) and own.score.value is not None]
    ends = [headline.last.step or 0 for headline in scored]
    curves = {tuple(one.card.spark) for one in runs if one.card.headline}
    return len(scored) > 1 and len(curves) > 1 and alike_in_length(min(ends), max(ends))


def _is_planned(families: Sequence[Sequence[Member]]) -> bool:
    """Says whether experiments that were run equally often show that the runs are repeats.

    Without settings, `ppo_1` to `ppo_3` on one task may as well be three learning rates.
    """
    firsts = [runs[0] for runs in families]
    return len(firsts) > 1 and (
        len({one.task for one in firsts} - {None}) > 1
        or all(_NUMBERED_RUN.search(one.card.path) or _has_settings(one) for one in firsts)
    )


def _has_settings(member: Member) -> bool:
    return sum(not is_incidental(key) for key in member.card.config) >= _FEWEST_SETTINGS


def _name(member: Member) -> Hashable:
    """Returns what the experiment is called on every task."""
    name = without(member.stem, member.task) if member.task else member.stem
    return name, member.title, member.card.path.count("/"), *member.card.formats
