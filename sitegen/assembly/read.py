"""Reading one source into its runs."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from sitegen.assembly.assemble import assemble
from sitegen.assembly.beside import read_beside
from sitegen.assembly.evaluations import read_alone, with_evaluations
from sitegen.assembly.labels import add_labels, add_notes
from sitegen.assembly.members import read_members
from sitegen.discovery.ids import make_id, spelling, split_path
from sitegen.discovery.records import read_record
from sitegen.discovery.source import RECORD, Placed, Source
from sitegen.model import Run
from sitegen.readers.api import Files, Part
from sitegen.settings import Settings


def read_source(source: Source, settings: Settings) -> dict[str, Run]:
    """The source's runs by their paths, with their final ids, and not yet masked.

    A bad file is a problem of its run.
    """
    folder = Path(source.folder)
    runs, strays = _read_runs(source)
    for applied in source.layers if len(runs) > 1 else ():
        applied.layer.refuse_one_name_for_several()
    by_path = {}
    for key, run in runs.items():
        path = source.prefix + ((source.path + split_path(key)) or [folder.name])
        _annotate(run, source, key, [run.id or make_id(path, settings), "/".join(path)])
        spelled = source.prefix + split_path(run.path) if run.id else path
        run.id = make_id(source.prefix + split_path(run.id) if run.id else path, settings)
        run.labels.path = spelling(spelled, run.id, settings)
        aliases = (make_id(split_path(alias), settings) for alias in run.labels.aliases)
        former = (make_id(one + split_path(key), settings) for one in source.former_paths)
        run.labels.aliases = [
            alias for alias in dict.fromkeys([*aliases, *former]) if alias not in ("", run.id)
        ]
        by_path["/".join(path)] = run
    for stray in strays:
        run = by_path["/".join(stray.own_path)] = read_alone(source.folder, [stray])
        run.id, run.lacks = make_id(stray.own_path, settings), {"notes", "labels"}
        run.labels.path = spelling(stray.own_path, run.id, settings)
    return by_path


def _read_runs(source: Source) -> tuple[dict[str, Run], list[Placed]]:
    """Returns the runs by their keys, and the evaluations that turn out to be of none of them."""
    if source.evaluations and not source.files:
        return {"": read_alone(source.folder, source.evaluations)}, []
    stored = RECORD in source.files
    runs = {"": read_record(Path(source.folder), "")} if stored else _read_formats(source)
    return with_evaluations(runs, source) if source.evaluations else (runs, [])


def _read_formats(source: Source) -> dict[str, Run]:
    reading = read_members(source)
    parts: dict[str, list[Part]] = defaultdict(list)
    for part in reading.parts:
        parts[part.key].append(part)
    if not parts and not any(member.without for member in source.members):
        parts[""] = []
    if "" in parts:
        facts, sources = read_beside(source, parts[""])
        parts[""].append(facts)
        reading.sources += sources
    formats = list(source.files)
    runs = {key: assemble(own, formats) for key, own in parts.items()}
    for run in runs.values():
        run.sources = list(reading.sources)
        distinct = {(each.file, each.message): each for each in reading.problems + run.problems}
        run.problems = [replace(problem) for problem in distinct.values()]
    return runs


def _annotate(run: Run, source: Source, key: str, names: list[str]) -> None:
    """Adds labels and notes. The runs of a database share a folder, whose notes fit none."""
    run.lacks = {"notes"} if not run.notes else set()
    if RECORD not in source.files:
        run.lacks.add("labels")
    add_labels(run, source.layers, key, names)
    if source.notes and not key:
        add_notes(run, Files(Path(source.folder), [], problems=run.problems), source.notes)
