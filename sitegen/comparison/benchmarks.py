"""Studies whose tasks are benchmarks, so that models can be compared across them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sitegen.analysis.results import BenchmarkScore, Headline, ScoreHistory
from sitegen.comparison.member import Member
from sitegen.comparison.results import Study
from sitegen.comparison.studies import find_studies

QUANTITY = "benchmarks"


def benchmark_studies(groups: Sequence[Sequence[Member]]) -> list[Study]:
    """Returns studies with an entry for each run or group on each of its benchmarks."""
    labels = _task_labels([one for seeds in groups for m in seeds for one in m.card.benchmarks])
    entries: list[list[Member]] = []
    for seeds in groups:
        by_task = defaultdict(list)
        for member in seeds:
            for score in member.card.benchmarks:
                task = labels[score.task, *score.way]
                by_task[task].append(_judged_by(member, score, task))
        entries += by_task.values()
    own = {m.card.id: m.card.headline for seeds in groups for m in seeds}
    studies = [
        study
        for study in find_studies(entries)
        if len(study.cards) > 1 and not _repeats_headlines(study, own)
    ]
    for study in studies:
        where = f" of {study.folder}" * bool(study.folder)
        study.title = f"Benchmarks{where}{' (lower is better)' * (study.goal == 'min')}"
        for entry in study.entries:
            entry.aside, entry.aliases = True, []
    return studies


def _task_labels(scores: Sequence[BenchmarkScore]) -> dict[tuple[str, ...], str]:
    """Returns a label for each task and way of measuring it.

    A task that runs measured in different ways is several tasks, which say how they differ.
    """
    ways: dict[str, set[tuple[str, ...]]] = defaultdict(set)
    for score in scores:
        ways[score.task].add(tuple(score.way))
    labels = {}
    for task, own in ways.items():
        shared = set.intersection(*map(set, own))
        for way in own:
            words = ", ".join(word for word in way if word not in shared)
            labels[task, *way] = f"{task} ({words})" if words else task
    return labels


def _judged_by(member: Member, score: BenchmarkScore, task: str) -> Member:
    """Returns the run as it would be with this benchmark for its headline."""
    headline = replace(score.headline, quantity=QUANTITY)
    card = replace(member.card, headline=headline, spark=[], score_history=ScoreHistory())
    return replace(member, card=card, task=task)


def _repeats_headlines(study: Study, headlines: Mapping[str, Headline | None]) -> bool:
    cards = ((card.id, entry.metric) for entry in study.entries for card in entry.cards)
    return all((own := headlines[run]) and own.metric == metric for run, metric in cards)
