"""Reading one source into its runs."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from sitegen.assembly.assemble import assemble
from sitegen.assembly.labels import add_labels, add_notes
from sitegen.discovery.ids import is_selected, make_id, spelling, split_path
from sitegen.discovery.records import read_record
from sitegen.discovery.source import RECORD, Source
from sitegen.model import Problem, Run, SourceFile
from sitegen.readers.api import Files, Part
from sitegen.readers.common.weights import read_weights
from sitegen.readers.registry import FORMATS
from sitegen.settings import Settings


def read_source(source: Source, settings: Settings) -> list[Run]:
    """The runs with their final ids, not yet redacted. A bad file is a problem of its run."""
    folder = Path(source.folder)
    runs = {"": read_record(folder, "")} if RECORD in source.files else _read_formats(source)
    selected = []
    for key, run in runs.items():
        _add_extras(run, source, alone=not key)
        path = source.prefix + ((source.path + split_path(key)) or [folder.name])
        spelled = source.prefix + split_path(run.path) if run.id else path
        run.id = make_id(source.prefix + split_path(run.id) if run.id else path, settings)
        run.labels.path = spelling(spelled, run.id, settings)
        aliases = (make_id(split_path(alias), settings) for alias in run.labels.aliases)
        run.labels.aliases = [
            alias for alias in dict.fromkeys(aliases) if alias not in ("", run.id)
        ]
        if is_selected(settings, run.id, "/".join(path)):
            selected.append(run)
    return selected


def _read_formats(source: Source) -> dict[str, Run]:
    parts: dict[str, list[Part]] = defaultdict(list)
    problems: list[Problem] = []
    sources = []
    for kind in FORMATS:
        if names := source.files.get(kind.name):
            files = Files(Path(source.folder), names, source.run_key, problems)
            with Files(files.folder, names, problems=problems).reading(names[0]):
                for part in kind.read(files):
                    part.format = part.format or kind.name
                    parts[part.key].append(part)
            sources += [SourceFile(name, kind.name) for name in sorted(files.opened)]
    if not parts:
        parts[""] = []
    if source.weights and "" in parts:
        saves = read_weights(Files(Path(source.folder), source.weights))
        parts[""].append(Part(checkpoints=saves))
    runs = {key: assemble(own, list(source.files)) for key, own in parts.items()}
    for run in runs.values():
        run.sources = list(sources)
        distinct = {(each.file, each.message): each for each in problems + run.problems}
        run.problems = [replace(problem) for problem in distinct.values()]
    return runs


def _add_extras(run: Run, source: Source, *, alone: bool) -> None:
    """The runs of a database share a folder, whose labels and notes fit none of them."""
    files = Files(Path(source.folder), [], problems=run.problems)
    run.lacks = {"notes"} if not run.notes else set()
    if RECORD not in source.files:
        run.lacks.add("labels")
    if source.labels and alone:
        add_labels(run, files, source.labels)
    if source.notes and alone:
        add_notes(run, files, source.notes)
