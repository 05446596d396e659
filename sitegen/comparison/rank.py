"""The one ranking: the order of the entries of each task, and who wins it."""

from collections.abc import Sequence

from sitegen.analysis.formatting import rough
from sitegen.comparison.results import Entry, Ranking
from sitegen.comparison.verdicts import verdict


def rank(ranking: Ranking) -> None:
    """Puts the entries in order, and gives each its rank, its verdict and its standing.

    Groups that lost seeds follow those that lost none, so that they win nothing by the absence.
    """
    entries = ranking.entries
    entries.sort(key=_place)
    scored = [entry for entry in entries if entry.score and entry.goal]
    for place, entry in enumerate(scored):
        above = scored[place - 1]
        entry.rank = above.rank if place and _place(above) == _place(entry) else place + 1
        if place:
            entry.verdict = verdict(entry, scored[0])
    _mark_winners(scored)


def _place(entry: Entry) -> tuple[bool, bool, float]:
    if entry.score is None or entry.goal is None:
        return entry.score is None, False, 0
    cost = entry.score.mean if entry.goal == "min" else -entry.score.mean
    return False, entry.lost > 0, rough(cost, 14)


def _mark_winners(scored: Sequence[Entry]) -> None:
    """Marks the best entries, and those within noise of them.

    Nobody wins alone, or by training longer than a rival who led at their shared step.
    """
    words = [entry.verdict.word if entry.verdict else None for entry in scored]
    if len(scored) < 2 or scored[0].lost or "better" in words:
        return
    for entry, word in zip(scored, words, strict=True):
        if entry is scored[0] or (entry.rank == 1 and word in ("same", "within noise")):
            entry.standing = "best"
        elif word == "within noise" and not entry.lost:
            entry.standing = "tied"
