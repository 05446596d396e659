"""Reading one source into its runs."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from sitegen.assembly.assemble import assemble
from sitegen.assembly.labels import add_labels, add_notes
from sitegen.discovery.ids import make_id, spelling, split_path
from sitegen.discovery.records import read_record
from sitegen.discovery.source import RECORD, Source
from sitegen.model import Problem, Run, SourceFile
from sitegen.readers.api import Files, Part
from sitegen.readers.common.weights import read_weights
from sitegen.readers.registry import FORMATS
from sitegen.settings import Settings


def read_source(source: Source, settings: Settings) -> dict[str, Run]:
    """The source's runs by their paths, with their final ids, and not yet masked.

    A bad file is a problem of its run.
    """
    folder = Path(source.folder)
    runs = {"": read_record(folder, "")} if RECORD in source.files else _read_formats(source)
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
        run.labels.aliases = [
            alias for alias in dict.fromkeys(aliases) if alias not in ("", run.id)
        ]
        by_path["/".join(path)] = run
    return by_path


def _read_formats(source: Source) -> dict[str, Run]:
    parts: dict[str, list[Part]] = defaultdict(list)
    problems: list[Problem] = []
    sources = []
    for kind in FORMATS:
        if names := source.files.get(kind.name):
            files = Files(
                Path(source.folder), names, source.run_key, problems, source.line_patterns
            )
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


def _annotate(run: Run, source: Source, key: str, names: list[str]) -> None:
    """Adds labels and notes. The runs of a database share a folder, whose notes fit none."""
    run.lacks = {"notes"} if not run.notes else set()
    if RECORD not in source.files:
        run.lacks.add("labels")
    add_labels(run, source.layers, key, names)
    if source.notes and not key:
        add_notes(run, Files(Path(source.folder), [], problems=run.problems), source.notes)
