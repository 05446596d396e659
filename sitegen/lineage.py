"""Finds which runs started from another's checkpoint, and tells each run its place in the chain."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial

from sitegen.analysis.analyse import Analysis, analyse
from sitegen.analysis.benchmark_table import Evaluated
from sitegen.benchmarks import Place
from sitegen.cached_runs import CachedRun
from sitegen.model import Lineage, Stage
from sitegen.privacy.paths import end_of
from sitegen.readers.evaluations.saves import Save, is_hub_name, path_parts, split_save
from sitegen.run_paths import RunPaths
from sitegen.settings import Settings

Link = tuple[CachedRun, Save]  # a run, and the checkpoint of it that another started from
_LONGEST_CHAIN = 50


def with_lineage(runs: Sequence[CachedRun]) -> list[CachedRun]:
    """Returns the runs, each with its lineage if it has one."""
    starting = [run for run in runs if run.outline.starts or run.outline.labels.parent]
    if not starting or len(runs) < 2:
        return list(runs)
    by_id = {name: run for run in runs for name in (*run.outline.labels.aliases, run.id)}
    paths = RunPaths((folder, run) for run in runs for folder in _folders(run))
    links = {run: link for run in starting if (link := _parent(run, by_id, paths))}
    start_of = cache(partial(_start, cache(_analysis)))
    lineages: dict[CachedRun, Lineage] = defaultdict(Lineage)
    for run, (parent, save) in links.items():
        if chain := _chain(run, links):
            name, lineages[run].start = start_of(parent, save)
            lineages[run].earlier = [_stage(one, start_of(one, at)[0]) for one, at in chain]
            lineages[parent].later.append(_stage(run, name))
    return [replace(run, lineage=lineages[run]) if run in lineages else run for run in runs]


def _folders(run: CachedRun) -> list[list[str]]:
    """Returns the paths by which settings may name the run.

    A record lies anywhere, so the path that it had below RUNS counts too.
    """
    below = (run.outline.labels.path or run.id).split("/")
    on_disk = path_parts(os.path.abspath(run.source.key))
    return [on_disk] if on_disk[-len(below) :] == below else [on_disk, below]


def _parent(run: CachedRun, by_id: dict[str, CachedRun], paths: RunPaths[CachedRun]) -> Link | None:
    """The user's word counts first. Settings count only if all that name a run name the same."""
    near = _folders(run)[0]
    if named := run.outline.labels.parent:
        parts = path_parts(named)
        for end in range(len(parts), 0, -1):
            exact = by_id.get("/".join(parts[:end]))
            found = [exact] if exact else paths.meant_by(parts[:end], near, whole=True)
            if len(found) == 1:
                return found[0], split_save(parts[end:])[1]._replace(name="/".join(parts[end:]))
        return None
    links: dict[CachedRun, Save] = {}
    for start in run.outline.starts:
        parts, save = path_parts(end_of(start)), Save()
        found = paths.meant_by(parts, near, whole=is_hub_name(start))
        if not found and (split := split_save(parts))[1].name:
            found, save = paths.meant_by(split[0], near, whole=False), split[1]
        if len(found) == 1 and found[0] is not run and (save.name or found[0] not in links):
            links[found[0]] = save
    return next(iter(links.items())) if len(links) == 1 else None


def _chain(run: CachedRun, links: dict[CachedRun, Link]) -> list[Link]:
    """Returns the run's ancestors from the first on, or none if they lead back to it."""
    chain: list[Link] = []
    at = run
    while at in links and len(chain) < _LONGEST_CHAIN:
        chain.insert(0, links[at])
        at = links[at][0]
        if at is run:
            return []
    return chain


def _stage(run: CachedRun, checkpoint: str) -> Stage:
    labels = run.outline.labels
    return Stage(run.id, labels.title or labels.path or run.id, checkpoint)


def _analysis(run: CachedRun) -> Analysis:
    return analyse(run.load_labelled(), Settings())


def _start(
    analysis_of: Callable[[CachedRun], Analysis], parent: CachedRun, save: Save
) -> tuple[str, dict[str, tuple[float, float | None]]]:
    """Returns the name and the scores of the checkpoint. A run's folder stands for its export."""
    analysis, name = analysis_of(parent), save.name.partition("/")[0]

    def is_meant(place: Place, own: str) -> bool:
        if save.step is not None:
            return place.step == save.step and (place.unit == "epoch") == (save.unit == "epoch")
        return own in (save.name, name) if name else own in ("saved model", "the model")

    rows = [row for place, row in analysis.evaluated.items() if is_meant(place, row.name)]
    if not (rows or name):
        rows = _exported(analysis)
    if not rows:
        return name, {}
    place = rows[0].place
    columns = (column for column in analysis.benchmarks.columns if place in column.values)
    return rows[0].name, {column.quantity: column.values[place] for column in columns}


def _exported(analysis: Analysis) -> list[Evaluated]:
    """Returns the evaluations of the last save, unless the trainer exported another."""
    saves = [one for one in analysis.run.checkpoints if one.step is not None]
    last = max(saves, key=lambda one: (one.attempt, one.step), default=None)
    if last is None or last.step != (analysis.card.progress and analysis.card.progress.step):
        return []
    if any(one.best and one.step != last.step for one in saves):
        return []
    return [one for place, one in analysis.evaluated.items() if place.step == last.step]
