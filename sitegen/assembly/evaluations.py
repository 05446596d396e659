"""Adds the scores in results files to the checkpoints that they are of."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from posixpath import basename, splitext

import numpy as np

from sitegen.assembly.main_attempt import main_attempt
from sitegen.benchmarks import Measured, Place, way_of, with_scores, without_benchmarks
from sitegen.decode.text import Unreadable, check_metric_count
from sitegen.discovery.source import Placed, Source
from sitegen.model import Checkpoint, Run, SourceFile, Unit
from sitegen.readers.api import Files
from sitegen.readers.evaluations import TOOLS
from sitegen.readers.evaluations.saves import without_lead
from sitegen.readers.evaluations.tool import NOTES, Result, Unfinished

_TIME = re.compile(r"\d{4}-\d\d-\d\dT[-\d.]+")
_EXPORT = "saved model"


def read_alone(folder: str, evaluations: Sequence[Placed]) -> Run:
    """Returns a run that is made of results files and no training log."""
    run = _evaluated(Run("", trainer=TOOLS[evaluations[0].format].title), folder, evaluations)
    if model := next((one.model for one in evaluations if one.model), ""):
        named = next(one.save for one in evaluations if one.model == model)
        run.provenance["model"] = model.removesuffix(named).rstrip("/\\-_") or model
    return run


def with_evaluations(runs: dict[str, Run], source: Source) -> tuple[dict[str, Run], list[Placed]]:
    """Returns the source's runs with their scores, and the evaluations that fit none of them."""
    if len(runs) != 1:
        why = f"It fits {len(runs)} runs alike."
        return runs, [replace(one, why_alone=why) for one in source.evaluations]
    ((key, run),) = runs.items()
    limit = _furthest_save(without_benchmarks(run))
    own, strays = [], []
    for one in source.evaluations:
        if one.unit == "epoch" or (one.step or 0) <= limit:
            own.append(one)
        else:
            strays.append(replace(one, why_alone=f"Its run never got as far as {one.save}."))
    return {key: _evaluated(run, source.folder, own)}, strays


def _furthest_save(run: Run) -> float:
    """Returns the highest step at which the run can have saved.

    A save may follow the last logged point, by up to the longest gap in the log.
    """
    stepped = (one for one in run.series.values() if one.unit != "epoch")
    axes = [one.step for one in stepped if one.step is not None]
    ends = [float(axis.max() + np.diff(axis, prepend=0).max()) for axis in axes]
    if run.end.status == "finished" and run.end.step and run.end.unit != "epoch":
        ends = [run.end.step]
    return max([*ends, *(saved.step or 0 for saved in run.checkpoints)]) if ends else math.inf


def _evaluated(run: Run, folder: str, evaluations: Sequence[Placed]) -> Run:
    files = Files(Path(folder), [], problems=run.problems)
    saves = _Saves(run, named=bool(run.formats) or any(one.save for one in evaluations))
    scores: list[Measured] = []
    first: dict[tuple[object, ...], tuple[Placed, float]] = {}
    for one in sorted(evaluations, key=_in_order):
        results = _results(run, files, one)
        place = saves.place_of(one) if results else Place()
        replaced = ""
        for benchmark, value, error in results:
            other, before = first.setdefault((way_of(benchmark), place), (one, value))
            if other is not one and _differ(other, one):
                way = ", ".join(filter(None, [benchmark.filter, one.save]))
                benchmark = replace(benchmark, filter=way)
            elif before != value and not math.isnan(before):
                replaced = other.file
            scores.append(Measured(benchmark, place, value, error))
        if replaced:
            text = f"It measures again what {basename(replaced)} did. The later scores count."
            files.problem(one.file, text, "note")
    alone = defaultdict(list)
    for one in (one for one in evaluations if one.why_alone):
        alone[one.why_alone].append(one.file)
    for why, names in alone.items():
        files.problem(names[0], f"This evaluation stands alone. {why}", "note")
    known = {source.path for source in run.sources}
    public = {one.file: without_lead(one.file, one.model) for one in evaluations}
    sources = (SourceFile(public[one.file], one.format) for one in evaluations)
    run.sources += [source for source in sources if source.path not in known]
    run.problems = [replace(one, file=public.get(one.file, one.file)) for one in run.problems]
    run.formats = list(dict.fromkeys([*run.formats, *(one.format for one in evaluations)]))
    run.checkpoints.sort(key=lambda saved: (saved.attempt, saved.step is None, saved.step or 0))
    return with_scores(run, scores)


def _in_order(one: Placed) -> tuple[int, int, list[str], str]:
    """The tools put the time in a file's name. A checkpoint comes before a variant of it."""
    return one.step or 0, len(one.save) * bool(one.model), _TIME.findall(one.file)[-1:], one.file


def _differ(one: Placed, other: Placed) -> bool:
    """Tells two models with one step apart, as `checkpoint-100` and `checkpoint-100-awq`."""
    return bool(one.model and other.model) and one.save != other.save


def _results(run: Run, files: Files, one: Placed) -> list[Result]:
    tool = TOOLS[one.format]
    # What is left of `sft_gsm8k_step100.json` may name a task.
    name = re.sub(
        rf"(?<![^\W_]){re.escape(files.folder.name)}[-_]", "", basename(one.file), count=1
    )
    with files.reading(one.file) as path:
        document = tool.load(path)
        try:
            results = list(tool.results(document, name))
        except Unfinished as reason:
            files.problem(one.file, str(reason), "note")
            return []
        for note in document.get(NOTES, ()):
            files.problem(one.file, note, "note")
        check_metric_count(len(results))
        if not results:
            raise Unreadable("It holds no scores.")
        run.provenance |= tool.facts(document)
        return results
    return []


class _Saves:
    """A run's checkpoints. One that was evaluated and has since been deleted is added to them."""

    def __init__(self, run: Run, named: bool) -> None:
        self._run, self._named = run, named
        self._attempt = main_attempt(without_benchmarks(run))
        self._known: dict[object, Checkpoint] = {}
        # Of two saves under one name, the one on disk was evaluated, or else the later.
        for saved in sorted(run.checkpoints, key=lambda one: (one.size is not None, one.attempt)):
            self._learn(saved)
        units = [one.unit for one in run.series.values() if one.step is not None]
        units = [one.unit for one in run.checkpoints if one.step is not None] + units
        self._step_unit: Unit = next((unit for unit in units if unit != "epoch"), "step")
        self._axis: str | None = None

    def _learn(self, saved: Checkpoint) -> None:
        for name in (saved.name, basename(saved.name), splitext(basename(saved.name))[0]):
            self._known[name] = saved
        if saved.step is not None and not saved.name.startswith(("best", "last", "final")):
            self._known[saved.step, saved.unit == "epoch"] = saved

    def place_of(self, one: Placed) -> Place:
        """Returns where the scores of this evaluation go."""
        if not self._named:
            return Place()
        name = one.save.partition("/")[0] if one.step is not None else one.save or _EXPORT
        keys = name, name.partition("/")[0], (one.step, one.unit == "epoch")
        saved = next((self._known[key] for key in keys if key in self._known), None)
        if saved is None:
            unit = one.unit if one.unit == "epoch" else self._step_unit
            saved = Checkpoint(name, one.step, unit, self._attempt)
            self._run.checkpoints.append(saved)
            self._learn(saved)
        if saved.step is not None:
            self._axis = self._axis or saved.unit
            if saved.unit == self._axis:  # a curve has one kind of step
                return Place(saved.step, saved.unit, saved.attempt)
        return Place(None, "step", saved.attempt, saved.name)
