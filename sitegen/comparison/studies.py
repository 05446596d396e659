"""Sorting entries into studies, and giving each its name and its address."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sitegen.analysis.config import varying_settings
from sitegen.analysis.measures import PERCENT
from sitegen.comparison.importance import importance
from sitegen.comparison.member import Member
from sitegen.comparison.methods import name_methods
from sitegen.comparison.projects import find_projects, folder_of
from sitegen.comparison.results import Entry, Ranking, Study
from sitegen.comparison.seeds import make_entry


def find_studies(groups: Sequence[Sequence[Member]]) -> list[Study]:
    """Returns the studies, the largest first. Their entries are not ranked yet."""
    entries = {id(seeds): make_entry(seeds) for seeds in groups}
    by_quantity = defaultdict(list)
    for seeds in groups:
        by_quantity[entries[id(seeds)].quantity, entries[id(seeds)].goal].append(seeds)
    studies = []
    for (quantity, _), judged in by_quantity.items():
        for project in [judged] if quantity is None else find_projects(judged):
            project.sort(key=lambda seeds: seeds[0].card.id)
            own = [entries[id(seeds)] for seeds in project]
            study = _study(own)
            mattered = importance(study) if study.kind == "sweep" else []
            methods = name_methods(project, [effect.setting for effect in mattered])
            for entry, method in zip(own, methods, strict=True):
                entry.method = method
            study.methods = sorted(set(methods), key=in_natural_order)
            studies.append(study)
    studies.sort(key=lambda study: (study.quantity is None, -len(study.cards), study.id))
    _tell_apart(studies)
    _tell_entries_apart(list(entries.values()))
    return studies


def with_entries(study: Study, entries: Sequence[Entry]) -> Study:
    """Returns the study with these entries in the place of its own."""
    by_task = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: in_natural_order(entry.cards[0].id)):
        by_task[entry.task].append(entry)
    tasks = sorted(by_task, key=lambda task: (task is None, in_natural_order(task or "")))
    varying = (varying_settings([entry.cards[0] for entry in by_task[task]]) for task in tasks)
    mixed = {key for entry in entries for key in entry.differing}
    spellings = Counter(entry.metric for entry in entries if entry.metric)
    spellings.update(c.headline.metric for one in entries for c in one.counted if c.headline)
    return replace(
        study,
        metrics=[name for name, _ in spellings.most_common()],
        rule=Counter(entry.rule for entry in entries).most_common(1)[0][0],
        methods=sorted({entry.method for entry in entries}, key=in_natural_order),
        rankings=[Ranking(task, by_task[task]) for task in tasks],
        settings=list(dict.fromkeys(key for keys in varying for key in keys if key not in mixed)),
    )


def in_natural_order(name: str) -> tuple[list[object], str]:
    """Returns a key that sorts `run2` before `run10` and `1e-4` before `0.01`."""
    pieces = re.split(r"(\d{1,18}(?:\.\d+)?(?:e-\d\d?)?)", name.lower())
    return [float(piece) if place % 2 else piece for place, piece in enumerate(pieces)], name


def _study(entries: list[Entry]) -> Study:
    first = entries[0]
    parts = folder_of([card.id for entry in entries for card in entry.cards])
    card = first.cards[0]
    titles = card.folder_titles[card.id.count("/") - len(parts) :] if parts else []
    title = "".join(titles[:1]) or "/".join(card.path.split("/")[: len(parts)])
    if len(entries) == 1 and not first.is_group:
        title = card.name
    anchor = f"study-{_slug(first.quantity or 'no results')}"
    study_id = "--".join(filter(None, [anchor, _slug("/".join(parts))]))
    title = title if first.quantity else "No results"
    empty = Study(study_id, anchor, "/".join(parts), title, first.quantity, [], first.goal, None)
    return with_entries(empty, entries)


def _slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")


def _tell_apart(studies: list[Study]) -> None:
    ids, titles = Counter(s.id for s in studies), Counter(s.title for s in studies)
    alike = Counter(study.metric for study in studies)
    for study in studies:
        if ids[study.id] > 1:
            first = min(card.id for card in study.cards)
            study.id += f"-{hashlib.sha256(first.encode()).hexdigest()[:6]}"
        scale = (
            PERCENT if (study.quantity or "").endswith(PERCENT) and alike[study.metric] > 1 else ""
        )
        if not study.title or titles[study.title] > 1:
            study.title = f"{study.title}: {study.metric}{scale}".removeprefix(": ")
    titles = Counter(study.title for study in studies)
    for study in studies:
        if titles[study.title] > 1:
            more = len(study.entries) - 1
            study.title += f" ({study.entries[0].name}{f' and {more:,} more' * bool(more)})"


def _tell_entries_apart(entries: list[Entry]) -> None:
    """Groups that would share a name, as in a tracker's folder, add their task and method."""
    namesakes = defaultdict(list)
    for entry in entries:
        if entry.is_group:
            namesakes[entry.name].append(entry)
    for some in (some for some in namesakes.values() if len(some) > 1):
        tasks, methods = {entry.task for entry in some}, {entry.method for entry in some}
        for entry in some:
            details = [entry.task] * (len(tasks) > 1) + [entry.method] * (len(methods) > 1)
            entry.name += f" ({', '.join(filter(None, details)) or entry.cards[0].path})"
